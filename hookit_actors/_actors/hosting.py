"""Running a custom actor's code: on one thread of its own or, if it is async, wholly on one event loop."""

import functools
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from hookit_actors._actors.base import Actor
from hookit_actors._model.faults import log_fault
from hookit_actors.errors import EngineError

if TYPE_CHECKING:
    pass

T = TypeVar("T")
CLOSE_PATIENCE = 2.0


class Raised:
    """An exception as a value, since SystemExit out of a task would stop its event loop."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


async def _awaited(call: Callable[[], Any]) -> Any:
    try:
        result = call()
        return await result if inspect.isawaitable(result) else result
    except BaseException as error:
        return Raised(error)


class _EventLoop:
    def __init__(self, name: str) -> None:
        import asyncio

        ready: Future[asyncio.AbstractEventLoop] = Future()
        self._stop = asyncio.Event()

        async def serve() -> None:
            ready.set_result(asyncio.get_running_loop())
            await self._stop.wait()

        def run() -> None:
            try:
                with asyncio.Runner() as runner:
                    runner.run(serve())
            except BaseException as error:
                log_fault(error, name)
                if not ready.done():
                    ready.set_exception(error)

        self._thread = threading.Thread(target=run, name=f"hookit-{name}-loop", daemon=True)
        self._thread.start()
        self._loop = ready.result()
        self._submit = asyncio.run_coroutine_threadsafe

    def submit(self, call: Callable[[], Any]) -> Future[Any]:
        return self._submit(_awaited(call), self._loop)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join(CLOSE_PATIENCE)


class Host(Actor, Generic[T]):
    """Builds the custom actor, and outlives whatever that raises."""

    def __init__(self, name: str, factory: Callable[[], T], kind: type[Any], method: str) -> None:
        super().__init__(name)
        self._factory, self._kind, self._method = factory, kind, method
        self._built: Future[T] = Future()
        self._events: _EventLoop | None = None
        self._is_async = False

    def build(self) -> None:
        """Start, and refuse a bad extension by name."""
        self.thread.start()
        if error := self._built.exception():
            self.stop()
            self.join(CLOSE_PATIENCE)
            raise EngineError(f"{self.name} cannot be started: {type(error).__name__}: {error}") from error

    @property
    def guest(self) -> T:
        return self._built.result()

    def on_start(self) -> None:
        try:
            self._note_async(self._factory.func if isinstance(self._factory, functools.partial) else self._factory)
            guest = self.call(self._factory)
            guest = guest.result() if isinstance(guest, Future) else guest
            if isinstance(guest, Raised):
                raise guest.error
            if not isinstance(guest, self._kind):
                raise TypeError(f"its factory made {type(guest).__name__}, which is no {self._kind.__name__}")
            self._note_async(guest)
            self._built.set_result(guest)
        except BaseException as error:
            self._built.set_exception(error)

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """The result, `Raised`, or a Future of either."""
        try:
            if self._is_async:
                return self._event_loop().submit(lambda: function(*arguments))
            result = function(*arguments)
            return self._event_loop().submit(lambda: result) if inspect.isawaitable(result) else result
        except BaseException as error:
            return Raised(error)

    def notify(self, method: str, *arguments: object, timeout: float | None = None) -> bool:
        """Call a method whose result does not matter, and wait for it. False if it failed."""
        result = self.call(getattr(self.guest, method), *arguments)
        try:
            result = result.result(timeout) if isinstance(result, Future) else result
        except BaseException as error:
            result = Raised(error)
        if isinstance(result, Raised):
            log_fault(result.error, f"{method} of {self.name}")
        return not isinstance(result, Raised)

    def on_stop(self) -> None:
        if not self._built.exception():
            self.notify("close", timeout=CLOSE_PATIENCE)
        if self._events:
            self._events.close()

    def _note_async(self, owner: object) -> None:
        self._is_async = inspect.iscoroutinefunction(getattr(owner, self._method, None))

    def _event_loop(self) -> _EventLoop:
        self._events = self._events or _EventLoop(self.name)
        return self._events
