"""Dropping what is old, on a machine whose clock may be wrong."""

from collections.abc import Callable

_GRACE_SHARE = 1 / 30  # A day, for what is kept for 30.


def expiry_time(now: float, max_age: float, latest_before: Callable[[float], float | None]) -> float:
    """The time before which records are too old. `latest_before` gives the time of the last record before a moment.

    A clock that has jumped ahead makes everything look old. So after a gap in the records, age counts from the start of
    the gap, until the new time has held for a while.
    """
    grace = max_age * _GRACE_SHARE
    settled = latest_before(now - grace)
    return float("-inf") if settled is None else settled + grace - max_age
