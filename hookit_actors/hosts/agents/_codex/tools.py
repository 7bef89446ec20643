"""Codex's tools."""

import json

from hookit_actors.hosts.agents._common.answer import Json, mcp_blocks, text_blocks
from hookit_actors.hosts.agents._common.host import ToolOutput
from hookit_actors.hosts.agents._common.tools import PatchTool, Tool

TOOLS = {
    "Bash": Tool("bash", takes_only=frozenset({"command"})),
    "apply_patch": PatchTool(),
    "view_image": Tool("read"),
}
OTHER_TOOLS = (
    "list_agent_models",
    "list_mcp_resource_templates",
    "list_mcp_resources",
    "read_mcp_resource",
    "request_user_input",
    "spawn_agent",
    "update_plan",
)


def read_result(payload: Json) -> ToolOutput:
    response = payload["tool_response"]
    if isinstance(response, str):
        return ToolOutput(response)
    if not (isinstance(response, dict) and isinstance(response.get("content"), list)):
        return ToolOutput(json.dumps(response, ensure_ascii=False))
    blocks = mcp_blocks(response["content"])
    if (structured := response.get("structuredContent")) is not None:
        blocks = [*blocks, *text_blocks(json.dumps(structured, ensure_ascii=False))]
    return ToolOutput(blocks, is_error=bool(response.get("isError")))
