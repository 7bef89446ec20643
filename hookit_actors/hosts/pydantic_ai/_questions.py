"""The calls that a person is asked about, through Pydantic AI's approvals.

A question is kept in two places. The session's memory has the decision, so that the call is not judged twice. The
message history has a copy for a run that is resumed elsewhere. A client may have written that history, so its copy only
says what was approved, and the call is judged again.
"""

from collections.abc import Iterable

import attrs
from pydantic_ai import ModelRequest, ModelResponse, RunContext, ToolCallPart, ToolReturnPart
from pydantic_ai.exceptions import ApprovalRequired

from hookit_actors.hosts._frameworks.calls import CallDecision, FrameworkCall, PausedCall
from hookit_actors.hosts._frameworks.guard import Guard
from hookit_actors.hosts.pydantic_ai._calls import is_edited, last_response
from hookit_actors.hosts.pydantic_ai._private import answered_by

_METADATA_KEY = "hookit"


class ApprovalQuestions:
    """One run's open questions, by the id of their call."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._open: dict[str, PausedCall] = {}
        self.position = 0
        """Among the agent's guards. Each keeps its questions apart in the history."""

    def get(self, call_id: str) -> PausedCall | None:
        return self._open.get(call_id)

    def ask(self, ctx: RunContext[object], call: FrameworkCall, decision: CallDecision) -> ApprovalRequired:
        """Open a question, and return the exception that puts it."""
        assert call.id is not None
        question = self._guard.judge.pause(call, decision)
        self._open[call.id] = question
        if response := last_response(ctx):
            stored = attrs.evolve(question, hooks_digest=None).to_dict()
            metadata = response.metadata or {}
            questions = {**metadata.get(_METADATA_KEY, {}), self._key(call.id): stored}
            response.metadata = {**metadata, _METADATA_KEY: questions}
        details = {"reason": decision.reason, "args": dict(call.as_run(decision).arguments())}
        return ApprovalRequired(metadata={_METADATA_KEY: details})

    def withdraw(self, call_id: str) -> None:
        self._open.pop(call_id, None)

    async def after_approval(
        self, ctx: RunContext[object], part: ToolCallPart, call: FrameworkCall
    ) -> CallDecision | None:
        """What to do with a call whose question got a yes. None if no Hook asked about it."""
        if not ctx.tool_call_approved or part.tool_call_id not in self._open:
            return None
        question = self._open.pop(part.tool_call_id)
        judge = self._guard.judge
        if is_edited(ctx, part):
            decision = await judge.approved_call(call)
            answered = attrs.evolve(question.decision, event=decision.event or question.decision.event)
            judge.record_answer(answered, approved=True, by=answered_by(ctx))
            return decision
        judge.record_answer(question.decision, approved=True, by=answered_by(ctx))
        return await judge.resume(call, question)

    def record_denials(self, request: ModelRequest) -> None:
        for part in request.parts:
            if isinstance(part, ToolReturnPart) and part.outcome == "denied" and part.tool_call_id in self._open:
                question = self._open.pop(part.tool_call_id)
                self._guard.judge.record_answer(question.decision, approved=False, by=part.answered_by)

    def pause(self, parts: Iterable[ToolCallPart]) -> None:
        """The run ends with these calls left to the host."""
        call_ids = [part.tool_call_id for part in parts]
        self._guard.pause({id: [self._open[id]] if id in self._open else [] for id in call_ids})

    def resume(self, response: ModelResponse) -> None:
        """The run goes on with the answers to this response's calls."""
        remembered = self._guard.resume(part.tool_call_id for part in response.tool_calls)
        stored = (response.metadata or {}).get(_METADATA_KEY, {})
        for call_id, questions in remembered.items():
            if questions:
                self._open[call_id] = questions[0]
            elif self._key(call_id) in stored:
                question = PausedCall.from_dict(stored[self._key(call_id)])
                self._open[call_id] = attrs.evolve(question, hooks_digest=None)

    def _key(self, call_id: str) -> str:
        return f"{self.position}:{call_id}"
