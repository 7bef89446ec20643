"""A compiled pattern. regress does the searching, on a rewritten pattern and subject that hide where it differs."""

import functools
import math
import re

import regress

from hookit_actors._pattern import analysis
from hookit_actors._pattern.syntax import (
    Anchor,
    Backreference,
    Chars,
    Choice,
    Group,
    Node,
    Parser,
    Repeat,
    Sequence,
    utf16_units,
)

# regress holds the GIL and cannot be interrupted, so only searches that are sure to be brief run in the host.
_QUICK_STEPS = 60_000
_QUICK_SCAN = 4_000_000
_QUICK_SOURCE = 2_000

# regress takes no surrogates. Text split into UTF-16 units leaves the plane above it free to stand in for them.
_SHIFT = 0x10000 - 0xD800
_SURROGATE = re.compile("[\ud800-\udfff]")


def _subject(text: str) -> str:
    if text.isascii():
        return text
    return _SURROGATE.sub(lambda found: chr(ord(found[0]) + _SHIFT), utf16_units(text))


def _write_chars(chars: Chars) -> str:
    spans = [
        (max(low, start) + shift, min(high, stop) + shift)
        for low, high in chars.ranges
        for start, stop, shift in ((0, 0xD7FF, 0), (0xD800, 0xDFFF, _SHIFT), (0xE000, 0xFFFF, 0))
        if low <= stop and high >= start
    ]
    if len(spans) == 1 and spans[0][0] == spans[0][1]:
        return f"\\u{{{spans[0][0]:x}}}"
    return "[" + "".join(f"\\u{{{low:x}}}-\\u{{{high:x}}}" for low, high in spans) + "]"


def _write(node: Node) -> str:
    match node:
        case Chars():
            return _write_chars(node)
        case Anchor(text):
            return text
        case Backreference(number):
            return f"\\{number}"
        case Group(opening, body):
            return f"{opening}{_write(body)})"
        case Sequence(items):
            return "".join(map(_write, items))
        case Choice((only,)):
            return _write(only)
        case Choice(options):  # in halves, so that a long list does not become deep recursion
            half = len(options) // 2
            return f"(?:{_write(Choice(options[:half]))}|{_write(Choice(options[half:]))})"
        case Repeat(body, least, most, lazy):
            atom = _write(body) if isinstance(body, Chars) else f"(?:{_write(body)})"
            return f"{atom}{{{least},{'' if most == math.inf else most}}}{'?' * lazy}"


class Pattern:
    def __init__(self, source: str) -> None:
        parsed = Parser(source)
        self.source = source
        self._tree = parsed.tree
        if not parsed.has_backreference:
            self._tree = analysis.trimmed(analysis.trimmed(parsed.tree, 0), -1)
        self._needles = analysis.needles(self._tree)
        self._scans = sum(map(len, self._needles))
        self._is_quick: dict[int, bool] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return compile_pattern, (self.source,)

    @functools.cached_property
    def _regex(self) -> regress.Regex:
        return regress.Regex(_write(self._tree), "u")

    def _lacks_needle(self, text: str) -> bool:
        return not all(any(map(text.__contains__, needle)) for needle in self._needles)

    def worst_steps(self, length: int) -> float:
        return analysis.worst_steps(self._tree, length)

    def search(self, text: str) -> bool:
        """The answer, however long it takes."""
        return not self._lacks_needle(text) and self._regex.find(_subject(text)) is not None

    def quick_search(self, text: str) -> bool | None:
        """The answer if it is sure to come within about a millisecond, else None."""
        if len(text) * self._scans <= _QUICK_SCAN and self._lacks_needle(text):
            return False
        # Other text may double in units, and costs more to prepare.
        size = len(text).bit_length() + (0 if text.isascii() else 4)
        if size not in self._is_quick:
            self._is_quick[size] = len(self.source) <= _QUICK_SOURCE and self.worst_steps(1 << size) <= _QUICK_STEPS
        return self._regex.find(_subject(text)) is not None if self._is_quick[size] else None


@functools.lru_cache(maxsize=2048)
def compile_pattern(source: str) -> Pattern:
    """Raises ValueError if JavaScript would refuse the pattern."""
    return Pattern(source)
