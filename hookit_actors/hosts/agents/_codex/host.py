"""Codex. It would run a call that we ask about, so it never asks."""

from hookit_actors.hosts.agents._codex import tools
from hookit_actors.hosts.agents._codex.replies import REPLIES
from hookit_actors.hosts.agents._common.added_directories import DirectoryRecords
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.host import Host


def _workspace_roots(record: Json) -> object:
    settings = record["payload"].get("thread_settings", record["payload"])
    return [root for root in settings["runtime_workspace_roots"] if root != settings["cwd"]]


HOST = Host(
    name="codex",
    replies=REPLIES,
    events={
        "SessionStart": "session_start",
        "UserPromptSubmit": "user_prompt",
        "PreToolUse": "tool_call",
        "PostToolUse": "tool_result",
        "Stop": "agent_end",
        "PreCompact": "session_before_compact",
        "PermissionRequest": "agent_waiting",
        "SessionEnd": "session_end",
    },
    tools=tools.TOOLS,
    other_tools=tools.OTHER_TOOLS,
    takes_context_at={"session_start", "user_prompt", "tool_call", "tool_result"},
    can_halt_at={"user_prompt", "agent_end"},
    directory=lambda request: request.cwd,  # The payload's `cwd` is the folder that the model chose for this call.
    shows_whole_refusal=True,
    read_result=tools.read_result,
    waiting_reason=lambda payload: "permission",
    directory_records=DirectoryRecords(b"runtime_workspace_roots", _workspace_roots),
)
