"""What each Hook made of an Event, from the trace of its Evaluation. This is what `hookit explain --json` prints."""

import linecache
import sys
import traceback
from collections import defaultdict
from collections.abc import Iterator, Sequence
from types import FrameType
from typing import Any

from hookit_actors import Context, Event, EventError, Hook, RequestAction, ToolCall, ToolResult
from hookit_actors._catalog.differences import describe_placement
from hookit_actors._cli.trial import Trial, search
from hookit_actors._engine.inspection import TracedOutcome, operations_of
from hookit_actors._evaluation import matching
from hookit_actors._evaluation.state import TraceStep
from hookit_actors._evaluation.texts import OUTPUT_CHARACTERS
from hookit_actors._model.codec import converter
from hookit_actors._model.entries import conditions, where_conditions
from hookit_actors._model.filters import Condition
from hookit_actors._model.jsonvalue import JsonObject, thaw
from hookit_actors._model.runs import Ending

Explanation = dict[str, Any]  # of one Hook and one Event


def explanations(trial: Trial, event: Event, traced: TracedOutcome) -> Iterator[Explanation]:
    """Each Hook of the Event in the order it ran, with the reactions to it; and then the Catalog's other Hooks."""
    steps: defaultdict[tuple[str, str | None], list[TraceStep]] = defaultdict(list)
    for step in traced.trace:
        steps[step.hook.ref, step.reacting_to].append(step)
    reacted_to = {result.hook_ref for result in traced.outcome.results if result.enforced}
    for hook in _in_order(trial, event.name):
        yield _explain(trial, hook, steps[hook.ref, None], traced)
        for reactive in _in_order(trial, "hook_result") if hook.ref in reacted_to else ():
            yield _explain(trial, reactive, steps[reactive.ref, hook.ref], traced) | {"reactingTo": hook.ref}
    enabled = {hook.ref for hook in trial.hooks}
    for entry in trial.catalog.entries.values():
        if not isinstance(entry, Hook):
            continue
        had_its_event = entry.event == event.name or (entry.event == "hook_result" and bool(reacted_to))
        if not had_its_event:
            yield {"hookRef": entry.ref, "event": entry.event, "status": "other-event"}
        elif entry.ref not in enabled:
            yield {"hookRef": entry.ref, "event": entry.event, "status": "not-enabled"}


def operations(trial: Trial, traced: TracedOutcome) -> Explanation:
    """What a tool Event's call does, as it was submitted, or why that is not known."""
    if not isinstance(traced.initial.event, ToolCall | ToolResult):
        return {}
    try:
        return {"operations": [operation.to_dict() for operation in operations_of(trial.engine, traced.initial)]}
    except EventError as error:
        return {"operationsError": str(error)}


def _in_order(trial: Trial, event: str) -> list[Hook]:
    return [hook for phase in trial.policy.enabled.phases.get(event, ()) for hook in phase.hooks]


def _explain(trial: Trial, hook: Hook, steps: Sequence[TraceStep], traced: TracedOutcome) -> Explanation:
    explanation: Explanation = {"hookRef": hook.ref, "event": hook.event, **describe_placement(hook)}
    if hook.protocol:
        explanation["protocol"] = hook.protocol
    if not steps:
        return explanation | {"status": "not-reached"}
    last = steps[-1]
    if last.kind == "missed":
        return explanation | _miss(trial, hook, last.event, traced.initial.request.context)
    if last.matched and last.matched.paths:
        explanation["paths"] = list(last.matched.paths)
    explanation["status"] = _status(last)
    explanation |= {step.kind: _ending(step.ending) for step in steps if step.ending}
    if last.kind != "result" or last.matched is None:
        return explanation
    if explanation["status"] == "failed" and hook.on_fail != "enforce":
        explanation["onFail"] = hook.on_fail
    elif hook.may_ask and last.ending and last.ending.asks:
        explanation["onFail"] = "ask"
    if last.changed:
        explanation["changed"] = True
    if hook.action:
        requests = [effect for effect in traced.outcome.effects if isinstance(effect, RequestAction)]
        explanation["action"] = converter.unstructure(hook.action)
        explanation["actionSelected"] = any(each.invocation_id == last.matched.invocation_id for each in requests)
    return explanation


def _status(last: TraceStep) -> str:
    if last.kind == "when":
        return "when-declined"
    return "passed" if last.ending and last.ending.code == 0 else "failed"


def _ending(ending: Ending) -> Explanation:
    known = {"cause": ending.cause, "detail": ending.detail, "output": ending.output[-OUTPUT_CHARACTERS:]}
    explanation: Explanation = {"code": ending.code}
    explanation |= {key: value for key, value in known.items() if value}
    if ending.exception is not None:
        explanation["exception"] = _exception(ending.exception)
    return explanation


def _exception(error: BaseException) -> Explanation:
    """Its message, and the last line that ran in the actor's own package, where it may have called a library."""
    message = "".join(traceback.format_exception_only(error)).strip()
    frames = [(_package_of(frame), frame, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    foreign = [package for package, _, _ in frames if package not in {"hookit_actors", *sys.stdlib_module_names}]
    own_package = foreign[0] if foreign else "hookit_actors"
    places = [(frame.f_code.co_filename, line) for package, frame, line in frames if package == own_package]
    if not places:
        return {"message": message}
    file, line = places[-1]
    return {"message": message, "file": file, "line": line, "source": linecache.getline(file, line).strip()}


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _miss(trial: Trial, hook: Hook, event: Event, context: Context) -> Explanation:
    """What the Hook missed on. The Filter stage knows only that it did, and searching again has no effects."""
    if missed := _missed_key(trial, conditions(hook), hook.filter, matching.fields_of(event)):
        return {"status": "filter-missed", "filter": missed}
    if missed := _missed_key(trial, where_conditions(hook), hook.where, matching.context_fields(context)):
        return {"status": "where-missed", "where": missed}
    return {"status": "match-missed"}


def _missed_key(
    trial: Trial, compiled: Sequence[Condition], written: JsonObject, fields: JsonObject
) -> Explanation | None:
    answers = {condition: condition.holds(matching.look_up(fields, condition.path)) for condition in compiled}
    for condition in sorted(answers, key=lambda each: answers[each] is not False):  # the sure misses first
        answer = answers[condition]
        if answer is False or (answer is not True and search(trial.engine, answer).code != 0):
            value = matching.look_up(fields, condition.path)
            found = {"fields": list(fields)} if value is matching.MISSING else {"value": thaw(value)}
            return {"key": condition.key, "pattern": thaw(written[condition.key]), **found}
    return None
