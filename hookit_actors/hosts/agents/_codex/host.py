"""Codex. It would run a call that we ask about, so it never asks."""

import json

from hookit_actors.hosts.agents._codex.replies import REPLIES
from hookit_actors.hosts.agents._common.answer import Json, mcp_blocks, text_blocks
from hookit_actors.hosts.agents._common.host import Host, ToolOutput
from hookit_actors.hosts.agents._common.tools import PatchTool, Tool


def _read_result(payload: Json) -> ToolOutput:
    response = payload["tool_response"]
    if isinstance(response, str):
        return ToolOutput(response)
    if not (isinstance(response, dict) and isinstance(response.get("content"), list)):
        return ToolOutput(json.dumps(response, ensure_ascii=False))
    blocks = mcp_blocks(response["content"])
    if (structured := response.get("structuredContent")) is not None:
        blocks = [*blocks, *text_blocks(json.dumps(structured, ensure_ascii=False))]
    return ToolOutput(blocks, is_error=bool(response.get("isError")))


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
        "SessionEnd": "session_end",
    },
    tools={
        "Bash": Tool("bash", takes_only=frozenset({"command"})),
        "apply_patch": PatchTool(),
        "view_image": Tool("read"),
    },
    takes_context_at={"session_start", "user_prompt", "tool_call", "tool_result"},
    can_halt_at={"user_prompt", "agent_end"},
    directory=lambda request: request.cwd,  # The payload's `cwd` is the folder that the model chose for this call.
    read_result=_read_result,
)
