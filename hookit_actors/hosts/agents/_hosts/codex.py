"""Codex. It would run a call that we ask about, so it never asks."""

import json

from hookit_actors.hosts.agents._client.answer import Json, mcp_blocks, text_blocks
from hookit_actors.hosts.agents._hosts.host import Host, Result
from hookit_actors.hosts.agents._hosts.tools import PatchTool, Tool


def _read_result(payload: Json) -> Result:
    response = payload["tool_response"]
    if isinstance(response, str):
        return Result(response)
    if not (isinstance(response, dict) and isinstance(response.get("content"), list)):
        return Result(json.dumps(response, ensure_ascii=False))
    blocks = mcp_blocks(response["content"])
    if (structured := response.get("structuredContent")) is not None:
        blocks = [*blocks, *text_blocks(json.dumps(structured, ensure_ascii=False))]
    return Result(blocks, is_error=bool(response.get("isError")))


HOST = Host(
    name="codex",
    title="Codex",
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
