"""The Redactor stage."""

import time

from hookit_actors._actors.messages import StageMessage, WorkerAnswered, WorkerFailed
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.slices import TimeSlice
from hookit_actors._actors.stage import Stage
from hookit_actors._evaluation import changes
from hookit_actors._evaluation.flow import Step
from hookit_actors._evaluation.redaction import Redacted, Redaction, RedactTask
from hookit_actors._evaluation.state import Evaluation
from hookit_actors._evaluation.texts import WITHHELD
from hookit_actors._model.events import ToolResult
from hookit_actors._model.runs import ABORTED, PASSED, Ending


class Redactor(Stage):
    """Applies a `redact` Hook's patterns to the result. Then it cleans what Hooks showed, of known secrets too."""

    step = Step.REDACTOR

    def handle(self, message: StageMessage, pending: PendingEvaluation) -> Evaluation | None:
        if message.evaluation.current:
            return self._redact_result(message, pending)
        return self._clean_output(message, pending)

    def recover(self, message: StageMessage, cause: str) -> Evaluation:
        if message.evaluation.current:
            return message.evaluation.with_result(Ending.unstarted("error", cause))
        return message.evaluation.with_cleaned_text(WITHHELD)

    def _redact_result(self, message: StageMessage, pending: PendingEvaluation) -> Evaluation | None:
        evaluation = message.evaluation
        if isinstance(message, WorkerAnswered):
            return _conclude(evaluation, message.answer, message.seconds)
        if isinstance(message, WorkerFailed):
            return evaluation.with_result(message.ending)
        if pending.stopped:
            return evaluation.with_result(ABORTED)
        if evaluation.redaction is None:  # the first of this Phase's Hooks, which all search the same text
            assert isinstance(evaluation.event, ToolResult)
            evaluation = evaluation._replace(redaction=Redaction(evaluation.event.text))
        assert evaluation.redaction is not None
        task = RedactTask(evaluation.turn.hook.redact, evaluation.redaction)
        started_at = time.monotonic()
        if redacted := task.run_if_quick(TimeSlice().is_over):
            return _conclude(evaluation, redacted, time.monotonic() - started_at)
        self.hand_to_worker(evaluation, pending, task, "its search")
        return None

    def _clean_output(self, message: StageMessage, pending: PendingEvaluation) -> Evaluation | None:
        """Redact one Hook's shown output or context. What cannot be redacted is withheld."""
        evaluation = message.evaluation
        run = evaluation.runs[evaluation.uncleaned[0]]
        # A cut may have gone through a secret, whose other half no pattern would find.
        if run.text_is_cut or isinstance(message, WorkerFailed):
            return evaluation.with_cleaned_text(WITHHELD)
        patterns = evaluation.request.hooks.patterns_for(run.hook)
        task = RedactTask(patterns, Redaction(run.text), pending.session.secrets.values)
        redacted: Redacted | None = (
            message.answer if isinstance(message, WorkerAnswered) else task.run_if_quick(TimeSlice().is_over)
        )
        if redacted:
            return evaluation.with_cleaned_text(redacted.text or run.text)
        self.hand_to_worker(evaluation, pending, task, "redacting")
        return None


def _conclude(evaluation: Evaluation, redacted: Redacted, seconds: float) -> Evaluation:
    if redacted.text is None:
        return evaluation.with_result(PASSED, seconds)
    assert evaluation.redaction is not None
    redaction = evaluation.redaction._replace(spans=redacted.spans)
    return changes.make(evaluation._replace(redaction=redaction), Ending(0, offered=redacted.text), seconds)
