"""Deciding what an undo puts back. Whatever could itself be an accident is only listed."""

import enum
import os
import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import attrs

from hookit_actors.stock import _disk
from hookit_actors.stock._checkpoints.comparing import Comparer, FileDifference, GitView, work_tree_of
from hookit_actors.stock._checkpoints.records import Checkpoint, Omission, PathState, Version, WorkTree
from hookit_actors.stock._paths import (
    git_directory_around,
    is_inside,
    is_inside_any,
    is_real_folder,
    with_parents,
)

# SQLite's journals make sense only beside the database as it was at the same moment.
_LOG_SUFFIX = "-wal"
_JOURNAL_SUFFIXES = (_LOG_SUFFIX, "-shm", "-journal")
_SQLITE_HEADER = b"SQLite format 3\0"
_HEAD_FILE = re.compile(r"(.*)/\.git/(?:HEAD|logs/HEAD|refs/heads/.*)", re.DOTALL)


class Hold(enum.Enum):
    """Why a path is only listed."""

    IGNORED = enum.auto()
    DATABASE = enum.auto()
    HOOK_FILE = enum.auto()
    OTHER_WORK_TREE = enum.auto()
    HEAD_MOVED = enum.auto()
    NEW_REPOSITORY = enum.auto()
    # Naming a path does not lift these:
    NEW = enum.auto()
    OBSTRUCTED = enum.auto()
    FILTERED = enum.auto()


class UndoRequest(NamedTuple):
    """What the person asked for."""

    folder: str  # where they are
    paths: frozenset[str] = frozenset()
    remove_new: bool = False
    staged: bool = False


class MovedHead(NamedTuple):
    top: str
    then: str | None
    now: str | None


@attrs.define
class UndoPlan:
    """What going back to one checkpoint would do, and what it would not."""

    checkpoint: Checkpoint
    restores: list[FileDifference] = attrs.Factory(list)
    removals: list[str] = attrs.Factory(list)
    held: dict[str, Hold] = attrs.Factory(dict)
    unsaved: dict[str, Omission] = attrs.Factory(dict)  # changed or deleted, but left out of the checkpoint
    lost_commits: list[WorkTree] = attrs.Factory(list)
    moved_heads: list[MovedHead] = attrs.Factory(list)
    only_staged: list[str] = attrs.Factory(list)

    @property
    def has_work(self) -> bool:
        return bool(self.restores or self.removals)

    @property
    def has_differences_left(self) -> bool:
        return bool(self.unsaved or self.lost_commits or set(self.held.values()) - {Hold.NEW, Hold.NEW_REPOSITORY})


