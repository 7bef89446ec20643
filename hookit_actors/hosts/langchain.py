"""Hooks for LangChain agents. Needs the extra `langchain`."""

import json
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Any, NotRequired

from hookit_actors import Context, Outcome
from hookit_actors.hosts._guard import (
    Call,
    Guard,
    OnEffect,
    SessionSource,
    Setup,
    bundle,
    complete,
    error_text,
    text_block,
)
from hookit_actors.hosts._tools import Alias, Tools

try:
    from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, hook_config
    from langchain.agents.middleware.types import PrivateStateAttr
    from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, convert_to_messages
    from langchain_core.tools import BaseTool
    from langchain_core.utils.function_calling import convert_to_openai_function
    from langgraph.errors import GraphBubbleUp, ParentCommand
    from langgraph.prebuilt.tool_node import ToolCallRequest
    from langgraph.runtime import Runtime, get_runtime
    from langgraph.types import Command, Send

    from hookit_actors.hosts._arguments import as_declared
except ImportError as error:
    raise ImportError(f"{__name__} needs the extra `langchain`: install hookit-actors[langchain]") from error

__all__ = ["HookitMiddleware"]
_Update = dict[str, Any]


def _reduce(run: _Update, update: _Update) -> _Update:
    """Tool calls, which run side by side, add to what is held. The middleware's own nodes replace it all."""
    return update if "turns" in update else {**run, "held": [*run.get("held", ()), *update["held"]]}


class _State(AgentState[Any]):
    # The run's Guard, between nodes. It lives in the graph so that a run resumed from a checkpoint has it.
    hookit: NotRequired[Annotated[dict[str, Any], PrivateStateAttr, _reduce]]


class HookitMiddleware(AgentMiddleware[_State, Any, Any]):
    """Guards an agent: `create_agent(..., middleware=[..., HookitMiddleware(session)])`.

    List it last, so that it sees each call as it will run. `session` may be a function of the `Runtime`, which is
    called at each step of a run.
    """

    state_schema = _State

    def __init__(
        self,
        session: SessionSource[Runtime[Any]],
        *,
        aliases: Mapping[str, Alias | str] | None = None,
        unguarded: Iterable[str] = (),
        on_effect: OnEffect | None = None,
    ) -> None:
        super().__init__()
        self._setup = Setup(session, Tools.of(aliases, unguarded), on_effect)

    def before_agent(self, state: _State, runtime: Runtime[Any]) -> _Update:
        return complete(self._step(_start, state, runtime, blocking=True))

    async def abefore_agent(self, state: _State, runtime: Runtime[Any]) -> _Update:
        return await self._step(_start, state, runtime)

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: _State, runtime: Runtime[Any]) -> _Update:
        return complete(self._step(_next_turn, state, runtime, blocking=True))

    @hook_config(can_jump_to=["end"])
    async def abefore_model(self, state: _State, runtime: Runtime[Any]) -> _Update:
        return await self._step(_next_turn, state, runtime)

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: _State, runtime: Runtime[Any]) -> _Update:
        return complete(self._step(_end, state, runtime, blocking=True))

    @hook_config(can_jump_to=["model"])
    async def aafter_agent(self, state: _State, runtime: Runtime[Any]) -> _Update:
        return await self._step(_end, state, runtime)

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Any]) -> Any:
        _check_tools(complete(self._setup.guard(request.runtime, blocking=True)), request)
        return handler(request)

    async def awrap_model_call(self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Any]) -> Any:
        _check_tools(await self._setup.guard(request.runtime), request)
        return await handler(request)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        async def run(request: ToolCallRequest) -> Any:
            return handler(request)

        return complete(self._call_tool(request, run, blocking=True))

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        return await self._call_tool(request, handler)

    async def _guard(self, state: Mapping[str, Any], runtime: Runtime[Any], blocking: bool) -> Guard:
        guard = await self._setup.guard(runtime, blocking=blocking)
        answer = next((each for each in reversed(state["messages"]) if isinstance(each, AIMessage)), None)
        known = answer.response_metadata if answer else {}
        guard.context = Context(model=known.get("model_name"), provider=known.get("model_provider"))
        return guard

    async def _step(
        self, step: Callable[[Guard], Awaitable[_Update]], state: _State, runtime: Runtime[Any], blocking: bool = False
    ) -> _Update:
        guard = await self._guard(state, runtime, blocking)
        run = state.get("hookit", {})
        guard.turns, guard.in_turn = run.get("turns", 0), run.get("in_turn", False)
        guard.held = [effect for stored in run.get("held", ()) for effect in Outcome.from_dict(stored).effects]
        update = await step(guard)
        return {**update, "hookit": {"turns": guard.turns, "in_turn": guard.in_turn, **_held(guard)}}

    async def _call_tool(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]], blocking: bool = False
    ) -> Any:
        guard = await self._guard(request.state, get_runtime(), blocking)
        try:
            results = await _guarded(guard, request, handler)
            # The Effects that wait for the turn's end travel in the state, unless the tool leaves this graph.
            if guard.held and not any(isinstance(each, Command) and each.graph for each in results):
                results, guard.held = _with_update(results, {"hookit": _held(guard)}), []
            return results[0] if len(results) == 1 else results
        finally:
            await guard.release()


