"""Long work, done a little at a time so that the others who wait for a stage get their turn."""

import time
from collections.abc import Callable, Generator
from typing import Generic, TypeVar

T = TypeVar("T")
_SLICE_SECONDS = 0.001
_PAUSE_SECONDS = 0.00005


class TimeSlice:
    """How long a stage may work on one message."""

    __slots__ = ("_deadline",)

    def __init__(self, seconds: float = _SLICE_SECONDS) -> None:
        self._deadline = time.monotonic() + seconds

    def is_over(self) -> bool:
        return time.monotonic() > self._deadline


def let_other_threads_run() -> None:
    """Hand over the GIL between two slices. Other threads would otherwise wait 5 ms for it each time."""
    time.sleep(_PAUSE_SECONDS)


class UnfinishedWork(Generic[T]):
    """A stage's own generators, by their Evaluation's key. They are mutable, so no message may carry one."""

    def __init__(self) -> None:
        self._by_key: dict[int, Generator[None, None, T]] = {}

    def __contains__(self, key: int) -> bool:
        return key in self._by_key

    def advance(self, key: int, start: Callable[[], Generator[None, None, T]]) -> T | None:
        """Work for one slice. The result, or None if there is more to do."""
        work = self._by_key.pop(key, None) or start()
        time_slice = TimeSlice()
        try:
            next(work)
            while not time_slice.is_over():
                next(work)
        except StopIteration as done:
            result: T = done.value
            return result
        self._by_key[key] = work
        let_other_threads_run()
        return None

    def drop(self, key: int) -> None:
        self._by_key.pop(key, None)
