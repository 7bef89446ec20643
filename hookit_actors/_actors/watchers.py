"""The host of an Observer, with its bounded inbox."""

from collections.abc import Callable

from hookit_actors._actors.hosting import Host
from hookit_actors._model.extensions import Observer, Record
from hookit_actors._model.faults import logger
from hookit_actors.errors import EngineError

_DRAIN_PATIENCE = 5.0


class Watcher(Host[Observer]):
    def __init__(self, factory: Callable[[], Observer]) -> None:
        super().__init__(
            f"observer {getattr(factory, '__name__', type(factory).__name__)}", factory, Observer, "observe"
        )
        self.offered = self.dropped = 0  # written under the Engine's lock
        self.observed = self.errors = 0  # written by this actor
        self._capacity, self._lossless = 0, False

    def build(self) -> None:
        super().build()
        capacity, when_full = self.guest.capacity, self.guest.when_full
        self.name = f"observer {type(self.guest).__name__}"
        if type(capacity) is not int or capacity < 1 or when_full not in ("drop", "fail"):
            raise EngineError(f'{self.name}: capacity must be 1 or more, and when_full "drop" or "fail"')
        self._capacity, self._lossless = capacity, when_full == "fail"

    @property
    def backlog(self) -> int:
        return self.offered - self.observed

    @property
    def refuses_events(self) -> bool:
        return self._lossless and self.backlog >= self._capacity

    def offer(self, record: Record, *, admitted: bool) -> None:
        """A lossless Observer takes what was admitted even past its capacity; `max_pending` bounds that."""
        if self.actor_ref.is_alive() and (self.backlog < self._capacity or (self._lossless and admitted)):
            self.offered += 1
            self.actor_ref.tell(record)
        else:
            self.dropped += 1

    def on_receive(self, message: Record) -> None:
        self.errors += not self.notify("observe", message)
        self.observed += 1

    def drain(self) -> None:
        """Wait for it to stop, for as long as it makes progress."""
        seen = self.observed
        while not self.join(_DRAIN_PATIENCE):
            if seen == self.observed:
                logger.error("%s is stuck; %d Records were not observed.", self.name, self.backlog)
                return
            seen = self.observed
