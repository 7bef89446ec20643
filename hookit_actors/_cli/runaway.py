"""Finding a text on which a pattern runs away.

The bound on a search's cost is far too loose to warn by, so it only picks suspects. A warning needs a witness that
really exceeds the Engine's time limit.
"""

from collections.abc import Iterator
from itertools import islice

from hookit_actors import Engine
from hookit_actors._cli.trial import search
from hookit_actors._pattern.analysis import needles
from hookit_actors._pattern.pattern import Pattern
from hookit_actors._pattern.syntax import Chars, Choice, Group, Node, Parser, Repeat, Sequence

LENGTH = 1000  # of an ordinary long command
_SUSPECT_STEPS = 1e8
_ATTEMPTS = 60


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
        case Group("(", body):
            return _sample(body, full=full)
        case Repeat(body, least):
            return (_sample(body, full=full) * min(max(least, full), LENGTH))[:LENGTH]
    return ""


def _pumps(node: Node, lead: str) -> Iterator[tuple[str, str]]:
    """Texts that reach a repeat, each with a piece that keeps it going."""
    match node:
        case Sequence(items):
            for item in items:
                yield from _pumps(item, lead)
                lead += _sample(item)
        case Choice(options):
            for option in options:
                yield from _pumps(option, lead)
        case Group(_, body):
            yield from _pumps(body, lead)
        case Repeat(body, _, most):
            if most > 1:
                yield from ((lead, _sample(body)), (lead, _sample(body, full=True)), ("", lead))
            yield from _pumps(body, lead)


def witness(engine: Engine, pattern: Pattern) -> str | None:
    if pattern.worst_steps(LENGTH) < _SUSPECT_STEPS:
        return None
    tree = Parser(pattern.source).tree
    # An ending that spoils the match, with the literals whose absence would settle the search at once.
    ending = "!\0\n" + "\n".join(needle[0] for needle in needles(tree)) + "\n\0"
    for lead, piece in islice(dict.fromkeys(pump for pump in _pumps(tree, "") if pump[1]), _ATTEMPTS):
        text = lead + piece * (LENGTH // len(piece)) + ending
        if search(engine, ((pattern.source,), text)).cause == "timeout":
            return text
    return None
