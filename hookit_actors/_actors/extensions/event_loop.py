"""The event loop on which an async HookActor or Observer lives."""

import asyncio
import contextlib
import inspect
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from hookit_actors._actors.extensions.raised import UserCodeRaised
from hookit_actors._model.faults import log_fault
from hookit_actors._process.threads import start_thread


class EventLoopThread:
    """An asyncio loop on a thread of its own, which nothing but `close` can stop."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._is_closing = False
        self._started: Future[asyncio.AbstractEventLoop] = Future()
        self._thread = start_thread(f"{name}-loop", self._run)
        self._loop = self._started.result()

    def submit(self, call: Callable[[], Any]) -> Future[Any]:
        """A Future of the call's result, awaited if need be, or of `UserCodeRaised`."""
        return asyncio.run_coroutine_threadsafe(_awaited(call), self._loop)

    def close(self, timeout: float) -> None:
        def stop() -> None:
            self._is_closing = True
            self._loop.stop()

        self._loop.call_soon_threadsafe(stop)
        self._thread.join(timeout)

    def _run(self) -> None:
        try:
            with asyncio.Runner() as runner:
                loop = runner.get_loop()
                self._started.set_result(loop)
                while not self._is_closing:
                    # asyncio lets these out of any task and out of the loop. Whoever awaits that task gets them too.
                    with contextlib.suppress(SystemExit, KeyboardInterrupt):
                        loop.run_forever()
        except BaseException as error:
            log_fault(error, self._name)
            if not self._started.done():
                self._started.set_exception(error)


async def _awaited(call: Callable[[], Any]) -> Any:
    try:
        result = call()
        return await result if inspect.isawaitable(result) else result
    except BaseException as error:
        return UserCodeRaised(error)
