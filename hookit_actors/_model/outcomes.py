"""The Outcome of an Evaluation, and its parts."""

from typing import Any, Literal, NamedTuple

import attrs

from hookit_actors._model.actions import Action
from hookit_actors._model.codec import by_type_tag, converter
from hookit_actors._model.events import Event
from hookit_actors._model.jsonvalue import JsonObject, freeze, thaw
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
    ask: bool = False
    """The call is blocked unless a person allows it."""

    changed: bool = False
    """No Hook objects, but the call's `input` or the result's `patch` must take the original's place."""

    input: JsonObject | None = None
    """The whole input as Hooks have changed it."""


@attrs.frozen(kw_only=True)
class HookResult:
    """What one Hook made of one Event. With no `code` it could not answer, and `cause` says why."""

    hook_ref: str
    invocation_id: str
    outcome: OutcomeName
    code: int | None
    cause: Cause | None = None
    enforced: bool = True
    """False for a failure under `"onFail": "warn"` or `"log"`, which does not fail the Event."""

    allowed: bool = False
    """The Hook said no, and a person has allowed the call all the same. Such a failure is not enforced."""


@attrs.frozen(kw_only=True)
class RequestAction:
    """A Hook's Action, for the host to carry out."""

    type: Literal["request-action"] = attrs.field(default="request-action", init=False, repr=False)
    hook_ref: str
    invocation_id: str
    action: Action


@attrs.frozen(kw_only=True)
class Present:
    """A message for the person who runs the agent."""

    type: Literal["present"] = attrs.field(default="present", init=False, repr=False)
    message: str
    severity: Literal["error", "warning"]
    gave_up: bool = False


@attrs.frozen(kw_only=True)
class RequestCorrectiveTurn:
    """A message for the model, which should get another turn to act on it."""

    type: Literal["request-corrective-turn"] = attrs.field(default="request-corrective-turn", init=False, repr=False)
    message: str


@attrs.frozen(kw_only=True)
class AddContext:
    """Text for the model to read, beside the prompt or the tool's result."""

    type: Literal["add-context"] = attrs.field(default="add-context", init=False, repr=False)
    hook_ref: str
    text: str


Effect = RequestAction | Present | RequestCorrectiveTurn | AddContext
by_type_tag(Effect)


class FailedEvent(NamedTuple):
    native: EventOutcome
    feedback: tuple[Effect, ...] = ()


def failure(event: EventName, text: str) -> FailedEvent:
    """The Event's failure kind, and its feedback. The text goes wherever that kind carries it."""
    outcome = KINDS[event].fails_as
    if outcome == "report":
        return FailedEvent(EventOutcome(event=event, outcome=outcome), (Present(message=text, severity="error"),))
    patch = Patch(content=freeze([{"type": "text", "text": text}]), is_error=True) if outcome == "patch" else None
    return FailedEvent(EventOutcome(event=event, outcome=outcome, reason=text, patch=patch))


@attrs.frozen(kw_only=True)
class Origin:
    """The result that a reactive Hook answered."""

    hook_ref: str
    outcome: OutcomeName


@attrs.frozen(kw_only=True)
class HookRow:
    """A report's line for a Hook whose shell or actor started."""

    type: Literal["hook"] = attrs.field(default="hook", init=False, repr=False)
    hook_ref: str
    duration_ms: float
    passed: bool
    origin: Origin | None = None
    enforced: bool = True
    changed: bool = False


@attrs.frozen(kw_only=True)
class ActionRow:
    """A report's line for an Action that was selected."""

    type: Literal["action"] = attrs.field(default="action", init=False, repr=False)
    hook_ref: str
    action_type: str
    outcome: OutcomeName
    origin: Origin | None = None


Row = HookRow | ActionRow
by_type_tag(Row)


@attrs.frozen(kw_only=True)
class EvaluationReport:
    """What ran, for people to read. It holds no commands and no payloads."""

    rows: tuple[Row, ...]


@attrs.frozen(kw_only=True)
class Plan:
    """What a host does next with the thing that its Event was about. `Outcome.plan` makes it."""

    step: Literal["proceed", "ask", "refuse"]
    reason: str | None = None
    """The text to show when asking or refusing."""

    input: dict[str, Any] | None = None
    """The input to run in place of the call's own."""

    result: Patch | None = None
    """What the model reads in place of the tool's result."""

    context: tuple[str, ...] = ()
    """Texts to add for the model."""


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

    def plan(self, *, can_ask: bool = False, can_rewrite: bool = False) -> Plan:
        """What to do next, for a host that can or cannot ask a person and run a changed input."""
        native = self.native
        context = tuple(effect.text for effect in self.effects if isinstance(effect, AddContext))
        can_run = native.input is None or can_rewrite
        if self.passed or (native.changed and can_run):
            return Plan(step="proceed", input=thaw(native.input), result=native.patch, context=context)
        if native.ask and can_ask and can_run:
            return Plan(step="ask", reason=native.reason, input=thaw(native.input), context=context)
        return Plan(step="refuse", reason=native.reason, result=native.patch, context=context)

    @classmethod
    def fault(cls, event: Event, cause: str) -> "Outcome":
        """The failing Outcome of an Event that could not be evaluated, such as when its Engine is out of reach."""
        text = f"The Hook engine could not evaluate this {event.name}, so it fails closed: {cause}."
        failed = failure(event.name, text)
        return cls(event_outcomes=(failed.native,), results=(), effects=failed.feedback)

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
