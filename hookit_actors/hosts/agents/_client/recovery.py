"""Getting rid of a server that hangs. The working directory is the servers' folder.

A pid that was read from a file proves nothing: it may have been reused, or be of another PID namespace. So a server
holds a POSIX lock on its log for as long as it lives, and the kernel tells who holds that lock now, by its number in
our own namespace. No other process is ever signalled.
"""

import contextlib
import fcntl
import os
import signal
import struct
import sys
import time
from collections.abc import Iterator

from . import protocol
from .link import ServerLink

_LOCK_TIMEOUT_SECONDS = 1.0
# C's `struct flock`.
_FLOCK_FORMAT, _FLOCK_FIELDS = (
    ("hhqqi4x", ("type", "whence", "start", "length", "pid"))
    if sys.platform == "linux"
    else ("qqihh8x", ("start", "length", "pid", "type", "whence"))
)


def lock_holder(link: ServerLink) -> int | None:
    """Return the server's pid, which is 0 or less if it cannot be seen from here. None if it holds no lock."""
    if link.log is None:
        return None
    question = [fcntl.F_WRLCK if field == "type" else 0 for field in _FLOCK_FIELDS]
    answer = fcntl.fcntl(link.log, fcntl.F_GETLK, struct.pack(_FLOCK_FORMAT, *question))
    lock = dict(zip(_FLOCK_FIELDS, struct.unpack(_FLOCK_FORMAT, answer), strict=True))
    return None if lock["type"] == fcntl.F_UNLCK else int(lock["pid"])


def evict(link: ServerLink) -> int | None:
    """Make room for a new server, and kill this one if it can be seen from here. Returns its pid if so."""
    with start_lock():
        if not _was_replaced(link):
            with contextlib.suppress(FileNotFoundError):
                os.unlink(link.world + protocol.SOCKET)
    pid = lock_holder(link)
    if pid is None or pid <= 1:
        return None
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.kill(pid, signal.SIGKILL)
    return pid


def _was_replaced(link: ServerLink) -> bool:
    """Each server starts with a new log."""
    try:
        current = os.stat(link.world + protocol.LOG)
    except FileNotFoundError:
        return False
    return link.log is None or not os.path.samestat(os.fstat(link.log), current)


@contextlib.contextmanager
def start_lock() -> Iterator[None]:
    """Held while a socket is made or removed, so that calls which come together start one server.

    Its holder may have been suspended, so nobody waits long. Going on without it costs a second server at worst, and
    the one that loses the socket ends by itself.
    """
    descriptor = os.open(protocol.START_LOCK, os.O_RDWR | os.O_CREAT, 0o600)
    deadline = time.monotonic() + _LOCK_TIMEOUT_SECONDS
    try:
        while not _try_to_lock(descriptor) and time.monotonic() < deadline:
            time.sleep(0.005)
        yield
    finally:
        os.close(descriptor)


def _try_to_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
