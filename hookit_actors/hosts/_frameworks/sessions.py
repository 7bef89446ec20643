"""What the adapters need of a session, and what they remember of it between runs."""

import threading
import weakref
from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol, TypeVar

import attrs

from hookit_actors import Context, Event, Hook, Outcome, ToolCall
from hookit_actors.hosts._frameworks.calls import PausedCall

T = TypeVar("T")

# A run that is never resumed must not hold memory for ever. A call that is forgotten is judged again.
_MAX_PAUSES = 1000


class SessionLike(Protocol):
    """A session of an Engine or of a cluster."""

    @property
    def id(self) -> str: ...

    @property
    def hooks(self) -> Sequence[Hook]: ...

    def evaluate(self, event: Event, *, context: Context | None = None) -> Outcome: ...

    async def aevaluate(self, event: Event, *, context: Context | None = None) -> Outcome: ...

    def record_answer(self, call: ToolCall, *, approved: bool, by: str | None = None) -> None: ...


SessionSource = SessionLike | Callable[[T], SessionLike | Awaitable[SessionLike]]


@attrs.frozen(kw_only=True)
class Pause:
    """What a run that stopped for a call leaves for the run that resumes it."""

    calls: tuple[PausedCall, ...] = ()
    """Hooks may see one call in several parts, such as the files of a patch."""

    context: tuple[Outcome, ...] = ()
    """These hold the `add-context` Effects that the model has yet to read."""


class BetweenRuns:
    """What the adapters remember of one session, for as long as it exists. Any thread may use it."""

    def __init__(self) -> None:
        self.started = False
        self._pauses: dict[str, Pause] = {}
        self._lock = threading.Lock()

    def keep(self, call_id: str, pause: Pause) -> None:
        with self._lock:
            self._pauses[call_id] = pause
            if len(self._pauses) > _MAX_PAUSES:
                oldest = next(iter(self._pauses))
                del self._pauses[oldest]

    def take(self, call_id: str) -> Pause:
        with self._lock:
            return self._pauses.pop(call_id, Pause())

    def peek(self, call_id: str) -> Pause:
        with self._lock:
            return self._pauses.get(call_id, Pause())


_memories: weakref.WeakKeyDictionary[SessionLike, BetweenRuns] = weakref.WeakKeyDictionary()


def memory_of(session: SessionLike) -> BetweenRuns:
    return _memories.setdefault(session, BetweenRuns())
