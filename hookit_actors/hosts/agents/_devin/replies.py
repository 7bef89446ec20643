"""How Devin CLI is answered."""

from .._common.answer import AgentAnswer, Json
from .._common.replies import Replies, envelope


def _write(event: str, payload: Json, answer: AgentAnswer) -> list[Json]:
    return [envelope(payload, answer, block=answer.refusal or answer.continuation, specific={})]


REPLIES = Replies(
    write=_write,
    # An agent that Devin has started may inherit the variable, but would name its transcript.
    recognises=lambda payload, environment: "DEVIN_PROJECT_DIR" in environment and "transcript_path" not in payload,
    can_replace_result=lambda payload: False,
)
