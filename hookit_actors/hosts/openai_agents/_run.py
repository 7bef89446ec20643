"""`Runner`'s three ways to run, guarded. The SDK cannot go on after an answer, so one run may take several of its."""

import asyncio
import contextlib
import contextvars
import copy
import threading
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from typing import Any, Literal

from agents import (
    Agent,
    AgentsException,
    RunConfig,
    RunContextWrapper,
    RunHooks,
    Runner,
    RunResult,
    RunResultStreaming,
    RunState,
    StreamEvent,
    Tool,
    ToolErrorFormatterArgs,
    TResponseInputItem,
)
from agents.run import DEFAULT_MAX_TURNS

from hookit_actors import Context, EngineError, HookitError
from hookit_actors.hosts._guard import Guard, OnEffect, SessionSource, Setup
from hookit_actors.hosts._tools import Alias, Tools
from hookit_actors.hosts.openai_agents._discovery import prepare, watch
from hookit_actors.hosts.openai_agents._tools import SCOPE, Scope, is_guarded

Input = str | list[TResponseInputItem] | RunState[Any]
_threads = threading.local()


class RunInterruptedError(HookitError, AgentsException):
    """A Hook's `interrupt` Action stopped the run. `run_data` has what happened until then."""


async def run(
    session: SessionSource[Any],
    agent: Agent[Any],
    input: Input,
    /,
    *,
    aliases: Mapping[str, Alias | str] | None = None,
    unguarded: Iterable[str] = (),
    on_effect: OnEffect | None = None,
    **options: Any,
) -> RunResult:
    """`Runner.run(agent, input, **options)`, guarded. `session` may be a function of the run's `context`."""
    steps = await _Run.open(Setup(session, Tools.of(aliases, unguarded), on_effect), agent, input, options)
    async with steps.guard.running():
        while True:
            with steps.scoped():
                result = await Runner.run(steps.agent, steps.input, **steps.options)
            if not await steps.go_on(result):
                return result


def run_sync(session: SessionSource[Any], agent: Agent[Any], input: Input, /, **options: Any) -> RunResult:
    """`run`, for a thread that has no event loop."""
    with contextlib.suppress(RuntimeError):
        asyncio.get_running_loop()
        raise EngineError("run_sync cannot be called while an event loop is running: await run instead")
    # One loop per thread, as in `Runner.run_sync`: a model's client keeps its connections on the loop of its first run.
    runner: asyncio.Runner = vars(_threads).setdefault("runner", asyncio.Runner())
    return runner.run(run(session, agent, input, **options), context=contextvars.copy_context())


def run_streamed(
    session: SessionSource[Any],
    agent: Agent[Any],
    input: Input,
    /,
    *,
    aliases: Mapping[str, Alias | str] | None = None,
    unguarded: Iterable[str] = (),
    on_effect: OnEffect | None = None,
    **options: Any,
) -> "StreamedRun":
    """`Runner.run_streamed`, guarded. The run starts when its events are first asked for."""
    return StreamedRun(Setup(session, Tools.of(aliases, unguarded), on_effect), agent, input, options)


class StreamedRun:
    """Made by `run_streamed`. One stream of events, corrective turns included."""

    def __init__(self, setup: Setup[Any], agent: Agent[Any], input: Input, options: dict[str, Any]) -> None:
        self._result: RunResultStreaming | None = None
        self._cancelled = False
        self._ending: asyncio.Task[bool] | None = None
        self._events = self._stream(setup, agent, input, options)

    @property
    def result(self) -> RunResultStreaming:
        """The SDK's result. A corrective turn replaces it."""
        if self._result is None:
            raise EngineError("the run has not started: iterate over stream_events() first")
        return self._result

    def stream_events(self) -> AsyncIterator[StreamEvent]:
        return self._events

    def cancel(self, mode: Literal["immediate", "after_turn"] = "immediate") -> None:
        self._cancelled = True
        if self._result:
            self._result.cancel(mode)
        if self._ending:
            self._ending.cancel()

    async def _stream(
        self, setup: Setup[Any], agent: Agent[Any], input: Input, options: dict[str, Any]
    ) -> AsyncIterator[StreamEvent]:
        steps = await _Run.open(setup, agent, input, options)
        async with steps.guard.running():
            while not self._cancelled:
                with steps.scoped():
                    result = self._result = Runner.run_streamed(steps.agent, steps.input, **steps.options)
                try:
                    async for event in result.stream_events():
                        yield event
                except GeneratorExit:
                    result.cancel()  # with nobody reading, it would go on with no `agent_end` to follow
                    raise
                if self._cancelled:
                    return
                self._ending = asyncio.create_task(steps.go_on(result))
                try:
                    if not await self._ending:
                        return
                except asyncio.CancelledError:
                    if not self._cancelled:
                        raise


