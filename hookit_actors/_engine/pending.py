"""A submitted Event's handle."""

import contextlib
from collections.abc import Callable, Generator
from typing import Any

from hookit_actors._engine.transport import AnyTransport, Submission
from hookit_actors._model.outcomes import Outcome


class Pending:
    """An Evaluation under way. It can be awaited; cancelling the task that awaits it aborts it."""

    __slots__ = ("_submission", "_transport")

    def __init__(self, transport: AnyTransport, submission: Submission) -> None:
        self._transport = transport
        self._submission = submission

    def result(self, timeout: float | None = None) -> Outcome:
        """Wait for the Outcome. After `timeout` seconds this raises TimeoutError, and the Evaluation goes on."""
        self._transport.check_process()
        return self._submission.promise.wait(timeout)

    def done(self) -> bool:
        return self._submission.promise.outcome is not None

    def abort(self) -> None:
        """Kill the running command and fail the Hooks that are left. There is still an Outcome."""
        self._transport.check_process()
        self._transport.abort(self._submission)

    def add_done_callback(self, callback: Callable[[Outcome], object]) -> None:
        """Have this called once with the Outcome. All of an Engine's callbacks share one thread, so do not block."""
        self._transport.check_process()
        self._transport.call_when_done(self._submission, lambda: callback(self._submission.promise.wait()))

    def __await__(self) -> Generator[Any, None, Outcome]:
        import asyncio

        self._transport.check_process()
        loop = asyncio.get_running_loop()
        ready = loop.create_future()

        def set_ready() -> None:
            if not ready.done():
                ready.set_result(None)

        def wake() -> None:
            with contextlib.suppress(RuntimeError):  # the loop has been closed
                loop.call_soon_threadsafe(set_ready)

        self._submission.promise.then(wake)
        try:
            yield from ready
        except asyncio.CancelledError:
            self.abort()
            raise
        return self._submission.promise.wait()
