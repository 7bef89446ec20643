"""The host of an Observer."""

import contextvars
import time
from collections.abc import Callable

import attrs

from hookit_actors._actors.extensions.host import ExtensionHost
from hookit_actors._model.extensions import Answer, Observer, Record
from hookit_actors._model.faults import logger
from hookit_actors._process.workers import Workers
from hookit_actors.errors import EngineError

_STUCK_SECONDS = 5.0
_MAX_REDACTING_SECONDS = 60.0


@attrs.frozen(eq=False, repr=False)
class _Observe:
    news: Record | Answer
    caller_context: contextvars.Context  # never entered itself, so it does not change


class ObserverHost(ExtensionHost[Observer]):
    """Gives an Observer its Records and Answers, through an inbox of bounded size."""

    def __init__(self, factory: Callable[[], Observer]) -> None:
        name = getattr(factory, "__name__", type(factory).__name__)
        super().__init__(f"observer {name}", factory, Observer, "observe")
        self.offered = 0  # this and `dropped` are written under the Engine's lock
        self.dropped = 0
        self.errors = 0
        self._capacity = 0
        self._is_lossless = False

    def build(self) -> None:
        super().build()
        observer = self.extension
        self.name = f"observer {type(observer).__name__}"
        if type(observer.capacity) is not int or observer.capacity < 1 or observer.when_full not in ("drop", "fail"):
            raise EngineError(f'{self.name}: capacity must be 1 or more, and when_full "drop" or "fail"')
        self._capacity = observer.capacity
        self._is_lossless = observer.when_full == "fail"

    @property
    def backlog(self) -> int:
        return self.offered - self.calls_finished

    @property
    def refuses_events(self) -> bool:
        return self._is_lossless and self.backlog >= self._capacity

    def offer(self, news: Record | Answer, caller_context: contextvars.Context, *, was_admitted: bool) -> None:
        """A lossless Observer takes what was admitted even past its capacity; `max_pending` bounds that."""
        has_room = self.backlog < self._capacity or (self._is_lossless and was_admitted)
        if has_room and self.actor_ref.is_alive():
            self.actor_ref.tell(_Observe(news, caller_context))
            self.offered += 1
        else:
            self.dropped += 1

    def on_receive(self, message: _Observe) -> None:
        method = "observe" if isinstance(message.news, Record) else "answered"
        if not message.caller_context.copy().run(self.notify, method, message.news):
            self.errors += 1
        self.calls_finished += 1

    def finish(self, workers: Workers) -> None:
        """Stop it once it has seen everything. While the workers redact for it, it is not stuck."""
        self.ask_to_stop()
        deadline = time.monotonic() + _MAX_REDACTING_SECONDS
        while not self.drain(_STUCK_SECONDS):
            if not workers.were_busy_in_last(_STUCK_SECONDS) or time.monotonic() > deadline:
                logger.error("%s is stuck; %d Records were not observed.", self.name, self.backlog)
                return
