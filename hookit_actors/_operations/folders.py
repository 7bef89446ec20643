"""Which folders exist at some point of a script, which says whether a `cd` there may fail."""

import itertools
from collections.abc import Iterator

from hookit_actors._operations.disk import Disk
from hookit_actors._operations.globs import has_wildcard
from hookit_actors._operations.operation import UNKNOWN, Surroundings

_LONGEST_NOTED = 4096  # a longer folder counts as one that may be missing


class KnownFolders:
    """The folders on the disk, if it may be asked, less those that the script deletes and plus those that it makes."""

    def __init__(self, surroundings: Surroundings, disk: Disk | None) -> None:
        self._disk = disk
        self._steps = itertools.count(1)
        self._made_at: dict[str, int] = {}
        self._deleted_at: dict[str, int] = {}
        for folder in ("/tmp", surroundings.cwd, surroundings.home, surroundings.tmpdir):
            self.note_made(folder)

    def note_made(self, folder: str) -> None:
        # Two unknown paths need not be the same.
        if UNKNOWN not in folder and len(folder) <= _LONGEST_NOTED:
            self._made_at |= dict.fromkeys(_with_parents(folder), next(self._steps))

    def note_deleted(self, path: str) -> None:
        self._deleted_at[path] = next(self._steps)

    def is_made(self, path: str) -> bool:
        """Whether it is a folder for sure, without a look at the disk."""
        return path in self._made_at and self._made_at[path] > self._last_deletion(path)

    def can_enter(self, folder: str, start: str) -> bool:
        """Whether a `cd` from `start` to this folder is sure to succeed."""
        if folder in _with_parents(start) or self.is_made(folder):
            return True
        if self._disk is None or UNKNOWN in folder or self._last_deletion(folder):
            return False
        if self._disk.is_folder(folder):
            return True
        named = self._disk.named_by(folder) if has_wildcard(folder) else []  # as in `for d in */; do cd "$d"`
        return any(map(self._disk.is_folder, named))

    def _last_deletion(self, path: str) -> int:
        return max((self._deleted_at.get(each, 0) for each in _with_parents(path)), default=0)


def _with_parents(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield "/"
