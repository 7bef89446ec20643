"""Qwen Code's tools."""

import re

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.blind_spots import BlindSpot, background_output
from hookit_actors.hosts.agents._common.host import AgentRequest, ToolOutput
from hookit_actors.hosts.agents._common.results import llm_content_blocks
from hookit_actors.hosts.agents._common.tools import Tool

_PATH_FIELDS = ("file_path", "notebook_path", "path")
_ESCAPE = re.compile(r"""\\([ \t()\[\]{};|*?$`'"#&<>!~,])""")


def _unescaped(arguments: Json) -> list[Json]:
    """It trims a path, and drops the backslash before a shell's special characters."""
    paths = {name: value for name, value in arguments.items() if name in _PATH_FIELDS and isinstance(value, str)}
    return [arguments | {name: _ESCAPE.sub(r"\1", path.strip()) for name, path in paths.items()}]


TOOLS = {
    "run_shell_command": Tool("bash", cwd_field="directory"),
    "monitor": Tool("bash", cwd_field="directory"),
    "read_file": Tool("read", {"file_path": "path"}, readings=_unescaped),
    "write_file": Tool("write", {"file_path": "path"}, readings=_unescaped),
    "edit": Tool("edit", {"file_path": "path", "old_string": "oldText", "new_string": "newText"}, readings=_unescaped),
    "notebook_edit": Tool("edit", {"notebook_path": "path", "new_source": "newText"}, readings=_unescaped),
    "grep_search": Tool("grep", readings=_unescaped),
    "glob": Tool("find", readings=_unescaped),
    "list_directory": Tool("ls", readings=_unescaped),
}
OTHER_TOOLS = (
    "agent",
    "ask_user_question",
    "cron_create",
    "enter_plan_mode",
    "enter_worktree",
    "exit_plan_mode",
    "exit_worktree",
    "get_goal",
    "list_agents",
    "send_message",
    "skill",
    "todo_write",
    "tool_search",
    "update_goal",
    "web_fetch",
    "web_search",
    "workflow",
)


def read_result(payload: Json) -> ToolOutput:
    if "error" in payload:
        return ToolOutput(payload["error"], is_error=True)
    return ToolOutput(llm_content_blocks(payload["tool_response"]))


def blind_spot(request: AgentRequest) -> BlindSpot:
    """The model is handed a monitor's lines, and the last output of a background command, with no Event."""
    tool = request.payload["tool_name"]
    arguments = request.payload["tool_input"]
    if tool == "monitor" or (tool == "run_shell_command" and arguments.get("is_background")):
        return background_output(arguments["command"])
    return BlindSpot()
