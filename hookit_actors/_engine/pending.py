"""A submitted Event's handle."""

import contextlib
from collections.abc import Callable, Generator
from typing import Any

from hookit_actors._actors.tickets import Ticket
from hookit_actors._engine.core import Core
from hookit_actors._model.outcomes import Outcome


class Pending:
    """An Evaluation under way. It can be awaited; cancelling the task that awaits it aborts it."""

    __slots__ = ("_core", "_ticket")

    def __init__(self, core: Core, ticket: Ticket) -> None:
        self._core, self._ticket = core, ticket

    def result(self, timeout: float | None = None) -> Outcome:
        """Wait for the Outcome. After `timeout` seconds this raises TimeoutError, and the Evaluation goes on."""
        self._core.check_process()
        return self._ticket.promise.wait(timeout)

    def done(self) -> bool:
        return self._ticket.promise.outcome is not None

    def abort(self) -> None:
        """Kill the running command and fail the Hooks that are left. There is still an Outcome."""
        self._core.check_process()
        self._ticket.abort(self._core.runner.loop)

    def __await__(self) -> Generator[Any, None, Outcome]:
        import asyncio

        self._core.check_process()
        loop = asyncio.get_running_loop()
        ready = loop.create_future()

        def wake() -> None:
            with contextlib.suppress(RuntimeError):  # the loop has been closed
                loop.call_soon_threadsafe(lambda: None if ready.done() else ready.set_result(None))

        when_done(self, wake)
        try:
            yield from ready
        except asyncio.CancelledError:
            self.abort()
            raise
        return self._ticket.promise.wait()


def when_done(pending: Pending, callback: Callable[[], object]) -> None:
    """Private, since the callback runs on a stage."""
    pending._ticket.promise.then(callback)
