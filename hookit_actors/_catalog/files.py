"""Where Catalog files are, and how their bytes become JSON."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import rapidjson

from hookit_actors._model.jsonvalue import MAX_DEPTH
from hookit_actors._model.text import printable, quoted
from hookit_actors.errors import CatalogError

StrPath = str | os.PathLike[str]
MAX_FILE_BYTES = 16 * 2**20
_SYNTAX_ERROR = re.compile(r"offset (\d+): (.*)")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_HINTS = {
    "Invalid escape character in string.": ' A backslash is doubled in JSON: the pattern \\d is written "\\\\d".',
    "Missing a name for object member.": " A name stands in straight double quotes.",
}


def agent_directory(given: StrPath | None = None, environment: Mapping[str, str] = os.environ) -> Path:
    return expand_home(given or environment.get("PI_CODING_AGENT_DIR") or "~/.pi/agent", environment).absolute()


def expand_home(path: StrPath, environment: Mapping[str, str]) -> Path:
    """With `~` as this environment's home, which need not be the process's."""
    first, _, rest = os.fspath(path).partition("/")
    if first == "~" and environment.get("HOME"):
        path = f"{environment['HOME']}/{rest}"
    return Path(os.path.expanduser(path))


def is_missing(path: StrPath) -> bool:
    """A dangling link, or a file that we may not look at, is not missing: that would switch its guards off."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def read_text(path: StrPath) -> str:
    try:
        with open(path, "rb") as file:
            return decode_text(file.read(MAX_FILE_BYTES + 1), path)
    except OSError as error:
        raise CatalogError(f"{printable(path)}: cannot be read: {error.strerror}") from error


def read_regular_file(path: StrPath) -> str:
    """For a file that we found by ourselves: opening a pipe would hang."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise CatalogError(f"{printable(path)}: is not a regular file")
    return read_text(path)


def write_text(path: StrPath, text: str) -> None:
    """All or nothing. An existing file keeps its mode, and a link stays a link."""
    import safer

    try:
        with safer.open(path, "wb", temp_file=True) as file:
            file.write(text.encode(errors="backslashreplace"))  # which is how JSON writes a lone surrogate
            file.flush()
            os.fsync(file.fileno())  # type: ignore[attr-defined]
    except OSError as error:
        raise CatalogError(f"{printable(path)}: cannot be written: {error.strerror}") from error


def decode_text(data: bytes, path: StrPath) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise CatalogError(f"{printable(path)}: is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CatalogError(
            f"{printable(path)}: line {line}: is not {error.encoding.upper()}; save it as UTF-8"
        ) from error


class _Members(dict[str, Any]):
    """An object that remembers which keys came twice."""

    duplicates: tuple[str, ...] = ()

    def __setitem__(self, key: str, value: Any) -> None:
        if key in self:
            self.duplicates += (key,)
        super().__setitem__(key, value)


class _Decoder(rapidjson.Decoder):
    def start_object(self) -> _Members:
        return _Members()


def duplicate_keys(value: Any, place: tuple[str, ...] = ()) -> Iterator[str]:
    where = "".join(f"{part}: " for part in ("/".join(place[:2]), ".".join(place[2:])) if part)
    for key in getattr(value, "duplicates", ()):
        yield f"{printable(where)}{quoted(key)} is a duplicate key"
    if isinstance(value, dict | list) and len(place) <= MAX_DEPTH:
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(member, dict | list):
                yield from duplicate_keys(member, (*place, str(key)))


def has_comments(text: str) -> bool:
    """For a text that parses."""
    return "/" in _STRING.sub("", text)


def parse(text: str, label: str) -> Any:
    """JSON with comments and trailing commas. Pass the result to `duplicate_keys`."""
    if not text.strip():
        raise CatalogError(f"{label}: is empty; a Catalog without Hooks is written {{}}")
    text = text.replace("\r\n", "\n").replace("\r", "\n")  # only \n ends a // comment
    decode = _Decoder(parse_mode=rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS, number_mode=rapidjson.NM_NONE)
    try:
        return decode(text)
    except RecursionError as error:
        raise CatalogError(f"{label}: is nested more than {MAX_DEPTH} deep") from error
    except ValueError as error:
        found = _SYNTAX_ERROR.search(str(error))
        if not found:
            raise CatalogError(f"{label}: {printable(error)}") from error
        lines = text.encode()[: int(found[1])].decode(errors="ignore").split("\n")
        place = f"line {len(lines)}, column {len(lines[-1]) + 1}"
        character = text[sum(map(len, lines)) + len(lines) - 1 :][:1]
        odd = "" if character.isascii() else f" Found U+{ord(character):04X}, which JSON allows only inside a string."
        odd += " Found a backtick; leave out the Markdown fence." * (character == "`")
        raise CatalogError(f"{label}: {place}: {found[2]}{odd or _HINTS.get(found[2], '')}") from error
