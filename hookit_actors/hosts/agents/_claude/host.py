"""Claude Code's Events, and what it can do."""

from hookit_actors.hosts.agents._claude import results
from hookit_actors.hosts.agents._claude.replies import REPLIES
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.host import Host, ToolOutput
from hookit_actors.hosts.agents._common.tools import Tool


def _read_result(payload: Json) -> ToolOutput:
    return ToolOutput(results.read(payload), is_error="error" in payload)


def _failed_calls(payload: Json) -> list[str]:
    return [call["tool_use_id"] for call in payload["tool_calls"] if results.is_failed_command(call)]


HOST = Host(
    name="claude",
    replies=REPLIES,
    events={
        "SessionStart": "session_start",
        "UserPromptSubmit": "user_prompt",
        "PreToolUse": "tool_call",
        "PostToolUse": "tool_result",
        "PostToolUseFailure": "tool_result",
        "PostToolBatch": "turn_end",
        "Stop": "agent_end",
        "PreCompact": "session_before_compact",
        "SessionEnd": "session_end",
    },
    tools={
        "Bash": Tool("bash"),
        "PowerShell": Tool("bash"),
        "Monitor": Tool("bash", needs_subject=False),
        "Read": Tool("read", {"file_path": "path"}),
        "Write": Tool("write", {"file_path": "path"}),
        "Edit": Tool("edit", {"file_path": "path", "old_string": "oldText", "new_string": "newText"}),
        "NotebookEdit": Tool("edit", {"notebook_path": "path", "new_source": "newText"}),
        "Grep": Tool("grep"),
        "Glob": Tool("find"),
    },
    takes_context_at={"session_start", "user_prompt", "tool_call", "tool_result", "turn_end"},
    can_halt_at={"user_prompt", "tool_call", "tool_result", "turn_end", "agent_end"},
    directory_variable="CLAUDE_PROJECT_DIR",  # The payload's `cwd` follows the model's `cd`.
    read_result=_read_result,
    can_ask=lambda request, tool: True,  # With nobody there, it denies the call by itself.
    failed_calls=_failed_calls,
)
