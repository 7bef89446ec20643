"""Telling Claude Code from the agents that run its hooks, and imitate its payloads."""

import re
from collections.abc import Mapping

from .._common.answer import Json
from . import results

_TRANSCRIPT = re.compile(r"/projects/.+\.jsonl$")
_USUAL_FIELDS = {
    *("hook_event_name", "session_id", "transcript_path", "cwd", "permission_mode", "model", "context_window"),
    *("agent_id", "agent_type", "source", "prompt", "prompt_id", "trigger", "reason", "stop_hook_active"),
    *("tool_name", "tool_input", "tool_use_id", "tool_response", "tool_calls", "error", "is_interrupt", "duration_ms"),
    *("last_assistant_message", "notification_type", "message"),
}


def names_its_transcript(payload: Json) -> bool:
    """This is the only sure sign. The agents that imitate it also set its variables."""
    return _TRANSCRIPT.search(str(payload.get("transcript_path"))) is not None


def recognises(payload: Json, environment: Mapping[str, str]) -> bool:
    """Without the sure sign, as when a person tries the command by hand, nothing in the payload may be strange."""
    has_usual_fields = {"session_id", "cwd"} <= payload.keys() <= _USUAL_FIELDS
    has_usual_tool = "tool_name" not in payload or results.is_common_tool(str(payload["tool_name"]))
    return names_its_transcript(payload) or (has_usual_fields and has_usual_tool)