class _Run:
    """The arguments of the SDK's next run."""

    def __init__(self, guard: Guard, agent: Agent[Any], input: Input, options: dict[str, Any]) -> None:
        self.guard, self.agent, self.input = guard, agent, input
        self._scope = Scope(guard)
        self._max_turns = options.get("max_turns", DEFAULT_MAX_TURNS)
        config = _noting_errors(options.get("run_config"), self._scope)
        hooks = _Turns(self._scope, config, options.get("hooks") or RunHooks())
        self.options = {**options, "run_config": config, "hooks": hooks}

    @classmethod
    async def open(cls, setup: Setup[Any], agent: Agent[Any], input: Input, options: dict[str, Any]) -> "_Run":
        context = options.get("context")
        if context is None and isinstance(input, RunState):
            context = input._context
        guard = await setup.guard(context.context if isinstance(context, RunContextWrapper) else context)
        return cls(guard, agent, input, options)

    @contextlib.contextmanager
    def scoped(self) -> Iterator[None]:
        token = SCOPE.set(self._scope)
        try:
            prepare(self.agent, self.input)
            yield
        finally:
            SCOPE.reset(token)

    async def go_on(self, result: RunResult | RunResultStreaming) -> bool:
        """End the run, or set up the one that carries on from `result`."""
        if result.interruptions:  # paused for an approval
            _stop_if_interrupted(self.guard)
            return False
        turns_left = None if self._max_turns is None else max(self._max_turns - self.guard.turns, 0)
        if not (messages := await self.guard.at_end(can_go_on=turns_left != 0)):
            await self.guard.settle()
            return False
        options = self.options
        options.update(context=result.context_wrapper, max_turns=turns_left)  # which adds up the usage
        if chained := options.get("previous_response_id") or options.get("auto_previous_response_id"):
            options["previous_response_id"] = result.last_response_id
        remembered = chained or options.get("conversation_id") or options.get("session") is not None
        history = [] if remembered else result.to_input_list(mode="normalized")
        self.agent, self.input = result.last_agent, [*history, *_items(messages)]
        return True


def _items(messages: list[str]) -> list[TResponseInputItem]:
    return [{"role": "user", "content": message} for message in messages]


def _stop_if_interrupted(guard: Guard) -> None:
    if guard.interruption:
        raise RunInterruptedError(guard.interruption)


def _noting_errors(given: RunConfig | dict[str, Any] | None, scope: Scope) -> RunConfig:
    """The formatter is the one place where the SDK shows an exception that it words itself."""
    config = copy.copy(given) if isinstance(given, RunConfig) else RunConfig(**given or {})
    theirs = config.tool_error_formatter

    def note(failure: ToolErrorFormatterArgs[Any]) -> Any:
        if failure.error is not None:
            scope.errors[failure.call_id] = failure.error
        return theirs(failure) if theirs else None

    config.tool_error_formatter = note
    return config


class _Turns(RunHooks[Any]):
    """Finds the turns. Runs that tools start do not inherit it, and so have no turns or ends of their own."""

    def __init__(self, scope: Scope, config: RunConfig, theirs: RunHooks[Any]) -> None:
        self._scope, self._config, self._theirs = scope, config, theirs
        for name, member in vars(RunHooks.__origin__).items():  # type: ignore[attr-defined]
            if callable(member) and name.startswith("on_") and name not in vars(_Turns):
                setattr(self, name, getattr(theirs, name))

    async def on_agent_start(self, context: Any, agent: Agent[Any]) -> None:
        watch(agent)
        await self._theirs.on_agent_start(context, agent)

    async def on_llm_start(
        self, context: Any, agent: Agent[Any], system_prompt: str | None, input_items: list[TResponseInputItem]
    ) -> None:
        guard = self._scope.guard
        if all(self._scope.listed.values()):
            guard.warn_of_gaps(self._scope.schemas)
        input_items += _items(await guard.between_turns())  # this very list goes to the model
        _stop_if_interrupted(guard)
        model = self._config.model or agent.model
        name = getattr(model, "model", model)
        guard.context = Context(model=name if isinstance(name, str) else None)
        guard.begin_turn()
        await self._theirs.on_llm_start(context, agent, system_prompt, input_items)

    async def on_tool_start(self, context: Any, agent: Agent[Any], tool: Tool) -> None:
        if not is_guarded(tool):
            self._scope.guard.tools.refuse(tool.name, "it did not come from the `get_all_tools` of its agent's class")
        await self._theirs.on_tool_start(context, agent, tool)
