"""Guarding a function tool, MCP's and the sandbox's shell included, with guardrails."""

import copy
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import attrs
from agents import (
    FunctionTool,
    RunContextWrapper,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    ToolOutputGuardrail,
    ToolOutputGuardrailData,
)
from agents.tool import (
    _get_function_tool_invoke_context,
    default_tool_error_function,
    default_tool_timeout_error_message,
    resolve_function_tool_failure_error_function,
    set_function_tool_failure_error_function,
)
from agents.tool_context import ToolContext
from agents.util._approvals import evaluate_function_tool_approval

from hookit_actors.hosts._frameworks.calls import Content, FrameworkCall, error_text
from hookit_actors.hosts.openai_agents._approvals import CAN_PAUSE
from hookit_actors.hosts.openai_agents._copies import guarded_copy
from hookit_actors.hosts.openai_agents._function_calls import changed_output, content, function_call
from hookit_actors.hosts.openai_agents._scope import SCOPE

DescribeError = Callable[[Any, Exception], Any]


def guard_function(original: FunctionTool) -> FunctionTool:
    guard = SCOPE.get().guard
    tool = _with_noted_errors(original)
    # Asking and rewriting take over more of the tool than guardrails do, so only a session that has them pays for it.
    takes_over = any(hook.may_ask or hook.output == "input" for hook in guard.evaluator.session.hooks)
    seams = _Seams(tool, can_rewrite=takes_over)
    changes: dict[str, object] = {
        "tool_input_guardrails": [*(tool.tool_input_guardrails or ()), ToolInputGuardrail(seams.before, "hookit")],
        "tool_output_guardrails": [ToolOutputGuardrail(seams.after, "hookit"), *(tool.tool_output_guardrails or ())],
    }
    if takes_over:
        changes["on_invoke_tool"] = seams.invoke
        if guard.judge.may_ask_about(tool.name) or callable(tool.needs_approval):
            changes["needs_approval"] = seams.needs_approval
    return guarded_copy(tool, **changes)


@attrs.frozen
class _Seams:
    """What the guarded copy of `tool` calls, in this order."""

    tool: FunctionTool
    can_rewrite: bool = attrs.field(kw_only=True)

    async def needs_approval(self, context: RunContextWrapper[Any], arguments: dict[str, Any], call_id: str) -> bool:
        text = json.dumps(arguments)
        own = await evaluate_function_tool_approval(self.tool, context, text, call_id)
        # The call of an agent as a tool comes here again when that agent's own pause ends.
        is_continued = _has_begun(context, call_id)
        hook_asks = not is_continued and await SCOPE.get().approvals.are_needed([self._call(call_id, text)], call_id)
        return hook_asks or own.outcome != "invoke"

    async def before(self, data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        context = data.context
        if _has_begun(context, context.tool_call_id) is False:
            # This is `pre_approval_tool_input_guardrails`. The guardrails run again before the tool does.
            return ToolGuardrailFunctionOutput.allow()
        decision = await SCOPE.get().approvals.decision(self._call(context.tool_call_id, context.tool_arguments))
        if decision.step != "proceed":
            return ToolGuardrailFunctionOutput.reject_content(decision.reason)
        if decision.arguments is None:
            return ToolGuardrailFunctionOutput.allow()
        context.tool_arguments = json.dumps(decision.arguments)
        objection = await _first_objection(self.tool.tool_input_guardrails, data)
        return objection or ToolGuardrailFunctionOutput.allow()

    async def invoke(self, context: ToolContext[Any], sent: str) -> Any:
        """Run the tool with the arguments that `before` left in the context."""
        is_agent = getattr(self.tool, "_agent_instance", None) is not None
        token = CAN_PAUSE.set(CAN_PAUSE.get() and is_agent)
        try:
            own_context: Any = _get_function_tool_invoke_context(self.tool, context)
            return await self.tool.on_invoke_tool(own_context, context.tool_arguments)
        finally:
            CAN_PAUSE.reset(token)

    async def after(self, data: ToolOutputGuardrailData) -> ToolGuardrailFunctionOutput:
        scope = SCOPE.get()
        context = data.context
        error = scope.errors.pop(context.tool_call_id, None)
        is_stock_error = self._is_stock_error(data)
        is_error = error is not None or is_stock_error

        def judged_content() -> Content:
            if error is not None:
                return f"{data.output}\n{error_text(error)}"
            return data.output if is_stock_error else content(self.tool, data)

        call = self._call(context.tool_call_id, context.tool_arguments)
        replacement = await scope.guard.judge.result(call, judged_content, is_error=is_error)
        if replacement is None:
            return ToolGuardrailFunctionOutput.allow()
        context._custom_data = None  # an MCP server's raw result may be in it
        if replacement.withheld:
            return ToolGuardrailFunctionOutput.reject_content(replacement.text)
        if is_stock_error:
            # The SDK keeps the exception from the model, and a redaction must not reveal the rest of it.
            return ToolGuardrailFunctionOutput.allow()
        output = replacement.text if is_error else changed_output(self.tool, data, replacement.text)
        # Rejecting is the only way to change a result, and it would skip the tool's own guardrails.
        objection = await _first_objection(self.tool.tool_output_guardrails, replace(data, output=output))
        return objection or ToolGuardrailFunctionOutput.reject_content(output)

    def _call(self, call_id: str, text: str) -> FrameworkCall:
        return function_call(self.tool, call_id, text, can_rewrite=self.can_rewrite)

    def _is_stock_error(self, data: ToolOutputGuardrailData) -> bool:
        failure = default_tool_error_function(data.context, Exception())
        seconds = self.tool.timeout_seconds or 0
        timeout = default_tool_timeout_error_message(tool_name=self.tool.name, timeout_seconds=seconds)
        return isinstance(data.output, str) and data.output in (failure, timeout)


def _has_begun(context: RunContextWrapper[Any], call_id: str) -> bool | None:
    """Whether the SDK is past this call's approval. None if it keeps no record of the call."""
    record = context._tool_invocations.get(call_id)
    return None if record is None else record.executed


async def _first_objection(guardrails: Sequence[Any] | None, data: object) -> ToolGuardrailFunctionOutput | None:
    for guardrail in guardrails or ():
        output: ToolGuardrailFunctionOutput = await guardrail.run(data)
        if output.behavior["type"] != "allow":
            return output
    return None


def _with_noted_errors(original: FunctionTool) -> FunctionTool:
    """A copy that notes each exception before describing it to the model."""
    tool = copy.copy(original)
    if original.timeout_error_function:
        tool.timeout_error_function = _noting(original.timeout_error_function)
    describe = resolve_function_tool_failure_error_function(original)
    if describe and describe is not default_tool_error_function:  # the default one reports to the run's formatter
        set_function_tool_failure_error_function(tool, _noting(describe))
    return tool


def _noting(describe: DescribeError) -> DescribeError:
    def note(context: Any, error: Exception) -> Any:
        SCOPE.get().errors[getattr(context, "tool_call_id", "")] = error
        return describe(context, error)

    return note
