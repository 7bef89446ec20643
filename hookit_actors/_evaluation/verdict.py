"""From Hook Results to the Native Event Outcome and its feedback."""

from collections.abc import Sequence
from typing import NamedTuple

from hookit_actors._evaluation import texts
from hookit_actors._model.entries import Hook, is_starter
from hookit_actors._model.events import Event, ToolCall, ToolResult
from hookit_actors._model.kinds import KINDS
from hookit_actors._model.outcomes import (
    Effect,
    EventOutcome,
    HookResult,
    Patch,
    Present,
    RequestCorrectiveTurn,
    failure,
)
from hookit_actors._model.runs import Ending, Run

_MAX_CORRECTIVE_TURNS = 5


class Verdict(NamedTuple):
    """The part of an Outcome that is frozen before any reactive Hook runs."""

    native: EventOutcome
    runs: tuple[Run, ...] = ()
    feedback: tuple[Effect, ...] = ()


class Failure(NamedTuple):
    hook_ref: str
    code: int | None


class Retries(NamedTuple):
    """What a session remembers since `agent_end` last passed."""

    failures: tuple[Failure, ...] = ()  # at the previous `agent_end`
    turns: int = 0


class Correction(NamedTuple):
    verdict: Verdict
    retries: Retries


AFRESH = Retries()
PASSES = {name: EventOutcome(event=name, outcome="pass") for name in KINDS}  # type: ignore[arg-type]


def conclude(
    hook: Hook, invocation_id: str, ending: Ending, seconds: float, *, changed: bool = False, is_allowed: bool = False
) -> Run:
    """The Run of an Invocation that has ended so."""
    passed = ending.code == 0
    counts = hook.on_fail in ("enforce", "ask")
    is_overruled = is_allowed and counts and ending.code not in (0, None)
    result = HookResult(
        hook_ref=hook.ref,
        invocation_id=invocation_id,
        outcome="pass" if passed else KINDS[hook.event].fails_as,
        code=ending.code,
        cause=ending.cause,
        enforced=passed or (counts and not is_overruled),
        allowed=is_overruled,
    )
    if passed and ending.context:
        return Run(hook, result, ending, seconds, changed, text=ending.context, text_is_cut=ending.stdout_is_cut)
    if passed and hook.output == "context" and isinstance(ending.offered, str):
        return Run(hook, result, ending, seconds, text=ending.offered, text_is_cut=ending.stdout_is_cut)
    if not passed and hook.show_output:
        return Run(hook, result, ending, seconds, text=ending.output, text_is_cut=ending.output_is_cut)
    return Run(hook, result, ending, seconds, changed=changed)


def aggregate(event: Event, runs: tuple[Run, ...], *, is_changed: bool = False) -> Verdict:
    """`event` is the Event as the Hooks have left it."""
    failures = [run for run in runs if run.fails_event]
    if not failures:
        return Verdict(_changed(event, runs) if is_changed else PASSES[event.name], runs)
    if isinstance(event, ToolCall) and all(run.asks for run in failures):
        new_input = event.input if is_changed else None
        reason = texts.question(_that_matter(failures), new_input)
        return Verdict(EventOutcome(event=event.name, outcome="block", reason=reason, ask=True, input=new_input), runs)
    failed = failure(event.name, texts.failures(event.name, _that_matter(failures)))
    return Verdict(failed.native, runs, failed.feedback)


def _that_matter(failures: Sequence[Run]) -> list[Run]:
    """The failures to tell of, with those that only ask last.

    Deleting the project also deletes its `.env` and its Hook file. So a starter Hook is left out if the starter Hooks
    before it have objected to all the same paths, or if one of them has given no answer for the same cause.
    """
    told = []
    objected_to: set[str] = set()
    causes: set[str | None] = set()
    for run in sorted(failures, key=lambda run: run.asks):
        if is_starter(run.hook) and run.result.code is None:
            if run.ending.detail in causes:
                continue
            causes.add(run.ending.detail)
        paths = run.paths if is_starter(run.hook) and run.result.code is not None else ()
        if not paths or not objected_to.issuperset(paths):
            told.append(run)
        objected_to.update(paths)
    return told


def _changed(event: Event, runs: Sequence[Run]) -> EventOutcome:
    """A change is a failure that a capable host turns into a success, so a host that knows none stays safe."""
    refs = [run.hook.ref for run in runs if run.changed]
    if isinstance(event, ToolCall):
        reason = texts.changed_input(refs, event.input)
        return EventOutcome(event=event.name, outcome="block", reason=reason, changed=True, input=event.input)
    assert isinstance(event, ToolResult)
    patch = Patch(content=event.content, is_error=event.is_error)
    return EventOutcome(event=event.name, outcome="patch", reason=texts.changed_result(refs), patch=patch, changed=True)


def correct(verdict: Verdict, retries: Retries) -> Correction:
    """Turn a failed `agent_end` into a corrective turn, for as long as that may help."""
    failed = [run for run in verdict.runs if run.fails_event]
    if not failed:
        return Correction(verdict, AFRESH)
    failures = tuple(Failure(run.hook.ref, run.result.code) for run in failed)
    allowed = max(run.hook.retries or 0 for run in failed)
    text = texts.failures(verdict.native.event, failed)
    if retries.turns >= (allowed or _MAX_CORRECTIVE_TURNS):
        why = f"{retries.turns} did not help"
    elif not allowed and failures == retries.failures:
        why = "the same Hooks failed in the same way"
    else:
        turn = RequestCorrectiveTurn(message=f"{text}\nFix this before you stop.")
        return Correction(verdict._replace(feedback=(turn,)), Retries(failures, retries.turns + 1))
    notice = Present(message=f"{text}\nNo further corrective turn: {why}.", severity="error", gave_up=True)
    return Correction(verdict._replace(feedback=(notice,)), Retries(failures, retries.turns))
