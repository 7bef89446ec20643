"""What a LangChain agent's tools take, and which of them Hooks cannot see."""

from collections.abc import Mapping
from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain_core.tools import BaseTool, Tool
from langchain_core.utils.function_calling import convert_to_openai_function

from hookit_actors.hosts._arguments import Schema, as_declared
from hookit_actors.hosts._frameworks.guard import Guard
from hookit_actors.hosts._tools import Arguments


def as_tool_gets(tool: BaseTool | None, sent: Arguments) -> Arguments:
    schema = _schema(tool)
    declared = list(schema.get("properties", ()))
    if isinstance(tool, Tool) and len(sent) == 1 and len(declared) == 1 and not isinstance(tool.args_schema, type):
        # With no model to validate it, a single-input tool takes its argument under any key.
        [value] = sent.values()
        sent = {**sent, declared[0]: value}
    arguments: Arguments = as_declared(sent, schema)
    return arguments


def as_sent(tool: BaseTool | None, arguments: Arguments) -> dict[str, Any]:
    """Arguments to call the tool with. A single-input tool must get its one argument only."""
    declared = list(_schema(tool).get("properties", ()))
    if isinstance(tool, Tool) and len(declared) == 1 and declared[0] in arguments:
        return {declared[0]: arguments[declared[0]]}
    return dict(arguments)


def check_tools(guard: Guard, request: ModelRequest[Any]) -> None:
    """Refuse the provider's own tools, and warn of Hooks that match none of the others."""
    schemas: dict[str, Schema] = {}
    for tool in request.tools:
        if isinstance(tool, BaseTool):
            schemas[tool.name] = _schema(tool) if tool.name in guard.tools.aliases else {}
            continue
        declared = tool.get("function", tool)
        name = declared.get("name") or tool.get("type") or next(iter(tool), "")
        # The calls of a plain function come back to the agent. Any other dict switches on a tool of the provider's.
        is_function = tool.get("type") in ("function", "custom") if "type" in tool else "name" in declared
        if is_function:
            schemas[name] = {}
        elif not name.startswith("tool_search"):
            guard.tools.refuse(name)
    guard.warn_of_gaps(schemas)


def _schema(tool: BaseTool | None) -> Schema:
    if tool is None:
        return {}
    schema: Mapping[str, Any] = convert_to_openai_function(tool).get("parameters", {})
    return schema
