"""pykka's actor, made fit for living in someone else's process.

This is the only file that uses what pykka keeps private: `_actor_loop`, `_create_actor_inbox` and an envelope's
`message`. `tests/actors/test_base.py` names them.
"""

import threading
from queue import SimpleQueue
from typing import Any

import pykka

from hookit_actors._process.fairness import FairQueue
from hookit_actors._process.threads import start_thread

_CLOSE_TIMEOUT_SECONDS = 2.0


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
            if self.empty():
                return envelope
            lane = getattr(envelope.message, "lane", None)
            if lane is None:
                return envelope
            self._sorted.put(lane, envelope)
        return self._sorted.take()

    def take_message(self) -> Any:
        """For an actor that is stopping, and wants to see what is left."""
        return self.get().message


class Actor(pykka.ThreadingActor):
    """Stays out of pykka's global registry, where the host's own `stop_all()` would reach it."""

    actor_inbox: FairInbox

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self._thread: threading.Thread | None = None

    @staticmethod
    def _create_actor_inbox() -> FairInbox:
        return FairInbox()

    def launch(self) -> None:
        """Start its thread. Raises EngineError if there is none to be had."""
        self._thread = start_thread(self.name, self._actor_loop)

    def ask_to_stop(self) -> None:
        if self.actor_ref.is_alive():
            self.stop()

    def join(self, timeout: float) -> bool:
        """Wait for it to stop, unless that would be waiting for oneself. False if it is still running."""
        if self._thread is None or self._thread is threading.current_thread():
            return True
        self._thread.join(timeout)
        return not self._thread.is_alive()


class OnDemandActor(Actor):
    """An actor that most Engines never need, so its thread starts when one does."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.is_closed = False
        self._starting = threading.RLock()

    def launch_once(self) -> bool:
        """False if it has been closed. Raises EngineError if it has no thread and there is none to be had."""
        with self._starting:
            if self._thread is None and not self.is_closed:
                self.launch()
        return not self.is_closed

    def close(self) -> None:
        with self._starting:
            self.is_closed = True
        self.ask_to_stop()
        self.join(_CLOSE_TIMEOUT_SECONDS)
