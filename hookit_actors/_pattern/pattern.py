"""A JavaScript pattern, ready to search with."""

from itertools import islice
from typing import NamedTuple

from hookit_actors._pattern import analysis
from hookit_actors._pattern.regex import Regex, character_spans
from hookit_actors._pattern.regex import Span as Span
from hookit_actors._pattern.rewriting import trimmed
from hookit_actors._pattern.syntax import Node, PatternParser

MAX_CHARACTERS = 500_000

# Compiling is measured in units of about one plain character's work, which takes some ten microseconds.
MAX_COMPILE_COST = 1_000_000
_WIDE_SET_COST = 20
_MEMBERS_PER_COST = 100
_LAZY_COMPILE_COST = 300  # Up to this, compiling waits for the first search that needs it.
_HOST_COMPILE_COST = 15_000  # Past this, only workers compile.
_HOST_CHARACTERS = 2_000

_QUICK_COMPARISONS = 2_000_000
_LOWERING_WEIGHT = 12
_QUICK_MATCHES = 1_000


class _Needle(NamedTuple):
    texts: analysis.Needle
    quick_length: int  # of the longest text in which looking for this needle and those before it is brief


class Pattern:
    """Raises ValueError if JavaScript would refuse the source, or it is too large.

    The `quick_` methods are for the host, and take a few milliseconds at most. The others may run away.
    Threads may share a Pattern: at worst, two of them fill in the same thing.
    """

    def __init__(self, source: str) -> None:
        if len(source) > MAX_CHARACTERS:
            raise ValueError(f"it is longer than the limit of {MAX_CHARACTERS:,} characters")
        parsed = PatternParser(source)
        self.source = source
        set_cost = _WIDE_SET_COST * parsed.wide_sets + parsed.wide_set_members // _MEMBERS_PER_COST
        self.compile_cost = len(source) + set_cost
        if self.compile_cost > MAX_COMPILE_COST:
            raise ValueError(r"it has more sets such as . and \s than can be compiled in time")
        self._ignores_case = parsed.ignores_case
        self._compiles_in_host = len(source) <= _HOST_CHARACTERS and self.compile_cost <= _HOST_COMPILE_COST
        # The tree is not kept, because the garbage collector holds the GIL for as long as it walks its nodes.
        self._needles: list[_Needle] | None = None
        self._search_regex: Regex | None = None
        self._span_regex: Regex | None = None
        if self.compile_cost > _LAZY_COMPILE_COST:  # A quick search will have no time for this.
            self._make_needles()
            if self._compiles_in_host:
                self._make_search_regex()

    def __reduce__(self) -> tuple[object, ...]:
        return compile_pattern, (self.source,)

    def prepare(self, *, spans: bool = False) -> None:
        """Do now all the compiling that `search`, or else `spans`, would have to."""
        if self._needles is None:
            self._make_needles()
        if spans and self._span_regex is None:
            self._make_span_regex()
        if not spans and self._search_regex is None:
            self._make_search_regex()

    def worst_steps(self, length: int) -> float:
        """An upper bound on the steps of `search` in a text of this length."""
        return analysis.worst_steps(self._search_tree(), length)

    def needed_texts(self) -> tuple[str, ...]:
        """Texts of which every subject that matches holds one. Empty if none are known."""
        needles = self._make_needles() if self._needles is None else self._needles
        return needles[0].texts if needles and not self._ignores_case else ()

    def search(self, text: str) -> bool:
        """Whether the pattern is found in the text."""
        if self._lacks_needle(text, quickly=False):
            return False
        regex = self._search_regex or self._make_search_regex()
        return regex.is_found(text)

    def quick_search(self, text: str) -> bool | None:
        """What `search` gives if that is sure to be brief, else None."""
        if self._lacks_needle(text, quickly=True):
            return False
        if not self._compiles_in_host:
            return None
        regex = self._search_regex or self._make_search_regex()
        return regex.is_found(text) if regex.is_quick(text) else None

    def spans(self, text: str) -> list[Span]:
        """The non-empty matches of a global search, in order and never overlapping."""
        if self._lacks_needle(text, quickly=False):
            return []
        regex = self._span_regex or self._make_span_regex()
        return character_spans(text, regex.matches(text))

    def quick_spans(self, text: str) -> list[Span] | None:
        """What `spans` gives if that is sure to be brief, else None."""
        if self._lacks_needle(text, quickly=True):
            return []
        if self._span_regex is None and self.compile_cost > _LAZY_COMPILE_COST:
            return None
        regex = self._span_regex or self._make_span_regex()
        if not regex.is_quick(text):
            return None
        matches = list(islice(regex.matches(text), _QUICK_MATCHES))
        return character_spans(text, matches) if len(matches) < _QUICK_MATCHES else None

    def _lacks_needle(self, text: str, *, quickly: bool) -> bool:
        needles = self._make_needles() if self._needles is None else self._needles
        length = len(text) if quickly else 0
        if self._ignores_case and needles and length <= needles[0].quick_length:
            text = text.lower()
        for texts, quick_length in needles:
            if length > quick_length:
                break
            if not any(map(text.__contains__, texts)):
                return True
        return False

    def _search_tree(self) -> Node:
        parsed = PatternParser(self.source)
        return parsed.tree if parsed.has_backreference else trimmed(parsed.tree)

    def _make_needles(self) -> list[_Needle]:
        needles = []
        comparisons = _LOWERING_WEIGHT if self._ignores_case else 0  # for each character of the text
        for texts in analysis.needles(PatternParser(self.source).tree, lower_case=self._ignores_case):
            # `in` compares a character once for each place at which the needle could have begun.
            comparisons += sum(text.count(text[0]) for text in texts)
            needles.append(_Needle(texts, _QUICK_COMPARISONS // comparisons))
        self._needles = needles
        return needles

    def _make_search_regex(self) -> Regex:
        self._search_regex = Regex(self._search_tree(), needs_ends=False, may_be_quick=self._compiles_in_host)
        return self._search_regex

    def _make_span_regex(self) -> Regex:
        self._span_regex = Regex(PatternParser(self.source).tree, needs_ends=True, may_be_quick=self._compiles_in_host)
        return self._span_regex


class _Cache:
    """The Patterns that were used lately, bounded by their size and not by their number.

    It has two generations, and drops the older when the newer is full. That needs no lock, which a fork could inherit.
    """

    _GENERATION_SIZE = 3_000_000  # The largest filter fits, so a worker still has at `run` what it prepared.
    _SIZE_OF_EACH = 100

    def __init__(self) -> None:
        self._newer: dict[str, Pattern] = {}
        self._older: dict[str, Pattern] = {}
        self._size = 0

    def get(self, source: str) -> Pattern:
        if pattern := self._newer.get(source):
            return pattern
        pattern = self._older.get(source) or Pattern(source)
        if self._size > self._GENERATION_SIZE:
            self._older = self._newer
            self._newer = {}
            self._size = 0
        self._newer[source] = pattern
        self._size += self._SIZE_OF_EACH + pattern.compile_cost
        return pattern


_cache = _Cache()


def compile_pattern(source: str) -> Pattern:
    """A Pattern, shared with other users of the same source. Raises ValueError."""
    return _cache.get(source)