class Planner:
    """Makes the UndoPlan for any checkpoint of a store."""

    def __init__(self, comparer: Comparer, request: UndoRequest, is_hook_file: Callable[[str], bool]) -> None:
        self._comparer = comparer
        self._request = request
        self._is_hook_file = is_hook_file

    def plan(
        self, checkpoint: Checkpoint, *, skip: Callable[[str], bool] = lambda _: False, with_new_files: bool = True
    ) -> UndoPlan:
        """Paths for which `skip` holds are not looked at. Finding the new files is the slow part."""
        comparer = self._comparer
        plan = UndoPlan(checkpoint)
        staged = [each for each in comparer.staged_differences(checkpoint) if self._is_wanted(each.path)]
        if self._request.staged:
            differences, new_files = staged, []
        else:
            plan.only_staged = [each.path for each in staged]
            differences = comparer.differences(checkpoint)
            new_files = comparer.new_files(checkpoint) if with_new_files else self._new_logs_of_named(checkpoint)
        self._add_commits(plan)
        moved_nested = _nested_with_moved_head(differences)
        differences = [each for each in differences if self._is_wanted(each.path) and not skip(each.path)]
        new_files = [path for path in new_files if self._is_wanted(path) and not skip(path)]

        journals = {
            path for path in (*(each.path for each in differences), *new_files) if self._is_journal(checkpoint, path)
        }
        for difference in differences:
            if difference.path not in journals:
                self._add_difference(plan, difference, moved_nested)
        new_repositories = comparer.new_repositories(checkpoint) if new_files and not checkpoint.undo else set()
        for path in new_files:
            if path not in journals:
                self._add_new_file(plan, path, new_repositories)
        _hold_obstructed(plan)

        restored = {each.path for each in plan.restores}
        for database in _changed_only_in_journal(journals, differences, new_files):
            if self._is_named(checkpoint, database):
                restored.add(database)
            else:
                plan.held[database] = Hold.DATABASE
        following = {path for path in journals if _database_of(path) in restored}
        plan.restores += [each for each in differences if each.path in following and not _omission_of(each)]
        plan.removals += [path for path in new_files if path in following]
        return plan

    def _new_logs_of_named(self, checkpoint: Checkpoint) -> list[str]:
        """The write-ahead logs that named databases have got since."""
        logs = [path + _LOG_SUFFIX for path in self._request.paths if _is_database(path)]
        earlier = {log: self._comparer.version_at(checkpoint, log) for log in logs if checkpoint.covers(log)}
        return [log for log, version in earlier.items() if version is None and _disk.is_file(log)]

    def _add_commits(self, plan: UndoPlan) -> None:
        for tree in plan.checkpoint.work_trees:
            if tree.is_other and not self._is_in_or_named(tree):
                continue
            if tree.commit and self._comparer.view_at_commit(tree) is None:
                plan.lost_commits.append(tree)
            if now := self._view_if_moved(tree):
                plan.moved_heads.append(MovedHead(tree.repository.top, tree.commit, now.shadow.commit))

    def _add_difference(self, plan: UndoPlan, difference: FileDifference, moved_nested: Collection[str]) -> None:
        path = difference.path
        git_directory = git_directory_around(path)
        if git_directory and not plan.checkpoint.undo and _is_in_use(git_directory):
            return  # Putting its files back would move its HEAD, its branches or its index.
        if omission := _omission_of(difference):
            plan.unsaved[path] = omission
        elif isinstance(difference.source, GitView) and path in difference.source.filtered:
            plan.held[path] = Hold.FILTERED
        elif not self._is_named(plan.checkpoint, path) and (hold := self._hold_of(plan, difference, moved_nested)):
            plan.held[path] = hold
        else:
            plan.restores.append(difference)

    def _hold_of(self, plan: UndoPlan, difference: FileDifference, moved_nested: Collection[str]) -> Hold | None:
        path, source = difference.path, difference.source
        if hold := self._hold_of_place(plan.checkpoint, path):
            return hold
        if isinstance(source, GitView):
            return Hold.HEAD_MOVED if self._is_clean_at_moved_head(plan.checkpoint, path) else None
        if is_inside_any(path, moved_nested):
            return Hold.HEAD_MOVED
        if difference.is_deleted:
            return None
        if source.is_ignored:
            return Hold.IGNORED
        return Hold.DATABASE if _is_database(path) else None

    def _add_new_file(self, plan: UndoPlan, path: str, new_repositories: Collection[str]) -> None:
        checkpoint = plan.checkpoint
        hold = None
        if not self._is_named(checkpoint, path):
            hold = self._hold_of_place(checkpoint, path)
            if is_inside_any(path, new_repositories):
                hold = Hold.NEW_REPOSITORY
            elif self._is_clean_at_moved_head(checkpoint, path):
                hold = Hold.HEAD_MOVED
        if not (self._request.remove_new or checkpoint.undo):
            plan.held[path] = Hold.NEW
        elif hold:
            plan.held[path] = hold
        else:
            plan.removals.append(path)

    def _hold_of_place(self, checkpoint: Checkpoint, path: str) -> Hold | None:
        if _other_work_tree_of(checkpoint, path) != _other_work_tree_of(checkpoint, self._request.folder):
            return Hold.OTHER_WORK_TREE
        return Hold.HOOK_FILE if self._is_hook_file(path) else None

    def _is_clean_at_moved_head(self, checkpoint: Checkpoint, path: str) -> bool:
        tree = work_tree_of(checkpoint, path)
        now = self._view_if_moved(tree) if tree else None
        return now is not None and now.is_clean(path)

    def _view_if_moved(self, tree: WorkTree) -> GitView | None:
        now = self._comparer.view_at_head(tree)
        return now if now and now.shadow.commit != tree.commit else None

    def _is_in_or_named(self, tree: WorkTree) -> bool:
        return any(is_inside(path, tree.repository.top) for path in (self._request.folder, *self._request.paths))

    def _is_wanted(self, path: str) -> bool:
        paths = self._request.paths
        return not paths or is_inside_any(path, paths) or _database_of(path) in paths

    def _is_named(self, checkpoint: Checkpoint, path: str) -> bool:
        """Naming a folder names what is in it, but `.` is too easily typed. Undoing an undo names all that it did."""
        named = (each for each in with_parents(path) if each in self._request.paths)
        own_roots = [checkpoint.roots[0], *(root for root in checkpoint.roots if is_inside(self._request.folder, root))]
        return checkpoint.undo is not None or any(
            not any(is_inside(root, each) for root in own_roots) for each in named
        )

    def _is_journal(self, checkpoint: Checkpoint, path: str) -> bool:
        database = _database_of(path)
        if database is None or checkpoint.undo or path in self._request.paths:
            return False
        version = self._comparer.version_at(checkpoint, database)
        return _is_database(database) or (version is not None and version.kind is PathState.SAVED)


