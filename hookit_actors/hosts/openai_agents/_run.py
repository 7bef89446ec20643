"""`Runner`'s three ways to run, guarded."""

import asyncio
import contextlib
import contextvars
import threading
from collections.abc import AsyncIterator, Iterable, Mapping
from typing import Any, Literal

from agents import Agent, Runner, RunResult, RunResultStreaming, StreamEvent

from hookit_actors import EngineError
from hookit_actors.hosts._frameworks.adapter import AdapterOptions
from hookit_actors.hosts._frameworks.evaluator import OnEffect
from hookit_actors.hosts._frameworks.sessions import SessionSource
from hookit_actors.hosts._tools import Alias, Tools
from hookit_actors.hosts.openai_agents._steps import Input, RunSteps

_HOST = "openai-agents"
_threads = threading.local()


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
    adapter = AdapterOptions(host=_HOST, session=session, tools=Tools.of(aliases, unguarded), on_effect=on_effect)
    steps = await RunSteps.open(adapter, agent, input, options)
    async with steps.guard.running():
        await steps.start()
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
    adapter = AdapterOptions(host=_HOST, session=session, tools=Tools.of(aliases, unguarded), on_effect=on_effect)
    return StreamedRun(adapter, agent, input, options)


class StreamedRun:
    """Made by `run_streamed`. One stream of events, corrective turns included."""

    def __init__(self, adapter: AdapterOptions[Any], agent: Agent[Any], input: Input, options: dict[str, Any]) -> None:
        self._result: RunResultStreaming | None = None
        self._cancelled = False
        self._ending: asyncio.Task[bool] | None = None
        self._events = self._stream(adapter, agent, input, options)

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
        self, adapter: AdapterOptions[Any], agent: Agent[Any], input: Input, options: dict[str, Any]
    ) -> AsyncIterator[StreamEvent]:
        steps = await RunSteps.open(adapter, agent, input, options)
        async with steps.guard.running():
            await steps.start()
            while not self._cancelled:
                with steps.scoped():
                    result = Runner.run_streamed(steps.agent, steps.input, **steps.options)
                self._result = result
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
