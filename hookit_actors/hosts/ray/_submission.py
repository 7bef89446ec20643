"""An Event that was submitted to a node."""

import asyncio
import itertools
from typing import TYPE_CHECKING

from hookit_actors import Context, Event, HookitError, Outcome
from hookit_actors._actors.promise import Promise
from hookit_actors.hosts.ray._background import CLOSED
from hookit_actors.hosts.ray._catalogs import NumberedPolicy

if TYPE_CHECKING:
    from hookit_actors.hosts.ray._remote_session import RemoteSession

_numbers = itertools.count(1)


class RemoteSubmission:
    """It gets exactly one Outcome. Once it has been started, only the background loop touches it."""

    def __init__(self, session: "RemoteSession", policy: NumberedPolicy, event: Event, context: Context) -> None:
        self.number = next(_numbers)
        self.session = session
        self.policy = policy
        self.event = event
        self.context = context
        self.promise = Promise()
        self.aborted: asyncio.Future[None] | None = None  # made when it starts

    def abort(self) -> None:
        if self.aborted and not self.aborted.done():
            self.aborted.set_result(None)

    def fail(self, cause: str) -> None:
        self.promise.keep(Outcome.fault(self.event, cause))

    def conclude(self, task: asyncio.Task[Outcome]) -> None:
        if task.cancelled():
            self.fail(CLOSED)
        elif error := task.exception():
            self.fail(str(error) if isinstance(error, HookitError) else f"internal error: {type(error).__name__}")
        else:
            self.promise.keep(task.result())
