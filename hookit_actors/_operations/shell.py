"""What is known of the shell that would run a script: its folder, its variables and its functions."""

from __future__ import annotations

from typing import NamedTuple

from hookit_actors._operations.bash.limits import ScriptTooComplex
from hookit_actors._operations.bash.tree import Command
from hookit_actors._operations.operation import UNKNOWN, Surroundings
from hookit_actors._operations.shared_map import SharedMap

_MAX_FOLDERS = 64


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


class ShellState:
    """The state of one shell. Each variable is a list, as an array is.

    `cwd` is its folder if every `cd` has succeeded. It may also be in one of `other_folders`, where a failed `cd` has
    left it. The last command's failure is kept apart in `folders_if_failed`, since `&&` can still rule that out.
    """

    def __init__(self, cwd: str, *, is_remote: bool = False) -> None:
        self.cwd = cwd
        self.other_folders: tuple[str, ...] = ()
        self.folders_if_failed: tuple[str, ...] = ()
        self.folder_stack: tuple[str, ...] = ()
        self.is_remote = is_remote
        self.exits_on_error = False  # `set -e`
        self.absent_file: str | None = None  # where the condition of the current branch has found no file
        self.arguments: tuple[Value, ...] | None = None  # `$@`, if it is known
        self.functions: SharedMap[Command] = SharedMap()
        self._variables: SharedMap[tuple[Value, ...] | None] = SharedMap()
        self._exported: SharedMap[tuple[Value, ...] | None] = SharedMap()

    @classmethod
    def started_in(cls, surroundings: Surroundings) -> ShellState:
        shell = cls(surroundings.cwd)
        shell.export("HOME", literal(surroundings.home or UNKNOWN))
        shell.export("TMPDIR", literal(surroundings.tmpdir))
        return shell

    @classmethod
    def remote(cls) -> ShellState:
        """Return a shell on another machine or in a container."""
        return cls(UNKNOWN, is_remote=True)

    def subshell(self) -> ShellState:
        """Return a copy, whose changes this shell does not see."""
        subshell = ShellState.__new__(ShellState)  # `copy.copy` takes several times as long
        subshell.__dict__.update(self.__dict__)
        subshell.functions = self.functions.copy()
        subshell._variables = self._variables.copy()
        subshell._exported = self._exported.copy()
        return subshell

    def child(self) -> ShellState:
        """Return what a program that this shell starts inherits."""
        child = ShellState(self.cwd, is_remote=self.is_remote)
        child._variables = self._exported.copy()
        child._exported = self._exported.copy()
        return child

    def values_of(self, name: str) -> tuple[Value, ...] | None:
        """Return a variable's values, or None if the script has not set it."""
        return self._variables.get(name)

    def text_of(self, name: str) -> str:
        values = self.values_of(name)
        return values[0].marked if values else UNKNOWN

    def assign(self, name: str, values: tuple[Value, ...]) -> None:
        self._variables[name] = values
        if name in self._exported:
            self._exported[name] = values

    def export(self, name: str, value: Value | None = None) -> None:
        if value:
            self._variables[name] = (value,)
        self._exported[name] = self._variables.get(name)

    def forget(self, name: str) -> None:
        self.assign(name, (unknown(f"${name}"),))

    def may_also_be_in(self, *folders: str) -> None:
        others = dict.fromkeys((*self.other_folders, *folders))
        others.pop(self.cwd, None)
        if len(others) >= _MAX_FOLDERS:
            raise ScriptTooComplex(
                f"its `cd`s may fail and leave it in any of more than {_MAX_FOLDERS} folders; put `&&` after each"
            )
        self.other_folders = tuple(others)

    def take_folders_if_failed(self) -> tuple[str, ...]:
        folders = self.folders_if_failed
        self.folders_if_failed = ()
        return folders

    def go_on_regardless(self) -> None:
        """Note that the next command runs whether or not the last one has failed."""
        if self.folders_if_failed:
            self.may_also_be_in(*self.take_folders_if_failed())

    def differs_from(self, other: ShellState) -> bool:
        folders = (self.cwd, self.other_folders, self.folders_if_failed)
        if folders != (other.cwd, other.other_folders, other.folders_if_failed):
            return True
        return self.arguments != other.arguments or bool(self._variables.differences(other._variables))

    def merge(self, other: ShellState) -> None:
        """Keep what holds whether the script went this shell's way or the other's."""
        if other.cwd != self.cwd:
            self.cwd = UNKNOWN
        self.may_also_be_in(*other.other_folders, *other.folders_if_failed)
        self.exits_on_error &= other.exits_on_error
        self.merge_variables(other)
        for name in self._exported.differences(other._exported):
            self.export(name)
        for name in self.functions.differences(other.functions):
            if body := other.functions.get(name):
                self.functions[name] = body

    def merge_variables(self, other: ShellState) -> None:
        if self.arguments != other.arguments:
            self.arguments = None
        for name in self._variables.differences(other._variables):
            values = other.values_of(name)
            if values is not None and self.values_of(name) is None:
                self.assign(name, values)
            elif values is not None:
                self.forget(name)
