"""Telling from `stat` alone whether any of the files that were read has changed since."""

import os
import stat
import time
from typing import NamedTuple

from hookit_actors._catalog.files import StrPath, is_missing

# The kernel dates files by a clock that ticks at least every 10 ms.
_CLOCK_TICK_SECONDS = 0.02


class _Stamp(NamedTuple):
    mode: int
    device: int
    inode: int
    size: int = 0
    changed_ns: int = 0


_MISSING = _Stamp(mode=0, device=0, inode=0)
_UNREACHABLE = _Stamp(mode=-1, device=0, inode=0)


def _stamp(path: str, with_listing: bool) -> _Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return _MISSING if is_missing(path) else _UNREACHABLE
    if stat.S_ISDIR(status.st_mode) and not with_listing:
        return _Stamp(status.st_mode, status.st_dev, status.st_ino)
    return _Stamp(status.st_mode, status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns)


class Stamps:
    """The state of some paths, missing ones included. Add each path before reading it."""

    def __init__(self) -> None:
        self._stamps: dict[str, _Stamp] = {}
        self._listed: set[str] = set()

    def add(self, path: StrPath, *, with_listing: bool = False) -> None:
        """For a folder, the names in it count only `with_listing`."""
        name = os.fspath(path)
        if name in self._stamps:
            return
        if with_listing:
            self._listed.add(name)
        stamp = _stamp(name, with_listing)
        self._stamps[name] = stamp
        # A second write in the same tick would leave the same stamp, so let the tick pass before the caller reads.
        age = time.time() - stamp.changed_ns / 1e9
        if 0 <= age < _CLOCK_TICK_SECONDS:
            time.sleep(_CLOCK_TICK_SECONDS - age)

    def are_current(self) -> bool:
        return all(_stamp(path, path in self._listed) == stamp for path, stamp in self._stamps.items())
