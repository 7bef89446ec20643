"""pykka's actor, made fit for living in someone else's process."""

import threading
from queue import SimpleQueue
from typing import Any

import pykka

from hookit_actors._process.fairness import FairQueue


class FairInbox:
    """Messages with a `lane` take turns, so one group's backlog delays no other. The rest come first, in order."""

    def __init__(self) -> None:
        self._arrived: SimpleQueue[Any] = SimpleQueue()
        self._sorted: FairQueue[Any] = FairQueue()  # touched by the actor's thread alone
        self.put = self._arrived.put

    def __len__(self) -> int:
        return self._arrived.qsize() + len(self._sorted)

    def empty(self) -> bool:
        return not len(self)

    def get(self) -> Any:
        while not (self._sorted and self._arrived.empty()):
            envelope = self._arrived.get()
            if self.empty() or (lane := getattr(envelope.message, "lane", None)) is None:
                return envelope
            self._sorted.put(lane, envelope)
        return self._sorted.take()


class Actor(pykka.ThreadingActor):
    """Stays out of pykka's global registry, where the host's own `stop_all()` would reach it."""

    actor_inbox: FairInbox

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.thread = threading.Thread(target=self._actor_loop, name=f"hookit-{name}", daemon=True)

    @staticmethod
    def _create_actor_inbox() -> FairInbox:
        return FairInbox()

    def join(self, timeout: float) -> bool:
        """Wait for it to stop, unless that would be waiting for oneself."""
        if self.thread is threading.current_thread() or self.thread.ident is None:
            return True
        self.thread.join(timeout)
        return not self.thread.is_alive()
