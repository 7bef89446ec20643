"""How an AgentAnswer is put in one agent's own terms.

When every Hook passes, hookit prints no decision, so the agent still asks for its own permissions.
"""

import dataclasses
import json
from collections.abc import Callable, Collection, Mapping

from .answer import AgentAnswer, Json, paragraphs, text_of

_CHANGED = "The call ran, and a Hook changed its result to:\n"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Replies:
    """All that is needed to answer an agent, with or without the server. Events go by our names for them."""

    write: Callable[[str, Json, AgentAnswer], list[Json]]
    """Given the Event and its payload, return the objects to print."""

    can_replace_result: Callable[[Json], bool] = lambda payload: True
    """Whether the agent takes a new result for the call in this payload."""

    can_halt_after_tool: bool = False
    """Whether a result that cannot be replaced is kept from the model by stopping the run."""

    turn_holds_only: Callable[[Json, str], bool] = lambda payload, refusal: False
    """At the end of a turn, whether each of its results is a refusal that has this text."""

    refused_by_exit_code: Collection[str] = ()
    """The Events at which exit code 2 refuses, whatever was printed before."""

    reads_reason_from_stdout: bool = False
    """Whether exit code 2 takes its reason from a reply on stdout, and not from stderr."""

    printed_only_whole: Collection[str] = ()
    """The Events at which half a reply would let the original through, and no exit code would stop it."""

    recognises: Callable[[Json, Mapping[str, str]], bool] = lambda payload, environment: False
    """Whether a payload is this agent's. Only agents that share their entries with others need it."""

    is_copy: Callable[[Json, Mapping[str, str]], bool] = lambda payload, environment: False
    """Whether this agent has put the payload in another's dialect, and sends the original to an entry of its own."""

    def encode(self, event: str, payload: Json, answer: AgentAnswer) -> bytes:
        """Return what the registered command prints."""
        objects = self.write(event, payload, answer)
        return "".join(json.dumps(each) + "\n" for each in objects if each).encode()


def given(**members: object) -> Json:
    """Return the members that are neither None nor an empty text."""
    return {name: value for name, value in members.items() if value not in (None, "")}


def envelope(payload: Json, answer: AgentAnswer, *, block: str | None, specific: Json) -> Json:
    """Return a reply with `decision` and `hookSpecificOutput`, the form that most agents share."""
    reply = given(systemMessage=paragraphs(answer.notices))
    if block:
        reply |= {"decision": "block", "reason": block}
    if answer.halt:
        reply |= {"continue": False, "stopReason": answer.halt}
    specific = given(additionalContext=paragraphs(answer.context)) | specific
    if specific:
        reply["hookSpecificOutput"] = {"hookEventName": payload.get("hook_event_name"), **specific}
    return reply


def result_as_reason(answer: AgentAnswer) -> str | None:
    """For agents that replace a result only with the reason of a block, which a model would take for a failure."""
    if answer.refusal or answer.result is None:
        return answer.refusal
    return _CHANGED + text_of(answer.result)


def permission(answer: AgentAnswer) -> Json:
    if answer.refusal:
        return {"permissionDecision": "deny", "permissionDecisionReason": answer.refusal}
    if answer.question:
        return {"permissionDecision": "ask", "permissionDecisionReason": answer.question}
    return {}
