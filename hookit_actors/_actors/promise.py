"""An Outcome to come. `concurrent.futures.Future` would do, but takes a tenth of an Event that no Hook matches."""

import contextlib
import threading
from collections.abc import Callable

from hookit_actors._model.outcomes import Outcome


class Promise:
    __slots__ = ("_waiters", "outcome")

    def __init__(self) -> None:
        self.outcome: Outcome | None = None
        self._waiters: list[Callable[[], object]] = []

    def keep(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self._wake()

    def then(self, waiter: Callable[[], object]) -> None:
        """It is called once, maybe on a stage, and must not raise."""
        self._waiters.append(waiter)
        if self.outcome is not None:
            self._wake()

    def wait(self, timeout: float | None = None) -> Outcome:
        if self.outcome is None:
            gate = threading.Lock()
            gate.acquire()
            self.then(waiter := gate.release)
            if not gate.acquire(timeout=-1 if timeout is None else max(0, min(timeout, threading.TIMEOUT_MAX))):
                with contextlib.suppress(ValueError):
                    self._waiters.remove(waiter)
        if self.outcome is None:
            raise TimeoutError
        return self.outcome

    def _wake(self) -> None:
        while self._waiters:
            try:
                waiter = self._waiters.pop()
            except IndexError:  # another thread took the last
                return
            waiter()
