"""Which of a request's tools the model's provider would run, out of the Hooks' sight."""

from typing import Any

from pydantic_ai import RunContext
from pydantic_ai.models import Model, ModelRequestContext
from pydantic_ai.models.fallback import FallbackModel

from hookit_actors.hosts._frameworks.guard import Guard

_HARMLESS_KINDS = {"tool_search", "memory", "computer"}  # these find or front tools that run here


def check_tools(guard: Guard, ctx: RunContext[Any], request: ModelRequestContext) -> None:
    """Refuse the tools that the provider will run, and warn of Hooks that match none of the others."""
    parameters = request.model_request_parameters
    kinds = {native.kind for native in parameters.native_tools} - _HARMLESS_KINDS - guard.tools.unguarded
    if kinds:
        for kind in sorted(kinds & _kinds_sent(request.model, request)):
            guard.tools.refuse(kind)
    tools = [*ctx.tools.values(), *parameters.function_tools, *parameters.output_tools]
    guard.warn_of_gaps({tool.name: tool.parameters_json_schema for tool in tools})


def _kinds_sent(model: Model, request: ModelRequestContext) -> set[str]:
    """A model leaves out a native tool that it lacks, if the tool is optional or has a local one to stand in."""
    if isinstance(model, FallbackModel):
        return {kind for member in model.models for kind in _kinds_sent(member, request)}
    _, prepared = model.prepare_request(request.model_settings, request.model_request_parameters)
    return {native.kind for native in prepared.native_tools}
