"""The disk as far as the kernel already has it in memory, which a thread that must never hang may consult.

Linux's `openat2` can refuse to follow symlinks, and refuse to go beyond its cache of names. That proves of nearly every
path, in microseconds, that it has no symlink, or else where its links lead. Whatever it cannot prove is left to a
worker process, whose own look at the disk then fills the cache for the next time.
"""

import ctypes
import errno
import os
import struct
import sys

from hookit_actors._operations.disk import Disk
from hookit_actors._operations.paths import normal

_OPENAT2 = 437
_MACHINES = ("x86_64", "aarch64")  # on which the system call has that number
_AT_FDCWD = -100
_RESOLVE_NO_MAGICLINKS = 0x02
_RESOLVE_NO_SYMLINKS = 0x04
_RESOLVE_CACHED = 0x20
_ABSENT = (errno.ENOENT, errno.ENOTDIR)
_MAX_DEPTH = 32
_PATH_MAX = 4096
_ENCODING = sys.getfilesystemencoding()


class NotCached(Exception):
    """Only the real disk can tell."""


class CachedDisk(Disk):
    """Gives the answers that a Disk would, or raises NotCached. It never waits."""

    def resolve(self, path: str) -> str:
        known = self._resolved.get(path)
        if known is None:
            known = self._resolve(path) if path.startswith("/") else normal(path)
            self._resolved[path] = known
        return known

    def exists(self, path: str) -> bool:
        return path.startswith("/") and _is_there(path, os.O_NOFOLLOW)

    def is_folder(self, path: str) -> bool:
        return path.startswith("/") and _is_there(path, os.O_DIRECTORY)

    def ignores_case(self, path: str) -> bool:
        raise NotCached

    def named_by(self, pattern: str) -> list[str]:
        raise NotCached

    def _resolve(self, path: str) -> str:
        error = _try(path, 0, _RESOLVE_NO_SYMLINKS)
        # The kernel stops at a missing name, while a Disk goes on from a `..` behind it.
        if not error or (error in _ABSENT and "/../" not in f"{path}/"):
            return normal(path)
        if error != errno.ELOOP or path.count("/") > _MAX_DEPTH:
            raise NotCached
        folder, _, name = path.rpartition("/")
        beside = normal(f"{self.resolve(folder)}/{name}")
        return self.resolve(beside) if beside != path else _target_of(path)


def _is_there(path: str, flags: int) -> bool:
    error = _try(path, flags, _RESOLVE_NO_MAGICLINKS)
    if error and error not in _ABSENT:
        raise NotCached
    return not error


def _try(path: str, flags: int, resolve: int) -> int:
    """Open the path and close it again. Returns 0, or the error's number."""
    descriptor = _open(path, flags, resolve)
    if descriptor < 0:
        return ctypes.get_errno() or errno.EIO
    _libc.close(descriptor)
    return 0


def _target_of(link: str) -> str:
    """The kernel follows the link, and /proc then tells from memory where it arrived."""
    descriptor = _open(link, 0, _RESOLVE_NO_MAGICLINKS)
    if descriptor < 0:
        raise NotCached
    buffer = ctypes.create_string_buffer(_PATH_MAX)
    size = _libc.readlink(b"/proc/self/fd/%d" % descriptor, buffer, _PATH_MAX)
    _libc.close(descriptor)
    if not 0 < size < _PATH_MAX or buffer.value.endswith(b" (deleted)"):
        raise NotCached
    return os.fsdecode(buffer.value)


def _open(path: str, flags: int, resolve: int) -> int:
    if not _HAS_OPENAT2 or "\0" in path:
        raise NotCached
    try:
        name = path.encode(_ENCODING, "surrogateescape")
    except UnicodeEncodeError:
        raise NotCached from None
    # /dev is in memory, so it cannot hang. It never caches that a name is missing, as /dev/tcp always is.
    is_in_memory = resolve == _RESOLVE_NO_SYMLINKS and name.rpartition(b"/")[0] == b"/dev"
    how = _OPEN_HOW.pack(os.O_PATH | os.O_CLOEXEC | flags, 0, resolve if is_in_memory else resolve | _RESOLVE_CACHED)
    descriptor: int = _libc.syscall(_OPENAT2, _AT_FDCWD, name, how, _OPEN_HOW.size)
    return descriptor


# A kernel before 5.12 has the call fail, which comes to the same as having none.
_HAS_OPENAT2 = sys.platform == "linux" and os.uname().machine in _MACHINES
_OPEN_HOW = struct.Struct("QQQ")
_libc = ctypes.PyDLL(None, use_errno=True)  # which keeps the GIL; in a busy host, getting it back takes 5 ms
if _HAS_OPENAT2:
    _libc.syscall.argtypes = (ctypes.c_long, ctypes.c_long, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_size_t)
    _libc.readlink.argtypes = (ctypes.c_char_p, ctypes.c_char_p, ctypes.c_size_t)
