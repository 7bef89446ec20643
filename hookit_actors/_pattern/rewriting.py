"""Changes to a pattern's tree that make a search faster."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from hookit_actors._pattern.characters import member_count, merge
from hookit_actors._pattern.syntax import Anchor, Chars, Choice, Node, Parenthesized, Repeat, Sequence

_Items = tuple[Node, ...]
_FEW_OPTIONS = 16
_MAX_FACTORING_DEPTH = 6  # Compiling recurses.


def trimmed(node: Node) -> Node:
    """Drop the optional repeats at both ends: `.*\\.env` is found wherever `\\.env` is, in linear time.

    The extent of a match and its captures are lost, so this is for a yes or no from a pattern without a backreference.
    """
    return _trim(_trim(node, at_start=True), at_start=False)


def _trim(node: Node, *, at_start: bool) -> Node:
    match node:
        case Repeat(body, least):
            return Repeat(body, least, least, lazy=False) if least else Sequence(())
        case Parenthesized("(", body):
            return _trim(body, at_start=at_start)
        case Choice(options):
            return Choice(tuple(_trim(option, at_start=at_start) for option in options))
        case Sequence(items):
            rest = list(reversed(items) if at_start else items)  # The end to trim is last.
            while rest:
                edge = _trim(rest.pop(), at_start=at_start)
                if not isinstance(edge, Sequence) or edge.items:
                    rest.append(edge)
                    break
            return Sequence(tuple(reversed(rest) if at_start else rest))
    return node


def factored(node: Node) -> Node:
    """Let the options of a long Choice share their beginnings, as in `a(?:b|c)` for `ab|ac`.

    A list of thousands of names then costs a search little more than one name does. Every match stays the same.
    """
    match node:
        case Choice(options) if len(options) > _FEW_OPTIONS:
            return _factor([each.items if isinstance(each, Sequence) else (each,) for each in options], depth=0)
        case Choice(options):
            return Choice(tuple(map(factored, options)))
        case Sequence(items):
            return Sequence(tuple(map(factored, items)))
        case Repeat(body) | Parenthesized("(" | "(?=" | "(?!", body):
            return node._replace(body=factored(body))
    return node


def _factor(options: list[_Items], depth: int) -> Node:
    if len(options) <= _FEW_OPTIONS or depth == _MAX_FACTORING_DEPTH:
        return Choice(tuple(map(Sequence, options)))
    branches: list[Node] = []
    for first_type, neighbours in groupby(options, lambda items: type(items[0]) if items else None):
        run = list(neighbours)
        if first_type in (Chars, Anchor):
            branches += [_branch(group, depth) for group in _by_first_item(run)]
        else:
            branches += map(Sequence, run)
    return Choice(tuple(branches))


def _by_first_item(options: list[_Items]) -> Iterable[list[_Items]]:
    """Group the options. Their order matters, unless no two groups can match at the same place."""
    groups = defaultdict(list)
    for items in options:
        groups[items[0]].append(items)
    sets = [first.ranges for first in groups if isinstance(first, Chars)]
    all_ranges = [each for ranges in sets for each in ranges]
    if sets and member_count(all_ranges) == member_count(merge(all_ranges)):
        return groups.values()
    return [list(neighbours) for _, neighbours in groupby(options, lambda items: items[0])]


def _branch(options: list[_Items], depth: int) -> Node:
    """One node for options that begin alike."""
    if len(options) == 1:
        return Sequence(options[0])
    shared = 0
    for column in zip(*options, strict=False):
        if not all(isinstance(item, Chars | Anchor) and item == column[0] for item in column):
            break
        shared += 1
    endings = _factor([items[shared:] for items in options], depth + 1)
    return Sequence((*options[0][:shared], endings))