async def _start(guard: Guard) -> _Update:
    await guard.release()  # left by a run of this thread that failed
    guard.turns, guard.in_turn = 0, False
    return {}


async def _next_turn(guard: Guard) -> _Update:
    messages = await guard.between_turns()
    if guard.interruption:
        return {"jump_to": "end", "messages": [AIMessage(guard.interruption)]}
    guard.begin_turn()
    return {"messages": [HumanMessage(message) for message in messages]} if messages else {}


async def _end(guard: Guard) -> _Update:
    if messages := await guard.at_end():
        return {"jump_to": "model", "messages": [HumanMessage(message) for message in messages]}
    await guard.settle()
    return {}


def _held(guard: Guard) -> _Update:
    return {"held": [bundle(guard.held).to_dict()] if guard.held else []}


def _with_update(results: list[Any], update: _Update) -> list[Any]:
    """One result stays one, since other middleware seldom expects a list."""
    *others, last = results
    if isinstance(last, ToolMessage):
        return [*others, Command(update={"messages": [last], **update})]
    if isinstance(last.update, dict):
        return [*others, replace(last, update={**last.update, **update})]
    return [*results, Command(update=update)]


async def _guarded(
    guard: Guard, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
) -> list[Any]:
    sent, tool = request.tool_call, request.tool
    call = Call(tool.name if tool else sent["name"], lambda: as_declared(sent["args"], _schema(tool)), sent["id"])

    async def screen(results: list[Any]) -> str | None:
        failed = any(isinstance(each, ToolMessage) and each.status == "error" for each in _messages(results))
        return await guard.patches(call, lambda: [*_blocks(results)], is_error=failed)

    if not (refusal := await guard.blocks(call)):
        try:
            result = await handler(request)
        except ParentCommand as leaving:
            if not (refusal := await screen([leaving.args[0]])):
                raise
        except GraphBubbleUp:  # a pause, not a failure
            raise
        except Exception as error:
            text = error_text(error)
            if not (refusal := await guard.patches(call, lambda: text, is_error=True)):
                raise
        else:
            results = result if isinstance(result, list) else [result]
            if not (refusal := await screen(results)):
                return results
    return [ToolMessage(refusal, name=sent["name"], tool_call_id=sent["id"], status="error")]


def _messages(result: Any) -> Iterator[Any]:
    """The messages that a tool's result adds to the conversation."""
    if isinstance(result, list):
        for each in result:
            yield from _messages(each)
    elif isinstance(result, Command):
        targets = result.goto if isinstance(result.goto, list | tuple) else [result.goto]
        for update in (result.update, *(target.arg for target in targets if isinstance(target, Send))):
            if isinstance(update, list | tuple):
                update = dict(update)
            added = update.get("messages") if isinstance(update, Mapping) else getattr(update, "messages", None)
            added = getattr(added, "value", added)  # an Overwrite
            yield from convert_to_messages(added if isinstance(added, list) else [added] if added else [])
    else:
        yield result


def _blocks(results: list[Any]) -> Iterator[Mapping[str, Any]]:
    for message in _messages(results):
        for block in [message.content] if isinstance(message.content, str) else message.content:
            if isinstance(block, str):
                yield text_block(block)
            elif block.get("type") in ("text", "text-plain") and isinstance(block.get("text"), str):
                yield text_block(block["text"])
            elif block.get("type") in ("image", "image_url", "audio", "video", "file") and "text" not in block:
                yield as_declared(block, {})
            else:  # search results, documents and JSON are text to a model
                yield text_block(json.dumps(block, ensure_ascii=False, default=str))


def _schema(tool: BaseTool | None) -> Mapping[str, Any]:
    schema: Mapping[str, Any] = convert_to_openai_function(tool).get("parameters", {}) if tool else {}
    return schema


def _check_tools(guard: Guard, request: ModelRequest[Any]) -> None:
    schemas: dict[str, Mapping[str, Any]] = {}
    for tool in request.tools:
        if isinstance(tool, BaseTool):
            schemas[tool.name] = _schema(tool) if tool.name in guard.tools.aliases else {}
            continue
        declared = tool.get("function", tool)
        name = declared.get("name") or tool.get("type") or next(iter(tool), "")
        # The calls of a plain function come back to the agent. Any other dict switches on a tool of the provider's.
        if tool.get("type", "function" if "name" in declared else None) in ("function", "custom"):
            schemas[name] = {}
        elif not name.startswith("tool_search"):
            guard.tools.refuse(name)
    guard.warn_of_gaps(schemas)
