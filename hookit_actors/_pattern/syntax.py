"""Parses a flagless JavaScript pattern into a tree.

The grammar is that of ECMAScript 2024 with its web-compatible Annex B, plus the modifiers of 2025, such as `(?i:…)`.
Modifiers leave no node of their own: under `i`, a letter becomes the set of its cases.
"""

from __future__ import annotations

import functools
import math
import re
from typing import NamedTuple, NoReturn

from hookit_actors._pattern.characters import (
    ESCAPED_SETS,
    LINE_ENDS,
    UNIT_COUNT,
    Ranges,
    invert,
    member_count,
    merge,
    single,
    utf16_units,
    with_other_cases,
)

MAX_NESTING = 50  # Parsing and compiling recurse.
_MAX_COUNT = 2**31 - 1
_CASELESS_SET_WEIGHT = 6  # Adding the other cases to a wide set is slow too.
_MAX_UNSORTED_RANGES = 4096  # Sorting holds the GIL.


class Chars(NamedTuple):
    """Any one of these UTF-16 units."""

    ranges: Ranges


class Anchor(NamedTuple):
    """`^`, `$`, `\\b` or `\\B`."""

    text: str


class Backreference(NamedTuple):
    """What the group with this number captured."""

    number: int
    ignores_case: bool = False


class Sequence(NamedTuple):
    """One item after the other."""

    items: tuple[Node, ...]


class Choice(NamedTuple):
    """The first option that leads to a match."""

    options: tuple[Node, ...]


class Parenthesized(NamedTuple):
    """A capturing group or a lookaround. A plain `(?:…)` leaves no node."""

    opening: str  # "(", "(?=", "(?!", "(?<=" or "(?<!"
    body: Node
    number: int  # 0 for a lookaround


class Repeat(NamedTuple):
    """The body, from `least` to `most` times."""

    body: Node
    least: int
    most: float
    lazy: bool


Node = Chars | Anchor | Backreference | Sequence | Choice | Parenthesized | Repeat

_CONTROLS = {"b": 8, "t": 9, "n": 10, "v": 11, "f": 12, "r": 13}
_ANYTHING = Chars(invert(()))
_NOT_LINE_END = Chars(invert(LINE_ENDS))
_MULTILINE_ANCHORS = {"^": Parenthesized("(?<!", _NOT_LINE_END, 0), "$": Parenthesized("(?!", _NOT_LINE_END, 0)}
_SIGNS = {"*": (0, math.inf), "+": (1, math.inf), "?": (0, 1)}

# The closing `]` and `>` are optional, or each unclosed opening would scan the rest of the pattern again.
_CAPTURE_OPENINGS = re.compile(r"\\.|\[(?:[^\]\\]+|\\.)*+\]?|(\((?:\?<(?![=!])([^>]*+)>?|(?!\?)))", re.DOTALL)
_PLAIN_TEXT = re.compile(r"(?:[^\\^$.*+?()\[{|]|\\[!-/:-@\[\]^`{-~]){1,1000}(?![*+?{])")
_QUANTIFIER = re.compile(r"(?:([*+?])|\{([0-9]+)(,([0-9]*))?\})(\??)")
_GROUP = re.compile(r"\((?:\?<?[=!]|\?(?P<on>[ims]*)(?:-(?P<off>[ims]*))?:|\?<(?P<name>[^>]*)>|(?!\?))")
_NUMBERED_REFERENCE = re.compile(r"\\([1-9][0-9]*)")
_NAMED_REFERENCE = re.compile(r"\\k<([^>]*)>")
_CODED_UNIT = re.compile(r"x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|([0-3][0-7]{0,2}|[4-7][0-7]?)")
_CONTROL = re.compile(r"c([a-zA-Z])")
_CONTROL_IN_CLASS = re.compile(r"c([a-zA-Z0-9_])")
_NAME_ESCAPE = re.compile(r"\\u(?:([0-9a-fA-F]{4})|\{(10[0-9a-fA-F]{4}|[0-9a-fA-F]{1,5})\})")


@functools.lru_cache(1024)
def _literal(character: str) -> Chars:
    return Chars(single(ord(character)))


