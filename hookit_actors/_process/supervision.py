"""Timing, stopping and reaping the process group of one shell. Runs in the spawner."""

import os
import signal
import time
from collections.abc import Callable
from typing import Literal

from hookit_actors._process.loop import Loop
from hookit_actors._process.messages import Report

_KILL_AFTER_SECONDS = 0.25
_StopReason = Literal["timeout", "aborted"]


class RunningShell:
    """A shell that leads a process group. `on_end` is called exactly once."""

    def __init__(
        self, loop: Loop, pid: int, started_at: float, timeout: float, on_end: Callable[[Report], object]
    ) -> None:
        self._loop = loop
        self.pid = pid
        self._on_end = on_end
        self._timer = loop.call_later(timeout, lambda: self.stop("timeout"))
        self._started_at = started_at
        self._stopped_for: _StopReason | None = None
        self._is_killed = False
        self._is_reaped = False

    def stop(self, why: _StopReason) -> None:
        """Send TERM to the group, and KILL a moment later."""
        if self._stopped_for is None:
            self._stopped_for = why
            self._signal_group(signal.SIGTERM)
            self._timer.cancel()
            self._timer = self._loop.call_later(_KILL_AFTER_SECONDS, lambda: self._kill(why))

    def reaped(self, status: int) -> None:
        """The shell itself has ended, with this status from `waitpid`."""
        self._is_reaped = True
        if self._stopped_for is None:
            code = os.waitstatus_to_exitcode(status)
            self._end("exit" if code >= 0 else "signal", abs(code))
        elif self._is_killed or not self._signal_group(0):  # Otherwise its children still have KILL coming.
            self._end(self._stopped_for)

    def _kill(self, why: _StopReason) -> None:
        self._signal_group(signal.SIGKILL)
        self._is_killed = True
        if self._is_reaped:
            self._end(why)
        else:  # A shell that even this does not end is given up on.
            self._timer = self._loop.call_later(_KILL_AFTER_SECONDS, lambda: self._end(why))

    def _end(self, kind: Literal["exit", "signal"] | _StopReason, number: int = 0) -> None:
        self._timer.cancel()
        self._on_end(Report(kind, number, seconds=time.monotonic() - self._started_at))

    def _signal_group(self, number: int) -> bool:
        """False if nothing in the group took it."""
        if self._is_reaped and _exists(self.pid):  # A number is given out again only after its group has ended.
            return False
        try:
            os.killpg(self.pid, number)
        except (ProcessLookupError, PermissionError):
            return False
        return True


def _exists(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True
