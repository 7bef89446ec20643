"""Starting and ending helper processes."""

import contextlib
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from weakref import WeakSet

from hookit_actors._process.channel import Channel
from hookit_actors._process.loop import Callback, Loop

# The helper drops what it inherited: the host's directory, its descriptors, and the signals that it ignores or blocks.
# The limit on descriptors may be infinite, so it closes those that /dev/fd lists, which a chroot may lack.
# A bare stand-in for our package keeps its `__init__`, and so attrs and cattrs, from being imported.
_BOOT = """\
import os, signal, sys
os.chdir("/")
try:
    os.closerange(3, max(map(int, os.listdir("/dev/fd"))) + 1)
except OSError:
    os.closerange(3, 65536)
signal.pthread_sigmask(signal.SIG_SETMASK, ())
for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP, signal.SIGPIPE}:
    signal.signal(number, signal.SIG_DFL)
sys.modules["hookit_actors"] = package = type(sys)("hookit_actors")
package.__path__ = [sys.argv[2]]
__import__("hookit_actors._process." + sys.argv[1], fromlist=["main"]).main()
"""
_PACKAGE = str(Path(__file__).absolute().parents[1])
_LONGEST_REAPING_DELAY = 60.0


def _interpreter_environment() -> dict[str, str]:
    """What starts the same Python as the host's. `os.environ` may be meant for commands, and name another one."""
    environment = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH") if name in os.environ}
    prefixes = (sys.base_prefix, sys.base_exec_prefix)
    if not any(os.pathsep in prefix for prefix in prefixes):
        environment["PYTHONHOME"] = os.pathsep.join(prefixes)
    return environment


_ENVIRONMENT = _interpreter_environment()

# Each side learns of the other's end from the socket, so a fork of the host must not keep that open.
# A fork waits for the lock, so that it never sees a socket that is open and not yet in the set.
_sockets: WeakSet[socket.socket] = WeakSet()
_sockets_lock = threading.RLock()


def _close_sockets_in_fork() -> None:
    _sockets_lock.release()
    for sock in _sockets:
        sock.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_sockets_lock.acquire, after_in_parent=_sockets_lock.release, after_in_child=_close_sockets_in_fork
    )


def _spawn(module: str, stdin: int, stdout: int | None) -> int:
    """`subprocess` would wait for a pipe to close, and a fork of the host can hold that pipe open for ever."""
    actions: list[tuple[Any, ...]] = [
        (os.POSIX_SPAWN_DUP2, stdin, 0),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
        (os.POSIX_SPAWN_DUP2, 2 if stdout is None else stdout, 1),
    ]
    return os.posix_spawn(
        sys.executable,
        [sys.executable, "-S", "-P", "-c", _BOOT, module, _PACKAGE],
        _ENVIRONMENT,
        file_actions=actions,
        setpgroup=0,  # Ctrl-C is for the host, which then aborts in good order.
    )


class Child:
    """A Python process that runs one module of this package. Raises OSError if it cannot be started."""

    def __init__(
        self,
        loop: Loop,
        module: str,
        on_message: Callable[[bytearray], object],
        on_lost: Callback,
        stdout: int | None = None,
    ) -> None:
        self._loop = loop
        self._is_reaped = False
        with _sockets_lock, contextlib.ExitStack() as undo:
            ours, theirs = socket.socketpair()
            undo.callback(ours.close)
            _sockets.add(ours)
            with theirs:
                self._pid = _spawn(module, theirs.fileno(), stdout)
            undo.pop_all()
        self.channel = Channel(loop, ours, on_message, on_lost)

    def kill(self) -> None:
        """End the process without waiting, since one that hangs in the kernel may take any time to die."""
        self.channel.close()
        if not self.has_ended():
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)
            self._reap_later(0.005)

    def wait(self, seconds: float) -> None:
        """Block until the process has ended, or the time is up."""
        deadline = time.monotonic() + seconds
        while not self.has_ended() and time.monotonic() < deadline:
            time.sleep(0.0005)

    def has_ended(self) -> bool:
        if not self._is_reaped:
            try:
                pid, _ = os.waitpid(self._pid, os.WNOHANG)
                self._is_reaped = pid != 0
            except ChildProcessError:  # The host ignores SIGCHLD, or reaps every child itself.
                self._is_reaped = True
        return self._is_reaped

    def _reap_later(self, delay: float) -> None:
        if not self.has_ended():
            self._loop.call_later(delay, lambda: self._reap_later(min(2 * delay, _LONGEST_REAPING_DELAY)))


class Backoff:
    """Spaces out the restarts of a child that keeps dying."""

    def __init__(self) -> None:
        self.restarts = 0
        self._delay = 0.0
        self._until = 0.0

    def died(self) -> None:
        self.restarts += 1
        self._until = time.monotonic() + self._delay
        self._delay = min(2 * self._delay + 0.01, 1.0)

    def worked(self) -> None:
        self._delay = 0.0

    def remaining(self) -> float:
        return max(0.0, self._until - time.monotonic())