@functools.lru_cache(1024)
def _caseless_literal(character: str) -> Chars:
    return Chars(with_other_cases(single(ord(character))))


def _count(digits: str) -> int:
    significant = digits.lstrip("0")[:11]
    return min(int(significant or "0"), _MAX_COUNT)


def _group_name(written: str) -> str:
    name = _NAME_ESCAPE.sub(lambda found: chr(int(found[1] or found[2], 16)), written)
    return name.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class PatternParser:
    """Reads a pattern into `tree`, in linear time. Raises ValueError with the cause and the place."""

    def __init__(self, source: str) -> None:
        self._text = utf16_units(source)
        self._at = 0
        self._modifiers: frozenset[str] = frozenset()
        self._captures_so_far = 0
        self._capture_count = 0
        self._numbers_by_name: dict[str, int] = {}
        self.has_backreference = False
        self.ignores_case = False  # anywhere
        self.wide_sets = 0  # Sets that reach beyond ASCII take `re` far longer to compile than anything else.
        self.wide_set_members = 0
        has_duplicate_name = "(" in source and self._count_captures()
        self.tree = self._choice(0)
        if self._at < len(self._text):
            self._refuse("unmatched ')'")
        if has_duplicate_name:
            raise ValueError("two groups have the same name")

    def _count_captures(self) -> bool:
        """Look ahead, since a reference may come before its group. Returns whether a name is used twice."""
        named_count = 0
        for found in _CAPTURE_OPENINGS.finditer(self._text):
            opening, name = found.groups()
            if opening:
                self._capture_count += 1
            if name:
                named_count += 1
                self._numbers_by_name[_group_name(name)] = self._capture_count
        return named_count > len(self._numbers_by_name)

    def _refuse(self, cause: str) -> NoReturn:
        raise ValueError(f"{cause} at character {min(self._at + 1, len(self._text))}")

    def _peek(self, ahead: int = 0) -> str:
        return self._text[self._at + ahead : self._at + ahead + 1]

    def _skip(self, character: str) -> bool:
        found = self._text.startswith(character, self._at)
        if found:
            self._at += 1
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
        while (character := self._peek()) not in ("", "|", ")"):
            if character in "^$" or self._text.startswith((r"\b", r"\B"), self._at):
                items.append(self._anchor())
            elif plain := self._take(_PLAIN_TEXT):
                items += self._literals(plain[0].replace("\\", ""))
            elif character == "(" and self._text.startswith(("(?<=", "(?<!"), self._at):  # It cannot be repeated.
                items.append(self._group(depth))
            else:
                term = self._repeated(self._atom(depth))
                items += term.items if isinstance(term, Sequence) else [term]
        return Sequence(tuple(items))

    def _literals(self, text: str) -> list[Chars]:
        if "i" not in self._modifiers:
            return list(map(_literal, text))
        if not text.isascii():
            self.wide_sets += sum(not character.isascii() for character in text)
        return list(map(_caseless_literal, text))

    def _anchor(self) -> Node:
        text = self._text[self._at]
        if text == "\\":
            text += self._text[self._at + 1]
        self._at += len(text)
        if "m" in self._modifiers and text in _MULTILINE_ANCHORS:
            self.wide_sets += 1
            return _MULTILINE_ANCHORS[text]
        return Anchor(text)

    def _repeated(self, atom: Node) -> Node:
        found = self._take(_QUANTIFIER)
        if not found:
            return atom
        sign, least_digits, comma, most_digits, lazy = found.groups()
        if sign:
            least, most = _SIGNS[sign]
        elif most_digits:
            least, most = _count(least_digits), _count(most_digits)
        else:
            least = _count(least_digits)
            most = math.inf if comma else least
        if most < least:
            self._refuse("numbers out of order in {}")
        return Repeat(atom, least, most, bool(lazy))

    def _atom(self, depth: int) -> Node:
        character = self._text[self._at]
        if character == "(":
            return self._group(depth)
        if character == "[":
            return self._class()
        if character == ".":
            self._at += 1
            self.wide_sets += 1
            return _ANYTHING if "s" in self._modifiers else _NOT_LINE_END
        if character == "\\" and (ranges := ESCAPED_SETS.get(self._peek(1))):
            self._at += 2
            if ranges[-1][1] > 127:
                self.wide_sets += 1
            return Chars(ranges)
        if _QUANTIFIER.match(self._text, self._at):
            self._refuse("nothing to repeat")
        if reference := self._backreference():
            return reference
        ((unit, _),) = self._characters(in_class=False)
        return self._literals(chr(unit))[0]

    def _group(self, depth: int) -> Node:
        found = self._take(_GROUP)
        if not found:
            self._refuse("invalid group (to ignore case, write (?i:…) around the text)")
        name = found["name"]
        if name is not None and not _group_name(name).replace("$", "_").isidentifier():
            self._refuse("invalid group name")
        opening = found[0] if name is None else "("
        number = 0
        if opening == "(":
            self._captures_so_far += 1
            number = self._captures_so_far
        outer_modifiers = self._modifiers
        if found["on"] or found["off"] is not None:
            self._change_modifiers(found["on"], found["off"] or "")
        body = self._choice(depth + 1)
        self._modifiers = outer_modifiers
        if not self._skip(")"):
            self._refuse("missing ')'")
        return body if opening.endswith(":") else Parenthesized(opening, body, number)

    def _change_modifiers(self, on: str, off: str) -> None:
        letters = on + off
        if not letters or len(set(letters)) < len(letters):
            self._refuse("a modifier is missing or repeated")
        self._modifiers = self._modifiers.union(on).difference(off)
        if "i" in on:
            self.ignores_case = True

    def _backreference(self) -> Backreference | None:
        numbered = _NUMBERED_REFERENCE.match(self._text, self._at)
        if numbered and _count(numbered[1]) <= self._capture_count:
            self._at = numbered.end()
            number = _count(numbered[1])
        elif self._numbers_by_name and (named := self._take(_NAMED_REFERENCE)):
            number = self._numbers_by_name.get(_group_name(named[1])) or self._refuse("no group has that name")
        else:
            return None
        self.has_backreference = True
        return Backreference(number, ignores_case="i" in self._modifiers)

    def _class(self) -> Chars:
        self._skip("[")
        is_negated = self._skip("^")
        ranges: Ranges = ()
        unsorted: list[tuple[int, int]] = []
        while not self._skip("]"):
            unsorted += self._class_member()
            if len(unsorted) > _MAX_UNSORTED_RANGES:
                ranges = merge([*ranges, *unsorted])
                unsorted.clear()
        ranges = merge([*ranges, *unsorted])
        if "i" in self._modifiers:
            ranges = with_other_cases(ranges)
        if ranges and ranges[-1][1] > 127:
            members = member_count(ranges)
            self.wide_sets += _CASELESS_SET_WEIGHT if "i" in self._modifiers else 1
            self.wide_set_members += min(members, UNIT_COUNT - members)
        return Chars(invert(ranges) if is_negated else ranges)

    def _class_member(self) -> Ranges:
        """A character, an escaped set, or a range."""
        first = self._characters(in_class=True)
        if self._peek(1) == "]" or not self._skip("-"):
            return first
        last = self._characters(in_class=True)
        if first in ESCAPED_SETS.values() or last in ESCAPED_SETS.values():
            return (*first, *single(ord("-")), *last)
        if first > last:
            self._refuse("range out of order")
        return ((first[0][0], last[0][0]),)

    def _characters(self, *, in_class: bool) -> Ranges:
        """One character, or what one escape stands for."""
        if not self._skip("\\"):
            character = self._peek() or self._refuse("missing ']'")
            self._at += 1
            return single(ord(character))
        if coded := self._take(_CODED_UNIT):
            return single(int(coded[3], 8) if coded[3] else int(coded[1] or coded[2], 16))
        character = self._peek() or self._refuse("nothing after '\\'")
        if character == "c":
            control = self._take(_CONTROL_IN_CLASS if in_class else _CONTROL)
            return single(ord(control[1]) % 32 if control else ord("\\"))
        if character == "k" and self._numbers_by_name:
            self._refuse("invalid named reference")
        self._at += 1
        return ESCAPED_SETS.get(character) or single(_CONTROLS.get(character, ord(character)))
