"""The middleware. Each of its seams has a synchronous and an asynchronous method over one implementation."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, hook_config
from langchain_core.messages import AIMessage, AnyMessage
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.runtime import Runtime, get_runtime

from hookit_actors.hosts._frameworks.adapter import AdapterOptions
from hookit_actors.hosts._frameworks.evaluator import OnEffect, complete
from hookit_actors.hosts._frameworks.guard import Guard
from hookit_actors.hosts._frameworks.sessions import SessionSource
from hookit_actors.hosts._tools import Alias, Tools
from hookit_actors.hosts.langchain import _turns
from hookit_actors.hosts.langchain._calls import Handler, run_guarded
from hookit_actors.hosts.langchain._schemas import check_tools
from hookit_actors.hosts.langchain._state import State, Update, attach_held_effects, restore, save

Node = Callable[[Guard, Sequence[AnyMessage]], Awaitable[Update]]


class HookitMiddleware(AgentMiddleware[State, Any, Any]):
    """Guards an agent: `create_agent(..., middleware=[..., HookitMiddleware(session)])`.

    List it last, so that it sees each call as it will run. `session` may be a function of the `Runtime`, which is
    called at each step of a run.
    """

    state_schema = State

    def __init__(
        self,
        session: SessionSource[Runtime[Any]],
        *,
        aliases: Mapping[str, Alias | str] | None = None,
        unguarded: Iterable[str] = (),
        on_effect: OnEffect | None = None,
    ) -> None:
        super().__init__()
        tools = Tools.of(aliases, unguarded)
        self._options = AdapterOptions(host="langchain", session=session, tools=tools, on_effect=on_effect)

    @hook_config(can_jump_to=["end"])
    def before_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        return complete(self._run_node(_turns.start, state, runtime, blocking=True))

    @hook_config(can_jump_to=["end"])
    async def abefore_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        return await self._run_node(_turns.start, state, runtime)

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: State, runtime: Runtime[Any]) -> Update:
        return complete(self._run_node(_turns.next_turn, state, runtime, blocking=True))

    @hook_config(can_jump_to=["end"])
    async def abefore_model(self, state: State, runtime: Runtime[Any]) -> Update:
        return await self._run_node(_turns.next_turn, state, runtime)

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        return complete(self._run_node(_turns.end, state, runtime, blocking=True))

    @hook_config(can_jump_to=["model"])
    async def aafter_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        return await self._run_node(_turns.end, state, runtime)

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Any]) -> Any:
        guard = complete(self._options.guard(request.runtime, blocking=True))
        check_tools(guard, request)
        return handler(request)

    async def awrap_model_call(self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Any]) -> Any:
        guard = await self._options.guard(request.runtime)
        check_tools(guard, request)
        return await handler(request)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        async def run(request: ToolCallRequest) -> Any:
            return handler(request)

        return complete(self._call_tool(request, run, blocking=True))

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        return await self._call_tool(request, handler)

    async def _guard(self, state: Mapping[str, Any], runtime: Runtime[Any], *, blocking: bool) -> Guard:
        guard = await self._options.guard(runtime, blocking=blocking)
        answer = next((each for each in reversed(state["messages"]) if isinstance(each, AIMessage)), None)
        if answer is not None:
            guard.set_model(answer.response_metadata.get("model_name"), answer.response_metadata.get("model_provider"))
        return guard

    async def _run_node(self, node: Node, state: State, runtime: Runtime[Any], *, blocking: bool = False) -> Update:
        guard = await self._guard(state, runtime, blocking=blocking)
        restore(guard, state)
        update = await node(guard, state["messages"])
        return {**update, **save(guard)}

    async def _call_tool(self, request: ToolCallRequest, handler: Handler, *, blocking: bool = False) -> Any:
        guard = await self._guard(request.state, get_runtime(), blocking=blocking)
        try:
            results = await run_guarded(guard, request, handler)
            results = attach_held_effects(guard, results)
            return results[0] if len(results) == 1 else results
        finally:
            await guard.evaluator.release()
