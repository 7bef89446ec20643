"""What the host and a worker say to each other. Each message is pickled."""

from typing import NamedTuple, Protocol, TypeVar

T_co = TypeVar("T_co", covariant=True)


class Task(Protocol[T_co]):
    """Work that could run away.

    It is immutable and picklable, and its module imports only the standard library and others like it.
    It may be run twice, so it has no side effects.
    """

    @property
    def size(self) -> int:
        """About how many characters of input it has. A large task skips the quick lane."""

    def prepare(self) -> object:
        """Fill the caches that `run` uses, which last as long as the worker. This has a time limit of its own."""

    def run(self) -> T_co:
        """Do the work, and return a picklable value."""


class TimeLimit(NamedTuple):
    """When the kernel ends the worker. A limit of 0 is none."""

    seconds: float
    cpu_seconds: float = 0.0


class WorkerSettings(NamedTuple):
    """The first message to a worker. Every later one is a Task."""

    prepare_limit: TimeLimit
    run_limit: TimeLimit
    niceness: int
    reports_prepared: bool


class Prepared(NamedTuple):
    """The task's own time has begun."""

    at: float  # by `time.monotonic`, which processes share


class Returned(NamedTuple):
    """The task has finished."""

    value: object


class Raised(NamedTuple):
    """The task has failed. The exception's message stays behind, since it may quote a payload."""

    type_name: str
