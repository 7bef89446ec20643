"""Making other people's text fit to keep: first redacted, and only then cut."""

import json
import math
import time
from collections.abc import Callable, Mapping
from typing import Any

MAIN_KEYS = ("command", "cmd", "path", "file_path", "prompt")
"""The keys of an input that say best what it is about."""

WITHHELD = "[withheld]"
_REDACTED = "[redacted]"
_CUT = "…"
_TEXT_CHARACTERS = 1000
_INPUT_CHARACTERS = 4000
_INPUT_VALUES = 50
_PATIENCE_SECONDS = 2.0


def storable(text: str) -> str:
    """SQLite takes no lone surrogate."""
    return text.encode(errors="backslashreplace").decode()


def redacted_value(key: str, text: str, redact: Callable[[str], str]) -> str:
    """A value by itself, and then for a pattern that knows a secret by its key, as in `"password": "…"`."""
    start = f'"{key}": "'
    pair = redact(f'{start}{redact(text)}"')
    if pair.startswith(start):
        return pair.removeprefix(start).removesuffix('"')
    return WITHHELD if pair == WITHHELD else _REDACTED


class Cleaner:
    """Cleans the texts of one Record. Each may take a second, so once its time is up it withholds the rest."""

    def __init__(self, redact: Callable[[str], str | None]) -> None:
        self.seconds_spent = 0.0
        self._redact = redact
        self._characters_left = 0
        self._values_left = 0

    def text(self, text: str) -> str:
        return _cut(self._redacted(text))

    def optional(self, text: str | None) -> str | None:
        return None if text is None else self.text(text)

    def input(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Each key and value is redacted as it is: JSON's escapes would hide a secret from a pattern."""
        self._characters_left = _INPUT_CHARACTERS
        self._values_left = _INPUT_VALUES
        main_first = {key: given[key] for key in MAIN_KEYS if key in given}
        return self._object({**main_first, **given})

    def _has_room(self) -> bool:
        return self._values_left > 0 and self._characters_left > 0

    def _object(self, given: Mapping[str, Any]) -> dict[str, Any]:
        cleaned = {}
        for key, value in given.items():
            if not self._has_room():
                cleaned[_CUT] = _CUT
                break
            name = self._counted(self.text(key))
            cleaned[name] = self._value(value, key)
        return cleaned

    def _list(self, given: tuple[Any, ...], key: str) -> list[Any]:
        cleaned = []
        for value in given:
            if not self._has_room():
                cleaned.append(_CUT)
                break
            cleaned.append(self._value(value, key))
        return cleaned

    def _value(self, value: Any, key: str) -> Any:
        self._values_left -= 1
        if isinstance(value, Mapping):
            return self._object(value)
        if isinstance(value, tuple):
            return self._list(value, key)
        text = value if isinstance(value, str) else json.dumps(value)  # A number may be a secret too.
        cleaned = self._counted(_cut(redacted_value(key, text, self._redacted)))
        has_json_form = not isinstance(value, float) or math.isfinite(value)
        return value if cleaned == text and has_json_form else cleaned

    def _redacted(self, text: str) -> str:
        if self.seconds_spent >= _PATIENCE_SECONDS:
            return WITHHELD
        started = time.monotonic()
        redacted = self._redact(text)
        self.seconds_spent += time.monotonic() - started
        return WITHHELD if redacted is None else redacted

    def _counted(self, text: str) -> str:
        self._characters_left -= len(text)
        return text


def _cut(text: str) -> str:
    if len(text) > _TEXT_CHARACTERS:
        text = text[:_TEXT_CHARACTERS] + _CUT
    return storable(text)
