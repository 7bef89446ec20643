"""Copilot CLI's Events, and what it can do."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hookit_actors import CatalogError
from hookit_actors._catalog.files import expand_home, read_regular_file
from hookit_actors._catalog.parsing import parse
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.host import Host, PayloadKeys, Request, ToolOutput
from hookit_actors.hosts.agents._common.tools import PatchTool, Tool, mcp_tool
from hookit_actors.hosts.agents._copilot.replies import REPLIES

_EDIT = Tool("edit", {"old_str": "oldText", "new_str": "newText"})
_TOOLS = {
    "bash": Tool("bash"),
    "powershell": Tool("bash"),
    "write_bash": Tool("bash", {"input": "command"}),
    "view": Tool("read"),
    "create": Tool("write", {"file_text": "content"}),
    "edit": _EDIT,
    "str_replace": _EDIT,
    "insert": _EDIT,
    "apply_patch": PatchTool(),
    "grep": Tool("grep", {"paths": "path"}),
    "rg": Tool("grep", {"paths": "path"}),
    "glob": Tool("find", {"paths": "path"}),
}


def _decode_arguments(arguments: Any) -> Any:
    """A text is JSON, unless it is a patch."""
    if isinstance(arguments, str):
        with contextlib.suppress(ValueError):
            return json.loads(arguments)
    return arguments


def _mcp_servers(request: Request) -> Iterator[str]:
    yield "github-mcp-server"
    home = expand_home(request.environment.get("COPILOT_HOME") or "~/.copilot", request.environment)
    for path in (home / "mcp-config.json", Path(request.cwd, ".mcp.json"), Path(request.cwd, ".github/mcp.json")):
        with contextlib.suppress(CatalogError, AttributeError):
            config = parse(read_regular_file(path), str(path))
            yield from config.get("mcpServers", config).keys()


def _find_tool(request: Request) -> Tool | None:
    name = request.payload["toolName"]
    if name == "str_replace_editor":
        return _TOOLS[_decode_arguments(request.payload["toolArgs"])["command"]]
    if "-" not in name:
        return None
    # Only an MCP tool has a hyphen: SERVER-TOOL. Both halves may have more of them.
    servers = [server for server in _mcp_servers(request) if name.startswith(f"{server}-")]
    server = max(servers, key=len, default=name.partition("-")[0])
    return mcp_tool(server, name.removeprefix(f"{server}-"))


def _read_result(payload: Json) -> ToolOutput:
    if "toolResult" not in payload:
        return ToolOutput(payload["error"], is_error=True)
    result = payload["toolResult"]
    return ToolOutput(result["textResultForLlm"], is_error=result["resultType"] != "success")


HOST = Host(
    name="copilot",
    replies=REPLIES,
    events={
        "sessionStart": "session_start",
        "userPromptSubmitted": "user_prompt",
        "preToolUse": "tool_call",
        "postToolUse": "tool_result",
        "postToolUseFailure": "tool_result",
        "agentStop": "agent_end",
        "sessionEnd": "session_end",
    },
    tools=_TOOLS,
    takes_context_at={"session_start", "user_prompt", "tool_call", "tool_result"},
    keys=PayloadKeys(session_id="sessionId", transcript="transcriptPath", tool_name="toolName", arguments="toolArgs"),
    find_tool=_find_tool,
    decode_arguments=_decode_arguments,
    read_result=_read_result,
    can_ask=lambda request, tool: True,  # With nobody there, it denies the call by itself.
    parent_session=lambda payload: payload.get("parentAgentId"),
)
