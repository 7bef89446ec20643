"""The one table of pending Evaluations, and the counts of finished ones."""

import threading
import time
from collections import Counter
from collections.abc import Sequence

from hookit_actors._actors.tickets import Seat, Ticket
from hookit_actors._actors.watchers import Watcher
from hookit_actors._model.events import over_limit
from hookit_actors._model.extensions import Record
from hookit_actors._model.outcomes import Outcome
from hookit_actors._process.fairness import Shares


class Ledger:
    def __init__(self, max_pending: int, watchers: Sequence[Watcher]) -> None:
        self._watchers = watchers
        self._pending: dict[Seat, dict[Ticket, None]] = {}
        self.lock = threading.RLock()  # re-entrant, since a signal handler may close the Engine
        self._emptied = threading.Condition(self.lock)
        self.shares = Shares(max_pending)
        self.closed = False
        self.outcomes: Counter[str] = Counter()
        self.timeouts = self.refused = self.faults = 0

    def admit(self, ticket: Ticket) -> str | None:
        """Enter the Evaluation, or say why not."""
        with self.lock:
            if refusal := self._refusal(ticket):
                self.refused += 1
                return refusal
            self._pending.setdefault(ticket.seat, {})[ticket] = None
            self.shares.change(ticket.lane, +1)
            return None

    def _refusal(self, ticket: Ticket) -> str | None:
        if self.closed or ticket.seat.closed:
            return f"the {'engine' if self.closed else 'session'} is closed"
        if not self.shares.may_take(ticket.lane):
            return "too many Evaluations are pending (max_pending)"
        for watcher in self._watchers:
            if watcher.refuses_events:
                return f"the inbox of {watcher.name} is full"
        return over_limit(ticket.event)

    def settle(self, ticket: Ticket, outcome: Outcome) -> None:
        seat = ticket.seat
        with self.lock:
            admitted = ticket in self._pending.get(seat, ())
            if admitted:
                del self._pending[seat][ticket]
                if not self._pending[seat]:
                    del self._pending[seat]
                self.shares.change(ticket.lane, -1)
                self.faults += ticket.verdict is None
            if self.closed and not self._pending:
                self._emptied.notify_all()
            self.outcomes[outcome.native.outcome] += 1
            for result in outcome.results:
                self.timeouts += result.cause == "timeout"
            if self._watchers:
                record = _record(ticket, outcome)
                for watcher in self._watchers:
                    watcher.offer(record, admitted=admitted)

    def tickets(self, seat: Seat | None = None) -> list[Ticket]:
        with self.lock:
            tables = self._pending.values() if seat is None else [self._pending.get(seat, {})]
            return [ticket for table in tables for ticket in table]

    def wait_until_empty(self, timeout: float) -> bool:
        with self.lock:
            return self._emptied.wait_for(lambda: not self._pending, min(timeout, threading.TIMEOUT_MAX))


def _record(ticket: Ticket, outcome: Outcome) -> Record:
    duration = time.monotonic() - ticket.since
    return Record(
        session_id=ticket.seat.id,
        group=ticket.seat.group,
        event=ticket.event,
        outcome=outcome,
        started_at=time.time() - duration,
        duration=duration,
        queued=ticket.queued,
        catalog_digest=ticket.digest,
    )
