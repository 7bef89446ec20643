"""From a Verdict and the reactions to its results, to the whole Outcome."""

from collections.abc import Sequence
from itertools import zip_longest

from hookit_actors._evaluation import texts
from hookit_actors._evaluation.verdict import PASSES, Verdict
from hookit_actors._model.entries import selector
from hookit_actors._model.events import HookResultEvent
from hookit_actors._model.kinds import KINDS
from hookit_actors._model.outcomes import (
    ActionRow,
    AddContext,
    Effect,
    EvaluationReport,
    EventOutcome,
    HookResult,
    HookRow,
    Origin,
    Outcome,
    Present,
    RequestAction,
    Row,
)
from hookit_actors._model.runs import Run

UNJUDGED = {name: Outcome(event_outcomes=(native,), results=(), effects=()) for name, native in PASSES.items()}
"""The Outcome of an Event to which no Hook applied, by the Event's name."""


def result_event(result: HookResult) -> HookResultEvent:
    return HookResultEvent(result.hook_ref, result.invocation_id, result.outcome, result.code)


def assemble(verdict: Verdict, reactions: Sequence[Sequence[Run]] = ()) -> Outcome:
    """`reactions` has the reactive Hooks' runs for each originating result, as far as there are any."""
    event_outcomes = [verdict.native]
    effects: list[Effect] = []
    rows: list[Row] = []
    for run, reactive in zip_longest(verdict.runs, reactions, fillvalue=()):
        assert isinstance(run, Run)
        _record(run, None, effects, rows)
        failures = []
        for reaction in reactive:
            _record(reaction, Origin(hook_ref=run.hook.ref, outcome=run.result.outcome), effects, rows)
            if reaction.fails_event:
                failures.append(reaction)
        if failures:
            effects.append(Present(message=texts.failures("hook_result", failures), severity="error"))
        event_outcome = EventOutcome(
            event="hook_result",
            hook_ref=run.hook.ref,
            invocation_id=run.result.invocation_id,
            outcome="report" if failures else "pass",
        )
        event_outcomes.append(event_outcome)
    return Outcome(
        event_outcomes=tuple(event_outcomes),
        results=tuple([run.result for run in verdict.runs]),
        effects=(*effects, *verdict.feedback),
        report=EvaluationReport(rows=tuple(rows)) if rows else None,
    )


def cut_short(verdict: Verdict, cause: str) -> Verdict:
    """The Verdict with a notice that its reactive Hooks did not finish."""
    notice = Present(message=f"Reactive Hooks did not finish: {cause}.", severity="error")
    return verdict._replace(feedback=(notice, *verdict.feedback))


def bare(verdict: Verdict) -> Outcome:
    """The least Outcome that tells the Verdict, for when assembling is what failed."""
    results = tuple(run.result for run in verdict.runs)
    return Outcome(event_outcomes=(verdict.native,), results=results, effects=verdict.feedback)


def _record(run: Run, origin: Origin | None, effects: list[Effect], rows: list[Row]) -> None:
    """Add what one run asks of the host, and its lines in the report."""
    hook = run.hook
    result = run.result
    if run.ending.started:
        row = HookRow(
            hook_ref=hook.ref,
            duration_ms=round(run.seconds * 1000, 3),
            passed=not run.failed,
            origin=origin,
            enforced=result.enforced,
            changed=run.changed,
        )
        rows.append(row)
    if run.text and not run.failed:
        effects.append(AddContext(hook_ref=hook.ref, text=texts.context(run)))
    if run.ending.notice:
        effects.append(Present(message=run.ending.notice, severity="warning"))
    if run.failed and hook.on_fail == "warn":
        warning = texts.warning(run)
        if "context" in KINDS[hook.event].outputs:
            effects.append(AddContext(hook_ref=hook.ref, text=warning))
        effects.append(Present(message=warning, severity="warning"))
    selects = selector(hook)
    if hook.action and selects and result.enforced and selects.selects(result.outcome, result.code):
        effects.append(RequestAction(hook_ref=hook.ref, invocation_id=result.invocation_id, action=hook.action))
        rows.append(ActionRow(hook_ref=hook.ref, action_type=hook.action.type, outcome=result.outcome, origin=origin))
