"""Asking a person through the SDK's approvals.

The SDK decides whether to pause before it lets anything refuse a call. So where a Hook may ask, the call is judged from
`needs_approval`, and its decision is kept until the call runs, in this run or in the one that resumes it.
"""

import json
from collections.abc import Sequence
from contextvars import ContextVar

from agents import ToolApprovalItem

from hookit_actors.hosts._frameworks.calls import CallDecision, FrameworkCall, PausedCall
from hookit_actors.hosts._frameworks.guard import Guard
from hookit_actors.hosts._frameworks.sessions import SessionLike, memory_of

# False inside an ordinary tool. If that starts a run of its own, the run's interruptions reach nobody.
CAN_PAUSE: ContextVar[bool] = ContextVar("hookit_can_pause", default=True)


def question_for(session: SessionLike, interruption: ToolApprovalItem) -> str | None:
    """What Hooks want a person to read before approving this interruption. None if no Hook of the session asked."""
    lines = []
    for paused in memory_of(session).peek(interruption.call_id or "").calls:
        decision = paused.decision
        if decision.step == "ask":
            lines.append(decision.reason)
            if decision.arguments is not None:
                lines.append(f"It will run with these arguments: {json.dumps(decision.arguments)}")
    return "\n".join(lines) or None


class Approvals:
    """The calls of one turn that were judged ahead of running, by their ids. A call may have several parts."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._judged: dict[str, list[PausedCall]] = {}
        self._resumed: set[str] = set()  # these run only if a person has approved them
        self._answered: set[str] = set()

    async def are_needed(self, parts: Sequence[FrameworkCall], call_id: str) -> bool:
        """Whether a Hook asks about this call."""
        judge = self._guard.judge
        if not CAN_PAUSE.get() or not any(judge.may_ask_about(part.tool) for part in parts):
            return False
        judged = self._judged.setdefault(call_id, [])
        known = {paused.call_digest for paused in judged}
        for part in parts:
            if part.digest() not in known and self._refusal(call_id) is None:
                decision = await judge.call(part, can_ask=True)
                judged.append(judge.pause(part, decision))
        return bool(self._questions(call_id))

    async def decision(self, call: FrameworkCall) -> CallDecision:
        """The SDK is about to run the call, so any question about it got a yes. Returns "proceed" or "refuse"."""
        judge = self._guard.judge
        call_id = call.id or ""
        if refusal := self._refusal(call_id):
            return refusal
        if judged := self._judged.get(call_id):
            self._record_answer(call_id, approved=True)
            digest = call.digest()
            for paused in judged:
                if paused.call_digest == digest:
                    return await judge.resume(call, paused)
        if call_id not in self._resumed:
            return await judge.call(call)
        decision = await judge.approved_call(call)
        judge.record_answer(decision, approved=True)
        return decision

    def end_turn(self) -> None:
        """A question whose call has not run by now got a no."""
        for call_id in self._judged:
            self._record_answer(call_id, approved=False)
        self._judged.clear()
        self._resumed.clear()
        self._answered.clear()

    def pause(self, interruptions: Sequence[ToolApprovalItem]) -> None:
        self._guard.pause({item.call_id: self._judged.pop(item.call_id, []) for item in interruptions if item.call_id})
        self.end_turn()

    def resume(self, interruptions: Sequence[ToolApprovalItem]) -> None:
        call_ids = [item.call_id for item in interruptions if item.call_id]
        self._resumed.update(call_ids)
        for call_id, judged in self._guard.resume(call_ids).items():
            self._judged[call_id] = list(judged)

    def _decisions(self, call_id: str, step: str) -> list[CallDecision]:
        return [paused.decision for paused in self._judged.get(call_id, ()) if paused.decision.step == step]

    def _refusal(self, call_id: str) -> CallDecision | None:
        return next(iter(self._decisions(call_id, "refuse")), None)

    def _questions(self, call_id: str) -> list[CallDecision]:
        """Nobody is asked about a call of which a part is refused."""
        return [] if self._refusal(call_id) else self._decisions(call_id, "ask")

    def _record_answer(self, call_id: str, *, approved: bool) -> None:
        if call_id not in self._answered:
            self._answered.add(call_id)
            for question in self._questions(call_id):
                self._guard.judge.record_answer(question, approved=approved)
