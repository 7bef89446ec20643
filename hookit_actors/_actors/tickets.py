"""The two mutable things that messages point to: a session's Seat and an Evaluation's Ticket."""

import threading
import time
from collections.abc import Callable
from typing import Literal

import attrs

from hookit_actors._actors.promise import Promise
from hookit_actors._model.events import Event
from hookit_actors._model.kinds import KINDS
from hookit_actors._model.outcomes import Outcome, Present
from hookit_actors._model.runs import Ending
from hookit_actors._process.fairness import Lane
from hookit_actors._process.jobs import JobOwner
from hookit_actors._process.loop import Loop
from hookit_actors._rules import reactions, verdicts
from hookit_actors._rules.environment import Environment


@attrs.frozen
class Step:
    """How an Invocation's Precondition ended, or the Invocation itself."""

    kind: Literal["when", "result"]
    event: Event
    hook_ref: str
    invocation_id: str
    ending: Ending


@attrs.define(eq=False)
class Seat:
    """What the stages know of a session."""

    id: str
    given_id: str | None
    group: str | None
    lane: Lane
    cwd: str
    env: Environment
    retries: verdicts.Retries = verdicts.AFRESH
    warned: frozenset[str] = frozenset()  # Hooks whose `when` gave 126 or 127
    closed: bool = False
    trace: list[Step] | None = None  # for `hookit explain`; while it is set, every command's output is kept


class Ticket(JobOwner):
    """One caller's claim to exactly one Outcome."""

    __slots__ = ("_answered", "_on_answer", "digest", "ended", "event", "promise", "seat", "since", "verdict")

    def __init__(
        self, seat: Seat, event: Event, digest: str, max_queued: float, on_answer: Callable[["Ticket", Outcome], None]
    ) -> None:
        super().__init__(seat.lane, max_queued)
        self.seat, self.event, self.digest, self._on_answer = seat, event, digest, on_answer
        self.since = time.monotonic()
        self.promise = Promise()
        self.verdict: verdicts.Verdict | None = None  # set at the freeze
        self.ended = False
        self._answered = threading.Lock()

    @property
    def stopped(self) -> bool:
        """Reactive Hooks ignore an abort, but not the end of the Engine."""
        return self.stopped_at is not None and (self.ended or self.verdict is None)

    @property
    def answered(self) -> bool:
        return self._answered.locked()

    def abort(self, loop: Loop, *, end: bool = False) -> None:
        self.ended = self.ended or end
        if self.stopped_at is None:
            self.stopped_at = time.monotonic()
        if not self.answered:
            loop.call_soon(lambda: self._interrupt(loop))

    def _interrupt(self, loop: Loop) -> None:
        if job := self.job:
            job.heed_abort(loop)

    def answer(self, outcome: Outcome) -> None:
        if self._answered.acquire(blocking=False):
            try:
                self._on_answer(self, outcome)
            finally:
                self.promise.keep(outcome)

    def fail(self, cause: str) -> None:
        """Before the freeze the Event fails closed. After it the Verdict stands, without the reactions."""
        if self.verdict is None:
            if KINDS[self.event.name].corrects:
                self.seat.retries = verdicts.AFRESH
            self.answer(Outcome.fault(self.event, cause))
            return
        notice = Present(message=f"Reactive Hooks did not finish: {cause}.", severity="error")
        verdict = attrs.evolve(self.verdict, feedback=(notice, *self.verdict.feedback))
        results = tuple(run.result for run in verdict.runs)
        outcome = Outcome(event_outcomes=(verdict.native,), results=results, effects=verdict.feedback)
        try:
            outcome = reactions.assemble(verdict)
        finally:  # assembling may be what failed
            self.answer(outcome)
