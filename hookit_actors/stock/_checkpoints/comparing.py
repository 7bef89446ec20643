"""How the files that are there now differ from a checkpoint's. Nothing here writes to the store or the project."""

import functools
import os
import stat
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hookit_actors.stock import _disk
from hookit_actors.stock._checkpoints.content import digests_of_file, is_same_kind
from hookit_actors.stock._checkpoints.records import Checkpoint, Omission, PathState, Version, WorkTree, stamp_of
from hookit_actors.stock._checkpoints.scanning import ProjectScanner, Scan
from hookit_actors.stock._checkpoints.settings import Settings
from hookit_actors.stock._deadline import Deadline
from hookit_actors.stock._git.program import Git, GitError
from hookit_actors.stock._git.repository import Repository
from hookit_actors.stock._git.shadow import Shadow
from hookit_actors.stock._paths import (
    git_directory_around,
    is_inside,
    is_reached_through_no_link,
    with_parents,
)


class GitView:
    """A work tree as git sees it now, compared with one commit. Paths are absolute. Raises GitError."""

    def __init__(self, shadow: Shadow) -> None:
        self.shadow = shadow
        status = shadow.status()
        self.changed = {self._absolute(change.path): change.is_deleted for change in status.changed}
        self.untracked = {self._absolute(path) for path in status.untracked if not path.endswith("/")}

    def is_clean(self, path: str) -> bool:
        return path not in self.changed and (path in self.tracked or not _disk.exists(path))

    def relative(self, path: str) -> str:
        return os.path.relpath(path, self.shadow.repository.top)

    @functools.cached_property
    def tracked(self) -> set[str]:
        return set(map(self._absolute, self.shadow.tracked_paths()))

    @functools.cached_property
    def filtered(self) -> set[str]:
        """The changed files that only a program of the repository's can check out."""
        return set(map(self._absolute, self.shadow.filtered(map(self.relative, self.changed), cached=True)))

    @functools.cached_property
    def staged_object_ids(self) -> set[str]:
        return self.shadow.staged_object_ids()

    def _absolute(self, path: str) -> str:
        return os.path.join(self.shadow.repository.top, path)


class FileDifference(NamedTuple):
    """A file that has been changed or deleted since a checkpoint."""

    path: str
    is_deleted: bool
    source: Version | GitView  # the latter if it was committed and clean


