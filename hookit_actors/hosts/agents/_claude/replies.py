"""How Claude Code is answered."""

import json

from .._common.answer import AgentAnswer, Json, paragraphs
from .._common.replies import Replies, envelope, given, permission
from . import recognising, results


def _write(event: str, payload: Json, answer: AgentAnswer) -> list[Json]:
    if event == "tool_call":
        specific = permission(answer) | given(updatedInput=answer.input)
        return [envelope(payload, answer, block=None, specific=specific)]
    if event == "tool_result" and answer.result is not None:
        # A block here would only add its reason to the original result.
        replacement = results.replace(payload, answer.result)
        context = paragraphs([replacement.beside, *answer.context])
        specific = given(updatedToolOutput=replacement.output, additionalContext=context)
        return [envelope(payload, answer, block=None, specific=specific)]
    return [envelope(payload, answer, block=answer.refusal or answer.continuation, specific={})]


def _turn_holds_only(payload: Json, refusal: str) -> bool:
    calls = payload.get("tool_calls") or [{}]
    if any(map(results.is_failed_command, calls)):  # Its output may quote a refusal.
        return False
    return all(refusal in json.dumps(call.get("tool_response")) for call in calls)


REPLIES = Replies(
    write=_write,
    can_replace_result=results.can_replace,
    can_halt_after_tool=True,
    turn_holds_only=_turn_holds_only,
    refused_by_exit_code=("tool_call", "user_prompt", "session_before_compact"),
    printed_only_whole=("tool_result", "turn_end"),
    recognises=recognising.recognises,
)
