"""What the store keeps. Paths are absolute, and times are seconds since the epoch."""

import bisect
import enum
import os
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from hookit_actors.stock._git.repository import Repository
from hookit_actors.stock._paths import is_inside_any


class PathState(enum.StrEnum):
    """What a checkpoint found at a path."""

    SAVED = "saved"  # a file, a link, or an empty folder that a nested repository needs
    ABSENT = "absent"
    LEFT_OUT = "left-out"  # with everything below it


class Omission(enum.StrEnum):
    """Why a path is left out."""

    REBUILDABLE = "rebuildable"
    NO_FILE = "no-file"  # a socket, a pipe or a device
    LARGE_FILE = "large-file"
    LARGE_FOLDER = "large-folder"
    LARGE_CHECKPOINT = "large-checkpoint"
    UNREADABLE = "unreadable"
    FILTERED = "filtered"  # staged content, of which git has only what a filter such as LFS made of it
    DISK_FULL = "disk-full"
    OUT_OF_TIME = "out-of-time"
    EVICTED = "evicted"

    @property
    def explanation(self) -> str | None:
        """For the user. None if nobody would miss such a path."""
        return _EXPLANATIONS.get(self)


_EXPLANATIONS = {
    Omission.LARGE_FILE: "too large",
    Omission.LARGE_FOLDER: "too much that git does not track",
    Omission.LARGE_CHECKPOINT: "too much for one checkpoint",
    Omission.UNREADABLE: "cannot be read",
    Omission.FILTERED: "staged through a filter",
    Omission.DISK_FULL: "the disk is full",
    Omission.OUT_OF_TIME: "the time ran out",
    Omission.EVICTED: "dropped to make room",
}


class Version(NamedTuple):
    """One state of one path, from checkpoint number `first` up to but not including `until`."""

    path: str
    kind: PathState
    mode: int = 0  # as `stat` gives it
    size: int = 0
    chunks: bytes = b""  # the digest of each piece of the content, in order
    stamp: str | None = None  # While a file has this stamp it is unchanged. Staged content has git's id here.
    changed_at: float = 0.0
    is_ignored: bool = False
    is_staged: bool = False  # It is the index's content, and the path has another Version for the file's.
    omission: Omission | None = None
    first: int = 0
    until: int | None = None
    id: int = 0

    def is_in(self, checkpoint: "Checkpoint") -> bool:
        is_current = self.first <= checkpoint.number and (self.until is None or checkpoint.number < self.until)
        return is_current and checkpoint.covers(self.path)

    def newest_holder(self, checkpoints: Sequence["Checkpoint"]) -> "Checkpoint | None":
        """The newest of these that it is in. They are sorted with the newest first."""
        start = (
            0 if self.until is None else bisect.bisect_right(checkpoints, -self.until, key=lambda each: -each.number)
        )
        for index in range(start, len(checkpoints)):
            if checkpoints[index].number < self.first:
                break
            if checkpoints[index].covers(self.path):
                return checkpoints[index]
        return None


class WorkTree(NamedTuple):
    """A git work tree that a checkpoint looked at, and where its HEAD was."""

    repository: Repository
    commit: str | None
    is_other: bool  # It is a linked work tree, or the main one of a project that is, and not the project's own.


class Undo(NamedTuple):
    """What `hookit undo` was about to do when it took a checkpoint."""

    target: int  # the number of the checkpoint that it went back to
    is_whole: bool  # No paths were named.


class Checkpoint(NamedTuple):
    """One moment. Its files are the Versions that are in it."""

    scope: frozenset[str]  # It covers these paths and all below them.
    work_trees: tuple[WorkTree, ...] = ()
    roots: tuple[str, ...] = ()  # the project, and then the other folders that count as inside it
    private_folders: Mapping[str, int] = MappingProxyType({})  # with their permissions
    agent: str | None = None
    call: dict[str, Any] | None = None  # the `toolName` and `input` that came next, cleaned of secrets
    undo: Undo | None = None
    time: float = 0.0
    id: str = ""  # for people
    number: int = 0  # rises with each checkpoint of a project

    def covers(self, path: str) -> bool:
        return is_inside_any(path, self.scope)


def stamp_of(status: os.stat_result) -> str:
    """No program can set a file's `ctime`, so every change gives another stamp."""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
