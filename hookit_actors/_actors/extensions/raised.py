"""An exception as a value."""

from concurrent.futures import Future
from typing import Any, NamedTuple


class UserCodeRaised(NamedTuple):
    """What user code raised. Passing it on as a value keeps a SystemExit from stopping a thread or a loop."""

    error: BaseException


def result_of(value: Any, timeout: float | None = None) -> Any:
    """The value itself or, for a Future, its result or `UserCodeRaised`."""
    try:
        return value.result(timeout) if isinstance(value, Future) else value
    except BaseException as error:
        return UserCodeRaised(error)
