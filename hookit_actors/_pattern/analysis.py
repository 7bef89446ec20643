"""What a pattern's tree tells before any search: what must occur in the text, and the worst-case cost."""

import heapq
import math
from itertools import groupby
from typing import NamedTuple

from hookit_actors._pattern.syntax import Anchor, Backreference, Chars, Choice, Node, Parenthesized, Repeat, Sequence

Needle = tuple[str, ...]  # One of these occurs in every text that matches.
_MAX_NEEDLES = 3
_MAX_ALTERNATIVES = 16
_HOPELESS = 1e30


def _literal(node: Node, lower_case: bool) -> str:
    """The one character that the node matches, or nothing."""
    match node:
        case Chars(((low, high),)) if low == high and lower_case:
            return chr(low).lower() if low < 128 else ""  # Beyond ASCII, `lower` depends on the neighbours.
        case Chars(((low, high),)) if low == high and not 0xD800 <= low <= 0xDFFF:
            return chr(low)
        case Chars(((upper, upper_end), (lower, lower_end))) if lower_case and (upper, lower) == (upper_end, lower_end):
            return chr(lower) if lower < 128 and chr(upper).lower() == chr(lower) else ""
    return ""


def needles(node: Node, lower_case: bool = False) -> list[Needle]:
    """Texts without which the pattern cannot match, the most telling first.

    With `lower_case` they are to be looked for in `text.lower()`, which suits a pattern that ignores case.
    """
    found: list[Needle] = []
    match node:
        case Repeat(body, least) if least:
            return needles(body, lower_case)
        case Parenthesized("(" | "(?=" | "(?<=", body):
            return needles(body, lower_case)
        case Choice(options) if len(options) <= _MAX_ALTERNATIVES:
            of_options = [needles(option, lower_case) for option in options]
            texts = tuple(text for each in of_options if each for text in each[0])
            return [texts] if all(of_options) and len(texts) <= _MAX_ALTERNATIVES else []
        case Sequence(items):
            characters = [_literal(item, lower_case) for item in items]
            found += [("".join(run),) for is_literal, run in groupby(characters, bool) if is_literal]
            for item in items:
                if not isinstance(item, Chars | Anchor):
                    found += needles(item, lower_case)
    return heapq.nlargest(_MAX_NEEDLES, found, key=lambda needle: min(map(len, needle)))


def _may_be_empty(node: Node) -> bool:
    match node:
        case Chars():
            return False
        case Sequence(items):
            return all(map(_may_be_empty, items))
        case Choice(options):
            return any(map(_may_be_empty, options))
        case Parenthesized("(", body):
            return _may_be_empty(body)
        case Repeat(body, least):
            return least == 0 or _may_be_empty(body)
    return True


def has_empty_round(node: Node) -> bool:
    """Whether an optional round of a repeat could take no text.

    JavaScript refuses such a round and `re` accepts it, so their matches may end in different places.
    """
    match node:
        case Sequence(nodes) | Choice(nodes):
            return any(map(has_empty_round, nodes))
        case Parenthesized("(", body):
            return has_empty_round(body)
        case Repeat(body, least, most):
            return (most > least and _may_be_empty(body)) or has_empty_round(body)
    return False


def _is_anchored(node: Node) -> bool:
    match node:
        case Anchor("^"):
            return True
        case Sequence((first, *_)) | Parenthesized("(", first):
            return _is_anchored(first)
        case Choice(options):
            return all(map(_is_anchored, options))
    return False


class _Bounds(NamedTuple):
    """Upper bounds for a node at one place in the text."""

    steps: float  # to try it exhaustively
    ways: float  # in which it can match


_ONE_STEP = _Bounds(steps=1, ways=1)


def _cost(node: Node, length: int) -> _Bounds:
    steps = ways = 1.0
    match node:
        case Chars() | Anchor():
            return _ONE_STEP
        case Backreference():
            steps += length
        case Parenthesized(opening, body):
            inner = _cost(body, length)
            steps = inner.steps + inner.ways
            ways = inner.ways if opening == "(" else 1
        case Choice(options):
            costs = [_cost(option, length) for option in options]
            steps = sum(cost.steps for cost in costs)
            ways = sum(cost.ways for cost in costs)
        case Sequence(items):
            for item in items:
                inner = _cost(item, length)
                steps = min(steps + ways * inner.steps, _HOPELESS)
                ways = min(ways * inner.ways, _HOPELESS)
        case Repeat(body, least, most):
            inner = _cost(body, length)
            rounds = min(most, least + length)
            branching = math.exp(min(rounds * math.log(inner.ways), 100))
            steps = (rounds + 1) * branching * inner.steps
            ways = (rounds - least + 1) * branching
    return _Bounds(min(steps, _HOPELESS), min(ways, _HOPELESS))


def worst_steps(node: Node, length: int) -> float:
    """An upper bound on a backtracking search of `length` UTF-16 units."""
    steps = _cost(node, length).steps
    return steps + length if _is_anchored(node) else steps * (length + 1)
