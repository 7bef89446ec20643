"""A minimal event loop. asyncio would double the time that a helper process takes to start."""

import contextlib
import heapq
import itertools
import selectors
import socket
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

Callback = Callable[[], object]
NO_SIGPIPE = getattr(socket, "MSG_NOSIGNAL", 0)  # a host may have given SIGPIPE its deadly default
_LONGEST_SLEEP = 3.0  # Sending a wakeup can fail, as when the kernel is short of buffers. That is all it then costs.


class Timer:
    """A callback that is due later. With none, it has been cancelled or was never set."""

    __slots__ = ("callback",)

    def __init__(self, callback: Callback | None = None) -> None:
        self.callback = callback

    def cancel(self) -> None:
        self.callback = None


class _Scheduled(NamedTuple):
    due: float
    order: int  # keeps timers that are due together from being compared
    timer: Timer


class _Watch(NamedTuple):
    read: Callback | None
    write: Callback | None


class Loop:
    """Runs callbacks one at a time. `call_soon` is for any thread, the rest for callbacks only."""

    def __init__(self, on_error: Callable[[BaseException], object]) -> None:
        self._on_error = on_error
        with contextlib.ExitStack() as opened:
            self._selector = opened.enter_context(selectors.DefaultSelector())
            self._wakeup_reader, self.wakeup_writer = map(opened.enter_context, socket.socketpair())
            self._opened = opened.pop_all()
        self._wakeup_reader.setblocking(False)
        self.wakeup_writer.setblocking(False)
        self.wakeup_lock = threading.RLock()  # re-entrant, since a signal handler may wake the loop too
        self._keys: dict[int, selectors.SelectorKey] = {}
        self._ready: deque[Callback] = deque()
        self._timers: list[_Scheduled] = []
        self._order = itertools.count()
        self._sweep_at = 64
        self._running = True
        self.on_wakeup: Callback = lambda: None
        self.watch(self._wakeup_reader.fileno(), read=self._read_wakeup)

    def call_soon(self, callback: Callback) -> None:
        self._ready.append(callback)
        self._wake()

    def call_later(self, delay: float, callback: Callback) -> Timer:
        if len(self._timers) >= self._sweep_at:
            self._timers = sorted(entry for entry in self._timers if entry.timer.callback)
            self._sweep_at = 64 + 2 * len(self._timers)
        timer = Timer(callback)
        due = time.monotonic() + delay
        heapq.heappush(self._timers, _Scheduled(due, next(self._order), timer))
        return timer

    def watch(self, fd: int, *, read: Callback | None = None, write: Callback | None = None) -> None:
        """Replace the descriptor's callbacks. With none, it is no longer watched."""
        if self._keys.pop(fd, None):
            self._selector.unregister(fd)
        if events := (selectors.EVENT_READ if read else 0) | (selectors.EVENT_WRITE if write else 0):
            self._keys[fd] = self._selector.register(fd, events, _Watch(read, write))

    def stop(self) -> None:
        self._running = False

    def run(self) -> None:
        while self._running:
            for key, events in self._sleep():
                if events & selectors.EVENT_READ and self._keys.get(key.fd) is key:
                    self._run(key.data.read)
                if events & selectors.EVENT_WRITE and self._keys.get(key.fd) is key:
                    self._run(key.data.write)
            for _ in range(len(self._ready)):
                self._run(self._ready.popleft())
            self._run_timers()
        self.close()

    def close(self) -> None:
        """`run` does this as it ends."""
        with self.wakeup_lock:
            self._opened.close()

    def _sleep(self) -> list[tuple[selectors.SelectorKey, int]]:
        delay = min(self._timers[0].due - time.monotonic(), _LONGEST_SLEEP) if self._timers else _LONGEST_SLEEP
        return self._selector.select(0 if self._ready else delay)

    def _run_timers(self) -> None:
        now = time.monotonic()
        if self._timers and self._timers[0].due <= now:
            while self._timers and (self._timers[0].due <= now or not self._timers[0].timer.callback):
                if callback := heapq.heappop(self._timers).timer.callback:
                    self._run(callback)

    def _run(self, callback: Callback) -> None:
        try:
            callback()
        except BaseException as error:
            self._on_error(error)

    def _wake(self) -> None:
        with self.wakeup_lock, contextlib.suppress(OSError):  # if full it will wake; if closed it has ended
            self.wakeup_writer.send(b"\0", NO_SIGPIPE)

    def _read_wakeup(self) -> None:
        self._wakeup_reader.recv(4096)
        self.on_wakeup()
