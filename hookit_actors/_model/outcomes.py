"""The Outcome of an Evaluation, and its parts."""

from typing import Any, Literal

import attrs

from hookit_actors._model.actions import Action
from hookit_actors._model.codec import by_type_tag, converter
from hookit_actors._model.events import Event
from hookit_actors._model.jsonvalue import JsonObject, freeze
from hookit_actors._model.kinds import KINDS, Cause, EventName, OutcomeName
from hookit_actors.errors import EventError


@attrs.frozen(kw_only=True)
class Patch:
    """What replaces a tool's result."""

    content: tuple[JsonObject, ...]
    is_error: bool


@attrs.frozen(kw_only=True)
class EventOutcome:
    """The verdict on one Event. That of a `hook_result` Event names the result that caused it."""

    event: EventName
    hook_ref: str | None = None
    invocation_id: str | None = None
    outcome: OutcomeName
    reason: str | None = None
    patch: Patch | None = None


@attrs.frozen(kw_only=True)
class HookResult:
    hook_ref: str
    invocation_id: str
    outcome: OutcomeName
    code: int | None
    cause: Cause | None = None


@attrs.frozen(kw_only=True)
class RequestAction:
    type: Literal["request-action"] = attrs.field(default="request-action", init=False, repr=False)
    hook_ref: str
    invocation_id: str
    action: Action


@attrs.frozen(kw_only=True)
class Present:
    """A message for the person who runs the agent."""

    type: Literal["present"] = attrs.field(default="present", init=False, repr=False)
    message: str
    severity: Literal["error"]
    gave_up: bool = False


@attrs.frozen(kw_only=True)
class RequestCorrectiveTurn:
    """A message for the model, which should get another turn to act on it."""

    type: Literal["request-corrective-turn"] = attrs.field(default="request-corrective-turn", init=False, repr=False)
    message: str


Effect = RequestAction | Present | RequestCorrectiveTurn
by_type_tag(Effect)


def failure(event: EventName, text: str) -> tuple[EventOutcome, tuple[Effect, ...]]:
    """The Event's failure kind, and its feedback. The text goes wherever that kind carries it."""
    outcome = KINDS[event].fails_as
    if outcome == "report":
        return EventOutcome(event=event, outcome=outcome), (Present(message=text, severity="error"),)
    patch = Patch(content=freeze([{"type": "text", "text": text}]), is_error=True) if outcome == "patch" else None
    return EventOutcome(event=event, outcome=outcome, reason=text, patch=patch), ()


@attrs.frozen(kw_only=True)
class Origin:
    """The result that a reactive Hook answered."""

    hook_ref: str
    outcome: OutcomeName


@attrs.frozen(kw_only=True)
class HookRow:
    type: Literal["hook"] = attrs.field(default="hook", init=False, repr=False)
    hook_ref: str
    duration_ms: float
    passed: bool
    origin: Origin | None = None


@attrs.frozen(kw_only=True)
class ActionRow:
    type: Literal["action"] = attrs.field(default="action", init=False, repr=False)
    hook_ref: str
    action_type: str
    outcome: OutcomeName
    origin: Origin | None = None


Row = HookRow | ActionRow
by_type_tag(Row)


@attrs.frozen(kw_only=True)
class EvaluationReport:
    rows: tuple[Row, ...]


@attrs.frozen(kw_only=True)
class Outcome:
    """Everything that one Native Event led to."""

    event_outcomes: tuple[EventOutcome, ...]
    results: tuple[HookResult, ...]
    effects: tuple[Effect, ...]
    report: EvaluationReport | None = attrs.field(default=None, metadata={"json": "evaluationReport"})

    @property
    def native(self) -> EventOutcome:
        return self.event_outcomes[0]

    @property
    def passed(self) -> bool:
        return self.native.outcome == "pass"

    def __bool__(self) -> bool:
        """Same as `passed`, so that `if session.evaluate(event):` cannot fail open."""
        return self.passed

    @classmethod
    def fault(cls, event: Event, cause: str) -> "Outcome":
        """The failing Outcome of an Event that could not be evaluated, such as when its Engine is out of reach."""
        text = f"The Hook engine could not evaluate this {event.name}, so it fails closed: {cause}."
        native, feedback = failure(event.name, text)
        return cls(event_outcomes=(native,), results=(), effects=feedback)

    def to_dict(self) -> dict[str, Any]:
        return dict(converter.unstructure(self))

    @classmethod
    def from_dict(cls, data: JsonObject) -> "Outcome":
        try:
            outcome = converter.structure(data, cls)
        except (LookupError, TypeError, ValueError) as error:
            raise EventError(f"not an Outcome: {error!r}") from error
        if not outcome.event_outcomes:
            raise EventError("not an Outcome: eventOutcomes is empty")
        return outcome
