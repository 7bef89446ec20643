"""Telling Claude Code from the agents that run its hooks, and imitate its payloads."""

import os
from collections.abc import Mapping

from .._common.answer import Json
from . import results

_USUAL_FIELDS = {
    *("hook_event_name", "session_id", "transcript_path", "cwd", "permission_mode", "model", "context_window"),
    *("agent_id", "agent_type", "source", "prompt", "prompt_id", "trigger", "reason", "stop_hook_active"),
    *("tool_name", "tool_input", "tool_use_id", "tool_response", "tool_calls", "error", "is_interrupt", "duration_ms"),
    *("last_assistant_message", "notification_type", "message"),
}


def names_its_transcript(payload: Json, environment: Mapping[str, str]) -> bool:
    """This is the only sure sign. The agents that imitate it also set its variables, and have a `projects` too."""
    moved_folder = os.path.basename(os.path.normpath(environment.get("CLAUDE_CONFIG_DIR") or ".claude"))
    transcript = f"/{payload.get('transcript_path')}"
    is_in_its_folder = any(f"/{folder}/projects/" in transcript for folder in (".claude", moved_folder))
    return is_in_its_folder and transcript.endswith(".jsonl")


def recognises(payload: Json, environment: Mapping[str, str]) -> bool:
    """Without the sure sign, as when a person tries the command by hand, nothing in the payload may be strange."""
    has_usual_fields = {"session_id", "cwd"} <= payload.keys() <= _USUAL_FIELDS
    has_usual_tool = "tool_name" not in payload or results.is_common_tool(str(payload["tool_name"]))
    return names_its_transcript(payload, environment) or (has_usual_fields and has_usual_tool)
