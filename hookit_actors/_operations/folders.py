"""Which folders exist at some point of a script, which says whether a `cd` there may fail."""

import contextlib
import itertools
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from hookit_actors._operations.disk import Disk
from hookit_actors._operations.globs import has_wildcard
from hookit_actors._operations.operation import UNKNOWN, Surroundings

_LONGEST_NOTED = 4096  # a longer folder counts as one that may be missing


class _Made(NamedTuple):
    """The making of a folder."""

    step: int
    is_sure: bool  # the command cannot have failed


class KnownFolders:
    """The folders on the disk, if it may be asked, less those that the script deletes and plus those that it makes.

    A reading that `is_brief` has no disk, and must leave to one that has whatever the disk could change.
    """

    def __init__(self, surroundings: Surroundings, disk: Disk | None, *, is_brief: bool) -> None:
        self._disk = disk
        self._is_brief = is_brief
        self._steps = itertools.count(1)
        given = ("/tmp", surroundings.cwd, surroundings.home, surroundings.tmpdir)
        there = (each for folder in given for each in _with_parents(folder))
        self._made = dict.fromkeys(there, _Made(next(self._steps), is_sure=True))
        self._replaced: list[tuple[str, _Made | None]] = []  # what `_made` had before each change
        self._deleted_at: dict[str, int] = {}

    def note_made(self, folder: str, *, is_sure: bool = True) -> None:
        # Two unknown paths need not be the same.
        if UNKNOWN in folder or len(folder) > _LONGEST_NOTED:
            return
        step = next(self._steps)
        for each in _with_parents(folder):
            self._replaced.append((each, self._made.get(each)))
            self._made[each] = _Made(step, is_sure or self._is_surely_made(each))

    def can_make(self, folder: str, start: str, *, makes_parents: bool) -> bool:
        """Whether a command that runs in `start` is sure to leave this folder there."""
        if self._is_brief or len(folder) > _LONGEST_NOTED:
            return False
        if not makes_parents and not self.can_enter(posixpath.dirname(folder), start):
            return False
        return not any(map(self._is_file, _with_parents(folder)))

    @contextlib.contextmanager
    def in_branch(self, *, missing: str | None = None) -> Iterator[None]:
        """Forget afterwards what is made inside, since that may not run.

        A folder that its condition has found `missing` stays: after `[ -d a ] || mkdir a` it is there either way.
        """
        start = len(self._replaced)
        first_step = next(self._steps)
        yield
        # One that the branch has deleted was not missing after all.
        is_kept = missing is not None and self.is_made(missing) and self._last_deletion(missing) < first_step
        made = self._made[missing] if missing and is_kept else None
        while len(self._replaced) > start:
            folder, before = self._replaced.pop()
            if before:
                self._made[folder] = before
            else:
                del self._made[folder]
        if missing and made:
            self.note_made(missing, is_sure=made.is_sure)

    def note_deleted(self, path: str) -> None:
        self._deleted_at[path] = next(self._steps)

    def is_made(self, path: str) -> bool:
        """Whether it is a folder if the script's commands have succeeded, without a look at the disk."""
        return path in self._made and self._made[path].step > self._last_deletion(path)

    def can_enter(self, folder: str, start: str) -> bool:
        """Whether a `cd` from `start` to this folder is sure to succeed."""
        if folder in _with_parents(start) or self._is_surely_made(folder):
            return True
        if self._disk is None or UNKNOWN in folder or self._last_deletion(folder):
            return False
        if self._disk.is_folder(folder):
            return True
        named = self._disk.named_by(folder) if has_wildcard(folder) else []  # as in `for d in */; do cd "$d"`
        return any(map(self._disk.is_folder, named))

    def _is_surely_made(self, path: str) -> bool:
        return path in self._made and self._made[path].is_sure and self.is_made(path)

    def _is_file(self, path: str) -> bool:
        if self._disk is None or self._last_deletion(path):
            return False
        return self._disk.exists(path) and not self._disk.is_folder(path)

    def _last_deletion(self, path: str) -> int:
        return max((self._deleted_at.get(each, 0) for each in _with_parents(path)), default=0)


def _with_parents(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield "/"
