"""Replacing known secrets, and what `redact` patterns find. A worker process may import this, so it stays light."""

import bisect
import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, product
from typing import NamedTuple

from hookit_actors._pattern.pattern import Span, compile_pattern

MARK = "[redacted]"
_QUICK_SPANS = 1000
_QUICK_SOURCES = 4000  # characters of patterns, which may have to be compiled again
_SIZE_PER_PATTERN_CHARACTER = 50
_ESCAPE = re.compile(r"""\\(?:[bfnrt"'/\\]|u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|u[0-9a-fA-F]{4})""")
_CONTROL_CHARACTERS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
_NESTED_ESCAPES = 2  # JSON in a string of other JSON
_QUICK_ESCAPES = 200
_QUICK_NEEDLE_SEARCH = 10_000_000  # the text's length times the number of literal texts that are looked for
_OFTEN_ESCAPED = re.compile(r"[^A-Za-z0-9_.-]")
_ESCAPED_ASCII = re.compile(r"\\u00[2-7]")


class Redaction(NamedTuple):
    """A text, and the parts of it that have been found so far."""

    original: str
    spans: bytes = b""  # each start and end, packed so that a million of them pass between processes at once


class Redacted(NamedTuple):
    """The answer to a RedactTask."""

    spans: bytes  # those of the task, and the new ones
    text: str | None  # None if these patterns found nothing


class _Reading(NamedTuple):
    """A text as the patterns see it: as it stands, or with its escapes undone.

    A structured result reaches us as JSON, where `\\n` before a secret hides the start of a word, and `\\"` in it
    changes its spelling.
    """

    text: str
    source: "_Reading | None" = None
    escape_ends: Sequence[int] = ()
    """Where each undone escape ends in this text."""

    shifts: Sequence[int] = (0,)
    """How much longer the source is, up to the start and up to each of those ends."""

    def in_original(self, span: Span) -> Span:
        if self.source is None:
            return span
        start, end = (position + self.shifts[bisect.bisect_right(self.escape_ends, position)] for position in span)
        return self.source.in_original(Span(start, end))

    def unescaped(self) -> "_Reading | None":
        """None if the text has no escape."""
        ends: list[int] = []
        shifts = [0]

        def undo(escape: re.Match[str]) -> str:
            shifts.append(shifts[-1] + len(escape[0]) - 1)
            ends.append(escape.end() - shifts[-1])
            letter = escape[0][1]
            if letter == "u":
                return bytes.fromhex(escape[0].replace("\\u", "")).decode("utf-16-be", "surrogatepass")
            return _CONTROL_CHARACTERS.get(letter, letter)

        text = _ESCAPE.sub(undo, self.text)
        return _Reading(text, self, ends, shifts) if ends else None


def _readings(text: str) -> list[_Reading]:
    readings = [_Reading(text)]
    while len(readings) <= _NESTED_ESCAPES and (unescaped := readings[-1].unescaped()):
        readings.append(unescaped)
    return readings


class RedactTask(NamedTuple):
    """Search the original text, so that one pattern's marks never hide a secret from the next pattern."""

    patterns: tuple[str, ...]
    redaction: Redaction
    secrets: tuple[str, ...] = ()  # exact values

    def __repr__(self) -> str:
        return "<RedactTask>"  # so that no log can show what it holds

    @property
    def size(self) -> int:
        return len(self.redaction.original) + _SIZE_PER_PATTERN_CHARACTER * sum(map(len, self.patterns))

    def prepare(self) -> None:
        for source in self.patterns:
            compile_pattern(source).prepare(spans=True)

    def run(self) -> Redacted:
        patterns, secrets = self._candidates()
        readings = _readings(self.redaction.original) if patterns or secrets else []
        found = list(_occurrences(secrets, readings))
        for reading, source in product(readings, patterns):
            found += map(reading.in_original, compile_pattern(source).spans(reading.text))
        return self._with(found)

    def run_if_quick(self, is_out_of_time: Callable[[], bool]) -> Redacted | None:
        """The answer if it is sure to come soon, else None."""
        if len(self.redaction.spans) > _QUICK_SPANS:
            return None
        if sum(map(len, self.patterns)) > _QUICK_SOURCES:
            return None
        needles = len(self.secrets) + sum(len(compile_pattern(source).needed_texts()) for source in self.patterns)
        if len(self.redaction.original) * needles > _QUICK_NEEDLE_SEARCH:
            return None
        patterns, secrets = self._candidates()
        if not patterns and not secrets:
            return self._with([])
        if self.redaction.original.count("\\") > _QUICK_ESCAPES:
            return None
        readings = _readings(self.redaction.original)
        found = list(islice(_occurrences(secrets, readings), _QUICK_SPANS))
        if len(found) == _QUICK_SPANS:
            return None
        for reading, source in product(readings, patterns):
            if is_out_of_time():
                return None
            spans = compile_pattern(source).quick_spans(reading.text)
            if spans is None or len(found) + len(spans) > _QUICK_SPANS:
                return None
            found += map(reading.in_original, spans)
        return self._with(found)

    def _candidates(self) -> tuple[list[str], list[str]]:
        """The patterns and the secrets that some reading of the text may hold. Most texts have none."""
        text = self.redaction.original
        if _ESCAPED_ASCII.search(text):  # Then any character may be spelt in another way.
            return list(self.patterns), list(self.secrets)

        def may_hold(literal: str) -> bool:
            return max(_OFTEN_ESCAPED.split(literal), key=len) in text

        needed = {source: compile_pattern(source).needed_texts() for source in self.patterns}
        patterns = [source for source, literals in needed.items() if not literals or any(map(may_hold, literals))]
        return patterns, list(filter(may_hold, self.secrets))

    def _with(self, found: list[Span]) -> Redacted:
        if not found:
            return Redacted(self.redaction.spans, None)
        spans = _merged([*_unpacked(self.redaction.spans), *found])
        packed = array("L", chain.from_iterable(spans)).tobytes()
        return Redacted(packed, _marked(self.redaction.original, spans))


def _occurrences(secrets: Sequence[str], readings: Sequence[_Reading]) -> Iterator[Span]:
    for reading, secret in product(readings, secrets):
        start = reading.text.find(secret)
        while start >= 0:
            yield reading.in_original(Span(start, start + len(secret)))
            start = reading.text.find(secret, start + len(secret))


def _unpacked(packed: bytes) -> Iterable[Span]:
    bounds = array("L", packed)
    return map(Span, bounds[0::2], bounds[1::2])


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start < merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged


def _marked(text: str, spans: list[Span]) -> str:
    kept = []
    position = 0
    for span in spans:
        kept.append(text[position : span.start])
        position = span.end
    kept.append(text[position:])
    return MARK.join(kept)
