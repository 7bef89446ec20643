"""Reading JSON Lines, in such a way that a bad line costs no other."""

import io
import itertools
import json
from collections.abc import Iterator
from typing import Any, NamedTuple, NoReturn

from hookit_actors.errors import EventError


class LineTooLong(ValueError):
    pass


class UndecodableRest(ValueError):
    """Nothing from this line on is in the file's encoding, which is the exception's text."""


class JsonLine(NamedTuple):
    number: int
    text: str = ""
    fault: LineTooLong | UndecodableRest | None = None

    def parse(self) -> Any:
        """Raises the fault, UnicodeEncodeError for bytes that are not UTF-8, or what `json.loads` raises."""
        if self.fault:
            raise self.fault
        self.text.encode()
        return json.loads(self.text, parse_constant=_refuse_constant)


def read_json_lines(stream: io.BufferedReader, *, longest: int) -> Iterator[JsonLine]:
    """Yield each line that is not blank. No more than `longest` characters are held in memory."""
    file = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)), "surrogateescape")
    for number in itertools.count(1):
        try:
            text = file.readline(longest + 2)
            if not text:
                return
            if len(text.removesuffix("\n")) > longest:
                while text and not text.endswith("\n"):
                    text = file.readline(2**20)
                yield JsonLine(number, fault=LineTooLong())
            elif text := text.lstrip("\ufeff").strip():  # Files joined with `cat` have a byte-order mark each.
                yield JsonLine(number, text)
        except UnicodeError:
            yield JsonLine(number, fault=UndecodableRest(file.encoding.upper()))
            return


def _refuse_constant(name: str) -> NoReturn:
    raise EventError(f"is not JSON: {name} is not a JSON value")
