"""Taking secrets out of the calls that are shown."""

import json
from collections.abc import Iterable
from typing import Any

from hookit_actors import Catalog, Engine
from hookit_actors._engine.inspection import known_secrets, run_task
from hookit_actors._evaluation.redaction import Redaction, RedactTask
from hookit_actors._evaluation.texts import WITHHELD
from hookit_actors._model.runs import Ending
from hookit_actors.stock._cleaning import redacted_value
from hookit_actors.stock._secrets import hide_secrets


class CallCleaner:
    """Hides the project's secrets and those of known shapes, and applies `redact` patterns under a time limit.

    What it cannot clean is withheld.
    """

    def __init__(self, engine: Engine, patterns: Iterable[str], project: str) -> None:
        self._engine = engine
        self._secrets = _secrets_of(engine, project)
        self._patterns = tuple(dict.fromkeys(patterns))

    def clean(self, value: Any, key: str | None = None) -> Any:
        """A JSON value, cleaned as the history would clean it. `key` is the one that it stands under."""
        if isinstance(value, dict):
            return {self.clean(name): self.clean(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [self.clean(each, key) for each in value]
        text = value if isinstance(value, str) else json.dumps(value)  # A number may be a secret too.
        cleaned = self._redact(text) if key is None else redacted_value(key, text, self._redact)
        cleaned = hide_secrets(cleaned)
        return value if cleaned == text else cleaned

    def _redact(self, text: str) -> str:
        task = RedactTask(self._patterns, Redaction(text), self._secrets)
        redacted = task.run_if_quick(lambda: False)
        if redacted is None:
            result = run_task(self._engine, task)
            if isinstance(result, Ending):
                return WITHHELD
            redacted = result.value
        return text if redacted.text is None else redacted.text


def _secrets_of(engine: Engine, project: str) -> tuple[str, ...]:
    catalog = Catalog.from_dict({"use": ["hookit/starter/hide-known-secrets"]})
    with engine.session(catalog, cwd=project, project=project) as session:
        return known_secrets(session)
