"""The one thread on which a RayEngine talks to Ray, so that callers never hold up each other or their own loop."""

import asyncio
import contextlib
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from hookit_actors import EngineError
from hookit_actors._process import threads

T = TypeVar("T")
CLOSED = "the Engine is closed"
_tasks: set[asyncio.Task[Any]] = set()  # a loop holds its tasks only weakly


class Background:
    """An asyncio loop on a thread of its own. Its methods are for any thread."""

    def __init__(self) -> None:
        self._pid = os.getpid()
        self._loop = asyncio.new_event_loop()
        self._lock = threading.RLock()  # re-entrant, since a signal handler may close the Engine
        self.closed = False
        self.ended = threading.Event()
        try:
            threads.start_thread("ray", self._serve)
        except BaseException:
            self._loop.close()
            raise

    @property
    def forked(self) -> bool:
        return os.getpid() != self._pid

    def check_process(self) -> None:
        if self.forked:
            raise EngineError("a RayEngine does not survive fork(); make a new one in this process")

    def check_open(self) -> None:
        self.check_process()
        if self.closed:
            raise EngineError(CLOSED)

    def tell(self, callback: Callable[[], object]) -> None:
        """For what need not happen once the thread has ended."""
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(callback)

    def begin(self, callback: Callable[[], object]) -> bool:
        """For new work: false once closing has begun. What is taken starts before the closing does."""
        with self._lock:
            if self.closed:
                return False
            self._loop.call_soon_threadsafe(callback)
            return True

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Wait for new work."""
        with self._lock:
            if self.closed:
                work.close()
                raise EngineError(CLOSED)
            future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        except CancelledError:
            raise EngineError(CLOSED) from None

    def close(self, last: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Refuse new work, and end the thread after `last`."""
        with self._lock:
            if not self.closed:
                self.closed = True
                self.tell(lambda: spawn(last()).add_done_callback(lambda _: self._loop.stop()))

    def _serve(self) -> None:
        try:
            self._loop.run_forever()
            while left := asyncio.all_tasks(self._loop):
                for task in left:
                    task.cancel()
                self._loop.run_until_complete(asyncio.wait(left))
            self._loop.close()
        finally:
            self.ended.set()


def spawn(work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """A task that goes on, and may fail, when nobody waits for it any more."""
    task = asyncio.create_task(work)
    _tasks.add(task)
    task.add_done_callback(_forget)
    return task


def _forget(task: asyncio.Task[Any]) -> None:
    _tasks.discard(task)
    if not task.cancelled():
        task.exception()


async def first_of(*futures: asyncio.Future[Any], timeout: float | None = None) -> None:
    await asyncio.wait(futures, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
