"""Running a HookActor's or an Observer's code: on one thread of its own or, if it is async, on one event loop."""

import functools
import inspect
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from hookit_actors._actors.base import Actor
from hookit_actors._actors.extensions.raised import UserCodeRaised, result_of
from hookit_actors._model.faults import log_fault
from hookit_actors._process.threads import NoThreadError
from hookit_actors.errors import EngineError

if TYPE_CHECKING:
    from hookit_actors._actors.extensions.event_loop import EventLoopThread

T = TypeVar("T")
CLOSE_TIMEOUT_SECONDS = 2.0


class ExtensionHost(Actor, Generic[T]):
    """Builds one extension from its factory, and outlives whatever that raises."""

    def __init__(self, name: str, factory: Callable[[], T], base: type[Any], main_method: str) -> None:
        super().__init__(name)
        self.calls_finished = 0  # of the calls that closing waits for
        self._factory = factory
        self._base = base
        self._main_method = main_method  # if this is async, the whole extension lives on an event loop
        self._built: Future[T] = Future()
        self._loop_thread: EventLoopThread | None = None
        self._is_async = False

    def build(self) -> None:
        """Start, and refuse a bad extension by name."""
        if isinstance(self._factory, self._base):
            example = f"lambda: {type(self._factory).__name__}(…)"
            raise EngineError(f"{self.name} cannot be started: a factory is wanted, not an instance; write {example}")
        self.launch()
        error = self._built.exception()
        if error is None:
            return
        self.stop()
        self.join(CLOSE_TIMEOUT_SECONDS)
        if isinstance(error, NoThreadError):
            raise error
        raise EngineError(f"{self.name} cannot be started: {type(error).__name__}: {error}") from error

    @property
    def extension(self) -> T:
        return self._built.result()

    def on_start(self) -> None:
        try:
            self._note_async(self._factory.func if isinstance(self._factory, functools.partial) else self._factory)
            extension = result_of(self.call(self._factory))
            if isinstance(extension, UserCodeRaised):
                raise extension.error
            if not isinstance(extension, self._base):
                raise TypeError(f"its factory made {type(extension).__name__}, which is no {self._base.__name__}")
            self._note_async(extension)
            if self._is_async:
                self._event_loop()  # now, when a lack of threads can still be told to the host
            self._built.set_result(extension)
        except BaseException as error:
            self._built.set_exception(error)

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """The result, `UserCodeRaised`, or a Future of either."""
        try:
            if self._is_async:
                return self._event_loop().submit(lambda: function(*arguments))
            result = function(*arguments)
            return self._event_loop().submit(lambda: result) if inspect.isawaitable(result) else result
        except BaseException as error:
            return UserCodeRaised(error)

    def notify(self, method: str, *arguments: object, timeout: float | None = None) -> bool:
        """Call a method whose result does not matter, and wait for it. False if it failed."""
        return self.wait_for(method, self.call(getattr(self.extension, method), *arguments), timeout)

    def wait_for(self, method: str, called: Any, timeout: float | None) -> bool:
        """Wait for what `call` gave, and log it if the method raised. False if it did."""
        result = result_of(called, timeout)
        if isinstance(result, UserCodeRaised):
            log_fault(result.error, f"{method} of {self.name}")
            return False
        return True

    def on_stop(self) -> None:
        if not self._built.exception():
            self.notify("close", timeout=CLOSE_TIMEOUT_SECONDS)
        if self._loop_thread:
            self._loop_thread.close(CLOSE_TIMEOUT_SECONDS)

    def drain(self, timeout: float) -> bool:
        """Wait for it to stop, for as long as it makes progress. False if it is stuck."""
        seen = self.calls_finished
        while not self.join(timeout):
            if seen == self.calls_finished:
                return False
            seen = self.calls_finished
        return True

    def _note_async(self, owner: object) -> None:
        self._is_async = inspect.iscoroutinefunction(getattr(owner, self._main_method, None))

    def _event_loop(self) -> "EventLoopThread":
        if self._loop_thread is None:
            from hookit_actors._actors.extensions.event_loop import EventLoopThread  # asyncio is slow to import

            self._loop_thread = EventLoopThread(self.name)
        return self._loop_thread
