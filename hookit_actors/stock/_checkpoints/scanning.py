"""Finding the files that git could not give back."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import attrs

from hookit_actors.stock import _disk
from hookit_actors.stock._checkpoints.build_output import build_output
from hookit_actors.stock._checkpoints.location import FOLDER_NAME, folder_name
from hookit_actors.stock._checkpoints.records import Omission, WorkTree
from hookit_actors.stock._checkpoints.settings import Settings
from hookit_actors.stock._deadline import Deadline
from hookit_actors.stock._git.program import Git, GitError
from hookit_actors.stock._git.repository import Repository
from hookit_actors.stock._git.shadow import Shadow
from hookit_actors.stock._git.status import Blob, Status
from hookit_actors.stock._paths import (
    git_directory_around,
    is_inside,
    is_inside_any,
    is_reached_through_no_link,
    is_real_folder,
    with_parents,
)


class StagedContent(NamedTuple):
    shadow: Shadow
    blob: Blob


@attrs.define
class Scan:
    """What was found in a scope. Whatever else is there is committed and clean."""

    files: list[str] = attrs.Factory(list)
    ignored: set[str] = attrs.Factory(set)  # those of `files` that git ignores
    absent: list[str] = attrs.Factory(list)  # committed, but deleted
    staged: dict[str, StagedContent] = attrs.Factory(dict)
    left_out: dict[str, Omission] = attrs.Factory(dict)
    work_trees: list[WorkTree] = attrs.Factory(list)
    nested_repositories: set[str] = attrs.Factory(set)
    git_problems: list[str] = attrs.Factory(list)


class _ScanRules(NamedTuple):
    """The rules for a part of the disk that git does not list for us."""

    is_ignored: bool = False
    is_nested: bool = False  # It is in a nested repository, where a `build` may well be tracked.
    is_in_build_folder: bool = False


_STORES = f"{FOLDER_NAME}/"
_NO_REPOSITORY = _ScanRules()
_IGNORED = _ScanRules(is_ignored=True)
_IGNORED_BUILD = _ScanRules(is_ignored=True, is_in_build_folder=True)
_NESTED = _ScanRules(is_nested=True)


class ProjectScanner:
    """Makes one Scan. `roots` and `named` are those of a Coverage."""

    def __init__(
        self,
        *,
        roots: list[str],
        named: Collection[str],
        settings: Settings,
        shadow_folder: Callable[[str], Path],
        git: Git,
        deadline: Deadline,
    ) -> None:
        self._roots = roots
        self._named = named
        self._settings = settings
        self._shadow_folder = shadow_folder
        self._git = git
        self._deadline = deadline
        self._own_repository = Repository.around(roots[0])
        self._scanned: set[str] = set()  # the tops of work trees
        self._scope: Collection[str] = ()
        self._scan = Scan()

    def scan(self, scope: Collection[str]) -> Scan:
        self._scope = scope
        by_repository: dict[Repository | None, list[str]] = defaultdict(list)
        for root in self._roots:
            repository = self._own_repository if root == self._roots[0] else Repository.around(root)
            by_repository[repository] += [path for path in scope if is_inside(path, root)]
        for repository, targets in by_repository.items():
            if repository is None:
                self._add_without_git(_outermost(targets))
            elif targets:
                self._add_work_tree(repository)
        return self._scan

    # Where git can help

    def _add_work_tree(self, repository: Repository) -> None:
        top = repository.top
        if top in self._scanned:
            return
        self._scanned.add(top)
        inside = [top] if is_inside_any(top, self._scope) else [path for path in self._scope if is_inside(path, top)]
        targets = [path for path in _outermost(inside) if not is_inside(path, f"{top}/.git")]
        shadow = Shadow(repository, self._shadow_folder(folder_name(top)), self._git, ignore=self._settings.skip.globs)
        try:
            self._add_from_git(shadow, targets)
        except GitError as error:
            self._scan.git_problems.append(str(error))
            self._add_without_git(targets)

    def _add_from_git(self, shadow: Shadow, targets: list[str]) -> None:
        top = shadow.repository.top
        # Git says nothing of a path inside another repository.
        inner_tops = {target: _inner_top(target, top) for target in targets}
        own_targets = [target for target in targets if inner_tops[target] is None]
        status = _status(shadow, own_targets)
        self._scan.work_trees.append(WorkTree(shadow.repository, shadow.commit, self._is_other(shadow.repository)))
        self._add_status(status, shadow, own_targets)
        submodules = {f"{top}/{path}" for path in shadow.submodules}
        for path in submodules:
            if is_inside_any(path, self._scope) or any(is_inside(target, path) for target in targets):
                self._add_submodule(path, [target for target in targets if is_inside(target, path)])
        for target, inner_top in inner_tops.items():
            if inner_top and inner_top not in submodules and not self._take_as_work_tree(inner_top):
                self._scan.nested_repositories.add(inner_top)
                self._add_unlisted([target], _NESTED)

    def _add_status(self, status: Status, shadow: Shadow, targets: list[str]) -> None:
        top = shadow.repository.top
        prefix = top.rstrip("/") + "/"
        is_whole = targets == [top]
        for change in status.changed:
            path = prefix + change.path
            if is_whole or is_inside_any(path, self._scope):
                is_absent = change.is_deleted and not _is_there(path)  # A file may only have left the index.
                (self._scan.absent if is_absent else self._scan.files).append(path)
                if change.only_staged:
                    self._scan.staged[path] = StagedContent(shadow, change.only_staged)
        # A `!` in a .gitignore can bring back what we told git to skip, and the store must never be saved in itself.
        untracked = [prefix + path for path in status.untracked if path[-1] != "/" and _STORES not in path]
        self._scan.files += untracked if is_whole else [path for path in untracked if is_inside_any(path, self._scope)]
        nested = [path for path in status.untracked if path[-1] == "/"]
        for listed in nested:
            self._add_unlisted(self._covered_parts(prefix + listed.removesuffix("/"), targets), _NESTED)
        self._add_ignored(status.ignored, shadow, targets)

    def _add_ignored(self, ignored: list[str], shadow: Shadow, targets: list[str]) -> None:
        rebuildable = build_output(ignored, self._settings.skip_if_ignored, shadow)
        found = []
        for listed in ignored:
            path = os.path.join(shadow.repository.top, listed.removesuffix("/"))
            if is_inside(self._roots[0], path) and self._own_repository == shadow.repository:
                # A repository around the project that ignores all of it, as one for dotfiles does, is not its own.
                self._add_without_git(target for target in targets if is_inside(target, path))
            elif listed in rebuildable:
                self._scan.left_out |= dict.fromkeys(self._covered_parts(path, targets), Omission.REBUILDABLE)
            else:
                found += self._covered_parts(path, targets)
        self._add_unlisted(found, _IGNORED)

    def _covered_parts(self, path: str, targets: list[str]) -> list[str]:
        """Git names a whole folder, even when it is asked about a part of it."""
        return [path] if is_inside_any(path, self._scope) else [target for target in targets if is_inside(target, path)]

    def _add_submodule(self, path: str, targets_inside: list[str]) -> None:
        repository = Repository.at(path) if is_reached_through_no_link(path) else None
        is_covered = is_inside_any(path, self._scope)
        if repository:
            self._add_work_tree(repository)
            if is_covered:  # With this file back, a deleted submodule finds its repository again.
                self._add_unlisted([f"{path}/.git"], _NESTED)
        elif is_reached_through_no_link(os.path.dirname(path)):
            self._add_unlisted([path] if is_covered else targets_inside, _NO_REPOSITORY)

    def _take_as_work_tree(self, folder: str) -> bool:
        """A root or a linked work tree is scanned with git, and any other nested repository is copied."""
        repository = Repository.at(folder)
        if repository is None or not (repository.is_linked or folder in self._roots):
            return False
        self._add_work_tree(repository)
        # Without its link, git in a restored work tree would act on the repository around it.
        if repository.is_linked and is_inside_any(folder, self._scope):
            self._take([f"{folder}/.git"], _NESTED)
        return True

    def _is_other(self, repository: Repository) -> bool:
        own = self._own_repository
        if own and repository.common_dir == own.common_dir:
            return repository.top != own.top
        return repository.is_linked and repository.top not in self._roots

    # Where it cannot

    def _add_without_git(self, targets: Iterable[str]) -> None:
        """Each entry of a root is judged by itself, so that one large folder does not leave out all the rest."""
        for target in targets:
            if target in self._roots or target in self._scanned:
                entries = [entry.path for entry in self._entries(target) if entry.name != ".git"]
                self._add_unlisted(entries, _NO_REPOSITORY)
            else:
                self._add_unlisted([target], _NO_REPOSITORY)

    def _add_unlisted(self, paths: Iterable[str], rules: _ScanRules) -> None:
        """Take these files and folders if the call names them, or while they are few and small."""
        loose_files: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._deadline.check()
            is_folder = is_real_folder(path)
            if self._is_skipped(path, rules, is_folder=is_folder):
                continue
            if is_folder:
                self._add_folder(path, rules)
            elif is_inside_any(path, self._named):
                self._take([path], rules)
            else:
                loose_files[os.path.dirname(path)].append(path)
        for files in loose_files.values():
            self._add_loose_files(files, rules)

    def _add_loose_files(self, files: list[str], rules: _ScanRules) -> None:
        """The smallest first, so that a large dump does not crowd out the `.env` beside it."""
        total = 0
        for count, (size, path) in enumerate(sorted((_size_of(path), path) for path in files), 1):
            total += size
            if count <= self._settings.max_folder_files and total <= self._settings.max_folder_bytes:
                self._take([path], rules)
            else:
                is_large = size > self._settings.max_folder_bytes
                self._scan.left_out[path] = Omission.LARGE_FILE if is_large else Omission.LARGE_FOLDER

    def _add_folder(self, folder: str, rules: _ScanRules) -> None:
        if is_inside_any(folder, self._named):
            self._take(self._walk(folder, rules, most=float("inf")), rules)
            return
        self._add_if_small(folder, rules, otherwise=Omission.LARGE_FOLDER)

    def _add_if_small(self, folder: str, rules: _ScanRules, *, otherwise: Omission) -> None:
        files = self._walk(folder, rules, most=self._settings.max_folder_files)
        if (
            len(files) <= self._settings.max_folder_files
            and sum(map(_size_of, files)) <= self._settings.max_folder_bytes
        ):
            self._take(files, rules)
        else:
            self._scan.left_out[folder] = otherwise
            self._add_unlisted(_outermost(path for path in self._named if is_inside(path, folder)), rules)

    def _walk(self, start: str, rules: _ScanRules, *, most: float) -> list[str]:
        """The files in a folder. It stops once it has found more than `most`."""
        files: list[str] = []
        waiting = [(start, rules)]
        while waiting and len(files) <= most:
            self._deadline.check()
            folder, rules = waiting.pop()
            entries = self._entries(folder)
            if any(entry.name == ".git" for entry in entries):
                if self._take_as_work_tree(folder):
                    continue
                self._scan.nested_repositories.add(folder)
                rules = rules._replace(is_nested=True)
            is_in_git_directory = git_directory_around(folder) is not None
            if is_in_git_directory and not entries:  # Git does not accept a repository without its empty `refs`.
                files.append(folder)
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                if not is_in_git_directory and (omission := self._omission(entry.name, rules, is_folder=is_folder)):
                    self._scan.left_out[entry.path] = omission
                elif is_folder and rules == _IGNORED and self._settings.skip_if_ignored.has(entry.name, is_folder=True):
                    # `ios/Pods` can be built again, and `data/target` cannot. Only their size tells them apart.
                    self._add_if_small(entry.path, _IGNORED_BUILD, otherwise=Omission.REBUILDABLE)
                elif is_folder:
                    waiting.append((entry.path, rules))
                else:
                    files.append(entry.path)
        return files

    def _is_skipped(self, path: str, rules: _ScanRules, *, is_folder: bool) -> bool:
        """Whether its name, or that of a folder between it and its root, rules it out."""
        for each in with_parents(path):
            if each in self._roots or each in self._scanned or git_directory_around(each):
                break
            if omission := self._omission(os.path.basename(each), rules, is_folder=is_folder or each != path):
                self._scan.left_out[path] = omission
                return True
        return False

    def _omission(self, name: str, rules: _ScanRules, *, is_folder: bool) -> Omission | None:
        if self._settings.skip.has(name, is_folder=is_folder):
            return Omission.REBUILDABLE
        if (
            rules in (_IGNORED, _IGNORED_BUILD)
            and not is_folder
            and self._settings.skip_if_ignored.has(name, is_folder=False)
        ):
            return Omission.REBUILDABLE
        return None

    def _take(self, files: list[str], rules: _ScanRules) -> None:
        self._scan.files += files
        if rules.is_ignored:
            self._scan.ignored.update(files)

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                return list(entries)
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError:
            self._scan.left_out[folder] = Omission.UNREADABLE
            return []


def _status(shadow: Shadow, targets: list[str]) -> Status:
    top = shadow.repository.top
    pathspecs = [os.path.relpath(target, top) for target in targets if target != top]
    shadow.follow()
    if not targets:
        return Status([], [], [])
    try:
        return shadow.status(pathspecs)
    except GitError:  # A crash may have damaged the shadow, which is now built anew.
        shadow.follow()
        return shadow.status(pathspecs)


def _inner_top(path: str, top: str) -> str | None:
    """The outermost folder below `top` that has a `.git` and holds the path."""
    folders = [folder for folder in with_parents(path) if len(folder) > len(top)]
    return next((folder for folder in reversed(folders) if _disk.exists(f"{folder}/.git")), None)


def _outermost(paths: Iterable[str]) -> list[str]:
    given = set(paths)
    return sorted(path for path in given if path == "/" or not is_inside_any(os.path.dirname(path), given))


def _is_there(path: str) -> bool:
    return _disk.exists(path) and is_reached_through_no_link(os.path.dirname(path))


def _size_of(path: str) -> int:
    try:
        return os.lstat(path).st_size
    except OSError:
        return 0
