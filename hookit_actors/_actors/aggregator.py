"""The Aggregator stage."""

from hookit_actors._actors.messages import StageMessage
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.session_state import Question
from hookit_actors._actors.stage import Stage
from hookit_actors._evaluation import verdict as verdicts
from hookit_actors._evaluation.flow import Step
from hookit_actors._evaluation.state import Evaluation
from hookit_actors._model.events import ToolCall
from hookit_actors._model.extensions import Invocation
from hookit_actors._model.kinds import KINDS


class Aggregator(Stage):
    """Freezes the Native Event Outcome, and counts each session's corrective turns."""

    step = Step.AGGREGATOR

    def handle(self, message: StageMessage, pending: PendingEvaluation) -> Evaluation:
        evaluation = message.evaluation
        event = evaluation.event
        verdict = verdicts.aggregate(event, evaluation.runs, is_changed=event is not evaluation.request.event)
        if KINDS[event.name].corrects:
            correction = verdicts.correct(verdict, pending.session.retries)
            verdict = correction.verdict
            pending.session.set_retries(correction.retries)
        pending.verdict = verdict
        if verdict.native.outcome in ("block", "cancel") and not verdict.native.changed:
            self._overrule(evaluation, pending, asks=verdict.native.ask)
        return evaluation._replace(verdict=verdict)

    def _overrule(self, evaluation: Evaluation, pending: PendingEvaluation, *, asks: bool) -> None:
        """Tell the HookActors that passed the Event that it does not go ahead, before the caller can send the next."""
        hosts = self.pipeline.hook_actors
        passed: list[Invocation] = [
            hosts[run.hook.actor].invocation(evaluation, pending.session, run.hook, run.result.invocation_id)
            for run in evaluation.runs
            if run.hook.actor and not run.failed and hosts[run.hook.actor].minds_overruling
        ]
        if not asks:
            self.pipeline.overrule(passed)
            return
        assert isinstance(evaluation.event, ToolCall)
        question = Question(
            hooks=tuple(run.hook for run in evaluation.runs if run.fails_event),
            calls=(evaluation.request.event, evaluation.event) if evaluation.event.tool_call_id is None else (),
            cwd=evaluation.request.context.cwd,
            passed=tuple(passed),
        )
        pending.session.await_answer(evaluation.event.tool_call_id, question)
