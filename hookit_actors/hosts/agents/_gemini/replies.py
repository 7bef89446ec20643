"""How Gemini CLI is answered."""

from .._common.answer import AgentAnswer, Json, paragraphs
from .._common.replies import Replies, envelope, given, result_as_reason


def _write(event: str, payload: Json, answer: AgentAnswer) -> list[Json]:
    block = result_as_reason(answer) or answer.continuation
    reply = envelope(payload, answer, block=block, specific=given(tool_input=answer.input))
    if answer.question:
        reply |= {"decision": "ask", "systemMessage": paragraphs([answer.question, *answer.notices])}
    elif event == "tool_call" and answer.refusal:  # Its terminal interface shows nothing of a refused call.
        reply["systemMessage"] = paragraphs([answer.refusal.partition("\n")[0], *answer.notices])
    return [reply]


REPLIES = Replies(write=_write, refused_by_exit_code=("tool_call", "user_prompt", "tool_result"))
