"""Grok CLI's tools."""

from typing import Any

import attrs

from hookit_actors import EventError
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.blind_spots import BlindSpot
from hookit_actors.hosts.agents._common.guessing import guessing_all_but
from hookit_actors.hosts.agents._common.host import AgentRequest, ToolOutput
from hookit_actors.hosts.agents._common.settings_files import member
from hookit_actors.hosts.agents._common.tools import Part, Tool, mcp_tool
from hookit_actors.hosts.agents._grok import results

_PATH_FIELDS = ("target_file", "file_path", "path", "target_directory")
_IN_PLACE_OF_A_MONITOR = "Run the command in the background, and fetch its output when you want it."


def _unquoted(arguments: Json) -> list[Json]:
    """It trims a path, and takes it out of its quotes."""
    paths = {name: value for name, value in arguments.items() if name in _PATH_FIELDS and isinstance(value, str)}
    return [arguments | {name: path.strip().strip("\"'") for name, path in paths.items()}]


TOOLS = {
    "run_terminal_command": Tool("bash"),
    "monitor": Tool("bash"),
    "read_file": Tool("read", {"target_file": "path"}, readings=_unquoted),
    "write": Tool("write", {"file_path": "path"}, readings=_unquoted),
    "search_replace": Tool(
        "edit", {"file_path": "path", "old_string": "oldText", "new_string": "newText"}, readings=_unquoted
    ),
    "grep": Tool("grep", readings=_unquoted),
    "list_dir": Tool("ls", {"target_directory": "path"}, readings=_unquoted),
}
OTHER_TOOLS = (
    "ask_user_question",
    "enter_plan_mode",
    "exit_plan_mode",
    "get_command_or_subagent_output",
    "kill_command_or_subagent",
    "scheduler_create",
    "scheduler_delete",
    "scheduler_list",
    "search_tool",
    "send_feedback",
    "spawn_subagent",
    "todo_write",
    "web_fetch",
    "web_search",
    "workflow",
)
_guess = guessing_all_but(TOOLS, OTHER_TOOLS)  # Other models and settings bring other tools.


@attrs.frozen
class _McpTool(Tool):
    """The model calls it through `use_tool`, whose arguments hold the tool's own."""

    def parts(self, arguments: Any) -> list[Part]:
        return super().parts(arguments["tool_input"] or {})

    def rewritten(self, arguments: Json, new_input: Json) -> Json | None:
        return arguments | {"tool_input": new_input}


def find_tool(request: AgentRequest) -> Tool | None:
    payload = request.payload
    if payload.get("toolInputTruncated"):
        raise EventError("Grok CLI shows hooks only the first 128 KiB of a call. Do it in smaller steps")
    server, is_mcp, name = payload["tool_name"].partition("__")
    if not is_mcp:
        return _guess(request)
    tool = mcp_tool(server, name)
    is_wrapped = member(payload, "tool_input", "tool_name") == payload["tool_name"]
    return _McpTool(tool.name) if is_wrapped else tool


def read_result(payload: Json) -> ToolOutput:
    if "tool_response" not in payload:
        return ToolOutput(payload["error"], is_error=True)
    response = payload["tool_response"]
    text = results.read(response)
    if text is None:
        raise EventError("Grok CLI shows hooks only the first 128 KiB of a result. Ask for less")
    return ToolOutput(text, is_error=member(response, "type") == "Bash" and response.get("exit_code") != 0)


def blind_spot(request: AgentRequest) -> BlindSpot:
    """The model is handed a monitor's lines with no Event that could change them."""
    if request.payload["tool_name"] == "monitor":
        return BlindSpot(unseen_tools=["bash"], advice=_IN_PLACE_OF_A_MONITOR)
    return BlindSpot()
