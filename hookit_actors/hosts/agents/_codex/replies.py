"""How Codex is answered."""

from .._common.answer import AgentAnswer, Json
from .._common.replies import Replies, envelope, permission, result_as_reason


def _write(event: str, payload: Json, answer: AgentAnswer) -> list[Json]:
    if event == "tool_call":
        specific = permission(answer)
        if answer.input is not None:  # Codex takes it only with "allow", and still applies its own approvals.
            specific = {"permissionDecision": "allow", "updatedInput": answer.input}
        return [envelope(payload, answer, block=None, specific=specific)]
    if event == "session_before_compact" and answer.refusal:
        stop = {"continue": False, "stopReason": answer.refusal}
        return [envelope(payload, answer, block=None, specific={}) | stop]
    return [envelope(payload, answer, block=result_as_reason(answer) or answer.continuation, specific={})]


REPLIES = Replies(write=_write, refused_by_exit_code=("tool_call", "user_prompt", "tool_result"))
