"""Judging a run's tool calls and their results."""

from collections.abc import Callable

import attrs

from hookit_actors import EventError, ToolCall, ToolResult
from hookit_actors.hosts._frameworks.calls import CallDecision, Content, FrameworkCall, NewResult, PausedCall, digest
from hookit_actors.hosts._frameworks.evaluator import Evaluator
from hookit_actors.hosts._tools import Arguments, Tools, logger

_NO_REASON = "A Hook refused this."
_NOT_AS_APPROVED = "Hooks now change this call in a way that is not known to have been approved, so it did not run."


@attrs.frozen
class ToolJudge:
    """Turns calls and results into Events, and the Outcomes into what the adapter does next."""

    evaluator: Evaluator
    tools: Tools

    def may_ask_about(self, tool: str) -> bool:
        """False if no enabled Hook can ask a person about a call of this tool."""
        name = self.tools.name(tool)
        return any(hook.may_ask and hook.may_match_tool(name) for hook in self.evaluator.session.hooks)

    async def call(self, call: FrameworkCall, *, can_ask: bool = False) -> CallDecision:
        if interruption := self.evaluator.interruption:
            return CallDecision.refusal(interruption)
        decision = await self._judge_call(call, can_ask=can_ask)
        if decision.step != "refuse" and (interruption := self.evaluator.interruption):
            return CallDecision.refusal(interruption)
        return decision

    def pause(self, call: FrameworkCall, decision: CallDecision) -> PausedCall:
        return PausedCall(decision=decision, call_digest=call.digest(), hooks_digest=self._hooks_digest())

    async def resume(self, call: FrameworkCall, paused: PausedCall) -> CallDecision:
        """A paused call may go on. Unless it or the Hooks have changed, it is not judged, or counted, again."""
        if interruption := self.evaluator.interruption:
            return CallDecision.refusal(interruption)
        decision = paused.decision
        if paused.call_digest != call.digest():
            return await self.call(call)
        if paused.hooks_digest == self._hooks_digest():
            return attrs.evolve(decision, step="proceed") if decision.step == "ask" else decision
        if decision.step == "ask":
            return await self.approved_call(call, approved_rewrite=decision.arguments)
        return await self.call(call)

    async def approved_call(self, call: FrameworkCall, *, approved_rewrite: Arguments | None = None) -> CallDecision:
        """Judge a call that a person has approved. That answers a Hook's question, if it is about the same input."""
        decision = await self.call(call, can_ask=True)
        if decision.step != "ask":
            return decision
        if digest(decision.arguments) != digest(approved_rewrite):
            return CallDecision.refusal(_NOT_AS_APPROVED)
        return attrs.evolve(decision, step="proceed")

    def record_answer(self, decision: CallDecision, *, approved: bool, by: str | None = None) -> None:
        """Report what a person said, if a Hook asked."""
        if decision.event is not None and decision.reason:
            self.evaluator.session.record_answer(decision.event, approved=approved, by=by)

    async def result(self, call: FrameworkCall, content: Callable[[], Content], *, is_error: bool) -> NewResult | None:
        """None if the model may read the result as it is."""
        try:
            arguments = call.arguments()
            input = self.tools.input(call.tool, arguments)
            event = ToolResult(self.tools.name(call.tool), input, content(), is_error=is_error, tool_call_id=call.id)
        except Exception as error:
            return NewResult(text=_fail_closed(call, error), withheld=True)
        outcome = await self.evaluator.evaluate(event, cwd=call.cwd(arguments))
        plan = outcome.plan()
        if plan.step != "proceed":
            return NewResult(text=plan.reason or _NO_REASON, withheld=True)
        if plan.result is None:
            return None
        text = "\n".join(block["text"] for block in plan.result.content if block["type"] == "text")
        return NewResult(text=text, withheld=False)

    async def _judge_call(self, call: FrameworkCall, *, can_ask: bool) -> CallDecision:
        try:
            arguments = call.arguments()
            event = self._event(call, arguments)
        except Exception as error:
            return CallDecision.refusal(_fail_closed(call, error))
        outcome = await self.evaluator.evaluate(event, cwd=call.cwd(arguments))
        rewrite = call.rewrite if self.tools.can_rewrite(call.tool) else None
        plan = outcome.plan(can_ask=can_ask, can_rewrite=rewrite is not None)
        if plan.step == "refuse":
            return CallDecision.refusal(plan.reason or _NO_REASON)
        decision = CallDecision(step=plan.step, reason=plan.reason or "", event=event)
        if plan.input is None or rewrite is None:
            return decision

        try:
            rewritten = rewrite({**arguments, **self.tools.arguments(call.tool, plan.input)})
            event = self._event(call, rewritten)
            is_as_judged = digest(event.to_dict()["input"]) == digest(plan.input)
        except Exception as error:
            logger.error("A Hook gave the tool %r arguments that it does not take", call.tool)
            return CallDecision.refusal(
                f"A Hook changed this call, but the tool cannot take that: {type(error).__name__}."
            )
        decision = attrs.evolve(decision, arguments=rewritten, event=event)
        if is_as_judged and call.cwd(rewritten) == call.cwd(arguments):
            return decision

        # The tool would get something that no Hook has seen, such as `true` where a Hook wrote "yes".
        as_run = attrs.evolve(call.as_run(decision), rewrite=None)
        second = await self._judge_call(as_run, can_ask=can_ask)
        return decision if second.step == "proceed" else attrs.evolve(second, arguments=rewritten)

    def _event(self, call: FrameworkCall, arguments: Arguments) -> ToolCall:
        return ToolCall(self.tools.name(call.tool), self.tools.input(call.tool, arguments), tool_call_id=call.id)

    def _hooks_digest(self) -> str:
        return digest(repr(self.evaluator.session.hooks))


def _fail_closed(call: FrameworkCall, error: Exception) -> str:
    """Log that a call or its result could not be put into an Event, and return the text for the model."""
    # Only our own errors are known not to quote the data that is being withheld.
    cause = str(error) if isinstance(error, EventError) else f"reading it raised {type(error).__name__}"
    logger.error("A call of the tool %r fails closed: %s", call.tool, cause)
    return f"Hooks could not judge this call of the tool, so it fails closed: {cause}."
