"""Asking a person through LangGraph's `interrupt`, in the form that LangChain's own human review uses.

LangGraph resumes a node by running it again from its start, and gives each `interrupt` the answer that it has stored
for that position. So that the call is not judged again, its decision is stored as if it were an earlier answer.

This file alone uses LangGraph's private configuration. The public way to store a step's result, `task`, deadlocks when
a synchronous run has more parallel calls than threads.
"""

import json
from collections.abc import Mapping
from typing import Any

import attrs
from langgraph.config import get_config
from langgraph.types import interrupt

from hookit_actors import Outcome
from hookit_actors.hosts._frameworks.calls import PausedCall

_CHECKPOINTER = "__pregel_checkpointer"
_SCRATCHPAD = "__pregel_scratchpad"
# The record is bytes, which a client that sends its answers as JSON cannot imitate.
_PREFIX = b"hookit:"
_ANSWER_SEEN = b"hookit-answer-seen"


@attrs.frozen(kw_only=True)
class StoredQuestion:
    """A call that waits for a person, with the Effects that its Evaluation left for later."""

    call: PausedCall
    held: tuple[Outcome, ...]

    def to_bytes(self) -> bytes:
        record = {"call": self.call.to_dict(), "held": [outcome.to_dict() for outcome in self.held]}
        return _PREFIX + json.dumps(record).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "StoredQuestion":
        record = json.loads(data.removeprefix(_PREFIX))
        return cls(call=PausedCall.from_dict(record["call"]), held=tuple(map(Outcome.from_dict, record["held"])))


@attrs.frozen(kw_only=True)
class ReviewAnswer:
    approved: bool
    message: str | None = None
    by: str | None = None


def can_ask() -> bool:
    """Only a run with a checkpointer can be resumed."""
    configurable = get_config()["configurable"]
    return bool(configurable.get(_CHECKPOINTER)) and _SCRATCHPAD in configurable


def stored_question() -> StoredQuestion | None:
    """What this node asked before it was paused."""
    for answer in _stored_answers() if can_ask() else ():
        if isinstance(answer, bytes) and answer.startswith(_PREFIX):
            return StoredQuestion.from_bytes(answer)
    return None


def store_question(question: StoredQuestion) -> None:
    _stored_answers().append(question.to_bytes())


def ask(question: StoredQuestion, tool: str, arguments: Mapping[str, Any]) -> ReviewAnswer:
    """Pause the run with a question that has been stored. Once the run is resumed, return the answer."""
    interrupt(None)  # is given the stored question as its answer, and puts it into the checkpoint
    request = {
        "action_requests": [{"name": tool, "args": dict(arguments), "description": question.call.decision.reason}],
        "review_configs": [{"action_name": tool, "allowed_decisions": ["approve", "reject"]}],
    }
    match interrupt(request):
        case {"decisions": [{"type": kind, **details}]}:
            message = _text(details.get("message"))
            return ReviewAnswer(approved=kind == "approve", message=message, by=_text(details.get("by")))
        case _:
            # An exception would leave this answer in the checkpoint, where it would fail every later attempt too.
            return ReviewAnswer(approved=False, message='The answer was not {"decisions": [{"type": "approve"}]}.')


def note_answer() -> bool:
    """Call this once after `ask`. False if an earlier attempt had the answer, and then the tool itself paused."""
    answers = _stored_answers()
    is_new = _ANSWER_SEEN not in answers
    if is_new:
        answers.append(_ANSWER_SEEN)
    interrupt(None)  # is given that note as its answer
    return is_new


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _stored_answers() -> list[object]:
    answers: list[object] = get_config()["configurable"][_SCRATCHPAD].resume
    return answers
