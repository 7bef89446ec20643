"""The one table of pending Evaluations, and the counts of finished ones."""

import contextvars
import threading
import time
from collections import Counter
from collections.abc import Mapping, Sequence

from immutabledict import immutabledict

from hookit_actors._actors.extensions.observer_host import ObserverHost
from hookit_actors._actors.extensions.text_redactor import TextRedactor
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.session_state import SessionState
from hookit_actors._model.events import over_limit
from hookit_actors._model.extensions import Answer, Record
from hookit_actors._model.outcomes import HookRow, Outcome
from hookit_actors._process.fairness import Shares
from hookit_actors._process.workers import Workers


class PendingTable:
    """Admits each Evaluation, and sees that it is answered exactly once.

    A host's main thread runs these methods too, so Ctrl-C or a signal handler can come between any two lines.
    """

    def __init__(self, max_pending: int, observers: Sequence[ObserverHost], workers: Workers) -> None:
        self.by_key: dict[int, PendingEvaluation] = {}  # the truth, which the stages read without the lock
        self.lock = threading.RLock()  # re-entrant, since a signal handler may close the Engine
        self.is_closed = False
        self.outcomes: Counter[str] = Counter()
        self.timeouts = 0
        self.refused = 0
        self.faults = 0
        self._observers = observers
        self._workers = workers
        self._by_session: dict[SessionState, dict[PendingEvaluation, None]] = {}
        self._shares = Shares(max_pending)
        self._emptied = threading.Condition(self.lock)

    def admit(self, pending: PendingEvaluation) -> str | None:
        """Enter the Evaluation, or say why not."""
        with self.lock:
            if refusal := self._refusal(pending):
                self.refused += 1
                return refusal
            self.by_key[pending.key] = pending
            self._index(pending)
            return None

    def settle(self, pending: PendingEvaluation, outcome: Outcome) -> None:
        """Answer the Evaluation, unless it has been."""
        with self.lock:
            was_admitted = self._remove(pending)
            if pending.outcome is None:
                pending.outcome = outcome
                self._count(pending, outcome, was_admitted=was_admitted)
        pending.promise.keep(pending.outcome)

    def repair(self, interrupted: PendingEvaluation) -> None:
        """Drop an Evaluation whose `admit` or `settle` may have been cut short, and count the others afresh."""
        with self.lock:
            self.by_key.pop(interrupted.key, None)
            self._by_session = {}
            self._shares = Shares(self._shares.capacity)
            for pending in self.by_key.values():
                self._index(pending)

    def announce(self, answer: Answer) -> None:
        with self.lock:
            for observer in self._observers:
                observer.offer(answer, contextvars.copy_context(), was_admitted=True)

    def all(self) -> list[PendingEvaluation]:
        with self.lock:
            return list(self.by_key.values())

    def of_session(self, session: SessionState) -> list[PendingEvaluation]:
        with self.lock:
            return list(self._by_session.get(session, ()))

    def wait_until_empty(self, timeout: float) -> bool:
        with self.lock:
            return self._emptied.wait_for(lambda: not self.by_key, min(timeout, threading.TIMEOUT_MAX))

    def _refusal(self, pending: PendingEvaluation) -> str | None:
        if self.is_closed:
            return "the engine is closed"
        if pending.session.is_closed:
            return "the session is closed"
        if not self._shares.may_take(pending.lane):
            return "too many Evaluations are pending (max_pending)"
        for observer in self._observers:
            if observer.refuses_events:
                return f"the inbox of {observer.name} is full"
        return over_limit(pending.initial.event)

    def _index(self, pending: PendingEvaluation) -> None:
        self._by_session.setdefault(pending.session, {})[pending] = None
        self._shares.change(pending.lane, +1)

    def _remove(self, pending: PendingEvaluation) -> bool:
        if self.by_key.pop(pending.key, None) is None:
            return False
        of_session = self._by_session.get(pending.session, {})
        of_session.pop(pending, None)
        if not of_session:
            self._by_session.pop(pending.session, None)
        self._shares.change(pending.lane, -1)
        if self.is_closed and not self.by_key:
            self._emptied.notify_all()
        return True

    def _count(self, pending: PendingEvaluation, outcome: Outcome, *, was_admitted: bool) -> None:
        self.outcomes[_counted_as(outcome)] += 1
        if was_admitted and pending.verdict is None and not outcome.passed:
            self.faults += 1
        for result in outcome.results:
            if result.cause == "timeout":
                self.timeouts += 1
        if self._observers:
            record = _record(pending, outcome, self._workers)
            for observer in self._observers:
                observer.offer(record, pending.caller_context, was_admitted=was_admitted)


def _counted_as(outcome: Outcome) -> str:
    """A question and a change are failures only to a host that can make nothing of them."""
    native = outcome.native
    if native.ask:
        return "ask"
    return "changed" if native.changed else native.outcome


def _hook_times(pending: PendingEvaluation, outcome: Outcome) -> Mapping[str, float]:
    times = dict(pending.hook_seconds)
    for row in outcome.report.rows if outcome.report else ():
        if isinstance(row, HookRow):
            times[row.hook_ref] = times.get(row.hook_ref, 0.0) + row.duration_ms / 1000
    return immutabledict(times)


def _record(pending: PendingEvaluation, outcome: Outcome, workers: Workers) -> Record:
    request = pending.initial.request
    duration = time.monotonic() - pending.submitted_at
    return Record(
        session_id=request.session.id,
        group=request.session.group,
        event=request.event,
        outcome=outcome,
        started_at=time.time() - duration,
        duration=duration,
        queued=pending.queued + pending.inbox_seconds,
        catalog_digest=request.catalog_digest,
        required_digest=request.required_digest,
        context=request.context,
        cwd=request.session.cwd,
        project=request.session.project,
        hook_times=_hook_times(pending, outcome),
        _redact=TextRedactor(request.hooks.all_patterns, pending.session.secrets, pending.lane, workers),
    )
