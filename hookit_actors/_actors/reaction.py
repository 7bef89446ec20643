"""The Reaction stage."""

from hookit_actors._actors.messages import StageMessage
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.stage import Stage
from hookit_actors._evaluation.flow import Step
from hookit_actors._evaluation.outcome import result_event
from hookit_actors._evaluation.state import Evaluation


class Reaction(Stage):
    """Sends each Hook Result round again as a `hook_result` Event, and keeps what the reactive Hooks made of it."""

    step = Step.REACTION

    def handle(self, message: StageMessage, pending: PendingEvaluation) -> Evaluation:
        evaluation = message.evaluation
        assert evaluation.verdict is not None
        if evaluation.is_reacting:
            return evaluation.with_reactions(evaluation.runs)
        result = evaluation.verdict.runs[len(evaluation.reactions)].result
        if not result.enforced:  # a Hook that only warns or logs sets nothing off
            return evaluation.with_reactions(())
        return evaluation.with_reactive_round(result_event(result))
