"""How Qwen Code is answered."""

import json

from .._common.answer import AgentAnswer, Json
from .._common.replies import Replies, envelope, permission, result_as_reason


def _write(event: str, payload: Json, answer: AgentAnswer) -> list[Json]:
    if event == "tool_call":
        return [envelope(payload, answer, block=None, specific=permission(answer))]
    if event == "tool_result" and (reason := result_as_reason(answer)):
        # After a tool, this does not stop the run. It puts the reason in the result's place.
        return [envelope(payload, answer, block=None, specific={}) | {"continue": False, "stopReason": reason}]
    if event == "tool_result":  # A halt waits for the end of the turn, so that this result stays as it is.
        return [envelope(payload, AgentAnswer(context=answer.context, notices=answer.notices), block=None, specific={})]
    return [envelope(payload, answer, block=answer.refusal or answer.continuation, specific={})]


def is_failed_command(call: Json) -> bool:
    """For one of the calls that are listed at the end of a turn."""
    return bool(call.get("tool_response", {}).get("error_type") == "shell_execute_error")


def _turn_holds_only(payload: Json, refusal: str) -> bool:
    calls = payload.get("tool_calls") or [{}]
    return all(refusal in json.dumps(call.get("tool_response")) and not is_failed_command(call) for call in calls)


REPLIES = Replies(
    write=_write,
    # The variable alone could have been inherited by an agent that Qwen Code started.
    recognises=lambda payload, environment: "QWEN_PROJECT_DIR" in environment and "timestamp" in payload,
    can_replace_result=lambda payload: "error" not in payload,
    turn_holds_only=_turn_holds_only,
    refused_by_exit_code=("tool_call", "user_prompt"),
    printed_only_whole=("tool_result", "turn_end"),
)