class Comparer:
    """Compares any of a store's checkpoints with the disk, and looks at each file once. Git works in `scratch`."""

    def __init__(self, versions: list[Version], settings: Settings, git: Git, scratch: Path) -> None:
        self._versions = versions
        self._settings = settings
        self._git = git
        self._scratch = scratch
        self._by_path: dict[str, list[Version]] = defaultdict(list)
        for version in versions:
            if not version.is_staged:
                self._by_path[version.path].append(version)
        self._views: dict[tuple[Repository, str | None], GitView | None] = {}
        self._scans: dict[frozenset[str], Scan] = {}
        self._is_real_folder = functools.cache(is_reached_through_no_link)
        self._digests = functools.cache(digests_of_file)

    def differences(self, checkpoint: Checkpoint) -> list[FileDifference]:
        """Those whose source was left out cannot be put back."""
        found = [each for each in self.outdated if _version_in(each).is_in(checkpoint)]
        for tree in checkpoint.work_trees:
            if view := self.view_at_commit(tree):
                found += [
                    FileDifference(path, is_deleted, view)
                    for path, is_deleted in view.changed.items()
                    if checkpoint.covers(path) and self.version_at(checkpoint, path) is None
                ]
        return sorted(found, key=lambda each: each.path)

    def staged_differences(self, checkpoint: Checkpoint) -> list[FileDifference]:
        """Content that only the index had, and that neither it nor the file has now."""
        found = []
        for version in self._staged:
            if version.is_in(checkpoint) and (difference := self._difference_from(version)):
                tree = work_tree_of(checkpoint, version.path)
                view = self.view_at_head(tree) if tree else None
                if view is None or version.stamp not in view.staged_object_ids:
                    found.append(difference)
        return found

    def new_files(self, checkpoint: Checkpoint) -> list[str]:
        """The files that are there now, where the checkpoint is sure that there was none."""
        candidates = {each.path for each in self._absent if each.is_in(checkpoint)}
        if checkpoint.undo is None:  # An undo's checkpoint covers only the very paths that it replaced.
            views = [view for tree in checkpoint.work_trees if (view := self.view_at_commit(tree))]
            candidates.update(self._scan_now(checkpoint).files, *(view.untracked for view in views))
        return sorted(path for path in candidates if self._is_file(path) and self._was_absent(checkpoint, path))

    def new_repositories(self, checkpoint: Checkpoint) -> set[str]:
        """The tops of the repositories inside the project that the checkpoint did not see."""
        scan = self._scan_now(checkpoint)
        known = {*checkpoint.roots, *(tree.repository.top for tree in checkpoint.work_trees)}
        tops = scan.nested_repositories | {tree.repository.top for tree in scan.work_trees}
        inner = {top for top in tops - known if checkpoint.covers(top)}
        return {top for top in inner if not self.version_at(checkpoint, f"{top}/.git/HEAD")}

    def version_at(self, checkpoint: Checkpoint, path: str) -> Version | None:
        return next((each for each in self._by_path.get(path, ()) if each.is_in(checkpoint)), None)

    def view_at_commit(self, tree: WorkTree) -> GitView | None:
        """None if there was no commit, or git cannot give it any more."""
        repository = Repository.at(tree.repository.top) or tree.repository
        if not _disk.is_folder(repository.git_dir):  # A linked work tree was removed, but its commits are still there.
            repository = repository._replace(git_dir=repository.common_dir)
        return self._view(repository, tree.commit) if tree.commit else None

    def view_at_head(self, tree: WorkTree) -> GitView | None:
        """None if the work tree is no repository any more."""
        repository = Repository.at(tree.repository.top)
        return self._view(repository, None) if repository else None

    def status_of(self, path: str) -> os.stat_result | None:
        """None if nothing is there, or only by way of a link."""
        try:
            return os.lstat(path) if self._is_real_folder(os.path.dirname(path)) else None
        except OSError:
            return None

    @functools.cached_property
    def outdated(self) -> list[FileDifference]:
        """Every Version, of any checkpoint, that is not what is at its path now."""
        versions = (each for each in self._versions if not each.is_staged)
        return [difference for version in versions if (difference := self._difference_from(version))]

    @functools.cached_property
    def _staged(self) -> list[Version]:
        return [each for each in self._versions if each.is_staged and each.kind is PathState.SAVED]

    @functools.cached_property
    def _absent(self) -> list[Version]:
        return [each for each in self._versions if each.kind is PathState.ABSENT]

    def _difference_from(self, version: Version) -> FileDifference | None:
        if version.kind is PathState.ABSENT or (version.omission and not version.omission.explanation):
            return None
        status = self.status_of(version.path)
        if status is None:
            return FileDifference(version.path, is_deleted=True, source=version)
        if self._is_unchanged(version, status):
            return None
        return FileDifference(version.path, is_deleted=stat.S_ISDIR(status.st_mode), source=version)

    def _is_unchanged(self, version: Version, status: os.stat_result) -> bool:
        if version.stamp == stamp_of(status):
            return True
        if version.kind is PathState.LEFT_OUT:  # With no stamp, only a later checkpoint can tell that it has changed.
            return version.stamp is None and (version.omission is not Omission.EVICTED or version.until is None)
        if stat.S_ISDIR(version.mode):
            return stat.S_ISDIR(status.st_mode)
        if not is_same_kind(version.mode, status.st_mode) or version.size != status.st_size:
            return False
        return self._digests(version.path, status) == version.chunks

    def _is_file(self, path: str) -> bool:
        status = self.status_of(path)
        return status is not None and (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode))

    def _was_absent(self, checkpoint: Checkpoint, path: str) -> bool:
        if not checkpoint.covers(path) or (git_directory_around(path) and checkpoint.undo is None):
            return False
        if any(each.kind is PathState.LEFT_OUT for each in self._versions_at_and_above(checkpoint, path)):
            return False
        if version := self.version_at(checkpoint, path):
            return version.kind is PathState.ABSENT
        tree = work_tree_of(checkpoint, path)
        if tree is None or tree.commit is None:
            return True
        view = self.view_at_commit(tree)
        return view is not None and path not in view.tracked

    def _versions_at_and_above(self, checkpoint: Checkpoint, path: str) -> Iterator[Version]:
        return (version for each in with_parents(path) if (version := self.version_at(checkpoint, each)))

    def _scan_now(self, checkpoint: Checkpoint) -> Scan:
        if checkpoint.scope not in self._scans:
            scanner = ProjectScanner(
                roots=list(checkpoint.roots),
                named=checkpoint.scope - set(checkpoint.roots),
                settings=self._settings,
                shadow_folder=self._scratch.joinpath,
                git=self._git,
                deadline=Deadline(),
            )
            self._scans[checkpoint.scope] = scanner.scan(checkpoint.scope)
        return self._scans[checkpoint.scope]

    def _view(self, repository: Repository, commit: str | None) -> GitView | None:
        """With no commit, it is compared with HEAD and the index as they are."""
        if (repository, commit) not in self._views:
            folder = self._scratch / f"view-{len(self._views)}"
            shadow = Shadow(repository, folder, self._git, ignore=self._settings.skip.globs)
            try:
                shadow.go_to(commit) if commit else shadow.follow()
                self._views[repository, commit] = GitView(shadow)
            except GitError:
                self._views[repository, commit] = None
        return self._views[repository, commit]


def work_tree_of(checkpoint: Checkpoint, path: str) -> WorkTree | None:
    """The innermost that holds the path."""
    holders = [tree for tree in checkpoint.work_trees if is_inside(path, tree.repository.top)]
    return max(holders, key=lambda tree: len(tree.repository.top), default=None)


def _version_in(difference: FileDifference) -> Version:
    assert isinstance(difference.source, Version)
    return difference.source
