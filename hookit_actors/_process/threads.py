"""Starting the Engine's threads, and waiting for them from a signal handler."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from hookit_actors.errors import EngineError

T = TypeVar("T")
_PREFIX = "hookit-"
_HELPER = "helper"


class NoThreadError(EngineError):
    """The process may start no more threads."""

    def __init__(self, name: str) -> None:
        super().__init__(f"no thread can be started for {name}; the process is at its limit of threads or memory")


def start_thread(name: str, target: Callable[[], object]) -> threading.Thread:
    """A daemon, since any other thread would keep a host that forgets to close from exiting."""
    thread = threading.Thread(target=target, name=_PREFIX + name, daemon=True)
    try:
        thread.start()
    except RuntimeError as error:
        raise NoThreadError(name) from error
    return thread


def is_engine_thread() -> bool:
    """Whether closing an Engine may wait for this thread."""
    name = threading.current_thread().name
    return name.startswith(_PREFIX) and name != _PREFIX + _HELPER


@contextlib.contextmanager
def released(*locks: "threading.RLock") -> Iterator[None]:
    """Let go of whichever of these locks this thread holds, and take them again afterwards.

    A signal handler runs on top of the code that it interrupts. If it waits for a thread that needs a lock which that
    code holds, it waits for ever.
    """
    held = []
    for lock in locks:
        with contextlib.suppress(RuntimeError):  # raised once this thread does not hold it
            while True:
                lock.release()
                held.append(lock)
    try:
        yield
    finally:
        for lock in reversed(held):
            lock.acquire()


def start_call(call: Callable[[], T]) -> tuple[threading.Thread, Future[T]]:
    """Run this on a thread of its own, to its end even if whoever waits for it is cancelled."""
    result: Future[T] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(call())
        except BaseException as error:
            result.set_exception(error)

    return start_thread(_HELPER, run), result


async def in_thread(function: Callable[..., T], *arguments: object) -> T:
    """Await a call that blocks. Its thread has ended by the time this gives the result.

    `asyncio.to_thread` will not do: it stops working when the main thread returns, and a stuck call blocks exit.
    """
    import asyncio  # It is slow to import, and whoever awaits this has it already.

    thread, result = start_call(lambda: function(*arguments))
    try:
        return await asyncio.wrap_future(result)
    finally:
        if result.done():
            thread.join()  # It has nothing left to do but end.
