"""The JSON of Catalog files: with comments and trailing commas, and with errors that say what to mend."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from hookit_actors._model.jsonvalue import MAX_DEPTH
from hookit_actors._model.text import quoted, shortened
from hookit_actors.errors import CatalogError

# Python's garbage collector stops every thread while it walks over what a Catalog holds, so that has a limit.
MAX_VALUES = 200_000
TOO_MANY_VALUES = f"holds more than the limit of {MAX_VALUES:,} values"

STRING = r'"(?:[^"\\]++|\\.)*+"'
COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)\*/"
# What never ends takes the rest of the text, so that the search does not start over inside it.
_TOKEN = re.compile(
    rf"""{STRING}|(?P<comment>{COMMENT})|(?P<endless>(?s:(?:"|/\*).*))|(?P<comma>,)|(?P<opens>[\[{{])|(?P<closes>[\]}}])"""
    r"|(?P<not_json>NaN|-?Infinity)"
)
_HINTS = {
    "Invalid \\escape": ' A backslash is doubled in JSON: the pattern \\d is written "\\\\d".',
    "Expecting property name enclosed in double quotes": " A name stands in straight double quotes.",
}


class _ParsedObject(dict[str, Any]):
    """An object that remembers which keys came more than once."""

    __slots__ = ("duplicates",)

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        self.duplicates: dict[str, None] = {}
        for key, value in pairs:
            if key in self:
                self.duplicates[key] = None
            self[key] = value


def parse(text: str, label: str) -> Any:
    """Raises CatalogError, with `label` as the file's name. Pass the result to `duplicate_keys`."""
    try:
        plain = _as_plain_json(text)
        if not plain.strip():
            raise ValueError("is empty; a Catalog without Hooks is written {}")
        return json.loads(plain, object_pairs_hook=_ParsedObject, parse_float=_finite)
    except RecursionError as error:
        raise CatalogError(f"{label}: is nested more than {MAX_DEPTH} deep") from error
    except json.JSONDecodeError as error:
        raise CatalogError(f"{label}: {_explain(error, text)}") from error
    except ValueError as error:
        raise CatalogError(f"{label}: {shortened(str(error))}") from error


def _as_plain_json(text: str) -> str:
    """The text with blanks for its comments and trailing commas, so that everything else keeps its position.

    It also stops a text that is far past the limit on values, which `json` would read without letting go of the GIL.
    """
    pieces: list[str] = []
    position = 0
    values = 0
    last_comma: int | None = None  # its place in `pieces`, while it follows a value and nothing follows it
    follows_value = False
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        between = text[position : token.start()]
        position = token.end()
        if between.strip():
            last_comma, follows_value = None, True
        pieces += [between, _blanked(token[0]) if kind == "comment" else token[0]]
        if kind == "comment":
            continue
        if kind == "not_json":
            raise json.JSONDecodeError("Expecting value", text, token.start())
        if kind == "closes" and last_comma is not None:
            pieces[last_comma] = " "
        last_comma = len(pieces) - 1 if kind == "comma" and follows_value else None
        follows_value = kind not in ("comma", "opens")
        values += kind in ("comma", "opens")
        if values > 2 * MAX_VALUES:  # A list's first member is counted twice, so this is not the exact check.
            raise ValueError(TOO_MANY_VALUES)
    return "".join([*pieces, text[position:]])


def _blanked(comment: str) -> str:
    return " " * len(comment)


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(f"the number {number} is too large")
    return value


def _explain(error: json.JSONDecodeError, text: str) -> str:
    before = text[: error.pos]
    line = 1 + before.count("\n") + before.count("\r") - before.count("\r\n")
    column = error.pos - max(before.rfind("\n"), before.rfind("\r"))
    character = text[error.pos : error.pos + 1]
    if character == "`":
        hint = " Found a backtick; leave out the Markdown fence."
    elif not character.isascii():
        hint = f" Found U+{ord(character):04X}, which JSON allows only inside a string."
    else:
        hint = _HINTS.get(error.msg, "")
    return f"line {line}, column {column}: {error.msg.removesuffix(' starting at').removesuffix(' at')}.{hint}"


def duplicate_keys(value: Any, place: tuple[str, ...] = ()) -> Iterator[str]:
    """A problem for each key that an object in this parsed value has more than once."""
    if isinstance(value, _ParsedObject) and value.duplicates:
        where = _describe_place(place)
        yield from (f"{where}{quoted(key)} is a duplicate key" for key in value.duplicates)
    if isinstance(value, (dict, list)) and len(place) <= MAX_DEPTH:
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(member, (dict, list)):
                yield from duplicate_keys(member, (*place, str(key)))


def _describe_place(place: tuple[str, ...]) -> str:
    names = [name[:200] for name in place]
    entry = "/".join(names[:2])
    field = ".".join(names[2:])
    return "".join(f"{shortened(part)}: " for part in (entry, field) if part)
