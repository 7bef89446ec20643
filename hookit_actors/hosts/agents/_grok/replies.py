"""How Grok CLI is answered."""

from .._common.answer import AgentAnswer, Json, text_of
from .._common.replies import Replies, envelope, given, permission
from . import results


def _write(event: str, payload: Json, answer: AgentAnswer) -> list[Json]:
    if event == "tool_call":
        return [envelope(payload, answer, block=None, specific=permission(answer) | given(updatedInput=answer.input))]
    if answer.result is not None and (output := results.replacement(payload, text_of(answer.result))) is not None:
        return [envelope(payload, answer, block=None, specific={"updatedToolOutput": output})]
    return [envelope(payload, answer, block=answer.refusal or answer.continuation, specific={})]


REPLIES = Replies(
    write=_write,
    recognises=lambda payload, environment: {"hookEventName", "workspaceRoot"} <= payload.keys(),
    can_replace_result=lambda payload: results.replacement(payload, "") is not None,
    refused_by_exit_code=("tool_call", "user_prompt"),
    printed_only_whole=("tool_result",),
)
