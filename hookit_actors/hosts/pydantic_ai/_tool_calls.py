"""The calls that Pydantic AI runs itself, and their results."""

import inspect
from typing import Any

import attrs
from pydantic_ai import (
    CallDeferred,
    DeferredToolRequests,
    DeferredToolResults,
    ModelRetry,
    RunContext,
    ToolCallPart,
    ToolDefinition,
    ToolDenied,
    ToolReturn,
)
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.exceptions import ApprovalRequired, SkipToolExecution, ToolRetryError
from pydantic_ai.output import OutputContext

from hookit_actors.hosts._frameworks.calls import CallDecision, FrameworkCall, NewResult
from hookit_actors.hosts._frameworks.guard import Guard
from hookit_actors.hosts.pydantic_ai import _results
from hookit_actors.hosts.pydantic_ai._calls import Blocked, output_call, sent_by_model, tool_call, validate
from hookit_actors.hosts.pydantic_ai._private import can_pause
from hookit_actors.hosts.pydantic_ai._questions import ApprovalQuestions


@attrs.frozen(kw_only=True)
class AllowedCall:
    """A call that Hooks have let through."""

    call: FrameworkCall
    decision: CallDecision


class ToolCalls(AbstractCapability[Any]):
    """Judges each call last of all capabilities, so that Hooks see it as it will run."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self.questions = ApprovalQuestions(guard)
        self.running: dict[int, AllowedCall] = {}
        """By the identity of the call's part, since a model may repeat an id. DeferredCalls removes the entries."""

        self.judged_content: list[object] = []
        """What results of this turn add to the request as user messages."""

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")

    async def before_run(self, ctx: RunContext[Any]) -> None:
        capabilities: list[AbstractCapability[Any]] = []
        if ctx.root_capability is not None:
            ctx.root_capability.apply(capabilities.append)
        guards = [capability for capability in capabilities if isinstance(capability, ToolCalls)]
        self.questions.position = next((index for index, each in enumerate(guards) if each is self), 0)

    def call_of(
        self, ctx: RunContext[Any], part: ToolCallPart, tool: ToolDefinition, args: dict[str, Any]
    ) -> FrameworkCall:
        call = tool_call(ctx, part, tool, args)
        if self.questions.position > 0:
            # An earlier guard has passed this call, and would never see what it was rewritten to.
            return attrs.evolve(call, rewrite=None)
        return call

    async def before_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any]
    ) -> dict[str, Any]:
        judged = self.call_of(ctx, call, tool_def, args)
        decision = await self.questions.after_approval(ctx, call, judged)
        if decision is None:
            # Handlers get one round of questions. After it, only the run's caller can be asked.
            can_ask = not ctx.tool_call_approved or can_pause(ctx)
            decision = await self._guard.judge.call(judged, can_ask=can_ask)
        if decision.step == "refuse":
            raise Blocked(decision.reason)
        if decision.step == "ask":
            raise self.questions.ask(ctx, judged, decision)
        self.running[id(call)] = AllowedCall(call=judged.as_run(decision), decision=decision)
        if decision.arguments is None:
            return args
        rewritten = validate(ctx, call.tool_name, decision.arguments)
        await _run_args_validator(ctx, call.tool_name, rewritten)
        return rewritten

    async def handle_deferred_tool_calls(
        self, ctx: RunContext[Any], *, requests: DeferredToolRequests
    ) -> DeferredToolResults:
        """No other handler has answered these. Block each question that cannot be put to the run's caller either."""
        results = DeferredToolResults()
        for part in requests.approvals:
            question = self.questions.get(part.tool_call_id)
            if question and not (can_pause(ctx) and sent_by_model(ctx, part.tool_call_id)):
                self.questions.withdraw(part.tool_call_id)
                results.approvals[part.tool_call_id] = ToolDenied(question.decision.reason)
        return results

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any], handler: Any
    ) -> Any:
        async def judge(result: object, *, is_error: bool) -> NewResult | None:
            allowed = self.running.get(id(call))
            judged = allowed.call if allowed else tool_call(ctx, call, tool_def, args)
            if isinstance(result, ToolReturn):
                self.judged_content.append(result.content)
            return await self._guard.judge.result(judged, lambda: _results.content(result), is_error=is_error)

        try:
            result = await handler(args)
        except (Blocked, ApprovalRequired, CallDeferred):
            raise
        except SkipToolExecution as skip:
            if replacement := await judge(skip.result, is_error=False):
                raise SkipToolExecution(_results.replaced(skip.result, replacement)) from None
            raise
        except Exception as error:
            if replacement := await judge(_results.error_content(error), is_error=True):
                raise _results.replaced_error(error, replacement) from None
            raise
        if replacement := await judge(result, is_error=False):
            return _results.replaced(result, replacement)
        return result

    async def wrap_output_process(
        self, ctx: RunContext[Any], *, output_context: OutputContext, output: Any, handler: Any
    ) -> Any:
        """An output function is a tool too. The model reads nothing of it but a request to retry."""
        if not output_context.has_function:
            return await handler(output)
        call = output_call(output_context, output)
        decision = await self._guard.judge.call(call)
        if decision.step != "proceed":
            raise ModelRetry(decision.reason)
        try:
            return await handler(output)
        except (ModelRetry, ToolRetryError) as error:
            content = _results.error_content(error)
            if replacement := await self._guard.judge.result(call, lambda: _results.content(content), is_error=True):
                raise ModelRetry(replacement.text) from None
            raise


async def _run_args_validator(ctx: RunContext[Any], tool_name: str, args: dict[str, Any]) -> None:
    """The tool's own check of its arguments holds for rewritten ones too."""
    assert ctx.tool_manager is not None
    assert ctx.tool_manager.tools is not None
    validator = ctx.tool_manager.tools[tool_name].args_validator_func
    if validator is not None:
        checked = validator(ctx, **args)
        if inspect.isawaitable(checked):
            await checked
