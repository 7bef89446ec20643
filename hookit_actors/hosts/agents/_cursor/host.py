"""Cursor's Events and tools. It would run a call that we ask about, so it never asks."""

import contextlib
import json
import os

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.guessing import guessing_all_but
from hookit_actors.hosts.agents._common.host import AgentRequest, Host, ToolOutput
from hookit_actors.hosts.agents._common.results import strings_in
from hookit_actors.hosts.agents._common.settings_files import member
from hookit_actors.hosts.agents._common.tools import PatchTool, Tool, decode_json_arguments, mcp_tool
from hookit_actors.hosts.agents._cursor.replies import MCP_PREFIX, REPLIES

# The model's own names for fields, which some versions hand on to hooks.
_ALIASES = {"path": "file_path", "contents": "content"}


def _by_hook_names(arguments: Json) -> list[Json]:
    return [{_ALIASES.get(name, name): value for name, value in arguments.items()}]


def _file_tool(name: str, **fields: str) -> Tool:
    return Tool(name, {"file_path": "path", **fields}, readings=_by_hook_names)


_TOOLS = {
    "Shell": Tool("bash"),
    "Read": _file_tool("read"),
    "Write": _file_tool("write"),
    "StrReplace": _file_tool("edit", old_string="oldText", new_string="newText"),
    "Delete": _file_tool("delete"),
    "Grep": _file_tool("grep"),
    "ApplyPatch": PatchTool(),
}
_OTHER_TOOLS = ("Task", "WebFetch", "WebSearch")
_guess = guessing_all_but(_TOOLS, _OTHER_TOOLS)


def _workspace(request: AgentRequest) -> str:
    """A user's hooks are started in Cursor's own folder, and the payload's `cwd` is often empty."""
    roots = request.payload.get("workspace_roots") or [request.cwd]
    return request.environment.get("CURSOR_PROJECT_DIR") or str(roots[0])


def _normalise(request: AgentRequest) -> Json:
    payload = request.payload
    arguments = payload.get("tool_input") if payload.get("tool_name") == "Shell" else None
    folder = member(arguments, "working_directory") or member(arguments, "cwd") or payload.get("cwd") or ""
    cwd = os.path.normpath(os.path.join(_workspace(request), folder))
    return payload | {"session_id": payload.get("conversation_id") or payload["session_id"], "cwd": cwd}


def _find_tool(request: AgentRequest) -> Tool | None:
    name = request.payload["tool_name"]
    if name.startswith(MCP_PREFIX):
        return mcp_tool(request.payload.get("mcp_server_name") or "unknown", name.removeprefix(MCP_PREFIX))
    return _guess(request)


def _read_result(payload: Json) -> ToolOutput:
    if "error_message" in payload:
        return ToolOutput(payload["error_message"], is_error=True)
    output = payload["tool_output"]
    with contextlib.suppress(ValueError, TypeError):
        output = json.loads(output)
    return ToolOutput("\n".join(strings_in(output)), is_error=bool(member(output, "exitCode")))


HOST = Host(
    name="cursor",
    replies=REPLIES,
    events={
        "sessionStart": "session_start",
        "beforeSubmitPrompt": "user_prompt",
        "preToolUse": "tool_call",
        "postToolUse": "tool_result",
        "stop": "agent_end",
        "sessionEnd": "session_end",
    },
    tools=_TOOLS,
    other_tools=_OTHER_TOOLS,
    takes_context_at={"session_start", "tool_result"},
    skips=lambda request: request.event == "agent_end" and request.payload.get("status") in ("aborted", "error"),
    normalise=_normalise,
    directory=_workspace,
    find_tool=_find_tool,
    decode_arguments=decode_json_arguments,
    read_result=_read_result,
)
