"""How Cursor is answered."""

from .._common.answer import AgentAnswer, Json, distinct_paragraphs, paragraphs
from .._common.replies import Replies, given

MCP_PREFIX = "MCP:"


def _is_mcp_call(payload: Json) -> bool:
    return str(payload.get("tool_name")).startswith(MCP_PREFIX)


def _write(event: str, payload: Json, answer: AgentAnswer) -> list[Json]:
    for_user = paragraphs([answer.refusal, *answer.notices])
    if event == "tool_call":
        denial = {"permission": "deny", "agent_message": answer.refusal} if answer.refusal else {}
        return [denial | given(user_message=for_user, updated_input=answer.input)]
    if event == "user_prompt":
        return [{"continue": not answer.refusal, "user_message": for_user} if for_user else {}]
    if event == "agent_end":
        return [given(followup_message=answer.continuation)]
    # These Events have no field for the user, so the model is left to pass the notices on.
    if answer.result is not None and _is_mcp_call(payload):
        context = paragraphs([*answer.context, *answer.notices])
        return [given(updated_mcp_tool_output={"content": answer.result}, additional_context=context)]
    return [given(additional_context=distinct_paragraphs([for_user, *answer.context]))]


REPLIES = Replies(
    write=_write,
    recognises=lambda payload, environment: "cursor_version" in payload,
    can_replace_result=_is_mcp_call,
    refused_by_exit_code=("tool_call", "user_prompt"),
)
