"""The JSON of Catalog files: with comments and trailing commas, and with errors that say what to mend."""

import re
from collections.abc import Iterator
from typing import Any

import rapidjson

from hookit_actors._model.jsonvalue import MAX_DEPTH
from hookit_actors._model.text import quoted, shortened
from hookit_actors.errors import CatalogError

# Python's garbage collector stops every thread while it walks over what a Catalog holds, so that has a limit.
MAX_VALUES = 200_000
TOO_MANY_VALUES = f"holds more than the limit of {MAX_VALUES:,} values"

_SYNTAX_ERROR = re.compile(r"offset (\d+): (.*)")
_HINTS = {
    "Invalid escape character in string.": ' A backslash is doubled in JSON: the pattern \\d is written "\\\\d".',
    "Missing a name for object member.": " A name stands in straight double quotes.",
}


class _Tally:
    """Stops a parse that is far past the limit. It counts each object and list twice, so it is not the exact check."""

    def __init__(self) -> None:
        self._count = 0

    def add(self, count: int) -> None:
        self._count += count
        if self._count > 2 * MAX_VALUES:
            raise ValueError(TOO_MANY_VALUES)


class _Members(dict[str, Any]):
    """An object that remembers which keys came more than once."""

    __slots__ = ("_tally", "duplicates")

    def __init__(self, tally: _Tally) -> None:
        self._tally = tally
        self.duplicates: dict[str, None] = {}

    def __setitem__(self, key: str, value: Any) -> None:
        if key in self:
            if isinstance(value, list) and self[key] is value:
                return  # The parser stores a list when it starts, and again when it ends.
            self.duplicates[key] = None
        self._tally.add(1)
        super().__setitem__(key, value)


class _Chunks:
    """A text as a stream. Each `read` is Python code, at which the parser lets other threads run."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0

    def read(self, size: int) -> bytes:
        chunk = self._text[self._position : self._position + size]
        self._position += size
        return chunk.replace("\r", "\n").encode()  # Only \n ends a // comment.


class _Decoder(rapidjson.Decoder):
    tally: _Tally

    def start_object(self) -> _Members:
        self.tally.add(1)
        return _Members(self.tally)

    def end_array(self, members: list[Any]) -> list[Any]:
        self.tally.add(1 + len(members))
        return members


def parse(text: str, label: str) -> Any:
    """Raises CatalogError, with `label` as the file's name. Pass the result to `duplicate_keys`."""
    if not text or text.isspace():
        raise CatalogError(f"{label}: is empty; a Catalog without Hooks is written {{}}")
    decode = _Decoder(parse_mode=rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS, number_mode=rapidjson.NM_NONE)
    decode.tally = _Tally()
    try:
        return decode(_Chunks(text))  # type: ignore[arg-type]  # It only calls `read`.
    except RecursionError as error:
        raise CatalogError(f"{label}: is nested more than {MAX_DEPTH} deep") from error
    except ValueError as error:
        raise CatalogError(f"{label}: {_explain(error, text)}") from error


def _explain(error: ValueError, text: str) -> str:
    found = _SYNTAX_ERROR.search(str(error))
    if not found:
        return shortened(str(error))
    byte_offset, complaint = found.groups()
    before = text.encode()[: int(byte_offset)].decode(errors="ignore")
    position = len(before)
    line = 1 + before.count("\n") + before.count("\r") - before.count("\r\n")
    column = position - max(before.rfind("\n"), before.rfind("\r"))
    character = text[position : position + 1]
    if character == "`":
        hint = " Found a backtick; leave out the Markdown fence."
    elif not character.isascii():
        hint = f" Found U+{ord(character):04X}, which JSON allows only inside a string."
    else:
        hint = _HINTS.get(complaint, "")
    return f"line {line}, column {column}: {complaint}{hint}"


def duplicate_keys(value: Any, place: tuple[str, ...] = ()) -> Iterator[str]:
    """A problem for each key that an object in this parsed value has more than once."""
    if isinstance(value, _Members) and value.duplicates:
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
