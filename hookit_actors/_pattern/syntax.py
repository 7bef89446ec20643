"""Parse a flagless ECMAScript 2024 pattern, with the web-compatible grammar of Annex B, into a tree."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from typing import NamedTuple, NoReturn

MAX_NESTING = 50  # parsing and compiling recurse
_MAX_COUNT = 2**31 - 1
Ranges = tuple[tuple[int, int], ...]


class Chars(NamedTuple):
    ranges: Ranges  # of UTF-16 units


class Anchor(NamedTuple):
    text: str


class Backreference(NamedTuple):
    number: int


class Sequence(NamedTuple):
    items: tuple[Node, ...]


class Choice(NamedTuple):
    options: tuple[Node, ...]


class Group(NamedTuple):
    opening: str  # "(" or a lookaround's; a plain "(?:" leaves no node
    body: Node
    number: int  # 0 for a lookaround


class Repeat(NamedTuple):
    body: Node
    least: int
    most: float
    lazy: bool


Node = Chars | Anchor | Backreference | Sequence | Choice | Group | Repeat


def _merge(ranges: Iterable[tuple[int, int]]) -> Ranges:
    merged: list[tuple[int, int]] = []
    for low, high in sorted(ranges):
        if merged and low <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(high, merged[-1][1]))
        else:
            merged.append((low, high))
    return tuple(merged)


def invert(ranges: Ranges) -> Ranges:
    edges = zip([-1, *(high for _, high in ranges)], [*(low for low, _ in ranges), 0x10000], strict=True)
    return tuple((after + 1, before - 1) for after, before in edges if before - after > 1)


def _one(unit: int) -> Ranges:
    return ((unit, unit),)


_LINE_ENDS = ((10, 10), (13, 13), (0x2028, 0x2029))
_SPACES = [(unit, unit) for unit in (0x20, 0xA0, 0x1680, 0x202F, 0x205F, 0x3000, 0xFEFF)]
_SETS: dict[str, Ranges] = {
    "d": ((48, 57),),
    "w": ((48, 57), (65, 90), (95, 95), (97, 122)),
    "s": _merge([(9, 13), (0x2000, 0x200A), *_LINE_ENDS, *_SPACES]),
}
_SETS |= {name.upper(): invert(ranges) for name, ranges in _SETS.items()}
_CONTROLS = {"b": 8, "t": 9, "n": 10, "v": 11, "f": 12, "r": 13}
_DOT = Chars(invert(_LINE_ENDS))

_OPENINGS = re.compile(r"\\.|\[(?:\\.|[^\]\\])*+\]|(\((?:\?<(?![=!])([^>]*+)>|(?!\?)))", re.DOTALL)
_QUANTIFIER = re.compile(r"(?:([*+?])|\{([0-9]+)(,([0-9]*))?\})(\??)")
_ANCHOR = re.compile(r"[\^$]|\\[bB]")
_GROUP = re.compile(r"\((?:\?(?::|<?[=!])|\?<([^>]*)>|(?!\?))")
_NUMBERED = re.compile(r"\\([1-9][0-9]*)")
_NAMED = re.compile(r"\\k<([^>]*)>")
_CODED = re.compile(r"x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|([0-3][0-7]{0,2}|[4-7][0-7]?)")
_CONTROL = {False: re.compile(r"c([a-zA-Z])"), True: re.compile(r"c([a-zA-Z0-9_])")}
_NAME_ESCAPE = re.compile(r"\\u(?:([0-9a-fA-F]{4})|\{(10[0-9a-fA-F]{4}|[0-9a-fA-F]{1,5})\})")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def utf16_units(text: str) -> str:
    """The text as JavaScript sees it: a character beyond U+FFFF is two."""

    def pair(found: re.Match[str]) -> str:
        high, low = divmod(ord(found[0]) - 0x10000, 0x400)
        return chr(0xD800 + high) + chr(0xDC00 + low)

    return text if text.isascii() else _ASTRAL.sub(pair, text)


def _count(digits: str) -> int:
    return min(int(digits.lstrip("0")[:11] or "0"), _MAX_COUNT)


def _name(written: str) -> str:
    name = _NAME_ESCAPE.sub(lambda found: chr(int(found[1] or found[2], 16)), written)
    return name.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class Parser:
    """Raises ValueError with the cause and the place."""

    def __init__(self, source: str) -> None:
        self._text = utf16_units(source)
        self._at = 0
        self._captures = 0
        self._names = [found[2] and _name(found[2]) for found in _OPENINGS.finditer(self._text) if found[1]]
        self._numbers = {name: number for number, name in enumerate(self._names, 1) if name}
        self.has_backreference = False
        self.tree = self._choice(0)
        if self._at < len(self._text):
            self._refuse("unmatched ')'")
        if len(self._numbers) < sum(map(bool, self._names)):
            raise ValueError("two groups have the same name")

    def _refuse(self, cause: str) -> NoReturn:
        raise ValueError(f"{cause} at character {min(self._at + 1, len(self._text))}")

    def _peek(self, ahead: int = 0) -> str:
        return self._text[self._at + ahead : self._at + ahead + 1]

    def _skip(self, character: str) -> bool:
        found = self._text.startswith(character, self._at)
        self._at += found
        return found

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _choice(self, depth: int) -> Node:
        if depth > MAX_NESTING:
            self._refuse(f"groups nested more than {MAX_NESTING} deep")
        options = [self._sequence(depth)]
        while self._skip("|"):
            options.append(self._sequence(depth))
        return options[0] if len(options) == 1 else Choice(tuple(options))

    def _sequence(self, depth: int) -> Node:
        items: list[Node] = []
        while self._peek() not in ("", "|", ")"):
            if anchor := self._take(_ANCHOR):
                items.append(Anchor(anchor[0]))
            elif self._text.startswith(("(?<=", "(?<!"), self._at):
                items.append(self._group(depth))
            else:
                term = self._repeated(self._atom(depth))
                items.extend(term.items if isinstance(term, Sequence) else [term])
        return Sequence(tuple(items))

    def _repeated(self, atom: Node) -> Node:
        found = self._take(_QUANTIFIER)
        if not found:
            return atom
        sign, least, comma, most, lazy = found.groups()
        if sign:
            return Repeat(atom, int(sign == "+"), 1 if sign == "?" else math.inf, bool(lazy))
        limit = _count(most) if most else math.inf if comma else _count(least)
        if limit < _count(least):
            self._refuse("numbers out of order in {}")
        return Repeat(atom, _count(least), limit, bool(lazy))

    def _atom(self, depth: int) -> Node:
        if _QUANTIFIER.match(self._text, self._at):
            self._refuse("nothing to repeat")
        if self._peek() == "(":
            return self._group(depth)
        if self._skip("["):
            return self._class()
        if self._skip("."):
            return _DOT
        return self._backreference() or Chars(self._characters(in_class=False))

    def _group(self, depth: int) -> Node:
        found = self._take(_GROUP)
        if not found:
            self._refuse("invalid group (there are no flags such as (?i); write [Aa])")
        named = found[1] is not None
        if named and not _name(found[1]).replace("$", "_").isidentifier():
            self._refuse("invalid group name")
        opening = "(" if named else found[0]
        self._captures += opening == "("
        number = self._captures if opening == "(" else 0
        body = self._choice(depth + 1)
        if not self._skip(")"):
            self._refuse("missing ')'")
        return body if opening == "(?:" else Group(opening, body, number)

    def _backreference(self) -> Backreference | None:
        numbered = _NUMBERED.match(self._text, self._at)
        if numbered and _count(numbered[1]) <= len(self._names):
            self._at, number = numbered.end(), _count(numbered[1])
        elif self._numbers and (named := self._take(_NAMED)):
            number = self._numbers.get(_name(named[1])) or self._refuse("no group has that name")
        else:
            return None
        self.has_backreference = True
        return Backreference(number)

    def _class(self) -> Chars:
        negated = self._skip("^")
        ranges: list[tuple[int, int]] = []
        while not self._skip("]"):
            first = self._characters(in_class=True)
            if self._peek(1) == "]" or not self._skip("-"):
                ranges += first
                continue
            last = self._characters(in_class=True)
            if first in _SETS.values() or last in _SETS.values():
                ranges += [*first, *_one(ord("-")), *last]
            elif first > last:
                self._refuse("range out of order")
            else:
                ranges.append((first[0][0], last[0][0]))
        return Chars(invert(_merge(ranges)) if negated else _merge(ranges))

    def _characters(self, *, in_class: bool) -> Ranges:
        escaped = self._skip("\\")
        if escaped and (coded := self._take(_CODED)):
            return _one(int(coded[3], 8) if coded[3] else int(coded[1] or coded[2], 16))
        if escaped and self._peek() == "c":
            control = self._take(_CONTROL[in_class])
            return _one(ord(control[1]) % 32 if control else ord("\\"))
        character = self._peek() or self._refuse("nothing after '\\'" if escaped else "missing ']'")
        if escaped and character == "k" and self._numbers:
            self._refuse("invalid named reference")
        self._at += 1
        if escaped:
            return _SETS.get(character) or _one(_CONTROLS.get(character, ord(character)))
        return _one(ord(character))
