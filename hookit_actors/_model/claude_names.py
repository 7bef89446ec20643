"""Claude Code's names for Events, tools and their fields.

The agent's host reads these tables one way. `"protocol": "claude"` and `hookit import` also read them the other way, in
which the first row that fits counts.
"""

from collections.abc import Mapping
from typing import NamedTuple

from hookit_actors._model.kinds import EventName

PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"
FAILED_RESULT = "PostToolUseFailure"

EVENTS: Mapping[str, EventName] = {
    "SessionStart": "session_start",
    "UserPromptSubmit": "user_prompt",
    "PreToolUse": "tool_call",
    "PostToolUse": "tool_result",
    FAILED_RESULT: "tool_result",
    "PostToolBatch": "turn_end",
    "Stop": "agent_end",
    "PreCompact": "session_before_compact",
    "Notification": "agent_waiting",
    "SessionEnd": "session_end",
}


class Reasons(NamedTuple):
    """How Claude Code tells an Event's `reason`."""

    field: str
    values: Mapping[str, str]
    """Our reason for each of its values."""


REASONS: Mapping[str, Reasons] = {
    "session_start": Reasons(
        "source", {"startup": "new", "clear": "new", "resume": "resume", "fork": "resume", "compact": "compact"}
    ),
    "session_before_compact": Reasons("trigger", {"manual": "manual", "auto": "auto"}),
    "agent_waiting": Reasons(
        "notification_type", {"permission_prompt": "permission", "idle_prompt": "input", "elicitation_dialog": "input"}
    ),
}

TOOLS: Mapping[str, tuple[str, ...]] = {
    "Bash": ("bash",),
    "PowerShell": ("powershell",),
    "Read": ("read",),
    "Write": ("write", "delete"),  # It has no tool that deletes, and its guards of files expect to see every loss.
    "Edit": ("edit",),
    "MultiEdit": ("edit",),
    "Grep": ("grep",),
    "Glob": ("find",),
    "LS": ("ls",),
    "WebFetch": ("WebFetch", "webfetch", "web_fetch", "fetch_webpage"),
    "WebSearch": ("WebSearch", "websearch", "web_search", "google_web_search"),
}
"""For each of its tools that other agents have too, the names under which Hooks see those."""

FILE_TOOLS = ("read", "write", "edit", "delete")
PATH_FIELD = {"file_path": "path"}
"""How it names the path of the FILE_TOOLS."""

EDIT_FIELDS = {"old_string": "oldText", "new_string": "newText"}
