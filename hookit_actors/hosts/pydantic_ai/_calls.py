"""Pydantic AI's calls, as the Guard takes them."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic_ai import ModelResponse, RunContext, ToolCallPart, ToolDefinition, ToolFailed
from pydantic_ai.output import OutputContext

from hookit_actors.hosts._arguments import as_validated
from hookit_actors.hosts._frameworks.calls import FrameworkCall
from hookit_actors.hosts._tools import Arguments


class Blocked(ToolFailed):
    """Hooks refused a call. This is no result of the tool's, so it is not judged as one."""


def tool_call(ctx: RunContext[Any], part: ToolCallPart, tool: ToolDefinition, validated: Arguments) -> FrameworkCall:
    return FrameworkCall(
        tool=part.tool_name,
        id=part.tool_call_id,
        arguments=lambda: _arguments(tool, part.args_as_dict(), validated),
        rewrite=lambda arguments: _arguments(tool, arguments, validate(ctx, part.tool_name, arguments)),
    )


def validate(ctx: RunContext[Any], tool_name: str, arguments: Arguments) -> dict[str, Any]:
    """The tool's Python arguments for these, as if the model had sent them."""
    assert ctx.tool_manager is not None
    assert ctx.tool_manager.tools is not None
    validator = ctx.tool_manager.tools[tool_name].args_validator
    validated: dict[str, Any] = validator.validate_json(json.dumps(arguments), context=ctx.validation_context)
    return validated


def output_call(context: OutputContext, output: object) -> FrameworkCall:
    """An output function is a tool too."""
    part = context.tool_call

    def arguments() -> Arguments:
        sent = part.args_as_dict() if part else {}
        fields = None if isinstance(output, str) else as_validated(sent, output)
        if isinstance(fields, Mapping) and fields is not sent:
            return fields
        schema = context.object_def.json_schema if context.object_def else {}
        only_parameter = next(iter(schema.get("properties", ["output"])))
        named: Arguments = as_validated(sent, {only_parameter: output})
        return named

    if part:
        return FrameworkCall(tool=part.tool_name, id=part.tool_call_id, arguments=arguments)
    return FrameworkCall(tool=context.function_name or "output", arguments=arguments)


def last_response(ctx: RunContext[object]) -> ModelResponse | None:
    return next((message for message in reversed(ctx.messages) if isinstance(message, ModelResponse)), None)


def sent_by_model(ctx: RunContext[object], call_id: str) -> ToolCallPart | None:
    """The call as the model sent it. None for one that a tool makes through the tool manager."""
    response = last_response(ctx)
    parts = response.tool_calls if response else []
    return next((part for part in parts if part.tool_call_id == call_id), None)


def is_edited(ctx: RunContext[object], part: ToolCallPart) -> bool:
    """Whether a person approved the call with arguments of their own."""
    original = sent_by_model(ctx, part.tool_call_id)
    return original is not None and original.args != part.args


def _arguments(tool: ToolDefinition, sent: Arguments, validated: Arguments) -> Arguments:
    declared = tool.parameters_json_schema.get("properties", {})
    # The fields of a tool's only parameter, if that is a model, are the arguments that the model is asked for.
    if len(validated) == 1 and validated.keys().isdisjoint({*declared, *sent}):
        [value] = validated.values()
        fields = as_validated(sent, value)
        if isinstance(fields, Mapping):
            return fields
    arguments: Arguments = as_validated(sent, validated)
    return arguments
