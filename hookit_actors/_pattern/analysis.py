"""What a pattern's tree tells before any search: what is superfluous, what must occur, and the worst-case cost."""

import math
from itertools import groupby

from hookit_actors._pattern.syntax import Anchor, Backreference, Chars, Choice, Group, Node, Repeat, Sequence

Needle = tuple[str, ...]  # one of these occurs in every subject that matches
_MAX_NEEDLES = 3
_MAX_ALTERNATIVES = 16
_HOPELESS = 1e30


def trimmed(node: Node, end: int) -> Node:
    """Drop the optional repeats at one end (0 or -1): `.*\\.env` is found wherever `\\.env` is, in linear time.

    Captures are lost, so this is for patterns without a backreference.
    """
    match node:
        case Repeat(body, least):
            return Repeat(body, least, least, False) if least else Sequence(())
        case Group("(", body):
            return trimmed(body, end)
        case Choice(options):
            return Choice(tuple(trimmed(option, end) for option in options))
        case Sequence(items):
            rest = list(items)
            while rest:
                edge = rest[end] = trimmed(rest[end], end)
                if not isinstance(edge, Sequence) or edge.items:
                    break
                del rest[end]
            return Sequence(tuple(rest))
    return node


def _literal(node: Node) -> str:
    match node:
        case Chars(((low, high),)) if low == high and not 0xD800 <= low <= 0xDFFF:
            return chr(low)
    return ""


def needles(node: Node) -> list[Needle]:
    """Texts without which the pattern cannot match, the most telling first."""
    found: list[Needle] = []
    match node:
        case Repeat(body, least) if least:
            found = needles(body)
        case Group("(" | "(?=" | "(?<=", body):
            found = needles(body)
        case Choice(options):
            each = [needles(option) for option in options]
            texts = tuple(text for best in each if best for text in best[0])
            found = [texts] if all(each) and len(texts) <= _MAX_ALTERNATIVES else []
        case Sequence(items):
            for literal, group in groupby(items, lambda item: bool(_literal(item))):
                run = list(group)
                found += [("".join(map(_literal, run)),)] if literal else [n for item in run for n in needles(item)]
    return sorted(found, key=lambda needle: -min(map(len, needle)))[:_MAX_NEEDLES]


def _is_anchored(node: Node) -> bool:
    match node:
        case Anchor("^"):
            return True
        case Sequence((first, *_)) | Group("(", first):
            return _is_anchored(first)
        case Choice(options):
            return all(map(_is_anchored, options))
    return False


def _attempt(node: Node, length: int) -> tuple[float, float]:
    """Upper bounds on the steps to try the node exhaustively at one place, and on the ways it can match there."""
    steps = ways = 1.0
    match node:
        case Backreference():
            steps += length
        case Group(opening, body):
            steps, ways = _attempt(body, length)
            steps, ways = steps + ways, ways if opening == "(" else 1
        case Choice(options):
            steps, ways = map(sum, zip(*(_attempt(option, length) for option in options), strict=True))
        case Sequence(items):
            for item in items:
                item_steps, item_ways = _attempt(item, length)
                steps, ways = min(steps + ways * item_steps, _HOPELESS), min(ways * item_ways, _HOPELESS)
        case Repeat(body, least, most):
            body_steps, body_ways = _attempt(body, length)
            rounds = min(most, least + length)
            branching = math.exp(min(rounds * math.log(body_ways), 100))
            steps, ways = (rounds + 1) * branching * body_steps, (rounds - least + 1) * branching
    return min(steps, _HOPELESS), min(ways, _HOPELESS)


def worst_steps(node: Node, length: int) -> float:
    """An upper bound on a backtracking search of `length` UTF-16 units."""
    steps, _ = _attempt(node, length)
    return steps + length if _is_anchored(node) else steps * (length + 1)
