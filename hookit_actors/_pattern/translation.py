"""Writing a pattern's tree for Python's `re`, with nothing left to its idea of `.`, `$`, `\\w` and the like.

The text must be in UTF-16 units. What `re` cannot say exactly is left out, so that it matches more.
"""

import math
import re
from typing import NamedTuple

from hookit_actors._pattern.characters import UNIT_COUNT, Ranges, invert, member_count
from hookit_actors._pattern.syntax import Anchor, Backreference, Chars, Choice, Node, Parenthesized, Repeat, Sequence

_ANCHORS = {"^": r"\A", "$": r"\Z", r"\b": r"\b", r"\B": r"(?!\b)"}  # `re`'s own \B fails on an empty text.


class Translation(NamedTuple):
    """A regex that matches wherever the tree does, and whether it matches only there."""

    regex: re.Pattern[str]
    is_exact: bool


def _write_range(low: int, high: int) -> str:
    return re.escape(chr(low)) if low == high else f"{re.escape(chr(low))}-{re.escape(chr(high))}"


def _write_set(ranges: Ranges) -> str:
    if not ranges:
        return r"\U0010ffff"  # no UTF-16 unit
    if len(ranges) == 1 and ranges[0][0] == ranges[0][1]:
        return _write_range(*ranges[0])
    if member_count(ranges) <= UNIT_COUNT // 2:  # Compiling takes time for each member.
        return f"[{''.join(_write_range(*each) for each in ranges)}]"
    if others := invert(ranges):
        return f"[^{''.join(_write_range(*each) for each in others)}]"
    return "(?s:.)"


class _Inexpressible(Exception):
    pass


class _Translator:
    def __init__(self, *, writes_lookbehinds: bool) -> None:
        self._writes_lookbehinds = writes_lookbehinds
        self._written_groups: set[int] = set()

    def translate(self, tree: Node) -> Translation:
        parts = []
        is_exact = True
        for item in tree.items if isinstance(tree, Sequence) else [tree]:
            try:
                # The two differ on unset and repeated groups, so only one that is always passed once is referred to.
                if isinstance(item, Parenthesized) and item.number:
                    parts.append(f"(?P<g{item.number}>{self._write(item.body)})")
                    self._written_groups.add(item.number)
                else:
                    parts.append(self._write(item))
            except _Inexpressible:
                is_exact = False
                is_lookaround = isinstance(item, Parenthesized) and not item.number
                if not is_lookaround:  # A lookaround takes no text, so what follows it still holds.
                    break
        return Translation(re.compile("".join(parts), re.ASCII), is_exact)

    def _write(self, node: Node) -> str:
        match node:
            case Chars(ranges):
                return _write_set(ranges)
            case Anchor(text):
                return _ANCHORS[text]
            case Backreference(number, ignores_case=False) if number in self._written_groups:
                return f"(?P=g{number})"
            case Sequence(items):
                return "".join(map(self._write, items))
            case Choice(options):
                return f"(?:{'|'.join(map(self._write, options))})"
            case Repeat(body, least, most, lazy):
                counts = f"{{{least},}}" if most == math.inf else f"{{{least},{most}}}"
                return f"(?:{self._write(body)}){counts}{'?' if lazy else ''}"
            case Parenthesized("(", body):
                return self._write(body)
            case Parenthesized(opening, body) if self._writes_lookbehinds or "<" not in opening:
                return self._write_lookaround(opening, body)
        raise _Inexpressible

    def _write_lookaround(self, opening: str, body: Node) -> str:
        # `re` looks behind by a fixed width only, so each option gets a lookaround of its own.
        options = body.options if isinstance(body, Choice) else (body,)
        separator = "" if "!" in opening else "|"
        lookarounds = [f"{opening}{self._write(option)})" for option in options]
        return f"(?:{separator.join(lookarounds)})"


def translate(tree: Node) -> Translation:
    try:
        return _Translator(writes_lookbehinds=True).translate(tree)
    except (re.error, OverflowError):
        return _Translator(writes_lookbehinds=False).translate(tree)
