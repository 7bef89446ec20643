"""A time limit for work that runs on a thread of its own."""

import math
import time


class OutOfTime(Exception):
    """The work's time is up, or nobody waits for it any more."""


class Deadline:
    """The work calls `check` between its steps. Any thread may `cancel` it."""

    def __init__(self, seconds: float = math.inf) -> None:
        self._ends_at = time.monotonic() + seconds

    def cancel(self) -> None:
        self._ends_at = -math.inf

    def check(self) -> None:
        if time.monotonic() >= self._ends_at:
            raise OutOfTime
