"""The Cleaner stage."""

from hookit_actors._actors.messages import Message, WorkerAnswered, WorkerFailed
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.slices import TimeSlice
from hookit_actors._actors.stage import Stage
from hookit_actors._evaluation.flow import Step
from hookit_actors._evaluation.redaction import Redacted, Redaction, RedactTask
from hookit_actors._evaluation.state import Evaluation
from hookit_actors._evaluation.texts import WITHHELD


class Cleaner(Stage):
    """Applies the `redact` patterns to a Hook's shown output or context. What it cannot clean is withheld."""

    step = Step.CLEANER

    def handle(self, message: Message, pending: PendingEvaluation) -> Evaluation | None:
        evaluation = message.evaluation
        run = evaluation.runs[evaluation.uncleaned[0]]
        # A cut may have gone through a secret, whose other half no pattern would find.
        if run.text_is_cut or isinstance(message, WorkerFailed):
            return evaluation.with_cleaned_text(WITHHELD)
        task = RedactTask(evaluation.request.hooks.patterns_for(run.hook), Redaction(run.text))
        redacted: Redacted | None = (
            message.answer if isinstance(message, WorkerAnswered) else task.run_if_quick(TimeSlice().is_over)
        )
        if redacted:
            return evaluation.with_cleaned_text(redacted.text or run.text)
        self.hand_to_worker(evaluation, pending, task, "redacting")
        return None

    def recover(self, message: Message, cause: str) -> Evaluation:
        return message.evaluation.with_cleaned_text(WITHHELD)
