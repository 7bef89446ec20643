"""The Encoder stage, which does for the others what would hold them up."""

from hookit_actors._actors.commands import start_encoding
from hookit_actors._actors.environment_log import EnvironmentLog
from hookit_actors._actors.messages import StageMessage
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.slices import UnfinishedWork
from hookit_actors._actors.stage import Pipeline, Stage
from hookit_actors._evaluation.command_input import CommandInput
from hookit_actors._evaluation.flow import Step
from hookit_actors._evaluation.state import Evaluation
from hookit_actors._model.runs import ABORTED


class Encoder(Stage):
    """Writes a large Event's JSON for the commands, a little for each message, and feeds the environment log."""

    step = Step.ENCODER

    def __init__(self, pipeline: Pipeline, log: EnvironmentLog | None) -> None:
        super().__init__(pipeline)
        self._log = log
        self._unfinished: UnfinishedWork[CommandInput] = UnfinishedWork()

    def handle(self, message: StageMessage, pending: PendingEvaluation) -> Evaluation:
        evaluation = message.evaluation
        if pending.key in self._unfinished and pending.stopped:
            self.forget(message)
            return evaluation.with_result(ABORTED)
        command_input = self._unfinished.advance(pending.key, lambda: start_encoding(evaluation))
        if command_input is None:
            return evaluation  # unchanged, so it comes back here after the others that wait
        # The Hooks of one Phase are logged together, when the first has its turn.
        if self._log and evaluation.finished == 0:
            self._log.append(evaluation.event.name, command_input, invocations=len(evaluation.matched))
        return evaluation._replace(command_input=command_input)

    def forget(self, message: StageMessage) -> None:
        self._unfinished.drop(message.evaluation.request.key)
