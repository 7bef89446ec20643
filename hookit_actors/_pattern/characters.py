"""Characters as a flagless JavaScript pattern sees them: UTF-16 units, sets of those, and letter case."""

import functools
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

Ranges = tuple[tuple[int, int], ...]  # each the lowest and the highest unit; sorted, and never touching

UNIT_COUNT = 0x10000
ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def utf16_units(text: str) -> str:
    """The text as JavaScript sees it: a character beyond U+FFFF is two."""
    return text if text.isascii() else ASTRAL.sub(_surrogate_pair, text)


def _surrogate_pair(found: re.Match[str]) -> str:
    high, low = divmod(ord(found[0]) - UNIT_COUNT, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def single(unit: int) -> Ranges:
    return ((unit, unit),)


def merge(ranges: Iterable[tuple[int, int]]) -> Ranges:
    merged: list[tuple[int, int]] = []
    for low, high in sorted(ranges):
        if merged and low <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(high, merged[-1][1]))
        else:
            merged.append((low, high))
    return tuple(merged)


def invert(ranges: Ranges) -> Ranges:
    gap_starts = [0, *(high + 1 for _, high in ranges)]
    gap_ends = [*(low - 1 for low, _ in ranges), UNIT_COUNT - 1]
    return tuple((start, end) for start, end in zip(gap_starts, gap_ends, strict=True) if start <= end)


def member_count(ranges: Iterable[tuple[int, int]]) -> int:
    return sum(high - low + 1 for low, high in ranges)


def canonical_case(character: str) -> str:
    """Two units match under `(?i:…)` if this gives the same for both."""
    upper = character.upper()
    if len(upper) != 1 or (upper.isascii() and not character.isascii()):
        return character
    return upper


class _CaseTable(NamedTuple):
    units: list[int]  # those that have another case, sorted
    variants: dict[int, list[int]]


@functools.cache
def _case_table(unit_count: int) -> _CaseTable:
    by_canonical = defaultdict(set)
    for character in map(chr, range(unit_count)):
        if (canonical := canonical_case(character)) != character:
            by_canonical[canonical].add(ord(character))
            by_canonical[canonical].add(ord(canonical))
    variants = {unit: sorted(group) for group in by_canonical.values() for unit in group}
    return _CaseTable(sorted(variants), variants)


def with_other_cases(ranges: Ranges) -> Ranges:
    is_ascii = all(high < 128 for _, high in ranges)
    table = _case_table(128 if is_ascii else UNIT_COUNT)  # The whole table takes a moment to make.
    others = []
    for low, high in ranges:
        for unit in table.units[bisect_left(table.units, low) : bisect_left(table.units, high + 1)]:
            others += [(other, other) for other in table.variants[unit] if not low <= other <= high]
    return merge([*ranges, *others])


LINE_ENDS: Ranges = ((10, 10), (13, 13), (0x2028, 0x2029))
_SPACES = [(unit, unit) for unit in (0x20, 0xA0, 0x1680, 0x202F, 0x205F, 0x3000, 0xFEFF)]
# By the letter after the backslash. Each holds every case of its members.
ESCAPED_SETS: dict[str, Ranges] = {
    "d": ((48, 57),),
    "w": ((48, 57), (65, 90), (95, 95), (97, 122)),
    "s": merge([(9, 13), (0x2000, 0x200A), *LINE_ENDS, *_SPACES]),
}
ESCAPED_SETS |= {name.upper(): invert(ranges) for name, ranges in ESCAPED_SETS.items()}
