"""A compiled pattern."""

import functools

from hookit_actors._pattern import analysis
from hookit_actors._pattern.backtracking import match_at
from hookit_actors._pattern.syntax import Parser, utf16_units
from hookit_actors._pattern.translation import translate

# `re` holds the GIL and cannot be interrupted, so only searches that are sure to be brief run in the host.
_QUICK_STEPS = 60_000
_QUICK_SCAN = 4_000_000
_QUICK_SOURCE = 2_000


class Pattern:
    def __init__(self, source: str) -> None:
        parsed = Parser(source)
        self.source = source
        self._tree = parsed.tree
        if not parsed.has_backreference:
            self._tree = analysis.trimmed(analysis.trimmed(parsed.tree, 0), -1)
        self._regex, self._exact = translate(self._tree)
        self._needles = analysis.needles(self._tree)
        self._scans = sum(map(len, self._needles))
        self._is_quick: dict[int, bool] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return compile_pattern, (self.source,)

    def prepare(self) -> None:
        """Do now what the first search would have to."""

    def worst_steps(self, length: int) -> float:
        return analysis.worst_steps(self._tree, length)

    def search(self, text: str) -> bool:
        """The answer, however long it takes."""
        return not self._lacks_needle(text) and self._find(text)

    def quick_search(self, text: str) -> bool | None:
        """The answer if it is sure to come within about a millisecond, else None."""
        if len(text) * self._scans <= _QUICK_SCAN and self._lacks_needle(text):
            return False
        if not self._exact or len(self.source) > _QUICK_SOURCE:
            return None
        # Other text may double in units, and costs more to prepare.
        size = len(text).bit_length() + (0 if text.isascii() else 4)
        if size not in self._is_quick:
            self._is_quick[size] = self.worst_steps(1 << size) <= _QUICK_STEPS
        return self._find(text) if self._is_quick[size] else None

    def _lacks_needle(self, text: str) -> bool:
        return not all(any(map(text.__contains__, needle)) for needle in self._needles)

    def _find(self, text: str) -> bool:
        units, start = utf16_units(text), 0
        while start <= len(units) and (found := self._regex.search(units, start)):
            if self._exact or match_at(self._tree, units, found.start(), {}) is not None:
                return True
            start = found.start() + 1
        return False


@functools.lru_cache(maxsize=2048)
def compile_pattern(source: str) -> Pattern:
    """Raises ValueError if JavaScript would refuse the pattern."""
    return Pattern(source)
