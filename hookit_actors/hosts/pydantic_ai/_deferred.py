"""The calls that Pydantic AI hands to the host to run, and the results that the host supplies for them."""

from dataclasses import replace
from typing import Any

import attrs
from pydantic_ai import (
    CallDeferred,
    CallToolsNode,
    DeferredToolRequests,
    DeferredToolResults,
    ModelRequest,
    RunContext,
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

from hookit_actors.hosts._frameworks.calls import CallDecision, FrameworkCall
from hookit_actors.hosts._frameworks.guard import Guard
from hookit_actors.hosts.pydantic_ai import _results
from hookit_actors.hosts.pydantic_ai._calls import Blocked, is_edited, tool_call
from hookit_actors.hosts.pydantic_ai._tool_calls import ToolCalls


class DeferredCalls(AbstractCapability[Any]):
    """Judges a call that is deferred, whoever defers it. It is outermost, so that every deferral passes through it.

    A call is judged as soon as it is known to be deferred, so that a blocked one is never announced to the host.
    `handle_deferred_tool_calls` judges whatever took another way. Pydantic AI cannot have such a call approved.
    """

    def __init__(self, guard: Guard, tool_calls: ToolCalls) -> None:
        self._guard = guard
        self._tool_calls = tool_calls
        self._validated: dict[int, dict[str, Any]] = {}  # by the identity of the call's part
        self._allowed: dict[str, CallDecision] = {}  # this turn's, by the call's id

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="outermost")

    async def after_tool_validate(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any]
    ) -> dict[str, Any]:
        self._validated[id(call)] = args
        return args

    async def wrap_tool_validate(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: Any, handler: Any
    ) -> dict[str, Any]:
        try:
            validated: dict[str, Any] = await handler(args)
        except Exception as error:
            if _is_deferral(error):
                await self._admit(ctx, call, tool_def, self._validated.get(id(call), call.args_as_dict()))
            raise
        finally:
            self._validated.pop(id(call), None)
        if tool_def.kind == "external":
            await self._admit(ctx, call, tool_def, validated)
        return validated

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any], handler: Any
    ) -> Any:
        try:
            return await handler(args)
        except CallDeferred:
            running = self._tool_calls.running.get(id(call))
            if running is None:
                await self._admit(ctx, call, tool_def, args)
            else:
                is_changed = running.call.digest() != tool_call(ctx, call, tool_def, args).digest()
                self._allow(call, running.call, running.decision, is_changed=is_changed or is_edited(ctx, call))
            raise
        finally:
            self._tool_calls.running.pop(id(call), None)

    async def handle_deferred_tool_calls(
        self, ctx: RunContext[Any], *, requests: DeferredToolRequests
    ) -> DeferredToolResults:
        results = DeferredToolResults()
        for part in requests.calls:
            if part.tool_call_id in self._allowed:
                continue
            validated = requests.validated_args.get(part.tool_call_id, part.args_as_dict())
            try:
                await self._admit(ctx, part, ctx.tools[part.tool_name], validated)
            except Blocked as blocked:
                results.calls[part.tool_call_id] = ToolFailed(blocked.message)
        self._rewrite(requests)
        return results

    def hand_over(self, requests: DeferredToolRequests) -> None:
        """The run ends with these requests."""
        for part in requests.calls:
            if part.tool_call_id not in self._allowed:
                self._guard.tools.refuse(part.tool_name, "its call was deferred in a way that no Hook can see")
        self._rewrite(requests)

    async def judge_supplied_results(self, node: CallToolsNode[Any, Any], request: ModelRequest) -> None:
        """Results that the host supplied pass no tool hook, so they are judged in the request that carries them."""
        supplied_at_resume = {
            call_id
            for call_id, result in (node.tool_call_results or {}).items()
            if not isinstance(result, ToolApproved | ToolDenied | str)
        }
        supplied = supplied_at_resume | self._allowed.keys()
        calls = {call.tool_call_id: call for call in node.model_response.tool_calls if call.tool_call_id in supplied}
        # Nothing says which result a user message came with, so each result is judged together with all of them.
        judged_content = [node.user_prompt, *self._tool_calls.judged_content]
        extras = [
            part
            for part in request.parts
            if isinstance(part, UserPromptPart) and not any(part.content is content for content in judged_content)
        ]
        for part in request.parts:
            if isinstance(part, ToolReturnPart) and part.tool_call_id in calls:
                replaced = await self._judge_supplied(calls[part.tool_call_id], part, extras)
                if replaced is not None:
                    request.parts = [replaced if each is part else each for each in request.parts if each not in extras]

    def end_turn(self) -> None:
        self._allowed.clear()
        self._tool_calls.judged_content.clear()

    async def _judge_supplied(
        self, sent: ToolCallPart, part: ToolReturnPart, extras: list[UserPromptPart]
    ) -> ToolReturnPart | None:
        call = FrameworkCall(tool=sent.tool_name, id=sent.tool_call_id, arguments=sent.args_as_dict)
        if decision := self._allowed.get(sent.tool_call_id):
            call = call.as_run(decision)
        results = [part.content, *(ToolReturn(None, content=extra.content) for extra in extras)]
        is_error = part.outcome != "success"
        replacement = await self._guard.judge.result(call, lambda: _results.content(*results), is_error=is_error)
        if replacement is None:
            return None
        if replacement.withheld:
            return ToolReturnPart(part.tool_name, replacement.text, part.tool_call_id, outcome="failed")
        content = _results.changed(replacement.text, *results)
        return ToolReturnPart(part.tool_name, content, part.tool_call_id, outcome=part.outcome)

    async def _admit(self, ctx: RunContext[Any], part: ToolCallPart, tool: ToolDefinition, args: Any) -> None:
        call = self._tool_calls.call_of(ctx, part, tool, args)
        decision = await self._guard.judge.call(call)
        if decision.step != "proceed":
            raise Blocked(decision.reason) from None
        self._allow(part, call.as_run(decision), decision, is_changed=is_edited(ctx, part))

    def _allow(self, part: ToolCallPart, judged: FrameworkCall, decision: CallDecision, *, is_changed: bool) -> None:
        """The host gets what the model sent. If a person or a capability changed that, it gets what was judged."""
        if is_changed:
            decision = attrs.evolve(decision, arguments=judged.arguments())
        self._allowed[part.tool_call_id] = decision

    def _rewrite(self, requests: DeferredToolRequests) -> None:
        """Give the host each call as Hooks have changed it. The history keeps what the model sent."""
        for index, part in enumerate(requests.calls):
            decision = self._allowed.get(part.tool_call_id)
            if decision is not None and decision.arguments is not None:
                requests.calls[index] = replace(part, args=dict(decision.arguments))
                requests.validated_args[part.tool_call_id] = dict(decision.arguments)


def _is_deferral(error: BaseException | None) -> bool:
    """A deferral during validation arrives as the cause of an exception of Pydantic AI's own."""
    while error is not None and not isinstance(error, CallDeferred):
        error = error.__cause__
    return error is not None
