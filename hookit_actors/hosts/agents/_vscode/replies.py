"""How VS Code's agent is answered."""

from collections.abc import Mapping

from .._common.answer import AgentAnswer, Json, text_of
from .._common.replies import Replies, envelope, given, permission

# As its payloads name them. It drops a reply that has the name under which the hook was registered.
_EVENT_NAMES = {
    "session_start": "SessionStart",
    "user_prompt": "UserPromptSubmit",
    "tool_call": "PreToolUse",
    "tool_result": "PostToolUse",
    "agent_end": "Stop",
}
# The model is only told that these worked, so a text beside their result is as good as a replacement.
_WRITING_TOOLS = ("create_file", "replace_string_in_file", "multi_replace_string_in_file", "apply_patch")


def _write(event: str, payload: Json, answer: AgentAnswer) -> list[Json]:
    named = {"hook_event_name": _EVENT_NAMES.get(event)}
    if event == "tool_call":
        return [envelope(named, answer, block=None, specific=permission(answer) | given(updatedInput=answer.input))]
    if answer.continuation:
        return [envelope(named, answer, block=None, specific={"decision": "block", "reason": answer.continuation})]
    beside = text_of(answer.result) if answer.result is not None and not answer.halt else None
    return [envelope(named, answer, block=answer.refusal or beside, specific={})]


def _recognises(payload: Json, environment: Mapping[str, str]) -> bool:
    """It sets no variable and has no field of its own, so it is known by those that it has and lacks."""
    has_its_fields = {"timestamp", "hook_event_name", "session_id"} <= payload.keys()
    return has_its_fields and "permission_mode" not in payload and "COPILOT_PROJECT_DIR" not in environment


REPLIES = Replies(
    write=_write,
    recognises=_recognises,
    can_replace_result=lambda payload: payload.get("tool_name") in _WRITING_TOOLS,
    can_halt_after_tool=True,
    refused_by_exit_code=("tool_call", "user_prompt"),
)