def _omission_of(difference: FileDifference) -> Omission | None:
    return difference.source.omission if isinstance(difference.source, Version) else None


def _other_work_tree_of(checkpoint: Checkpoint, path: str) -> str | None:
    """The top of the innermost other work tree that holds the path. The project may itself lie inside one."""
    others = {tree.repository.top for tree in checkpoint.work_trees if tree.is_other}
    for folder in with_parents(path):
        if folder in others:
            return folder
        if folder == checkpoint.roots[0]:
            break
    return None


def _nested_with_moved_head(differences: list[FileDifference]) -> set[str]:
    tops = {found[1] for each in differences if (found := _HEAD_FILE.fullmatch(each.path))}
    return {top for top in tops if _is_in_use(f"{top}/.git")}


def _is_in_use(git_directory: str) -> bool:
    """Undo writes HEAD last, so one that it was interrupted in does not count."""
    return _disk.is_file(git_directory) or _disk.exists(f"{git_directory}/HEAD")


def _database_of(path: str) -> str | None:
    return path.rpartition("-")[0] if path.endswith(_JOURNAL_SUFFIXES) else None


def _changed_only_in_journal(
    journals: Collection[str], differences: list[FileDifference], new_files: list[str]
) -> set[str]:
    """The databases whose own file is as it was. While one is open, what is committed to it goes to its log alone."""
    changed = {each.path for each in differences}
    logs = [path for path in journals if path.endswith(_LOG_SUFFIX)]
    changed_logs = [log for log in logs if log in changed or (_disk.is_file(log) and os.path.getsize(log) > 0)]
    return {log.removesuffix(_LOG_SUFFIX) for log in changed_logs} - changed - set(new_files)


def _is_database(path: str) -> bool:
    if not _disk.is_file(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER


def _hold_obstructed(plan: UndoPlan) -> None:
    removals = set(plan.removals)
    for difference in plan.restores:
        if difference.is_deleted and any(path not in removals for path in _obstacles(difference.path)):
            plan.held[difference.path] = Hold.OBSTRUCTED
    plan.restores = [each for each in plan.restores if each.path not in plan.held]


def _obstacles(path: str) -> Iterator[str]:
    """A file or link where one of its folders was, or else the files in a folder that has taken its name."""
    for folder in reversed(list(with_parents(os.path.dirname(path)))):
        if not is_real_folder(folder):
            if _disk.exists(folder):
                yield folder
            return
    if is_real_folder(path):
        for folder, folders, files in os.walk(path):
            yield from (each for name in (*folders, *files) if not is_real_folder(each := f"{folder}/{name}"))
