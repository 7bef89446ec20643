"""Gemini CLI. Its PreCompress comes before every turn and cannot cancel, so it is not registered."""

import os
import re
from pathlib import Path

from hookit_actors._model.kinds import WaitingReason
from hookit_actors.hosts.agents._common.added_directories import DirectoryRecords
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.host import AgentRequest, Host
from hookit_actors.hosts.agents._common.tools import Tool
from hookit_actors.hosts.agents._gemini import tools
from hookit_actors.hosts.agents._gemini.replies import REPLIES
from hookit_actors.hosts.agents._gemini.variables import project_variables

_HEADLESS_OPTION = re.compile(r"-[a-z]*p|--prompt($|=)")
_TERMINALS = ("/dev/pts/", "/dev/tty")


def _can_ask(request: AgentRequest, tool: Tool) -> bool:
    """Some of its other tools run without the question, and with nobody there it waits for ever."""
    has_dialog = (tool in tools.TOOLS.values() and tool.name != "web_fetch") or tool.name.startswith("mcp__")
    return has_dialog and _is_interactive(request)


def _is_interactive(request: AgentRequest) -> bool:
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


def _waiting_reason(payload: Json) -> WaitingReason | None:
    if payload.get("notification_type") != "ToolPermission":
        return None
    return "input" if payload.get("details", {}).get("type") == "ask_user" else "permission"


HOST = Host(
    name="gemini",
    replies=REPLIES,
    events={
        "SessionStart": "session_start",
        "BeforeAgent": "user_prompt",
        "BeforeTool": "tool_call",
        "AfterTool": "tool_result",
        "AfterAgent": "agent_end",
        "Notification": "agent_waiting",
        "SessionEnd": "session_end",
    },
    tools=tools.TOOLS,
    other_tools=tools.OTHER_TOOLS,
    takes_context_at={"session_start", "user_prompt", "tool_result"},
    can_halt_at={"user_prompt", "tool_call", "tool_result", "agent_end"},
    find_tool=tools.find_tool,
    read_result=tools.read_result,
    can_ask=_can_ask,
    waiting_reason=_waiting_reason,
    merges_rewrite=True,
    blind_spot=tools.blind_spot,
    # The first that it lists is the session's own.
    directory_records=DirectoryRecords(b'"directories"', lambda record: record["$set"]["directories"][1:]),
    project_variables=project_variables,
)
