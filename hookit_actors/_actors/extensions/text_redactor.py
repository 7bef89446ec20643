"""Where `record.redact` comes from."""

from typing import Any

from hookit_actors._actors.slices import TimeSlice
from hookit_actors._evaluation.hook_set import HookSet
from hookit_actors._evaluation.redaction import Redaction, RedactTask
from hookit_actors._model.lane import Lane
from hookit_actors._model.runs import Ending
from hookit_actors._process.runner import wait_for_task
from hookit_actors._process.workers import Workers


class TextRedactor:
    """Applies a session's `redact` patterns for an Observer, with a worker's help where that could take long."""

    def __init__(self, patterns: tuple[str, ...], lane: Lane, workers: Workers | None = None) -> None:
        self._patterns = patterns
        self._lane = lane
        self._workers = workers

    def __reduce__(self) -> tuple[Any, ...]:
        return TextRedactor, (self._patterns, self._lane)

    def __call__(self, text: str) -> str | None:
        task = RedactTask(self._patterns, Redaction(text))
        redacted = task.run_if_quick(TimeSlice().is_over if self._workers else bool)
        if redacted is None:
            if self._workers is None:
                return None
            result = wait_for_task(self._workers, task, self._lane)
            if isinstance(result, Ending):
                return None
            redacted = result.value
        return redacted.text or text


def redactor_of(hooks: HookSet, lane: Lane, workers: Workers | None) -> TextRedactor | None:
    return TextRedactor(hooks.all_patterns, lane, workers) if hooks.all_patterns else None
