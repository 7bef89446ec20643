"""From Hook Results to the Native Event Outcome and its feedback."""

from collections.abc import Sequence

import attrs

from hookit_actors._model.entries import Hook
from hookit_actors._model.kinds import KINDS, EventName
from hookit_actors._model.outcomes import Effect, EventOutcome, HookResult, Present, RequestCorrectiveTurn, failure
from hookit_actors._model.runs import Ending, Run

_MAX_CORRECTIVE_TURNS = 5
_PASSES = {name: EventOutcome(event=name, outcome="pass") for name in KINDS}  # type: ignore[arg-type]


@attrs.frozen
class Retries:
    """What a session remembers since `agent_end` last passed."""

    failures: tuple[tuple[str, int | None], ...] = ()
    turns: int = 0


AFRESH = Retries()


@attrs.frozen
class Verdict:
    """The frozen part of an Outcome."""

    native: EventOutcome
    runs: tuple[Run, ...] = ()
    feedback: tuple[Effect, ...] = ()


def conclude(hook: Hook, invocation_id: str, ending: Ending, seconds: float) -> Run:
    outcome = "pass" if ending.code == 0 else KINDS[hook.event].fails_as
    result = HookResult(
        hook_ref=hook.ref, invocation_id=invocation_id, outcome=outcome, code=ending.code, cause=ending.cause
    )
    return Run(hook, result, ending, seconds)


def after_precondition(ending: Ending) -> bool | Ending:
    """Whether the Hook applies or, if `when` could not finish, how the Hook ends."""
    if ending.code is None:
        return Ending.unstarted(ending.cause or "error", f"its precondition {ending.detail}")
    return ending.code == 0


def failure_text(event: str, runs: Sequence[Run]) -> str:
    lines = [KINDS[event].headline]
    for run in runs:
        if run.failed:
            description = f"{run.hook.description} " if run.hook.description else ""
            how = run.ending.detail or f"exit code {run.ending.code}"
            lines.append(f"- {run.hook.ref}: {description}({how})")
            if run.ending.output:
                lines.append(run.ending.output.removesuffix("\n"))
    return "\n".join(lines)


def aggregate(event: EventName, runs: tuple[Run, ...]) -> Verdict:
    if not any(run.failed for run in runs):
        return Verdict(_PASSES[event], runs)
    native, feedback = failure(event, failure_text(event, runs))
    return Verdict(native, runs, feedback)


def correct(verdict: Verdict, retries: Retries) -> tuple[Verdict, Retries]:
    """Turn a failed `agent_end` into a corrective turn, for as long as that may help."""
    failed = [run for run in verdict.runs if run.failed]
    if not failed:
        return verdict, AFRESH
    failures = tuple((run.hook.ref, run.result.code) for run in failed)
    allowed = max(run.hook.retries or 0 for run in failed)
    text = failure_text(verdict.native.event, failed)
    if retries.turns >= (allowed or _MAX_CORRECTIVE_TURNS):
        why = f"{retries.turns} did not help"
    elif not allowed and failures == retries.failures:
        why = "the same Hooks failed in the same way"
    else:
        turn = RequestCorrectiveTurn(message=f"{text}\nFix this before you stop.")
        return attrs.evolve(verdict, feedback=(turn,)), Retries(failures, retries.turns + 1)
    notice = Present(message=f"{text}\nNo further corrective turn: {why}.", severity="error", gave_up=True)
    return attrs.evolve(verdict, feedback=(notice,)), Retries(failures, retries.turns)
