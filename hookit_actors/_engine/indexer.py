"""The actor that finishes learning a large Catalog, so that no Event pays for that."""

import contextlib
import weakref

import attrs
import pykka

from hookit_actors._actors.base import OnDemandActor
from hookit_actors._actors.slices import let_other_threads_run
from hookit_actors._engine.hook_index import HookIndex, Tool
from hookit_actors._model.faults import log_fault
from hookit_actors._model.lane import Lane
from hookit_actors._process.threads import NoThreadError


@attrs.frozen(eq=False, repr=False)
class _Learn:
    index: weakref.ref[HookIndex]  # once no session uses the Catalog, there is nothing to learn
    tool: Tool
    lane: Lane


class Indexer(OnDemandActor):
    """Works on each HookIndex for a slice of time, in turns."""

    def __init__(self) -> None:
        super().__init__("Indexer")

    def go_on_with(self, lane: Lane, index: HookIndex, tool: Tool) -> None:
        """For any thread. Without an index, Events are only slower."""
        with contextlib.suppress(NoThreadError, pykka.ActorDeadError):
            if self.launch_once():
                self.actor_ref.tell(_Learn(weakref.ref(index), tool, lane))

    def on_receive(self, message: _Learn) -> None:
        index = message.index()
        try:
            if index and not index.learn(message.tool):
                let_other_threads_run()
                self.actor_ref.tell(message)
        except BaseException as error:
            log_fault(error, "the Indexer")
