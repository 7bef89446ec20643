"""Gemini CLI. Its PreCompress comes before every turn and cannot cancel, so it is not registered."""

import json
import os
import re
from pathlib import Path

from hookit_actors.hosts.agents._common.answer import Json, text_blocks, text_of
from hookit_actors.hosts.agents._common.host import Host, Request, ToolOutput
from hookit_actors.hosts.agents._common.tools import Tool, mcp_tool
from hookit_actors.hosts.agents._gemini.replies import REPLIES

_HEADLESS_OPTION = re.compile(r"-[a-z]*p|--prompt($|=)")
_TERMINALS = ("/dev/pts/", "/dev/tty")

_TOOLS = {
    "run_shell_command": Tool("bash", cwd_field="dir_path"),
    "read_file": Tool("read", {"file_path": "path"}),
    "read_many_files": Tool("read", {"include": "path"}),
    "write_file": Tool("write", {"file_path": "path"}),
    "replace": Tool("edit", {"file_path": "path", "old_string": "oldText", "new_string": "newText"}),
    "grep_search": Tool("grep", {"dir_path": "path", "include_pattern": "glob"}),
    "glob": Tool("find", {"dir_path": "path"}),
    "list_directory": Tool("ls", {"dir_path": "path"}),
}


def _find_tool(request: Request) -> Tool | None:
    context = request.payload.get("mcp_context")
    return mcp_tool(context["server_name"], context["tool_name"]) if context else None


def _read_result(payload: Json) -> ToolOutput:
    response = payload["tool_response"]
    content = response["llmContent"]
    blocks: list[Json] = []
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, str):
            blocks += text_blocks(part)
        elif "inlineData" in part:
            blocks.append({"type": "image"})
        else:
            blocks += text_blocks(part["text"] if "text" in part else json.dumps(part, ensure_ascii=False))
    error = response.get("error")
    if error and error["message"] not in text_of(blocks):
        blocks += text_blocks(error["message"])
    return ToolOutput(blocks, is_error=bool(error))


def _can_ask(request: Request, tool: Tool) -> bool:
    """Some of its other tools run without the question, and with nobody there it waits for ever."""
    has_dialog = tool in _TOOLS.values() or tool.name.startswith("mcp__")
    return has_dialog and _is_interactive(request)


def _is_interactive(request: Request) -> bool:
    """The payload does not say, so this looks at what Gemini itself goes by. Without /proc, the answer is no."""
    if "true" in (request.environment.get("CI"), request.environment.get("GITHUB_ACTIONS")):
        return False
    try:
        status_of_shell = Path(f"/proc/{request.parent_pid}/stat").read_text()
        pid = status_of_shell.rpartition(")")[2].split()[1]
        arguments = os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).split("\0")
        streams = [os.readlink(f"/proc/{pid}/fd/{number}") for number in (0, 1)]
    except OSError:
        return False
    in_terminal = all(stream.startswith(_TERMINALS) for stream in streams)
    return in_terminal and not any(map(_HEADLESS_OPTION.match, arguments))


HOST = Host(
    name="gemini",
    replies=REPLIES,
    events={
        "SessionStart": "session_start",
        "BeforeAgent": "user_prompt",
        "BeforeTool": "tool_call",
        "AfterTool": "tool_result",
        "AfterAgent": "agent_end",
        "SessionEnd": "session_end",
    },
    tools=_TOOLS,
    takes_context_at={"session_start", "user_prompt", "tool_result"},
    can_halt_at={"user_prompt", "tool_call", "tool_result", "agent_end"},
    find_tool=_find_tool,
    read_result=_read_result,
    can_ask=_can_ask,
)
