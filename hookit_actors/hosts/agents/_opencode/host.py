"""OpenCode. Its payloads are made by our plugin, `plugin.js`, which gives them the usual keys."""

import re

from hookit_actors.hosts.agents._common.answer import Json, mcp_blocks
from hookit_actors.hosts.agents._common.host import Host, Request, ToolOutput
from hookit_actors.hosts.agents._common.tools import PatchTool, Tool, mcp_tool
from hookit_actors.hosts.agents._opencode.replies import REPLIES

_NOT_IN_A_NAME = re.compile(r"[^\w-]", re.ASCII)

_TOOLS = {
    "bash": Tool("bash", cwd_field="workdir"),
    "read": Tool("read", {"filePath": "path"}),
    "write": Tool("write", {"filePath": "path"}),
    "edit": Tool("edit", {"filePath": "path", "oldString": "oldText", "newString": "newText"}),
    "apply_patch": PatchTool(),
    "grep": Tool("grep", {"include": "glob"}),
    "glob": Tool("find"),
    "list": Tool("ls"),
}


def _find_tool(request: Request) -> Tool | None:
    """An MCP tool is called SERVER_TOOL."""
    name = request.payload["tool_name"]
    servers = [_NOT_IN_A_NAME.sub("_", server) for server in request.payload.get("mcp_servers", ())]
    server = max((server for server in servers if name.startswith(f"{server}_")), key=len, default=None)
    if server is None or name in _TOOLS:
        return None
    return mcp_tool(server, name.removeprefix(f"{server}_"))


def _read_result(payload: Json) -> ToolOutput:
    response = payload["tool_response"]
    if "output" in response:
        return ToolOutput(response["output"], is_error=bool(response.get("exit")))
    return ToolOutput(mcp_blocks(response["content"]), is_error=bool(response.get("isError")))


HOST = Host(
    name="opencode",
    replies=REPLIES,
    events={
        name: name for name in ("session_start", "user_prompt", "tool_call", "tool_result", "agent_end", "session_end")
    },
    tools=_TOOLS,
    takes_context_at={"user_prompt", "tool_result"},
    can_halt_at={"tool_call", "tool_result", "agent_end"},
    find_tool=_find_tool,
    read_result=_read_result,
    parent_session=lambda payload: payload.get("parent_session_id"),
)
