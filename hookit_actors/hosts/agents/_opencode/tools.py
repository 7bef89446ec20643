"""OpenCode's tools."""

import re
from pathlib import Path

from hookit_actors._catalog.stamps import Stamps
from hookit_actors._catalog.worktrees import work_tree_top
from hookit_actors.hosts.agents._common.answer import Json, mcp_blocks
from hookit_actors.hosts.agents._common.blind_spots import BlindSpot, reads_of
from hookit_actors.hosts.agents._common.host import AgentRequest, ToolOutput
from hookit_actors.hosts.agents._common.tools import PatchTool, Tool, mcp_tool

_MENTION = re.compile(r"(?<![A-Za-z0-9_`])@(\.?[^\s`,.]*(?:\.[^\s`,.]+)*)")
_NOT_IN_A_NAME = re.compile(r"[^\w-]", re.ASCII)

TOOLS = {
    "bash": Tool("bash", cwd_field="workdir"),
    "read": Tool("read", {"filePath": "path"}),
    "write": Tool("write", {"filePath": "path"}),
    "edit": Tool("edit", {"filePath": "path", "oldString": "oldText", "newString": "newText"}),
    "apply_patch": PatchTool(),
    "grep": Tool("grep", {"include": "glob"}),
    "glob": Tool("find"),
    "list": Tool("ls"),
}
OTHER_TOOLS = ("lsp", "question", "skill", "task", "todowrite", "webfetch", "websearch")


def find_tool(request: AgentRequest) -> Tool | None:
    """An MCP tool is called SERVER_TOOL."""
    name = request.payload["tool_name"]
    servers = [_NOT_IN_A_NAME.sub("_", server) for server in request.payload.get("mcp_servers", ())]
    server = max((server for server in servers if name.startswith(f"{server}_")), key=len, default=None)
    if server is None or name in TOOLS:
        return None
    return mcp_tool(server, name.removeprefix(f"{server}_"))


def read_result(payload: Json) -> ToolOutput:
    response = payload["tool_response"]
    if "output" in response:
        return ToolOutput(response["output"], is_error=bool(response.get("exit")))
    return ToolOutput(mcp_blocks(response["content"]), is_error=bool(response.get("isError")))


def blind_spot(request: AgentRequest) -> BlindSpot:
    """It reads each `@file` in a subagent's prompt with no Event, from the top of the work tree."""
    payload = request.payload
    if payload["tool_name"] != "task":
        return BlindSpot()
    names = _MENTION.findall(payload["tool_input"].get("prompt") or "")
    top = work_tree_top(Path(payload["cwd"]), Stamps()) or "/"
    reads = list(reads_of(names, str(top), request.environment))
    advice = "Name the file without an @, and the subagent will read it."
    return BlindSpot(reads, unseen_tools=["read"] if reads else [], advice=advice)
