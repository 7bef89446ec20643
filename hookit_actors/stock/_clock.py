"""The times of records: how they are written, and when a record is old."""

from collections.abc import Callable
from datetime import UTC, datetime

_GRACE_SHARE = 1 / 30  # A day, for what is kept for 30.


def expiry_time(now: float, max_age: float, latest_before: Callable[[float], float | None]) -> float:
    """The time before which records are too old. `latest_before` gives the time of the last record before a moment.

    A clock that has jumped ahead makes everything look old. So after a gap in the records, age counts from the start of
    the gap, until the new time has held for a while.
    """
    grace = max_age * _GRACE_SHARE
    settled = latest_before(now - grace)
    return float("-inf") if settled is None else settled + grace - max_age


def utc_timestamp(seconds: float) -> str:
    """Such as `2026-03-01T14:00:00.000Z`, for seconds since the epoch."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
