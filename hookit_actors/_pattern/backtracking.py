"""ECMAScript's matching rules, step by step. Slow, and only for the few patterns that `re` cannot express."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from hookit_actors._pattern.syntax import Anchor, Backreference, Chars, Choice, Group, Node, Repeat, Sequence

Captures = dict[int, str]  # never changed in place, so backtracking needs no undo
_Todo = tuple[Any, "_Todo"] | None  # the steps that are left, as a linked list
_State = tuple[_Todo, int, Captures]
_BOUNDARY = re.compile(r"\b", re.ASCII)


class _GroupEnd(NamedTuple):
    number: int
    start: int


class _RoundEnd(NamedTuple):
    repeat: Repeat
    rounds: int
    start: int


def _groups(node: Node) -> Iterator[int]:
    match node:
        case Sequence(nodes) | Choice(nodes):
            for each in nodes:
                yield from _groups(each)
        case Group(_, body, number):
            yield number
            yield from _groups(body)
        case Repeat(body):
            yield from _groups(body)


def _go_round(repeat: Repeat, rounds: int, todo: _Todo, at: int, captures: Captures) -> list[_State]:
    """Another round, leaving the loop, or both; the preferred one last."""
    leave = [(todo, at, captures)] if rounds >= repeat.least else []
    if rounds >= repeat.most:
        return leave
    inner = set(_groups(repeat.body)) if captures else ()
    kept = {number: text for number, text in captures.items() if number not in inner}
    again: _State = ((repeat.body, (_RoundEnd(repeat, rounds + 1, at), todo)), at, kept)
    return [again, *leave] if repeat.lazy else [*leave, again]


def _anchored(anchor: str, text: str, at: int) -> bool:
    if anchor in "^$":
        return at == (0 if anchor == "^" else len(text))
    return bool(_BOUNDARY.match(text, at)) == (anchor == r"\b")


def _step(node: Any, todo: _Todo, text: str, at: int, captures: Captures, back: bool) -> list[_State]:
    """The states that follow, the preferred one last."""
    match node:
        case Chars(ranges):
            index = at - back
            unit = ord(text[index]) if 0 <= index < len(text) else -1
            return [(todo, index + (not back), captures)] if any(low <= unit <= high for low, high in ranges) else []
        case Sequence(items):
            for item in items if back else reversed(items):
                todo = (item, todo)
        case Choice(options):
            return [((option, todo), at, captures) for option in reversed(options)]
        case Repeat():
            return _go_round(node, 0, todo, at, captures)
        case _RoundEnd(repeat, rounds, start):  # an optional round may not be empty
            return [] if at == start and rounds > repeat.least else _go_round(repeat, rounds, todo, at, captures)
        case Anchor(anchor) if not _anchored(anchor, text, at):
            return []
        case Backreference(number):
            again = captures.get(number, "")
            if not (text.endswith(again, 0, at) if back else text.startswith(again, at)):
                return []
            at += -len(again) if back else len(again)
        case Group("(", body, number):
            todo = (body, (_GroupEnd(number, at), todo))
        case _GroupEnd(number, start):
            captures = {**captures, number: text[min(start, at) : max(start, at)]}
        case Group(opening, body):
            seen = match_at(body, text, at, captures, back="<" in opening)
            if (seen is None) != ("!" in opening):
                return []
            captures = captures if seen is None else seen
    return [(todo, at, captures)]


def match_at(node: Node, text: str, at: int, captures: Captures, *, back: bool = False) -> Captures | None:
    states: list[_State] = [((node, None), at, captures)]
    while states:
        todo, at, captures = states.pop()
        if todo is None:
            return captures
        states += _step(todo[0], todo[1], text, at, captures, back)
    return None
