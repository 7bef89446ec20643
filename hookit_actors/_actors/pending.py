"""What can change about an Evaluation."""

import contextvars
import time
from collections.abc import Callable

from hookit_actors._actors.promise import Promise
from hookit_actors._actors.session_state import SessionState
from hookit_actors._evaluation import outcome as outcomes
from hookit_actors._evaluation.state import Evaluation, TraceStep
from hookit_actors._evaluation.verdict import AFRESH, Verdict
from hookit_actors._model.entries import Hook
from hookit_actors._model.kinds import KINDS
from hookit_actors._model.outcomes import Outcome
from hookit_actors._process.jobs import JobOwner
from hookit_actors._process.loop import Loop


class PendingEvaluation(JobOwner):
    """An Evaluation that was submitted and has no Outcome yet. It is answered exactly once, from any thread.

    Messages do not hold it, but name it by its Request's `key`.
    """

    __slots__ = (
        "_is_ended",
        "_on_answer",
        "caller_context",
        "hook_seconds",
        "inbox_seconds",
        "initial",
        "key",
        "outcome",
        "promise",
        "session",
        "submitted_at",
        "trace",
        "verdict",
    )

    def __init__(
        self,
        initial: Evaluation,
        session: SessionState,
        max_queued: float,
        on_answer: Callable[["PendingEvaluation", Outcome], None],
    ) -> None:
        super().__init__(session.info.lane, max_queued)
        self.initial = initial
        self.key = initial.request.key
        self.session = session
        self.submitted_at = time.monotonic()
        self.caller_context = contextvars.copy_context()  # for Observers, such as to find the parent of a span
        self.promise = Promise()
        self.inbox_seconds = 0.0  # that it has waited for stages
        self.hook_seconds: dict[str, float] = {}  # by reference, of what the Evaluation Report has no row for
        self.verdict: Verdict | None = None  # set at the freeze
        self.trace: tuple[TraceStep, ...] = ()  # set with the answer, if one was wanted
        self.outcome: Outcome | None = None  # the first answer; the Promise gets it once it has been counted
        self._is_ended = False
        self._on_answer = on_answer
        if initial.request.context.aborted:
            self.stopped_at = self.submitted_at

    @property
    def stopped(self) -> bool:
        """Reactive Hooks ignore an abort, but not the end of the Engine."""
        return self.stopped_at is not None and (self._is_ended or self.verdict is None)

    def abort(self, loop: Loop, *, end: bool = False) -> None:
        """Stop what it waits for. With `end`, its reactive Hooks are stopped too."""
        self._is_ended = self._is_ended or end
        if self.stopped_at is None:
            self.stopped_at = time.monotonic()
        if self.outcome is None:
            loop.call_soon(lambda: self._stop_job(loop))

    def charge(self, hook: Hook, seconds: float) -> None:
        """Count time spent on finding out whether a Hook applies. Only the stage that has the Evaluation may."""
        self.hook_seconds[hook.ref] = self.hook_seconds.get(hook.ref, 0.0) + seconds

    def answer(self, outcome: Outcome) -> None:
        """Only the first answer counts."""
        self._on_answer(self, outcome)

    def fail(self, cause: str) -> None:
        """Before the freeze the Event fails closed. After it the Verdict stands, without the reactions."""
        if self.verdict is None:
            event = self.initial.event
            if KINDS[event.name].corrects:
                self.session.set_retries(AFRESH)
            self.answer(Outcome.fault(event, cause))
            return
        verdict = outcomes.cut_short(self.verdict, cause)
        outcome = outcomes.bare(verdict)
        try:
            outcome = outcomes.assemble(verdict)
        finally:
            self.answer(outcome)

    def _stop_job(self, loop: Loop) -> None:
        if job := self.job:
            job.heed_abort(loop)
