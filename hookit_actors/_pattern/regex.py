"""Finding the matches of a pattern's tree."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hookit_actors._pattern.analysis import has_empty_round, worst_steps
from hookit_actors._pattern.backtracking import match_at
from hookit_actors._pattern.characters import ASTRAL, utf16_units
from hookit_actors._pattern.rewriting import factored
from hookit_actors._pattern.syntax import Node
from hookit_actors._pattern.translation import translate

# `re` holds the GIL and cannot be interrupted, so only searches that are sure to be brief run in the host.
_QUICK_STEPS = 60_000.0
_LENGTHS = [2**power for power in range(17)]
_NON_ASCII_WEIGHT = 16  # Such text may double in units, and costs more to convert.


class Span(NamedTuple):
    """A part of a text: `text[start:end]`."""

    start: int
    end: int


class Regex:
    """A compiled tree. Without `needs_ends`, it tells only whether there is a match."""

    def __init__(self, tree: Node, *, needs_ends: bool, may_be_quick: bool) -> None:
        self._compiled, is_exact = translate(factored(tree))
        if needs_ends and has_empty_round(tree):
            is_exact = False
        self._tree_to_confirm = None if is_exact else tree
        self._quick_below = _quick_length(tree) if is_exact and may_be_quick else 0

    def is_quick(self, text: str) -> bool:
        """Whether searching all of the text is sure to take about a millisecond at most."""
        return (len(text) if text.isascii() else _NON_ASCII_WEIGHT * len(text)) < self._quick_below

    def is_found(self, text: str) -> bool:
        if self._tree_to_confirm is None:
            return self._compiled.search(utf16_units(text)) is not None
        return next(self.matches(text), None) is not None

    def matches(self, text: str) -> Iterator[Span]:
        """What a global search finds, in UTF-16 units, empty matches included."""
        units = utf16_units(text)
        position = 0
        while position <= len(units) and (found := self._compiled.search(units, position)):
            start, end = found.span()
            if self._tree_to_confirm is not None:
                confirmed = match_at(self._tree_to_confirm, units, start, {})
                if confirmed is None:
                    position = start + 1
                    continue
                end = confirmed.end
            yield Span(start, end)
            position = max(end, start + 1)


def _quick_length(tree: Node) -> int:
    count = bisect_right(_LENGTHS, _QUICK_STEPS, key=lambda length: worst_steps(tree, length))
    return _LENGTHS[count - 1] if count else 0


def character_spans(text: str, matches: Iterable[Span]) -> list[Span]:
    """The non-empty matches as indices of the text. A match that takes half of a character gets all of it."""
    unit_spans = [span for span in matches if span.end > span.start]
    if text.isascii() or not unit_spans:
        return unit_spans
    second_halves = [found.end() + earlier for earlier, found in enumerate(ASTRAL.finditer(text))]
    spans: list[Span] = []
    for unit_start, unit_end in unit_spans:
        start = unit_start - bisect_right(second_halves, unit_start)
        end = unit_end - bisect_left(second_halves, unit_end)
        if spans and start < spans[-1].end:  # Two matches share a character.
            start = spans.pop().start
        spans.append(Span(start, end))
    return spans
