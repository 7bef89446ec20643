"""Taking secrets out of the calls that are shown."""

from collections.abc import Iterable
from typing import Any

from hookit_actors import Engine
from hookit_actors._engine.inspection import run_task
from hookit_actors._evaluation.redaction import Redaction, RedactTask
from hookit_actors._evaluation.texts import WITHHELD
from hookit_actors._model.runs import Ending


class Cleaner:
    """Applies `redact` patterns under the Engine's time limit. What it cannot clean is withheld."""

    def __init__(self, engine: Engine, patterns: Iterable[str]) -> None:
        self._engine = engine
        self._patterns = tuple(dict.fromkeys(patterns))

    def clean(self, value: Any) -> Any:
        """A JSON value with each of its texts cleaned."""
        if not self._patterns:
            return value
        if isinstance(value, dict):
            return {self.clean(key): self.clean(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.clean(each) for each in value]
        return self._clean_text(value) if isinstance(value, str) else value

    def _clean_text(self, text: str) -> str:
        task = RedactTask(self._patterns, Redaction(text))
        redacted = task.run_if_quick(lambda: False)
        if redacted is None:
            result = run_task(self._engine, task)
            if isinstance(result, Ending):
                return WITHHELD
            redacted = result.value
        return text if redacted.text is None else redacted.text
