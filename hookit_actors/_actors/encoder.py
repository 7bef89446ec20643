"""The Encoder stage, which does for the others what would hold them up."""

import contextlib
from pathlib import Path

from hookit_actors._actors import environment_log
from hookit_actors._actors.commands import start_encoding
from hookit_actors._actors.messages import Message
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.stage import Pipeline, Stage, let_other_threads_run
from hookit_actors._evaluation.command_input import Encoding
from hookit_actors._evaluation.flow import LIGHT_EVENT, Step
from hookit_actors._evaluation.state import Evaluation
from hookit_actors._model.events import weight
from hookit_actors._model.runs import ABORTED


class Encoder(Stage):
    """Writes a large Event's JSON for the commands, a little for each message, and keeps the environment log."""

    step = Step.ENCODER

    def __init__(self, pipeline: Pipeline, log_directory: Path | None) -> None:
        super().__init__(pipeline)
        self._log_directory = log_directory
        self._unfinished: dict[int, Encoding] = {}  # by the Evaluation's key

    def handle(self, message: Message, pending: PendingEvaluation) -> Evaluation:
        evaluation = message.evaluation
        key = evaluation.request.key
        encoding = self._unfinished.pop(key, None)
        if encoding and pending.stopped and weight(evaluation.event) > LIGHT_EVENT:
            return evaluation.with_result(ABORTED)
        encoding = encoding or start_encoding(evaluation)
        try:
            next(encoding)
        except StopIteration as done:
            # The Hooks of one Phase are logged together, when the first has its turn.
            if self._log_directory and evaluation.finished == 0:
                with contextlib.suppress(OSError):  # a logging failure changes nothing
                    invocations = len(evaluation.matched)
                    environment_log.append(self._log_directory, evaluation.event.name, done.value, invocations)
            return evaluation._replace(command_input=done.value)
        self._unfinished[key] = encoding
        let_other_threads_run()
        return evaluation  # unchanged, so it comes back here after the others that wait

    def recover(self, message: Message, cause: str) -> None:
        self.forget(message)

    def forget(self, message: Message) -> None:
        self._unfinished.pop(message.evaluation.request.key, None)
