"""From a Verdict and the reactions to its results, to the whole Outcome."""

from collections.abc import Sequence
from itertools import zip_longest

from hookit_actors._model.entries import selector
from hookit_actors._model.events import HookResultEvent
from hookit_actors._model.outcomes import (
    ActionRow,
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
from hookit_actors._rules.verdicts import Verdict, failure_text


def result_event(result: HookResult) -> HookResultEvent:
    return HookResultEvent(result.hook_ref, result.invocation_id, result.outcome, result.code)


def assemble(verdict: Verdict, reactions: Sequence[Sequence[Run]] = ()) -> Outcome:
    """`reactions` has the reactive Hooks' runs for each originating result, as far as there are any."""
    event_outcomes = [verdict.native]
    effects: list[Effect] = []
    rows: list[Row] = []

    def record(run: Run, origin: Origin | None) -> None:
        ref, result, selects = run.hook.ref, run.result, selector(run.hook)
        if run.ending.started:
            rows.append(
                HookRow(hook_ref=ref, duration_ms=round(run.seconds * 1000, 3), passed=not run.failed, origin=origin)
            )
        if run.hook.action and selects and selects.selects(result.outcome, result.code):
            effects.append(RequestAction(hook_ref=ref, invocation_id=result.invocation_id, action=run.hook.action))
            rows.append(
                ActionRow(hook_ref=ref, action_type=run.hook.action.type, outcome=result.outcome, origin=origin)
            )

    for run, reactive in zip_longest(verdict.runs, reactions):
        record(run, None)
        for reaction in reactive or ():
            record(reaction, Origin(hook_ref=run.hook.ref, outcome=run.result.outcome))
        failed = any(reaction.failed for reaction in reactive or ())
        if failed:
            effects.append(Present(message=failure_text("hook_result", reactive), severity="error"))
        event_outcomes.append(
            EventOutcome(
                event="hook_result",
                hook_ref=run.hook.ref,
                invocation_id=run.result.invocation_id,
                outcome="report" if failed else "pass",
            )
        )
    return Outcome(
        event_outcomes=tuple(event_outcomes),
        results=tuple(run.result for run in verdict.runs),
        effects=(*effects, *verdict.feedback),
        report=EvaluationReport(rows=tuple(rows)) if rows else None,
    )
