"""The thread on which hosts' callbacks run, so that none runs on a stage."""

import contextlib
import threading
from collections.abc import Callable

import pykka

from hookit_actors._actors.base import Actor
from hookit_actors._actors.promise import Promise
from hookit_actors._model.faults import log_fault

_CLOSE_PATIENCE = 2.0


class Callbacks(Actor):
    """Calls each function that it is sent. Its thread starts with the first, since most hosts have none."""

    def __init__(self) -> None:
        super().__init__("Callbacks")
        self._starting = threading.Lock()
        self._is_started = False
        self._is_closed = False

    def call_after(self, promise: Promise, callback: Callable[[], object]) -> None:
        """Raises EngineError if it has no thread and cannot start one."""
        with self._starting:
            if not self._is_started and not self._is_closed:
                self.launch()
                self._is_started = True
        promise.then(lambda: self._send(callback))

    def _send(self, callback: Callable[[], object]) -> None:
        if not self._is_closed:
            with contextlib.suppress(pykka.ActorDeadError):
                self.actor_ref.tell(callback)
                return
        self.on_receive(callback)  # the stages are gone too, so this is the host's own thread

    def on_receive(self, message: Callable[[], object]) -> None:
        try:
            message()
        except BaseException as error:
            log_fault(error, "a callback of a Pending")

    def close(self) -> None:
        self._is_closed = True
        self.ask_to_stop()
        self.join(_CLOSE_PATIENCE)
