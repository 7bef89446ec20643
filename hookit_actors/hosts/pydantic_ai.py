"""Hooks for Pydantic AI agents. Needs the extra `pydantic-ai`."""

import asyncio
import copy
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from hookit_actors import Context
from hookit_actors.hosts._guard import Call, Guard, OnEffect, SessionSource, Setup, error_text, text_block
from hookit_actors.hosts._tools import Alias, Tools

try:
    from pydantic_ai import (
        AgentRunResult,
        BinaryContent,
        CallDeferred,
        CallToolsNode,
        DeferredToolRequests,
        ModelRequest,
        ModelRequestNode,
        ModelRetry,
        RunContext,
        TextContent,
        ToolApproved,
        ToolCallPart,
        ToolDefinition,
        ToolDenied,
        ToolFailed,
        ToolReturn,
        ToolReturnPart,
        UserPromptPart,
    )
    from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
    from pydantic_ai.exceptions import ApprovalRequired, SkipToolExecution, ToolFailedError, ToolRetryError
    from pydantic_ai.models import ModelRequestContext
    from pydantic_ai.output import OutputContext, PendingModelResponse
    from pydantic_graph import End

    from hookit_actors.hosts._arguments import as_validated
except ImportError as error:
    raise ImportError(f"{__name__} needs the extra `pydantic-ai`: install hookit-actors[pydantic-ai]") from error

__all__ = ["HookitCapability"]
_HARMLESS_NATIVE_TOOLS = ("tool_search", "memory", "computer")  # these find or front tools that run here


class _Blocked(ToolFailed):
    """Ours, and so not a tool's result."""


class HookitCapability(AbstractCapability[Any]):
    """Guards an agent: `Agent(..., capabilities=[HookitCapability(session)])`.

    `session` may be a function of the `RunContext`, which is called once per run.
    """

    _guard: Guard
    _calls: dict[int, Call]  # by the identity of the part, since a model may repeat a call's id
    _deferred: set[str]
    _judged_content: list[object]

    def __init__(
        self,
        session: SessionSource[RunContext[Any]],
        *,
        aliases: Mapping[str, Alias | str] | None = None,
        unguarded: Iterable[str] = (),
        on_effect: OnEffect | None = None,
    ) -> None:
        self._setup = Setup(session, Tools.of(aliases, unguarded), on_effect)

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")  # sees a call after other capabilities have changed it

    def durable_unsupported_reason(self, spec: object) -> str:
        return "Hooks run commands, which a replay would run again"

    async def for_run(self, ctx: RunContext[Any]) -> "HookitCapability":
        run = copy.copy(self)
        run._guard = await self._setup.guard(ctx)
        run._calls, run._deferred, run._judged_content = {}, set(), []
        return run

    async def wrap_run(self, ctx: RunContext[Any], *, handler: Any) -> AgentRunResult[Any]:
        async with self._guard.running():
            result: AgentRunResult[Any] = await handler()
            if not _is_pause(result.output):
                await self._guard.settle()
            return result

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        await self._stop_if_interrupted(ctx)
        self._guard.begin_turn()
        return request_context

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        model, parameters = request_context.model, request_context.model_request_parameters
        for native in parameters.native_tools:
            if native.kind not in _HARMLESS_NATIVE_TOOLS:
                self._guard.tools.refuse(native.kind)
        tools = [*ctx.tools.values(), *parameters.function_tools, *parameters.output_tools]
        self._guard.warn_of_gaps({tool.name: tool.parameters_json_schema for tool in tools})
        self._guard.context = Context(model=model.model_name, provider=model.system)
        return request_context

    async def after_node_run(self, ctx: RunContext[Any], *, node: Any, result: Any) -> Any:
        if isinstance(node, CallToolsNode):
            await self._judge_deferred(
                node, result.request if isinstance(result, ModelRequestNode) else ctx.messages[-1]
            )
        if isinstance(result, End) and _is_pause(result.data.output):
            await self._stop_if_interrupted(ctx)
            return result
        if isinstance(result, End) and not (ctx.pending_messages and isinstance(node, CallToolsNode)):
            # `run_stream` has shown its answer by now, and ends on a node of another kind.
            messages = await self._guard.at_end(can_go_on=isinstance(node, CallToolsNode))
        elif isinstance(node, CallToolsNode):
            messages = await self._guard.between_turns()
        else:
            return result
        for message in messages:
            ctx.enqueue(message)
        return result

    async def wrap_tool_validate(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: Any, handler: Any
    ) -> dict[str, Any]:
        """A call that the host is to run never reaches the execute hooks."""
        try:
            validated: dict[str, Any] = await handler(args)
        except Exception as error:
            if isinstance(getattr(error, "deferral", None), CallDeferred):  # raised by the tool's `args_validator`
                await self._admit(_call(call, tool_def, vars(error)["validated_args"]))
                self._deferred.add(call.tool_call_id)
            raise
        if tool_def.kind == "external":
            await self._admit(_call(call, tool_def, validated))
            self._deferred.add(call.tool_call_id)
        return validated

    async def before_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any]
    ) -> dict[str, Any]:
        self._calls[id(call)] = _call(call, tool_def, args)
        await self._admit(self._calls[id(call)])
        return args

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any], handler: Any
    ) -> Any:
        async def screen(result: object, *, is_error: bool) -> None:
            judged = self._calls.get(id(call)) or _call(call, tool_def, args)
            if patch := await self._guard.patches(judged, lambda: [*_blocks(result)], is_error=is_error):
                raise ToolFailed(patch) from None
            if isinstance(result, ToolReturn):
                self._judged_content.append(result.content)

        try:
            result = await handler(args)
        except (_Blocked, ApprovalRequired):
            raise
        except CallDeferred:
            self._deferred.add(call.tool_call_id)
            raise
        except SkipToolExecution as skip:
            await screen(skip.result, is_error=False)
            raise
        except Exception as error:
            await screen(_error_content(error), is_error=True)
            raise
        else:
            await screen(result, is_error=False)
            return result
        finally:
            self._calls.pop(id(call), None)

    async def wrap_output_process(
        self, ctx: RunContext[Any], *, output_context: OutputContext, output: Any, handler: Any
    ) -> Any:
        """An output function is a tool too. The model reads nothing of it but a request to retry."""
        if not output_context.has_function:
            return await handler(output)
        call = _output_call(output_context, output)
        if reason := await self._guard.blocks(call):
            raise ModelRetry(reason)
        try:
            return await handler(output)
        except (ModelRetry, ToolRetryError) as error:
            content = _error_content(error)
            if patch := await self._guard.patches(call, lambda: [*_blocks(content)], is_error=True):
                raise ModelRetry(patch) from None
            raise

    async def _admit(self, call: Call) -> None:
        if reason := await self._guard.blocks(call):
            raise _Blocked(reason)

    async def _stop_if_interrupted(self, ctx: RunContext[Any]) -> None:
        if self._guard.interruption:
            await self._guard.settle()
            ctx.cancel()
            raise asyncio.CancelledError  # the cancellation takes a few steps to get here: time enough for a request

    async def _judge_deferred(self, node: CallToolsNode[Any, Any], request: object) -> None:
        """Results that the host supplied pass no tool hook, so they are judged in the request that carries them."""
        supplied = self._deferred | {
            call_id
            for call_id, result in (node.tool_call_results or {}).items()
            if not isinstance(result, ToolApproved | ToolDenied | str)
        }
        judged = [node.user_prompt, *self._judged_content]
        self._deferred, self._judged_content = set(), []
        if not supplied or not isinstance(request, ModelRequest):
            return
        calls = {call.tool_call_id: call for call in node.model_response.tool_calls if call.tool_call_id in supplied}
        # Nothing says which result such a part came with, so each is held to answer for all of them.
        extras = [
            part
            for part in request.parts
            if isinstance(part, UserPromptPart) and not any(part.content is content for content in judged)
        ]
        parts = list(request.parts)
        for part in request.parts:
            if isinstance(part, ToolReturnPart) and part.tool_call_id in calls:
                call = Call(part.tool_name, calls[part.tool_call_id].args_as_dict, part.tool_call_id)
                contents = [part.content, *(ToolReturn(None, content=extra.content) for extra in extras)]
                if patch := await self._guard.patches(
                    call,
                    lambda: [block for content in contents for block in _blocks(content)],  # noqa: B023
                    is_error=part.outcome != "success",
                ):
                    patched = ToolReturnPart(part.tool_name, patch, part.tool_call_id, outcome="failed")
                    parts = [patched if each is part else each for each in parts if each not in extras]
        request.parts = parts


