"""An Outcome to come."""

import contextlib
import threading
from collections.abc import Callable

from hookit_actors._model.outcomes import Outcome


class Promise:
    """Like a `concurrent.futures.Future`, but quicker, and with no lock that Ctrl-C could leave held."""

    __slots__ = ("_waiters", "outcome")

    def __init__(self) -> None:
        self.outcome: Outcome | None = None
        self._waiters: list[Callable[[], object]] = []

    def keep(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self._wake()

    def then(self, waiter: Callable[[], object]) -> None:
        """The waiter is called once, perhaps on a stage. It must neither block nor raise."""
        self._waiters.append(waiter)
        if self.outcome is not None:
            self._wake()

    def wait(self, timeout: float | None = None) -> Outcome:
        if self.outcome is None:
            gate = threading.Lock()
            gate.acquire()
            waiter = gate.release
            self.then(waiter)
            seconds = -1 if timeout is None else max(0, min(timeout, threading.TIMEOUT_MAX))
            if not gate.acquire(timeout=seconds):
                with contextlib.suppress(ValueError):  # the Outcome came just now
                    self._waiters.remove(waiter)
        if self.outcome is None:
            raise TimeoutError
        return self.outcome

    def _wake(self) -> None:
        while self._waiters:
            try:
                waiter = self._waiters.pop(0)
            except IndexError:  # another thread took the last
                return
            waiter()
