"""Where `invocation.redact` and `record.redact` come from."""

from typing import Any

from hookit_actors._actors.session_secrets import SessionSecrets
from hookit_actors._actors.slices import TimeSlice
from hookit_actors._evaluation.redaction import Redacted, Redaction, RedactTask
from hookit_actors._model.lane import Lane
from hookit_actors._model.runs import Ending
from hookit_actors._process.runner import wait_for_task
from hookit_actors._process.workers import Workers

_OWN_SECONDS = 0.05  # no Evaluation waits for an Observer, so it need not hurry to start a worker


class TextRedactor:
    """Hides what a session's `redact` patterns find and its known secrets, with a worker's help if that is slow."""

    def __init__(
        self, patterns: tuple[str, ...], secrets: SessionSecrets, lane: Lane, workers: Workers | None = None
    ) -> None:
        self._patterns = patterns
        self._secrets = secrets
        self._lane = lane
        self._workers = workers

    def __reduce__(self) -> tuple[Any, ...]:
        return TextRedactor, (self._patterns, self._secrets, self._lane)

    def __call__(self, text: str, *, patterns: bool = True) -> str | None:
        task = RedactTask(self._patterns if patterns else (), Redaction(text), self._secrets.values)
        if not task.patterns and not task.secrets:
            return text
        redacted = task.run_if_quick(TimeSlice(_OWN_SECONDS).is_over) or self._ask_worker(task)
        return None if redacted is None else redacted.text or text

    def _ask_worker(self, task: RedactTask) -> Redacted | None:
        if self._workers is None:  # with nobody to hand it to, it gets all the time that quick searches take
            return task.run_if_quick(lambda: False)
        result = wait_for_task(self._workers, task, self._lane)
        if isinstance(result, Ending):
            self._workers = None  # one Record's runaway pattern holds the Observer up once, not for each of its texts
            return None
        return result.value
