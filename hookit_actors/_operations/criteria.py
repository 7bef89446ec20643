"""What each key of a clause asks of an Operation.

A command can have several readings, since a word after an option that is not described may or may not be its value.
A clause holds if it does under some reading, and an `unless` exempts only under every reading.
"""

import abc
import enum
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hookit_actors._operations.call_view import HOSTS_TRAIT, UNKNOWN_TRAIT, CallView
from hookit_actors._operations.case import folded, program_as_found
from hookit_actors._operations.globs import TextGlobs, has_wildcard
from hookit_actors._operations.hosts import HostList
from hookit_actors._operations.operation import Access, AccessKind, Operation, Option
from hookit_actors._operations.path_list import PathList
from hookit_actors._pattern.pattern import Pattern, compile_pattern


class Cost(enum.IntEnum):
    """What it takes to apply a criterion. A clause tries its cheapest criteria first."""

    WORDS = enum.auto()
    DISK = enum.auto()
    SEARCH = enum.auto()


class Criterion(abc.ABC):
    """One key of a clause, compiled."""

    cost = Cost.WORDS

    needed_traits: frozenset[str] | None = None
    """It cannot hold unless some Operation of the call has one of these traits. None if there is no such set."""

    patterns: tuple[Pattern, ...] = ()
    """The patterns that it searches for, which a worker compiles ahead."""

    @abc.abstractmethod
    def holds(self, operation: Operation, view: CallView, every_reading: bool) -> bool:
        """Whether it holds under some reading of the Operation's words, or else under every one."""


class _CommandGlob:
    """One value of `runs` or `fedBy`, such as `aws * delete-*`."""

    def __init__(self, value: str) -> None:
        program, *operands = value.split()
        program = program_as_found(program)
        literals = [word for word in value.split() if not has_wildcard(word)]
        self.program = program
        self.name = None if has_wildcard(program) else program
        self.trait = folded(literals[-1]) if literals else None  # `push` is rarer than `git`
        self._program_glob = TextGlobs([program])
        self._operands = [TextGlobs([operand]) for operand in operands]

    def end(self, operation: Operation, every_reading: bool) -> int | None:
        """Return the index of the first operand after these words, or None if the Operation does not have them."""
        if not any(map(self._program_glob.matches, operation._details.names)):
            return None
        if not self._operands:
            return 0
        counts = {0}  # how many of the words each reading has matched so far
        for index, operand in enumerate(operation._details.operands):
            advanced = {count + 1 for count in counts if self._operands[count].matches(operand.text)}
            if every_reading and len(advanced) < len(counts):
                return None
            counts = advanced if operand.certain else advanced | counts
            if len(self._operands) in counts:
                counts.remove(len(self._operands))
                if not every_reading or not counts:
                    return index + 1
            if not counts:
                return None
        return None


class RunsCriterion(Criterion):
    def __init__(self, values: Sequence[str]) -> None:
        globs = list(map(_CommandGlob, values))
        self._programs = TextGlobs(glob.program for glob in globs)  # one test, which most Operations fail
        self._by_name: dict[str | None, list[_CommandGlob]] = {}
        for glob in globs:
            self._by_name.setdefault(glob.name, []).append(glob)
        if all(glob.trait for glob in globs):
            self.needed_traits = frozenset(glob.trait for glob in globs if glob.trait)

    def ends(self, operation: Operation, every_reading: bool) -> Iterator[int]:
        """For each value that the Operation runs, yield the index of the first operand after its words."""
        for name in (*operation._details.names, None):
            for glob in self._by_name.get(name, ()):
                if (end := glob.end(operation, every_reading)) is not None:
                    yield end

    def may_run(self, operation: Operation) -> bool:
        return next(self.ends(operation, every_reading=False), None) is not None

    def surely_runs(self, operation: Operation) -> bool:
        return next(self.ends(operation, every_reading=True), None) is not None

    def holds(self, operation: Operation, view: CallView, every_reading: bool) -> bool:
        if not any(map(self._programs.matches, operation._details.names)):
            return False
        return self.surely_runs(operation) if every_reading else self.may_run(operation)


class FedByCriterion(Criterion):
    def __init__(self, values: Sequence[str]) -> None:
        self._feeder = RunsCriterion(values)
        self.needed_traits = self._feeder.needed_traits

    def holds(self, operation: Operation, view: CallView, every_reading: bool) -> bool:
        return view.is_fed(operation, self._feeder.surely_runs if every_reading else self._feeder.may_run)


