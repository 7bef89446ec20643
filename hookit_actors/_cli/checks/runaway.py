"""Finding a text on which a pattern runs away.

The bound on a search's cost is far too loose to warn by, so it only picks suspects. A warning needs a witness that
really exceeds the Engine's time limit.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from hookit_actors import Engine
from hookit_actors._cli.trial import search
from hookit_actors._pattern.analysis import needles
from hookit_actors._pattern.pattern import Pattern
from hookit_actors._pattern.searching import Search
from hookit_actors._pattern.syntax import Chars, Choice, Node, Parenthesized, PatternParser, Repeat, Sequence

LENGTH = 1000  # of an ordinary long command
_SUSPECT_STEPS = 1e8
_ATTEMPTS = 60


class _Pump(NamedTuple):
    """A text that reaches a repeat, and a piece that keeps the repeat going."""

    lead: str
    piece: str


def _sample(node: Node, *, full: bool = False) -> str:
    """A short text that the node is likely to match. With `full`, optional parts occur once."""
    match node:
        case Chars(ranges) if ranges:
            inside = (each for each in "a1 /-" if any(low <= ord(each) <= high for low, high in ranges))
            return next(inside, chr(ranges[0][0]))
        case Sequence(items):
            return "".join(_sample(item, full=full) for item in items)
        case Choice(options):
            return _sample(options[0], full=full)
        case Parenthesized("(", body):
            return _sample(body, full=full)
        case Repeat(body, least):
            times = max(least, 1) if full else least
            return (_sample(body, full=full) * min(times, LENGTH))[:LENGTH]
    return ""


def _pumps(node: Node, lead: str) -> Iterator[_Pump]:
    """Some for each repeat in the node. `lead` is a text that reaches the node."""
    match node:
        case Sequence(items):
            for item in items:
                yield from _pumps(item, lead)
                lead += _sample(item)
        case Choice(options):
            for option in options:
                yield from _pumps(option, lead)
        case Parenthesized(_, body):
            yield from _pumps(body, lead)
        case Repeat(body, _, most):
            if most > 1:
                yield _Pump(lead, _sample(body))
                yield _Pump(lead, _sample(body, full=True))
                yield _Pump("", lead)
            yield from _pumps(body, lead)


def witness(engine: Engine, pattern: Pattern) -> str | None:
    """A text on which the search really runs out of time, if one is found."""
    if pattern.worst_steps(LENGTH) < _SUSPECT_STEPS:
        return None
    parsed = PatternParser(pattern.source)
    # An ending that spoils the match, with the literals whose absence would settle the search at once.
    literals = [needle[0] for needle in needles(parsed.tree, lower_case=parsed.ignores_case)]
    ending = "\n".join(["!\0", *literals, "\0"])
    pumps = dict.fromkeys(pump for pump in _pumps(parsed.tree, "") if pump.piece)
    for pump in islice(pumps, _ATTEMPTS):
        text = pump.lead + pump.piece * (LENGTH // len(pump.piece)) + ending
        if search(engine, Search((pattern.source,), text)).cause == "timeout":
            return text
    return None
