"""One run of an agent, in the Engine's terms. The framework adapters only connect their seams to this."""

import contextlib
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Mapping, Sequence
from typing import Any, Generic, Protocol, TypeVar

import attrs

from hookit_actors import (
    AgentEnd,
    AgentSettled,
    Context,
    Effect,
    EngineError,
    Event,
    EventError,
    EventOutcome,
    Hook,
    Interrupt,
    Message,
    Outcome,
    Present,
    RequestAction,
    RequestCorrectiveTurn,
    Shutdown,
    ToolCall,
    ToolResult,
    TurnEnd,
    adeliver,
    deliver,
)
from hookit_actors.hosts._tools import Arguments, Tools, logger

T = TypeVar("T")
Content = str | Sequence[Mapping[str, Any]]


class SessionLike(Protocol):
    """What the adapters need of a session, be it an Engine's or a cluster's."""

    @property
    def id(self) -> str: ...

    @property
    def hooks(self) -> Sequence[Hook]: ...

    def evaluate(self, event: Event, *, context: Context | None = None) -> Outcome: ...

    async def aevaluate(self, event: Event, *, context: Context | None = None) -> Outcome: ...


SessionSource = SessionLike | Callable[[T], SessionLike | Awaitable[SessionLike]]
OnEffect = Callable[[Effect, Any], object]


@attrs.frozen
class Call:
    """A tool call. Its arguments are worked out as it is judged, so that a failure to do so fails closed."""

    tool: str
    arguments: Callable[[], Arguments]
    id: str | None = None


@attrs.frozen
class Setup(Generic[T]):
    """What an adapter was given. It serves any number of runs."""

    session: SessionSource[T]
    tools: Tools
    on_effect: OnEffect | None

    def __attrs_post_init__(self) -> None:
        if not callable(self.session):
            _checked(self.session)

    async def guard(self, run_context: T, *, blocking: bool = False) -> "Guard":
        session: Any = self.session(run_context) if callable(self.session) else self.session
        if inspect.iscoroutine(session) and blocking:
            session.close()
            raise EngineError("an async function cannot give the session of a synchronous run")
        if inspect.isawaitable(session):
            session = await session
        return Guard(_checked(session), self.tools, self.on_effect, blocking)


def _checked(session: SessionLike) -> SessionLike:
    if not hasattr(session, "aevaluate"):
        raise EngineError(f"an adapter needs a session, or a function that returns one; got {type(session).__name__}")
    return session


