"""Starting and ending our own child processes."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from weakref import WeakSet

from hookit_actors._process.channel import Channel
from hookit_actors._process.loop import Callback, Loop

# A bare stand-in for our package keeps its `__init__`, and so attrs and cattrs, from being imported.
# Signals are reset because whatever the host ignores or blocks would pass on to timers and commands.
_BOOT = """\
import signal, sys
signal.pthread_sigmask(signal.SIG_SETMASK, ())
for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP, signal.SIGPIPE}:
    signal.signal(number, signal.SIG_DFL)
sys.modules["hookit_actors"] = package = type(sys)("hookit_actors")
package.__path__ = [sys.argv[2]]
__import__("hookit_actors._process." + sys.argv[1], fromlist=["main"]).main()
"""
_PACKAGE = str(Path(__file__).absolute().parents[1])
_NEEDED_BY_PYTHON = ("PYTHONHOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_sockets: WeakSet[socket.socket] = WeakSet()


def _let_go() -> None:
    """A child learns of the host's end from its socket, so a fork of the host must not keep that open."""
    for sock in _sockets:
        sock.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_let_go)


class Child:
    """A Python process that runs one module of this package. Raises OSError if it cannot be started."""

    def __init__(
        self, loop: Loop, module: str, on_message: Callable[[Any], object], on_lost: Callback, stdout: int | None = None
    ) -> None:
        ours, theirs = socket.socketpair()
        _sockets.update((ours, theirs))
        with theirs, contextlib.ExitStack() as undo:
            undo.callback(ours.close)
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-P", "-c", _BOOT, module, _PACKAGE],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL if stdout is None else stdout,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env={name: os.environ[name] for name in _NEEDED_BY_PYTHON if name in os.environ},
                process_group=0,  # Ctrl-C is for the host, which then aborts in good order
            )
            undo.pop_all()
        self._channel = Channel(loop, ours, on_message, on_lost)
        self.send = self._channel.send

    def end(self, grace: float = 0) -> None:
        self._channel.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(grace)
        self._process.kill()
        self._process.wait()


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
