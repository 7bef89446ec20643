"""Replacing what `redact` patterns find. A worker process may import this, so it needs no other package."""

from array import array
from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

from hookit_actors._pattern.pattern import Span, compile_pattern

MARK = "[redacted]"
_QUICK_SPANS = 1000
_QUICK_SOURCES = 4000  # characters of patterns, which may have to be compiled again
_SIZE_PER_PATTERN_CHARACTER = 50


class Redaction(NamedTuple):
    """A text, and the parts of it that have been found so far."""

    original: str
    spans: bytes = b""  # each start and end, packed so that a million of them pass between processes at once


class Redacted(NamedTuple):
    """The answer to a RedactTask."""

    spans: bytes  # those of the task, and the new ones
    text: str | None  # None if these patterns found nothing


class RedactTask(NamedTuple):
    """Search the original text, so that one pattern's marks never hide a secret from the next pattern."""

    patterns: tuple[str, ...]
    redaction: Redaction

    @property
    def size(self) -> int:
        return len(self.redaction.original) + _SIZE_PER_PATTERN_CHARACTER * sum(map(len, self.patterns))

    def prepare(self) -> None:
        for source in self.patterns:
            compile_pattern(source).prepare(spans=True)

    def run(self) -> Redacted:
        text = self.redaction.original
        return self._with([span for source in self.patterns for span in compile_pattern(source).spans(text)])

    def run_if_quick(self, is_out_of_time: Callable[[], bool]) -> Redacted | None:
        """The answer if it is sure to come soon, else None."""
        if len(self.redaction.spans) > _QUICK_SPANS:
            return None
        if sum(map(len, self.patterns)) > _QUICK_SOURCES:
            return None
        found: list[Span] = []
        for source in self.patterns:
            if is_out_of_time():
                return None
            spans = compile_pattern(source).quick_spans(self.redaction.original)
            if spans is None or len(found) + len(spans) > _QUICK_SPANS:
                return None
            found += spans
        return self._with(found)

    def _with(self, found: list[Span]) -> Redacted:
        if not found:
            return Redacted(self.redaction.spans, None)
        spans = _merged([*_unpacked(self.redaction.spans), *found])
        packed = array("L", chain.from_iterable(spans)).tobytes()
        return Redacted(packed, _marked(self.redaction.original, spans))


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
