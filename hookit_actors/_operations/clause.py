"""One clause of a `match`, compiled, with the tests that need only the command's own words.

A command can have several readings, since a word after an option that is not described may or may not be its value.
A clause holds if it does under some reading, and an `unless` exempts only under every reading.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from hookit_actors._operations.globs import TextGlobs, has_wildcard
from hookit_actors._operations.operation import Operand, Operation, Option
from hookit_actors._operations.path_list import PathList
from hookit_actors._pattern.pattern import Pattern, compile_pattern

PATH_KEYS = {"reads": ("reads",), "writes": ("writes", "deletes"), "deletes": ("deletes",)}


def members(value: Any) -> tuple[Any, ...]:
    """A key's value as a list, since one value stands for a list of one."""
    return tuple(value) if isinstance(value, tuple | list) else (value,)


def traits_of(operation: Operation) -> set[str]:
    """An Operation's program, operands and kinds of access, among which a clause's `clues` are looked for."""
    details = operation._details
    return {operation.program, *[each.text for each in details.operands], *[each.kind for each in details.accesses]}


class Runs(NamedTuple):
    """One value of `runs` or `fedBy`."""

    name: str | None  # the program, if it has no wildcard
    literals: tuple[str, ...]  # its words that have no wildcard
    program: TextGlobs
    operands: tuple[TextGlobs, ...]

    def ends(self, operation: Operation, *, every_reading: bool = False) -> list[int]:
        """For each reading that has these words, the index of the next operand. Empty if it does not hold."""
        if not operation._details.is_command or not self.program.matches(operation.program):
            return []
        if not self.operands:
            return [0]
        ends = []
        counts = {0}  # how many of the words each reading has matched so far
        for index, operand in enumerate(operation._details.operands):
            advanced = {count + 1 for count in counts if self.operands[count].matches(operand.text)}
            if every_reading and len(advanced) < len(counts):
                return []
            counts = advanced if operand.certain else advanced | counts
            if len(self.operands) in counts:
                counts.remove(len(self.operands))
                ends.append(index + 1)
            if not counts:
                return ends
        return [] if every_reading else ends


class Flag(NamedTuple):
    """An option that `flags` asks for."""

    name: str
    value: TextGlobs | None

    def is_among(self, options: tuple[Option, ...], *, every_reading: bool) -> bool:
        for option in options:
            if option.name != self.name:
                continue
            if self.value is None:
                return True
            if option.value is not None and (option.certain or not every_reading) and self.value.matches(option.value):
                return True
        return False


class PathTest(NamedTuple):
    """A path key: the kinds of access that it looks at, and its list."""

    kinds: tuple[str, ...]
    paths: PathList


class Clause:
    def __init__(self, keys: Mapping[str, Any]) -> None:
        values = {key: members(value) for key, value in keys.items()}
        self.runs = tuple(map(_runs, values.get("runs", ())))
        self.flags = tuple(tuple(map(_flag, together.split())) for together in values.get("flags", ()))
        self.args = TextGlobs(values["args"]) if "args" in values else None
        self.unknown = "unknown" in values
        self.fed_by = tuple(map(_runs, values.get("fedBy", ())))
        self.text: tuple[Pattern, ...] = tuple(map(compile_pattern, values.get("text", ())))
        self.result: tuple[Pattern, ...] = tuple(map(compile_pattern, values.get("result", ())))
        self.paths = tuple(PathTest(kinds, PathList(values[key])) for key, kinds in PATH_KEYS.items() if key in values)
        exemptions = [Clause(exemption) for exemption in values.get("unless", ())]
        self.is_only_words = not (self.fed_by or self.text or self.result or self.paths or exemptions)
        # These are tried with the words, so that an exempt Operation needs no disk.
        self._unless_words = [exemption for exemption in exemptions if exemption.is_only_words]
        self.unless = [exemption for exemption in exemptions if not exemption.is_only_words]
        self.needs_no_operation = values.keys() - {"unless"} == {"result"}
        self._runs_by_name: dict[str | None, list[Runs]] = {}
        for runs in self.runs:
            self._runs_by_name.setdefault(runs.name, []).append(runs)
        # It cannot hold unless the Operation has one of these traits, which rules most clauses out in one step.
        clues = [runs.literals[-1] if runs.literals else None for runs in self.runs]
        if self.paths:
            self.clues = frozenset(self.paths[0].kinds)
        else:
            self.clues = frozenset(filter(None, clues)) if all(clues) else frozenset()

    @property
    def programs(self) -> frozenset[str] | None:
        """The only programs that it can hold for, or None if they cannot be listed."""
        names = frozenset(runs.name for runs in self.runs if runs.name is not None)
        return names if names and None not in self._runs_by_name else None

    @property
    def needed_words(self) -> list[tuple[str, ...]]:
        """It cannot hold unless an Operation's traits have all the words of one of these. Empty if that is unknown."""
        if self.runs and all(runs.literals for runs in self.runs):
            return [runs.literals for runs in self.runs]
        return [(kind,) for kind in self.paths[0].kinds] if self.paths else []

    def fits_words(self, operation: Operation, *, every_reading: bool = False) -> bool:
        """Whether `unknown`, `runs`, `args` and `flags` hold, and no `unless` that has only those keys does."""
        if not self._has_words(operation, every_reading):
            return False
        return not any(other._has_words(operation, not every_reading) for other in self._unless_words)

    def _has_words(self, operation: Operation, every_reading: bool) -> bool:
        if self.unknown and not operation.unknown:
            return False
        if self.flags and not self._has_flags(operation._details.options, every_reading):
            return False
        if not self.runs:
            return self._has_args(operation._details.operands, every_reading)
        for name in (operation.program, None):
            for runs in self._runs_by_name.get(name, ()):
                if ends := runs.ends(operation, every_reading=every_reading):
                    rest = operation._details.operands[ends[-1] if every_reading else ends[0] :]
                    if self._has_args(rest, every_reading):
                        return True
        return False

    def _has_flags(self, options: tuple[Option, ...], every_reading: bool) -> bool:
        names = {option.name for option in options}
        for together in self.flags:
            if together[0].name in names and all(
                flag.is_among(options, every_reading=every_reading) for flag in together
            ):
                return True
        return False

    def _has_args(self, operands: tuple[Operand, ...], every_reading: bool) -> bool:
        if self.args is None:
            return True
        return any(self.args.matches(operand.text) for operand in operands if operand.certain or not every_reading)


def _runs(value: str) -> Runs:
    program, *operands = value.split()
    name = None if has_wildcard(program) else program
    literals = [word for word in value.split() if not has_wildcard(word)]
    return Runs(
        name,
        tuple(literals),
        TextGlobs([program]),
        tuple(TextGlobs([operand]) for operand in operands),
    )


def _flag(flag: str) -> Flag:
    name, equals, value = flag.partition("=")
    return Flag(name, TextGlobs([value]) if equals else None)
