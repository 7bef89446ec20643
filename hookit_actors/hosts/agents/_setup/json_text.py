"""Changing a JSON text so that whatever stays the same keeps its exact spelling."""

import json
import re
from typing import Any, NamedTuple

_BLANK = re.compile(r"[ \t\r\n]*")
_INDENT = re.compile(r'^[ \t]+(?=")', re.MULTILINE)
# A list or object that was empty before we wrote into it ends with a blank line, so that `--remove` can leave it.
_FILLED = re.compile(r"\n\r?\n[ \t]*[]}]\Z")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    """A member of an object, or an element of an array."""

    key: str | None
    lead: str
    """All between the comma or bracket before it and its value."""

    text: str
    value: Any


def edited(text: str, new: dict[str, Any]) -> str:
    """`text` is strict JSON for an object. The result stands for `new`."""
    start = text.index("{")
    old, end = _DECODER.raw_decode(text, start)
    indent = _INDENT.search(text)
    writer = _Writer(step=indent[0] if indent else "  ", newline="\r\n" if "\r\n" in text else "\n")
    return text[:start] + writer.edit(text[start:end], old, new, depth=0) + text[end:]


def with_empty_ones(text: str, new: dict[str, Any]) -> dict[str, Any]:
    """`new`, with an empty list or object in the place of each that it lacks and that `edited` once found empty.

    `new` is what `text` stands for, less some of its members and elements.
    """
    restored = {}
    for item in _items(text[text.index("{") :].rstrip()):
        assert item.key is not None
        was_empty = bool(_FILLED.search(item.text))
        if isinstance(item.value, dict):
            members = with_empty_ones(item.text, new.get(item.key, {}))
            if members or was_empty or item.key in new:
                restored[item.key] = members
        elif was_empty or item.key in new:
            restored[item.key] = new.get(item.key, [])
    return restored


def _skip_blanks(text: str, position: int) -> int:
    blanks = _BLANK.match(text, position)
    return blanks.end() if blanks else position


def _items(text: str) -> list[_Item]:
    items = []
    start = 1
    while (position := _skip_blanks(text, start)) < len(text) - 1:
        key = None
        if text[0] == "{":
            key, position = _DECODER.raw_decode(text, position)
            position = _skip_blanks(text, text.index(":", position) + 1)
        value, end = _DECODER.raw_decode(text, position)
        items.append(_Item(key, text[start:position], text[position:end], value))
        start = _skip_blanks(text, end) + 1
    return items


class _Writer(NamedTuple):
    step: str
    newline: str

    def edit(self, text: str, old: Any, new: Any, *, depth: int) -> str:
        if json.dumps(old) == json.dumps(new):  # In Python, True == 1.
            return text
        if type(old) is not type(new) or not isinstance(new, dict | list) or not new:
            return self._write(new, depth)
        if not old:
            return self._fill(new, depth)
        pieces = self._members(text, new, depth + 1) if isinstance(new, dict) else self._elements(text, new, depth + 1)
        closing = text[len(text[:-1].rstrip()) :]
        return text[0] + ",".join(pieces) + closing

    def _members(self, text: str, new: dict[str, Any], depth: int) -> list[str]:
        old = {item.key: item for item in _items(text)}
        pieces = []
        for key, value in new.items():
            if item := old.get(key):
                pieces.append(item.lead + self.edit(item.text, item.value, value, depth=depth))
            else:
                pieces.append(f"{self._margin(depth)}{json.dumps(key)}: {self._write(value, depth)}")
        return pieces

    def _elements(self, text: str, new: list[Any], depth: int) -> list[str]:
        old = {json.dumps(item.value): item for item in _items(text)}
        pieces = []
        for value in new:
            item = old.get(json.dumps(value))
            pieces.append(item.lead + item.text if item else self._margin(depth) + self._write(value, depth))
        return pieces

    def _fill(self, value: Any, depth: int) -> str:
        written = self._write(value, depth)
        if depth == 0:
            return written
        return written[:-1].rstrip() + self.newline + self._margin(depth) + written[-1]

    def _write(self, value: Any, depth: int) -> str:
        return json.dumps(value, indent=self.step, ensure_ascii=False).replace("\n", self._margin(depth))

    def _margin(self, depth: int) -> str:
        return self.newline + self.step * depth