class FeedsCriterion(Criterion):
    def __init__(self, values: Sequence[str]) -> None:
        self._receiver = RunsCriterion(values)
        self.needed_traits = self._receiver.needed_traits

    def holds(self, operation: Operation, view: CallView, every_reading: bool) -> bool:
        return view.feeds(operation, self._receiver.surely_runs if every_reading else self._receiver.may_run)


class ArgsCriterion(Criterion):
    """It looks only at the operands after the words of the clause's `runs`."""

    def __init__(self, globs: Sequence[str], runs: Sequence[str]) -> None:
        self._globs = TextGlobs(globs)
        self._runs = RunsCriterion(runs) if runs else None

    def holds(self, operation: Operation, view: CallView, every_reading: bool) -> bool:
        start = min(self._runs.ends(operation, every_reading), default=None) if self._runs else 0
        if start is None:
            return False
        operands = operation._details.operands[start:]
        return any(self._globs.matches(operand.text) for operand in operands if operand.certain or not every_reading)


class _Flag(NamedTuple):
    """An option that `flags` asks for."""

    name: str
    value: TextGlobs | None

    @classmethod
    def parse(cls, flag: str) -> "_Flag":
        name, equals, value = flag.partition("=")
        return cls(name, TextGlobs([value]) if equals else None)

    def is_among(self, options: tuple[Option, ...], every_reading: bool) -> bool:
        for option in options:
            if option.name != self.name:
                continue
            if self.value is None:
                return True
            if option.value is not None and (option.certain or not every_reading) and self.value.matches(option.value):
                return True
        return False


class FlagsCriterion(Criterion):
    def __init__(self, values: Sequence[str]) -> None:
        self._alternatives = [list(map(_Flag.parse, together.split())) for together in values]
        self.needed_traits = frozenset(folded(together[0].name) for together in self._alternatives)

    def holds(self, operation: Operation, view: CallView, every_reading: bool) -> bool:
        options = operation._details.options
        names = {option.name for option in options}
        return any(
            together[0].name in names and all(flag.is_among(options, every_reading) for flag in together)
            for together in self._alternatives
        )


class UnknownCriterion(Criterion):
    needed_traits = frozenset({UNKNOWN_TRAIT})

    def holds(self, operation: Operation, view: CallView, every_reading: bool) -> bool:
        return operation.unknown


class PathCriterion(Criterion):
    cost = Cost.DISK

    def __init__(self, entries: Sequence[str], *kinds: AccessKind) -> None:
        self._paths = PathList(entries)
        self._kinds = kinds
        self.needed_traits = frozenset(kinds)

    def looked_at(self, operation: Operation) -> list[Access]:
        return [access for access in operation._details.accesses if access.kind in self._kinds]

    def selected(self, operation: Operation, view: CallView) -> list[Access]:
        return [access for access in self.looked_at(operation) if view.paths.selects(self._paths, access)]

    def holds(self, operation: Operation, view: CallView, every_reading: bool) -> bool:
        return bool(self.selected(operation, view))


class OverwritesCriterion(PathCriterion):
    """Making a new file or adding to one loses nothing, so neither counts."""

    def __init__(self, entries: Sequence[str]) -> None:
        super().__init__(entries, "writes")

    def looked_at(self, operation: Operation) -> list[Access]:
        return [access for access in super().looked_at(operation) if not access.keeps_content]

    def selected(self, operation: Operation, view: CallView) -> list[Access]:
        return [access for access in super().selected(operation, view) if view.may_exist(access.path)]


class ConnectsCriterion(Criterion):
    needed_traits = frozenset({HOSTS_TRAIT})

    def __init__(self, entries: Sequence[str]) -> None:
        self._hosts = HostList(entries)

    def holds(self, operation: Operation, view: CallView, every_reading: bool) -> bool:
        return any(map(self._hosts.selects, operation._details.hosts))


class _PatternCriterion(Criterion):
    cost = Cost.SEARCH

    def __init__(self, sources: Sequence[str]) -> None:
        self.patterns = tuple(map(compile_pattern, sources))


class TextCriterion(_PatternCriterion):
    def holds(self, operation: Operation, view: CallView, every_reading: bool) -> bool:
        texts = operation._details.texts
        if operation.words:
            texts = (" ".join(operation.words), *texts)
        return any(view.search(pattern, text) for pattern in self.patterns for text in texts)


class ResultCriterion(_PatternCriterion):
    def holds(self, operation: Operation, view: CallView, every_reading: bool) -> bool:
        return any(map(view.is_in_result, self.patterns))
