"""How Copilot CLI is answered."""

import os
from collections.abc import Mapping

from .._common.answer import AgentAnswer, Json, paragraphs, text_of
from .._common.replies import Replies, given, permission


def _write(event: str, payload: Json, answer: AgentAnswer) -> list[Json]:
    reply = given(additionalContext=paragraphs(answer.context))
    if event == "tool_call":
        reply |= permission(answer) | given(modifiedArgs=answer.input)
    elif block := answer.refusal or answer.continuation:
        reply |= {"decision": "block", "reason": block}
    elif answer.result is not None:
        reply["modifiedResult"] = {"resultType": "success", "textResultForLlm": text_of(answer.result)}
    return [*({"type": "progress", "message": notice} for notice in answer.notices), reply]


def _recognises(payload: Json, environment: Mapping[str, str]) -> bool:
    return "sessionId" in payload and not payload.keys() & {"session_id", "hookEventName"}


def _is_copy(payload: Json, environment: Mapping[str, str]) -> bool:
    """Copilot also runs another agent's project hooks, which are the user's own when it starts at home.

    The variable alone could have been inherited by an agent that Copilot started.
    """
    if not ("COPILOT_PROJECT_DIR" in environment and {"timestamp", "session_id"} <= payload.keys()):
        return False
    home = environment.get("COPILOT_HOME") or os.path.join(environment.get("HOME", "/"), ".copilot")
    return any(map(os.path.isfile, [f"{home}/hooks/hookit.json", "/etc/github-copilot/policy.d/hookit.json"]))


REPLIES = Replies(
    write=_write,
    can_replace_result=lambda payload: "toolResult" in payload,
    refused_by_exit_code=("tool_call",),
    reads_reason_from_stdout=True,
    printed_only_whole=("tool_result", "user_prompt"),
    recognises=_recognises,
    is_copy=_is_copy,
)
