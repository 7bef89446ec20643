"""What an agent is told when no Hook could judge its Event."""

import json
import os
import sys

from .. import _table
from .._common.answer import AgentAnswer, Json

# The other Events stay open. At a stop, "closed" means "go on", for ever, and at a start it would end the run.
FAILING_CLOSED = {
    "tool_call": "this call, so it is blocked",
    "tool_result": "this result, so it is withheld",
    "user_prompt": "this prompt, so it is refused",
    "session_before_compact": "this compaction, so it is cancelled",
}
_LEAD = "hookit could not check"


def answer_without_server(agent: str, event: str, payload: Json, cause: str) -> AgentAnswer:
    replies = _table.replies()[agent]
    if event == "turn_end" and not replies.turn_holds_only(payload, _LEAD):
        # No hook may have been able to replace a result. This is the last chance to keep it from the model.
        return AgentAnswer(halt=f"{_LEAD} the latest results, so the run is stopped: {cause}")
    if event in ("turn_end", "agent_waiting", "session_end"):
        return AgentAnswer()
    if event not in FAILING_CLOSED:
        return AgentAnswer(notices=[f"hookit cannot run your Hooks: {cause}"])
    reason = f"{_LEAD} {FAILING_CLOSED[event]}: {cause}"
    answer = AgentAnswer(refusal=reason)
    if event == "tool_result":
        answer.withhold(reason)
        if replies.can_halt_after_tool and not replies.can_replace_result(payload):
            answer.halt = reason
    return answer


def reply_without_server(agent: str, event: str, raw_payload: bytes, error: Exception) -> bytes:
    cause = str(error)
    if isinstance(error, OSError):
        cause = f"its server cannot be reached ({error}). The user must run `hookit doctor`."
    try:
        payload = dict(json.loads(raw_payload))
        caller = _table.caller_of(agent, payload, os.environ)
        if caller is None:
            return b""
        return _table.replies()[caller].encode(event, payload, answer_without_server(caller, event, payload, cause))
    except Exception as malformed:  # The rest of the registered command answers in this process's place.
        sys.exit(f"hookit cannot read the agent's payload ({malformed}), and {cause}")