def _is_pause(output: object) -> bool:
    return isinstance(output, DeferredToolRequests | PendingModelResponse)


def _call(part: ToolCallPart, tool: ToolDefinition, validated: Mapping[str, Any]) -> Call:
    def arguments() -> Any:
        declared = tool.parameters_json_schema.get("properties", {})
        values = list(validated.values())
        # The fields of a tool's only parameter, if that is a model, are the arguments that the model is asked for.
        flattened = len(values) == 1 and not validated.keys() & declared.keys()
        sent = part.args_as_dict()
        fields = as_validated(sent, values[0]) if flattened and not validated.keys() & sent.keys() else None
        return fields if isinstance(fields, Mapping) else as_validated(sent, validated)

    return Call(part.tool_name, arguments, part.tool_call_id)


def _output_call(context: OutputContext, output: object) -> Call:
    part = context.tool_call

    def arguments() -> Any:
        schema = context.object_def.json_schema if context.object_def else {}
        names = list(schema.get("properties", ["output"]))
        sent = part.args_as_dict() if part else {}
        fields = as_validated(sent, output) if not isinstance(output, str) else None
        return fields if isinstance(fields, Mapping) and fields is not sent else as_validated(sent, {names[0]: output})

    if part:
        return Call(part.tool_name, arguments, part.tool_call_id)
    return Call(context.function_name or "output", arguments)


def _error_content(error: Exception) -> object:
    if isinstance(error, ToolFailedError):
        return error.tool_failed.content
    if isinstance(error, ToolRetryError):
        return error.tool_retry.content
    return error.message if isinstance(error, ToolFailed | ModelRetry) else error_text(error)


def _blocks(result: Any) -> Iterator[Mapping[str, Any]]:
    """A result as the model reads it."""
    extra = result.content or () if isinstance(result, ToolReturn) else ()
    part = ToolReturnPart("", result.return_value if isinstance(result, ToolReturn) else result)
    yield text_block(part.model_response_str())
    for item in [*part.files, *([extra] if isinstance(extra, str) else extra)]:
        if isinstance(item, str | TextContent):
            yield text_block(item if isinstance(item, str) else item.content)
        elif isinstance(item, BinaryContent) and _is_text(item.media_type):
            yield text_block(item.data.decode(errors="replace"))
        elif isinstance(item, BinaryContent):
            yield {"type": "image" if item.is_image else "file", "mimeType": item.media_type, "data": item.base64}
        else:
            yield {"type": item.kind, "url": getattr(item, "url", None)}


def _is_text(media_type: str) -> bool:
    return media_type.startswith("text/") or media_type.partition(";")[0].endswith(("json", "xml", "yaml"))
