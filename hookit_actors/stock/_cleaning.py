"""Making a call fit to store: its secrets are taken out, and only then is it cut."""

import json
import math
import time
from collections.abc import Callable, Mapping
from typing import Any

from hookit_actors.stock._file_text import without_file_text
from hookit_actors.stock._secrets import REDACTED, hide_secrets, is_secret_name

MAIN_KEYS = ("command", "cmd", "path", "file_path", "prompt")
"""The keys of an input that say best what it is about."""

WITHHELD = "[withheld]"
_CUT = "…"
_TEXT_CHARACTERS = 1000
_INPUT_CHARACTERS = 4000
_INPUT_VALUES = 50
_TIMEOUT_SECONDS = 2.0


def main_value(given: dict[str, Any]) -> str:
    """An input's main value, or else all of it."""
    for key in MAIN_KEYS:
        if isinstance(main := given.get(key), str):
            return main
    return " ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in given.items())


def storable(text: str) -> str:
    """SQLite takes no lone surrogate."""
    return text.encode(errors="backslashreplace").decode()


def redacted_value(key: str, text: str, redact: Callable[[str], str]) -> str:
    """Redact a value by itself, and then with its key, for a pattern such as `"pin": "…"`."""
    if text and is_secret_name(key):
        return REDACTED
    start = f'"{key}": "'
    pair = redact(f'{start}{redact(text)}"')
    if pair.startswith(start):
        return pair.removeprefix(start).removesuffix('"')
    return WITHHELD if pair == WITHHELD else REDACTED


class SecretCleaner:
    """Cleans the texts of one Event with the session's `redact` function, and of secrets of any known shape.

    `redact` may take a second for each text, so once the time is up the rest is withheld.
    """

    def __init__(self, redact: Callable[[str], str | None] = lambda text: text) -> None:
        self.seconds_spent = 0.0
        self._redact = redact
        self._characters_left = 0
        self._values_left = 0

    def text(self, text: str) -> str:
        return _hidden_and_cut(self._redacted(text))

    def optional(self, text: str | None) -> str | None:
        return None if text is None else self.text(text)

    def input(self, tool_name: str, given: Mapping[str, Any]) -> dict[str, Any]:
        """Each key and value is redacted as it is: JSON's escapes would hide a secret from a pattern."""
        self._characters_left = _INPUT_CHARACTERS
        self._values_left = _INPUT_VALUES
        main_first = {key: given[key] for key in MAIN_KEYS if key in given}
        return self._object(without_file_text(tool_name, {**main_first, **given}))

    def _has_room(self) -> bool:
        return self._values_left > 0 and self._characters_left > 0

    def _object(self, given: Mapping[str, Any]) -> dict[str, Any]:
        cleaned = {}
        name_field = given.get("name", given.get("key"))  # as in `{"name": "MY_TOKEN", "value": "…"}`
        for key, value in given.items():
            if not self._has_room():
                cleaned[_CUT] = _CUT
                break
            name = self._counted(self.text(key))
            is_named_value = key == "value" and isinstance(name_field, str) and is_secret_name(name_field)
            cleaned[name] = REDACTED if is_named_value else self._value(value, key)
        return cleaned

    def _list(self, given: list[Any], key: str) -> list[Any]:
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
        if isinstance(value, list):
            return self._list(value, key)
        text = value if isinstance(value, str) else json.dumps(value)  # A number may be a secret too.
        cleaned = self._counted(_hidden_and_cut(redacted_value(key, text, self._redacted)))
        has_json_form = not isinstance(value, float) or math.isfinite(value)
        return value if cleaned == text and has_json_form else cleaned

    def _redacted(self, text: str) -> str:
        if self.seconds_spent >= _TIMEOUT_SECONDS:
            return WITHHELD
        started = time.monotonic()
        redacted = self._redact(text)
        self.seconds_spent += time.monotonic() - started
        return WITHHELD if redacted is None else redacted

    def _counted(self, text: str) -> str:
        self._characters_left -= len(text)
        return text


def _hidden_and_cut(text: str) -> str:
    kept = hide_secrets(text, limit=_TEXT_CHARACTERS)
    return storable(kept + _CUT if len(text) > _TEXT_CHARACTERS else kept)
