"""The disk as far as the kernel already has it in memory, which a thread that must never hang may consult.

Linux's `openat2` can refuse to follow symlinks, and refuse to go beyond its cache of names. That proves of nearly every
path, in microseconds, that it has no symlink. Whatever it cannot prove is left to a worker process, whose own look at
the disk then fills the cache for the next time.
"""

import errno
import functools
import os
import struct
import sys
from collections.abc import Callable

from hookit_actors._operations.disk import Disk
from hookit_actors._operations.paths import normal

_OPENAT2 = 437
_MACHINES = ("x86_64", "aarch64")  # on which the system call has that number
_AT_FDCWD = -100
_RESOLVE_NO_SYMLINKS = 0x04
_RESOLVE_CACHED = 0x20
_ABSENT = (errno.ENOENT, errno.ENOTDIR)

Probe = Callable[[bytes, int], int]
"""Opens a path with these further flags, and closes it again. It returns 0, or the error's number."""


class NotCached(Exception):
    """Only the real disk can tell."""


class CachedDisk(Disk):
    """Gives the answers that a Disk would, or raises NotCached. It never waits."""

    def resolve(self, path: str) -> str:
        known = self._resolved.get(path)
        if known is None:
            # The kernel stops at a missing name, while a Disk goes on from a `..` behind it.
            if path.startswith("/") and _look_up(path, 0) in _ABSENT and ".." in path.split("/"):
                raise NotCached
            known = normal(path)
            self._resolved[path] = known
        return known

    def exists(self, path: str) -> bool:
        return path.startswith("/") and _look_up(path, 0) == 0

    def is_folder(self, path: str) -> bool:
        return path.startswith("/") and _look_up(path, os.O_DIRECTORY) == 0

    def ignores_case(self, path: str) -> bool:
        raise NotCached

    def named_by(self, pattern: str) -> list[str]:
        raise NotCached


def _look_up(path: str, flags: int) -> int:
    """0 if the path exists, or an error in `_ABSENT`. In both cases no symlink lies on the way."""
    probe = _probe()
    if probe is None or "\0" in path:
        raise NotCached
    try:
        result = probe(os.fsencode(path), flags)
    except UnicodeEncodeError:
        raise NotCached from None
    if result and result not in _ABSENT:
        raise NotCached
    return result


@functools.cache
def _probe() -> Probe | None:
    """None where there is no such call. A kernel before 5.12 has it fail, which comes to the same."""
    if sys.platform != "linux" or os.uname().machine not in _MACHINES:
        return None
    import ctypes

    libc = ctypes.PyDLL(None, use_errno=True)  # which keeps the GIL; in a busy host, getting it back takes 5 ms
    libc.syscall.argtypes = (ctypes.c_long, ctypes.c_long, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_size_t)

    @functools.cache
    def open_how(flags: int, is_in_memory: bool) -> bytes:
        resolve = _RESOLVE_NO_SYMLINKS if is_in_memory else _RESOLVE_NO_SYMLINKS | _RESOLVE_CACHED
        return struct.pack("QQQ", os.O_PATH | os.O_CLOEXEC | flags, 0, resolve)

    def probe(path: bytes, flags: int) -> int:
        # /dev is in memory, so it cannot hang. It never caches that a name is missing, as /dev/tcp always is.
        is_in_memory = path.rpartition(b"/")[0] == b"/dev"
        how = open_how(flags, is_in_memory)
        descriptor = libc.syscall(_OPENAT2, _AT_FDCWD, path, how, len(how))
        if descriptor < 0:
            return ctypes.get_errno() or errno.EIO
        libc.close(descriptor)
        return 0

    return probe
