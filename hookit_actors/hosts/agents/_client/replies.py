"""An Answer in each agent's own terms. They are here because the client needs them when the server gives none.

An empty Answer prints nothing. To say "allow" would skip the agent's own permission prompt.
"""

import json
from collections.abc import Callable, Mapping

from . import claude_results
from .answer import Answer, Json, paragraphs, text_of

# Codex and Gemini can only replace a result with the reason of a block, which a model would take for a failure.
_CHANGED = "The call ran, and a Hook changed its result to:\n"


def write_reply(agent: str, event: str, payload: Json, answer: Answer) -> bytes:
    """What the registered command prints."""
    objects = _WRITERS[agent](event, payload, answer)
    return "".join(json.dumps(each) + "\n" for each in objects if each).encode()


def is_for_another_agent(agent: str, payload: Json, environment: Mapping[str, str]) -> bool:
    """Copilot also runs the hooks in a project's .claude folder, which are the user's own when it starts at home.

    Its own entry judges those calls. The variable alone could have been inherited by a real Claude Code.
    """
    return agent == "claude" and "COPILOT_PROJECT_DIR" in environment and "timestamp" in payload


def _given(**members: object) -> Json:
    return {name: value for name, value in members.items() if value not in (None, "")}


def _envelope(payload: Json, answer: Answer, *, block: str | None, specific: Json) -> Json:
    """The form that Claude Code, Codex and Gemini share."""
    reply = _given(systemMessage=paragraphs(answer.notices))
    if block:
        reply |= {"decision": "block", "reason": block}
    if answer.halt:
        reply |= {"continue": False, "stopReason": answer.halt}
    specific = _given(additionalContext=paragraphs(answer.context)) | specific
    if specific:
        reply["hookSpecificOutput"] = {"hookEventName": payload.get("hook_event_name"), **specific}
    return reply


def _result_as_reason(answer: Answer) -> str | None:
    if answer.refusal or answer.result is None:
        return answer.refusal
    return _CHANGED + text_of(answer.result)


def _permission(answer: Answer) -> Json:
    if answer.refusal:
        return {"permissionDecision": "deny", "permissionDecisionReason": answer.refusal}
    if answer.question:
        return {"permissionDecision": "ask", "permissionDecisionReason": answer.question}
    return {}


def _claude(event: str, payload: Json, answer: Answer) -> list[Json]:
    if event == "tool_call":
        specific = _permission(answer) | _given(updatedInput=answer.input)
        return [_envelope(payload, answer, block=None, specific=specific)]
    if event == "tool_result" and answer.result is not None:
        # A block here would only add its reason to the original result.
        replacement = claude_results.replace(payload, answer.result)
        context = paragraphs([replacement.beside, *answer.context])
        specific = _given(updatedToolOutput=replacement.output, additionalContext=context)
        return [_envelope(payload, answer, block=None, specific=specific)]
    return [_envelope(payload, answer, block=answer.refusal or answer.continuation, specific={})]


def _codex(event: str, payload: Json, answer: Answer) -> list[Json]:
    if event == "tool_call":
        specific = _permission(answer)
        if answer.input is not None:  # Codex takes it only with "allow", and still applies its own approvals.
            specific = {"permissionDecision": "allow", "updatedInput": answer.input}
        return [_envelope(payload, answer, block=None, specific=specific)]
    if event == "session_before_compact" and answer.refusal:
        stop = {"continue": False, "stopReason": answer.refusal}
        return [_envelope(payload, answer, block=None, specific={}) | stop]
    return [_envelope(payload, answer, block=_result_as_reason(answer) or answer.continuation, specific={})]


def _gemini(event: str, payload: Json, answer: Answer) -> list[Json]:
    block = _result_as_reason(answer) or answer.continuation
    reply = _envelope(payload, answer, block=block, specific=_given(tool_input=answer.input))
    if answer.question:
        reply |= {"decision": "ask", "systemMessage": paragraphs([answer.question, *answer.notices])}
    return [reply]


def _copilot(event: str, payload: Json, answer: Answer) -> list[Json]:
    reply = _given(additionalContext=paragraphs(answer.context))
    if event == "tool_call":
        reply |= _permission(answer) | _given(modifiedArgs=answer.input)
    elif block := answer.refusal or answer.continuation:
        reply |= {"decision": "block", "reason": block}
    elif answer.result is not None:
        reply["modifiedResult"] = {"resultType": "success", "textResultForLlm": text_of(answer.result)}
    return [*({"type": "progress", "message": notice} for notice in answer.notices), reply]


def _opencode(event: str, payload: Json, answer: Answer) -> list[Json]:
    """For our own plugin."""
    reply = _given(
        refusal=answer.refusal,
        input=answer.input,
        result=answer.result,
        continuation=answer.continuation,
        halt=answer.halt,
        context=paragraphs(answer.context),
        notice=paragraphs(answer.notices),
    )
    return [reply]


_WRITERS: dict[str, Callable[[str, Json, Answer], list[Json]]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "copilot": _copilot,
    "opencode": _opencode,
}
