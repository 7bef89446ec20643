"""How a caller that we do not know is answered. A refusal is spelt in each of the usual ways at once."""

from .._common.answer import AgentAnswer, Json
from .._common.replies import Replies, envelope, permission


def _write(event: str, payload: Json, answer: AgentAnswer) -> list[Json]:
    denial = permission(answer) if event == "tool_call" else {}
    reply = envelope(payload, answer, block=answer.refusal or answer.continuation, specific=denial)
    return [reply | denial | ({"permission": "deny"} if denial else {})]


REPLIES = Replies(write=_write, can_replace_result=lambda payload: False, can_halt_after_tool=True)
