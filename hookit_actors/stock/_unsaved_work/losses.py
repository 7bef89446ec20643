"""Asking git which files a Discard would lose. As for a checkpoint, git works only in a shadow of the repository."""

import fnmatch
import functools
import os
import posixpath
import tempfile
from collections.abc import Iterable
from pathlib import Path

from hookit_actors.stock import _disk
from hookit_actors.stock._checkpoints.build_output import build_output
from hookit_actors.stock._checkpoints.settings import Settings
from hookit_actors.stock._git.program import Git, GitError
from hookit_actors.stock._git.repository import Repository
from hookit_actors.stock._git.shadow import Shadow
from hookit_actors.stock._git.status import Status
from hookit_actors.stock._paths import is_inside, is_real_folder, with_parents
from hookit_actors.stock._unsaved_work.discards import (
    WHOLE_TREE,
    Checkout,
    Clean,
    Discard,
    Overwrite,
    RemoveWorkTree,
    ResetSubmodules,
)


class LiveWorkTree:
    """The work tree around the folder where a command runs. It gives absolute paths, and raises GitError.

    Its shadow is made inside `scratch`. `recurses` says that the command acts on submodules too.
    """

    def __init__(self, folder: str, git: Git, scratch: str, *, recurses: bool = False) -> None:
        self._folder = os.path.realpath(folder)
        repository = Repository.around(self._folder) if _disk.is_folder(folder) else None
        if repository is None:
            raise GitError("it does not run in a repository")
        self._repository = repository
        self._top = repository.top.rstrip("/")
        self._git = git
        self._scratch = scratch
        self._recurses = recurses
        self._shadow = Shadow(repository, Path(tempfile.mkdtemp(dir=scratch)), git)
        self._shadow.follow()

    def lost_by(self, discard: Discard, *, has_moved: bool) -> list[str]:
        """`has_moved` says that earlier commands may have changed which commit HEAD or a branch is at."""
        match discard:
            case Checkout((first, *others)) if self._shadow.tree_of(first):
                return self._overwritten(Overwrite(tuple(others), first), has_moved=has_moved) if others else []
            case Checkout(paths):
                return self._overwritten(Overwrite(paths, commit=None), has_moved=has_moved)
            case Overwrite():
                return self._overwritten(discard, has_moved=has_moved)
            case Clean():
                # Another commit may ignore less.
                return self._cleaned(discard._replace(takes_ignored=discard.takes_ignored or has_moved))
            case RemoveWorkTree(path):
                return self._inner(os.path.join(self._folder, path)).all_unsaved()
            case ResetSubmodules(pathspecs):
                return [path for submodule in self._submodules(pathspecs) for path in submodule.all_unsaved()]

    def changed(self) -> list[str]:
        return self._absolute(self._changed(with_staged=True))

    def all_unsaved(self) -> list[str]:
        """What is lost if the whole work tree is deleted."""
        everything = Clean(
            WHOLE_TREE,
            takes_untracked=True,
            takes_ignored=True,
            enters_folders=True,
            takes_repositories=True,
            spared=(),
        )
        in_submodules = [path for submodule in self._submodules(WHOLE_TREE) for path in submodule.all_unsaved()]
        return [*self.changed(), *self._cleaned(everything), *in_submodules]

    @functools.cached_property
    def _status(self) -> Status:
        return self._shadow.status()

    @functools.cached_property
    def _tracked(self) -> set[str]:
        return self._shadow.tracked_paths()

    @functools.cached_property
    def _tracked_folders(self) -> set[str]:
        return {folder for path in self._tracked for folder in _folders_above(path)}

    def _changed(self, *, with_staged: bool) -> list[str]:
        """A file that was deleted has nothing to lose, unless the index has a version that no commit has."""
        changes = [change for change in self._status.changed if with_staged or change.is_unstaged]
        on_disk = [change.path for change in changes if _disk.exists(f"{self._top}/{change.path}")]
        in_index = [change.path for change in changes if with_staged and change.only_staged]
        return [*on_disk, *in_index]

    def _overwritten(self, overwrite: Overwrite, *, has_moved: bool) -> list[str]:
        lost = self._changed(with_staged=overwrite.commit is not None)
        if overwrite.resolves_conflicts:
            conflicts = {change.path for change in self._status.changed if change.is_conflict}
            lost = [path for path in lost if path not in conflicts]
        if overwrite.commit is not None:
            tree = self._shadow.tree_of(overwrite.commit)
            lost += self._in_the_way_of(tree) if tree else []
            if has_moved or not tree:
                lost += self._status.untracked
        found = self._absolute(path for path in lost if self._is_selected(path, overwrite.pathspecs))
        if self._shadow.submodules and (self._recurses or self._repository.recurses_into_submodules(self._git)):
            found += [path for submodule in self._submodules(overwrite.pathspecs) for path in submodule.changed()]
        return found

    def _in_the_way_of(self, tree: str) -> list[str]:
        """The untracked and ignored files that stand where a commit's tree has a file or a folder."""
        incoming = self._shadow.paths_in(tree) - self._tracked
        folders = {folder for path in incoming for folder in _folders_above(path)} - self._tracked
        places = [*incoming, *(folder for folder in folders if not is_real_folder(f"{self._top}/{folder}"))]
        return [path for path in places if _disk.exists(f"{self._top}/{path}")]

    def _cleaned(self, clean: Clean) -> list[str]:
        untracked = self._status.untracked if clean.takes_untracked else []
        ignored = self._status.ignored if clean.takes_ignored else []
        paths = [path for path in untracked if clean.takes_repositories or not path.endswith("/")] + ignored
        if not clean.enters_folders:
            entered = self._tracked_folders | {"", os.path.relpath(self._folder, self._repository.top)}
            paths = [path for path in paths if posixpath.dirname(path) in entered]
        rebuildable = build_output(ignored, Settings.of({}).skip_if_ignored, self._shadow)
        return self._absolute(
            path
            for path in paths
            if self._is_selected(path, clean.pathspecs)
            and not _is_spared(path, clean.spared)
            and path not in rebuildable
            and not _is_cache(path)
        )

    def _submodules(self, pathspecs: tuple[str, ...]) -> list["LiveWorkTree"]:
        """Those that are checked out."""
        folders = self._absolute(path for path in self._shadow.submodules if self._is_selected(path, pathspecs))
        return [self._inner(folder) for folder in folders if Repository.at(folder)]

    def _inner(self, top: str) -> "LiveWorkTree":
        if Repository.at(top) is None:
            raise GitError("it names no work tree by its path")
        return LiveWorkTree(top, self._git, self._scratch)

    def _is_selected(self, path: str, pathspecs: tuple[str, ...]) -> bool:
        """A pathspec with magic, such as `:!a`, is taken to select everything."""
        path = f"{self._top}/{path.removesuffix('/')}"
        for pathspec in pathspecs:
            if pathspec.startswith(":"):
                return True
            named = os.path.normpath(os.path.join(self._folder, pathspec))
            # An absolute pathspec may reach the work tree through a link.
            if os.path.isabs(pathspec) and not is_inside(named, self._top):
                named = os.path.realpath(named)
            if is_inside(named, path) or any(_matches(each, named, self._folder) for each in with_parents(path)):
                return True
        return False

    def _absolute(self, paths: Iterable[str]) -> list[str]:
        return [f"{self._top}/{path.removesuffix('/')}" for path in paths]


def _matches(path: str, pattern: str, folder: str) -> bool:
    """The folder's own name may have a bracket, which is no wildcard."""
    return path == pattern or fnmatch.fnmatchcase(path.removeprefix(folder), pattern.removeprefix(folder))


def _folders_above(path: str) -> list[str]:
    return list(with_parents(path))[1:-1]


def _is_spared(path: str, patterns: tuple[str, ...]) -> bool:
    names = path.removesuffix("/").split("/")
    return any(fnmatch.filter(names, pattern.removesuffix("/")) for pattern in patterns)


def _is_cache(path: str) -> bool:
    """Whether it can be built again, even if git does not ignore it."""
    names = Settings.of({}).skip
    *folders, file = path.split("/")
    return names.has(file, is_folder=False) or any(names.has(folder, is_folder=True) for folder in folders)
