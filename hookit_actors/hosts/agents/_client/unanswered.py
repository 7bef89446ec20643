"""What an agent is told when no Hook could judge its Event."""

import json
import os

from . import claude_results
from .answer import Answer, Json
from .replies import is_for_another_agent, write_reply

# The other Events stay open. At a stop, "closed" means "go on", for ever, and at a start it would end the run.
FAILING_CLOSED = {
    "tool_call": "this call, so it is blocked",
    "tool_result": "this result, so it is withheld",
    "user_prompt": "this prompt, so it is refused",
    "session_before_compact": "this compaction, so it is cancelled",
}
_LEAD = "hookit could not check"


def answer_without_server(agent: str, event: str, payload: Json, cause: str) -> Answer:
    if event == "turn_end" and not _was_all_refused(payload):
        # Claude Code lets no hook replace the output of a call that failed. This is the last chance to keep it back.
        return Answer(halt=f"{_LEAD} the latest results, so the run is stopped: {cause}")
    if event in ("turn_end", "session_end"):
        return Answer()
    if event not in FAILING_CLOSED:
        return Answer(notices=[f"hookit cannot run your Hooks: {cause}"])
    reason = f"{_LEAD} {FAILING_CLOSED[event]}: {cause}"
    answer = Answer(refusal=reason)
    if event == "tool_result":
        answer.withhold(reason)
        if agent == "claude" and not claude_results.can_replace(payload):
            answer.halt = reason
    return answer


def reply_without_server(agent: str, event: str, raw_payload: bytes, error: Exception) -> bytes:
    payload = json.loads(raw_payload)
    if is_for_another_agent(agent, payload, os.environ):
        return b""
    cause = str(error)
    if isinstance(error, OSError):
        cause = f"its server cannot be reached ({error}). The user must run `hookit doctor`."
    return write_reply(agent, event, payload, answer_without_server(agent, event, payload, cause))


def _was_all_refused(payload: Json) -> bool:
    calls = payload.get("tool_calls") or [{}]
    if any(map(claude_results.is_failed_command, calls)):  # Its output may quote a refusal.
        return False
    return all(_LEAD in json.dumps(call.get("tool_response")) for call in calls)
