"""How our plugin in OpenCode is answered."""

from .._common.answer import AgentAnswer, Json, paragraphs
from .._common.replies import Replies, given


def _write(event: str, payload: Json, answer: AgentAnswer) -> list[Json]:
    reply = given(
        refusal=answer.refusal,
        input=answer.input,
        result=answer.result,
        continuation=answer.continuation,
        halt=answer.halt,
        context=paragraphs(answer.context),
        notice=paragraphs(answer.notices),
    )
    return [reply]


REPLIES = Replies(write=_write)
