"""The thread on which hosts' callbacks run, so that none runs on a stage."""

import contextlib
from collections.abc import Callable

import pykka

from hookit_actors._actors.base import OnDemandActor
from hookit_actors._actors.promise import Promise
from hookit_actors._model.faults import log_fault


class Callbacks(OnDemandActor):
    """Calls each function that it is sent."""

    def __init__(self) -> None:
        super().__init__("Callbacks")

    def call_after(self, promise: Promise, callback: Callable[[], object]) -> None:
        """Raises EngineError if it has no thread and cannot start one."""
        self.launch_once()
        promise.then(lambda: self._send(callback))

    def _send(self, callback: Callable[[], object]) -> None:
        if not self.is_closed:
            with contextlib.suppress(pykka.ActorDeadError):
                self.actor_ref.tell(callback)
                return
        self.on_receive(callback)  # the stages are gone too, so this is the host's own thread

    def on_receive(self, message: Callable[[], object]) -> None:
        try:
            message()
        except BaseException as error:
            log_fault(error, "a callback of a Pending")
