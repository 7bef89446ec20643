"""Ways through the syntax tree. They keep their own stack, so no tree is too deep for them."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from hookit_actors._operations.bash.tree import (
    CommandSubstitution,
    Heredoc,
    ProcessSubstitution,
    Script,
    SimpleCommand,
    Text,
    Word,
)

_Node = TypeVar("_Node")


def substitutions(word: Word) -> Iterator[CommandSubstitution | ProcessSubstitution]:
    """The outermost substitutions of a word, in order. Those in a parameter, arithmetic or an array count."""
    return _find(word.parts, (CommandSubstitution, ProcessSubstitution), look_inside=False)


def simple_commands(script: Script) -> Iterator[SimpleCommand]:
    """Every simple command at any depth. Each comes before those in its own words."""
    return _find(script, (SimpleCommand,), look_inside=True)


def nodes(script: Script) -> Iterator[object]:
    """Every record at any depth, and the tuples that list them. Each comes before those inside it."""
    return _find(script, (tuple,), look_inside=True)


def _find(roots: Iterable[object], kinds: tuple[type[_Node], ...], *, look_inside: bool) -> Iterator[_Node]:
    stack = list(roots)[::-1]
    while stack:
        node = stack.pop()
        if isinstance(node, kinds):
            yield node
            if not look_inside:
                continue
        if isinstance(node, Heredoc):
            stack.append(node.body)
        elif isinstance(node, tuple) and not isinstance(node, Text):  # Every other record is a tuple of its fields.
            stack += reversed(node)
