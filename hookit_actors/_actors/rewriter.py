"""The Rewriter stage."""

from hookit_actors._actors.messages import Message
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.stage import Stage
from hookit_actors._evaluation import changes
from hookit_actors._evaluation.flow import Step
from hookit_actors._evaluation.state import Evaluation
from hookit_actors._model.runs import Ending


class Rewriter(Stage):
    """Puts the input or the result that the current Hook gave into the Event, and records the Hook Result."""

    step = Step.REWRITER

    def handle(self, message: Message, pending: PendingEvaluation) -> Evaluation:
        ending = message.evaluation.turn.change
        assert ending is not None
        return changes.make(message.evaluation, ending)

    def recover(self, message: Message, cause: str) -> Evaluation:
        return message.evaluation.with_result(Ending(None, "error", cause))
