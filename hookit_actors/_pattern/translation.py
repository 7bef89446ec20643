"""Writing a pattern's tree for Python's `re`, with nothing left to its idea of `.`, `$`, `\\w` and the like.

The subject must be in UTF-16 units. What `re` cannot say exactly is left out, so that it matches more.
"""

import math
import re

from hookit_actors._pattern.syntax import (
    Anchor,
    Backreference,
    Chars,
    Choice,
    Group,
    Node,
    Ranges,
    Repeat,
    Sequence,
    invert,
)

_ANCHORS = {"^": r"\A", "$": r"\Z", r"\b": r"\b", r"\B": r"(?!\b)"}  # `re`'s own \B fails on an empty subject


def _spans(ranges: Ranges) -> str:
    return "".join(f"\\u{low:04x}" + f"-\\u{high:04x}" * (high > low) for low, high in ranges)


def _chars(ranges: Ranges) -> str:
    if not ranges:
        return r"\U0010ffff"  # no UTF-16 unit
    if sum(high - low for low, high in ranges) < 0x8000:  # compiling takes time for each member
        return f"[{_spans(ranges)}]"
    return f"[^{_spans(others)}]" if (others := invert(ranges)) else "(?s:.)"


class _Inexpressible(Exception):
    pass


class _Translator:
    def __init__(self, *, lookbehinds: bool) -> None:
        self._lookbehinds = lookbehinds
        self._certain: set[int] = set()

    def compile(self, tree: Node) -> tuple[re.Pattern[str], bool]:
        parts, exact = [], True
        for item in tree.items if isinstance(tree, Sequence) else [tree]:
            try:
                # The two differ on unset and repeated groups, so only one that is always passed once is referred to.
                if isinstance(item, Group) and item.number:
                    parts.append(f"(?P<g{item.number}>{self._write(item.body)})")
                    self._certain.add(item.number)
                else:
                    parts.append(self._write(item))
            except _Inexpressible:
                exact = False
                if not isinstance(item, Group) or item.number:  # a lookaround takes no text, so the rest still holds
                    break
        return re.compile("".join(parts), re.ASCII), exact

    def _write(self, node: Node) -> str:
        match node:
            case Chars(ranges):
                return _chars(ranges)
            case Anchor(text):
                return _ANCHORS[text]
            case Backreference(number) if number in self._certain:
                return f"(?P=g{number})"
            case Sequence(items):
                return "".join(map(self._write, items))
            case Choice(options):
                return f"(?:{'|'.join(map(self._write, options))})"
            case Repeat(body, least, most, lazy):
                return f"(?:{self._write(body)}){{{least},{'' if most == math.inf else most}}}{'?' * lazy}"
            case Group("(", body):
                return self._write(body)
            case Group(opening, body) if self._lookbehinds or "<" not in opening:
                return self._lookaround(opening, body)
        raise _Inexpressible

    def _lookaround(self, opening: str, body: Node) -> str:
        # `re` looks behind by a fixed width only, so each option gets a lookaround of its own.
        each = [f"{opening}{self._write(option)})" for option in (body.options if isinstance(body, Choice) else [body])]
        return f"(?:{('' if '!' in opening else '|').join(each)})"


def translate(tree: Node) -> tuple[re.Pattern[str], bool]:
    """A pattern that matches wherever the tree does, and whether it matches only there."""
    try:
        return _Translator(lookbehinds=True).compile(tree)
    except (re.error, OverflowError):
        return _Translator(lookbehinds=False).compile(tree)
