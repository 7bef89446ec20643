"""What is known of the shell that would run a script: its folder, its variables and its functions."""

from __future__ import annotations

from typing import NamedTuple

from hookit_actors._operations.bash.tree import Command
from hookit_actors._operations.operation import UNKNOWN, Surroundings


class Value(NamedTuple):
    """A word after expansion. Where a part cannot be known, `text` has its source and `marked` has UNKNOWN."""

    text: str
    marked: str
    pattern: str | None = None  # the word as a glob, if it has a wildcard
    feeders: tuple[range, ...] = ()  # the indexes of the Operations whose output is in it
    printed: str | None = None  # if it is just a substitution, the part of its output that `echo` or a heredoc gives

    @property
    def is_known(self) -> bool:
        return UNKNOWN not in self.marked

    def after(self, separator: str) -> Value:
        """What follows the first separator."""
        return Value(self.text.partition(separator)[2], self.marked.partition(separator)[2], None, self.feeders)


def literal(text: str) -> Value:
    return Value(text, text)


def unknown(source: str) -> Value:
    return Value(source, UNKNOWN)


def joined(values: list[Value] | tuple[Value, ...], separator: str) -> Value:
    text = separator.join([value.text for value in values])
    marked = separator.join([value.marked for value in values])
    feeders = {feeder: None for value in values for feeder in value.feeders}
    return Value(text, marked, None, tuple(feeders))


class Shell:
    """The state of one shell. Each variable is a list, as an array is, and `@` holds the script's arguments."""

    __slots__ = ("cwd", "exported", "folder_stack", "functions", "is_remote", "variables")

    def __init__(self, cwd: str, variables: dict[str, tuple[Value, ...]], *, is_remote: bool = False) -> None:
        self.cwd = cwd
        self.variables = variables
        self.is_remote = is_remote
        self.exported = set(variables)
        self.functions: dict[str, Command] = {}
        self.folder_stack: list[str] = []

    @classmethod
    def started_in(cls, surroundings: Surroundings) -> Shell:
        home = literal(surroundings.home or UNKNOWN)
        return cls(surroundings.cwd, {"HOME": (home,), "TMPDIR": (literal(surroundings.tmpdir),)})

    @classmethod
    def remote(cls) -> Shell:
        """A shell on another machine or in a container."""
        return cls(UNKNOWN, {}, is_remote=True)

    @property
    def size(self) -> int:
        """How much there is to copy."""
        return len(self.variables) + len(self.exported) + len(self.functions) + len(self.folder_stack)

    def subshell(self) -> Shell:
        """A copy, whose changes this shell does not see."""
        copy = Shell(self.cwd, self.variables.copy(), is_remote=self.is_remote)
        copy.exported = self.exported.copy()
        copy.functions = self.functions.copy()
        copy.folder_stack = self.folder_stack.copy()
        return copy

    def child(self) -> Shell:
        """What a program that this shell starts inherits."""
        variables = {name: values for name, values in self.variables.items() if name in self.exported}
        return Shell(self.cwd, variables, is_remote=self.is_remote)

    def export(self, name: str, value: Value) -> None:
        self.variables[name] = (value,)
        self.exported.add(name)

    def forget(self, name: str) -> None:
        self.variables[name] = (unknown(f"${name}"),)

    def text_of(self, name: str) -> str:
        values = self.variables.get(name)
        return values[0].marked if values else UNKNOWN

    def merge(self, other: Shell) -> None:
        """Keep what holds whether the script went this shell's way or the other's."""
        if other.cwd != self.cwd:
            self.cwd = UNKNOWN
        self.merge_variables(other)
        self.exported |= other.exported
        self.functions |= other.functions

    def merge_variables(self, other: Shell) -> None:
        if self.variables == other.variables:
            return  # the usual case, and far quicker to find out than by the loop
        for name, values in other.variables.items():
            if self.variables.setdefault(name, values) != values:
                self.forget(name)