@attrs.define
class Guard:
    """Sends a run's Events, and holds each Effect until the point in the run where it belongs.

    With `blocking`, no method ever suspends, so that `complete` can run it where there is no event loop.
    """

    session: SessionLike
    tools: Tools
    on_effect: OnEffect | None
    blocking: bool
    context: Context = attrs.field(factory=Context)
    held: list[Effect] = attrs.field(factory=list)
    turns: int = 0  # begun so far
    in_turn: bool = False
    _ended: bool = False
    _settled: bool = False

    @property
    def interruption(self) -> str | None:
        """Words for it, if a Hook has asked to stop the run."""
        for effect in self.held:
            if isinstance(effect, RequestAction) and _interrupts(effect):
                return f"The run was interrupted by the Hook {effect.hook_ref}."
        return None

    def warn_of_gaps(self, schemas: Mapping[str, Mapping[str, Any]]) -> None:
        self.tools.warn_of_gaps(self.session.id, self.session.hooks, schemas)

    async def blocks(self, call: Call) -> str | None:
        """The reason, if the call must not run."""
        if self.interruption:
            return self.interruption
        reason = await self._judge(call, lambda name, input: ToolCall(name, input, tool_call_id=call.id))
        return reason or self.interruption

    async def patches(self, call: Call, content: Callable[[], Content], *, is_error: bool) -> str | None:
        """What the model reads instead, if it must not read the result."""
        return await self._judge(
            call, lambda name, input: ToolResult(name, input, content(), is_error=is_error, tool_call_id=call.id)
        )

    def begin_turn(self) -> None:
        self.turns += 1
        self.in_turn, self._ended = True, False

    async def between_turns(self) -> list[str]:
        """The model is about to be asked again. Returns the messages to add to the request."""
        await self._end_turn()
        return self._take(lambda effect: _delivery(effect) == "steer")

    async def at_end(self, *, can_go_on: bool = True) -> list[str]:
        """The agent has answered. Returns messages if it must go on instead."""
        await self._end_turn()
        if can_go_on and (messages := self._take(_delivery)):
            return messages
        await self._end(aborted=bool(self.interruption))
        return self._take(_delivery) if can_go_on and any(map(_starts_turn, self.held)) else []

    async def settle(self) -> None:
        """The run is over, with an answer or without."""
        if not self._settled:
            self._settled = True
            if not self._ended:
                await self._end(aborted=True)  # runs no Hook, and the next run's corrective turns start afresh
            await self._evaluate(AgentSettled())
        await self.release()

    async def release(self) -> None:
        """Hand what is still held to the host."""
        held, self.held = self.held, []
        await self._deliver(bundle(held), self._pass_on)

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """A run that fails settles too. One that is cancelled starts no more Hooks."""
        try:
            yield
        except Exception:
            await self.settle()
            raise
        finally:
            await self.release()

    async def _end_turn(self) -> None:
        if self.in_turn:
            self.in_turn = False
            await self._evaluate(TurnEnd(self.turns - 1), aborted=bool(self.interruption))

    async def _end(self, *, aborted: bool) -> None:
        self._ended = True
        await self._evaluate(AgentEnd(), aborted=aborted)

    def _take(self, wanted: Callable[[Effect], object]) -> list[str]:
        if self.interruption:
            return []
        taken = [effect for effect in self.held if wanted(effect)]
        self.held = [effect for effect in self.held if not wanted(effect)]
        return [message.message for effect in taken if (message := _message(effect))]

    async def _judge(self, call: Call, event_of: Callable[[str, Arguments], Event]) -> str | None:
        try:
            event = event_of(self.tools.name(call.tool), self.tools.input(call.tool, call.arguments()))
        except Exception as error:
            # Only our own errors are known not to quote the data that is being withheld.
            cause = str(error) if isinstance(error, EventError) else f"reading it raised {type(error).__name__}"
            logger.error("A call of the tool %r fails closed: %s", call.tool, cause)
            return f"Hooks could not judge this call of the tool, so it fails closed: {cause}."
        outcome = await self._evaluate(event)
        return None if outcome.passed else outcome.native.reason or "A Hook refused this."

    async def _evaluate(self, event: Event, *, aborted: bool = False) -> Outcome:
        context = attrs.evolve(self.context, aborted=True) if aborted else self.context
        if self.blocking:
            outcome = self.session.evaluate(event, context=context)
        else:
            outcome = await self.session.aevaluate(event, context=context)
        await self._deliver(outcome, self._receive)
        return outcome

    async def _deliver(self, outcome: Outcome, handler: Callable[[Effect], object]) -> None:
        if self.blocking:
            deliver(outcome, handler)
        else:
            await adeliver(outcome, handler)

    def _receive(self, effect: Effect) -> object:
        if _delivery(effect) in ("steer", "followUp") or _interrupts(effect):
            self.held.append(effect)
            return None
        return self._pass_on(effect)

    def _pass_on(self, effect: Effect) -> object:
        if self.on_effect:
            return self.on_effect(effect, self.session)
        if isinstance(effect, Present):
            logger.warning("Session %r: %r", self.session.id, effect.message)
        elif isinstance(effect, RequestAction):
            what = f"the {effect.action.type} Action of {effect.hook_ref!r}"
            logger.warning("Session %r: %s is for the host, which gave no `on_effect`", self.session.id, what)
        else:
            logger.warning("Session %r: the work fails its checks, but the run cannot take a turn", self.session.id)
        return None


def _message(effect: Effect) -> Message | RequestCorrectiveTurn | None:
    message = effect.action if isinstance(effect, RequestAction) else effect
    return message if isinstance(message, Message | RequestCorrectiveTurn) else None


def _delivery(effect: Effect) -> str | None:
    message = _message(effect)
    if isinstance(message, RequestCorrectiveTurn):
        return "followUp"
    return message.delivery if message else None


def _starts_turn(effect: Effect) -> bool:
    """Whether it wakes an agent that has ended."""
    message = _message(effect)
    return bool(message.trigger_turn or message.send_as == "user") if isinstance(message, Message) else bool(message)


def _interrupts(effect: Effect) -> bool:
    action = effect.action if isinstance(effect, RequestAction) else None
    return isinstance(action, Interrupt) or (isinstance(action, Shutdown) and bool(action.interrupt))


def bundle(effects: Iterable[Effect]) -> Outcome:
    """Effects are delivered and stored as parts of an Outcome."""
    return Outcome(event_outcomes=(EventOutcome(event="turn_end", outcome="pass"),), results=(), effects=(*effects,))


def complete(steps: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that never suspends."""
    with contextlib.closing(steps):
        try:
            steps.send(None)
        except StopIteration as done:
            result: T = done.value
            return result
    raise EngineError("a synchronous run cannot wait for an awaitable")


def text_block(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


def error_text(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
