"""ECMAScript's matching rules, step by step. Slow, and only for the few patterns that `re` cannot express."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from hookit_actors._pattern.characters import canonical_case
from hookit_actors._pattern.syntax import Anchor, Backreference, Chars, Choice, Node, Parenthesized, Repeat, Sequence

Captures = dict[int, str]  # never changed in place, so backtracking needs no undo
_Todo = tuple[Any, "_Todo"] | None  # the steps that are left, as a linked list
_State = tuple[_Todo, int, Captures]  # with the place in the text; a plain tuple, since each step makes one
_BOUNDARY = re.compile(r"\b", re.ASCII)


class MatchState(NamedTuple):
    """Where a match ends, and what its groups captured."""

    end: int
    captures: Captures


class _GroupEnd(NamedTuple):
    number: int
    start: int


class _RoundEnd(NamedTuple):
    repeat: Repeat
    rounds: int
    start: int


def _group_numbers(node: Node) -> Iterator[int]:
    match node:
        case Sequence(nodes) | Choice(nodes):
            for each in nodes:
                yield from _group_numbers(each)
        case Parenthesized(_, body, number):
            yield number
            yield from _group_numbers(body)
        case Repeat(body):
            yield from _group_numbers(body)


def _after_rounds(repeat: Repeat, rounds: int, todo: _Todo, at: int, captures: Captures) -> list[_State]:
    """Another round, leaving the loop, or both; the preferred one last."""
    leave = [(todo, at, captures)] if rounds >= repeat.least else []
    if rounds >= repeat.most:
        return leave
    inner = set(_group_numbers(repeat.body)) if captures else ()
    kept = {number: text for number, text in captures.items() if number not in inner}
    again: _State = ((repeat.body, (_RoundEnd(repeat, rounds + 1, at), todo)), at, kept)
    return [again, *leave] if repeat.lazy else [*leave, again]


def _anchor_holds(anchor: str, text: str, at: int) -> bool:
    if anchor in "^$":
        return at == (0 if anchor == "^" else len(text))
    return bool(_BOUNDARY.match(text, at)) == (anchor == r"\b")


def _occurs_at(captured: str, text: str, start: int, ignores_case: bool) -> bool:
    if start < 0:
        return False
    if not ignores_case:
        return text.startswith(captured, start)
    here = text[start : start + len(captured)]
    return list(map(canonical_case, here)) == list(map(canonical_case, captured))


def _step(node: Any, todo: _Todo, text: str, at: int, captures: Captures, backward: bool) -> list[_State]:
    """The states that follow, the preferred one last."""
    match node:
        case Chars(ranges):
            index = at - 1 if backward else at
            unit = ord(text[index]) if 0 <= index < len(text) else -1
            if not any(low <= unit <= high for low, high in ranges):
                return []
            at += -1 if backward else 1
        case Sequence(items):
            for item in items if backward else reversed(items):
                todo = (item, todo)
        case Choice(options):
            return [((option, todo), at, captures) for option in reversed(options)]
        case Repeat():
            return _after_rounds(node, 0, todo, at, captures)
        case _RoundEnd(repeat, rounds, start):  # An optional round may not be empty.
            return [] if at == start and rounds > repeat.least else _after_rounds(repeat, rounds, todo, at, captures)
        case Anchor(anchor) if not _anchor_holds(anchor, text, at):
            return []
        case Backreference(number, ignores_case):
            captured = captures.get(number, "")
            start = at - len(captured) if backward else at
            if not _occurs_at(captured, text, start, ignores_case):
                return []
            at = start if backward else start + len(captured)
        case Parenthesized("(", body, number):
            todo = (body, (_GroupEnd(number, at), todo))
        case _GroupEnd(number, start):
            captures = {**captures, number: text[min(start, at) : max(start, at)]}
        case Parenthesized(opening, body):
            found = match_at(body, text, at, captures, backward="<" in opening)
            is_negative = "!" in opening
            if bool(found) == is_negative:
                return []
            if found:
                captures = found.captures
    return [(todo, at, captures)]


def match_at(node: Node, text: str, at: int, captures: Captures, *, backward: bool = False) -> MatchState | None:
    states: list[_State] = [((node, None), at, captures)]
    while states:
        todo, at, captures = states.pop()
        if todo is None:
            return MatchState(at, captures)
        step, rest = todo
        states += _step(step, rest, text, at, captures, backward)
    return None
