"""The keys of a clause, and a clause compiled.

`KEYS` is the only list of them. Matching, `unless`, validation, the schema and `hookit check` all work from its rows.
"""

import enum
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from hookit_actors._operations import criteria
from hookit_actors._operations.call_view import CallView
from hookit_actors._operations.criteria import Cost, Criterion, PathCriterion
from hookit_actors._operations.operation import Operation


def members(value: Any) -> tuple[Any, ...]:
    """Return a key's value as a list, since one value stands for a list of one."""
    return tuple(value) if isinstance(value, tuple | list) else (value,)


class Syntax(enum.Enum):
    """How a key's values are written, which decides how they are validated and checked."""

    COMMANDS = enum.auto()
    OPTIONS = enum.auto()
    GLOBS = enum.auto()
    PATTERNS = enum.auto()
    PATHS = enum.auto()
    HOSTS = enum.auto()
    TRUE = enum.auto()
    CLAUSES = enum.auto()


class ClauseKey(NamedTuple):
    """One key of a clause."""

    syntax: Syntax
    help: str  # what an editor shows, through the schema
    compile: Callable[[tuple[Any, ...], Mapping[str, Any]], Criterion]  # takes its values, and the whole clause
    needs_result: bool = False  # it looks at a tool's result, and not at an Operation

    @property
    def can_exempt(self) -> bool:
        """Whether it may stand in `unless`. A list with `!` may not: one harmless member would exempt the others."""
        return self.syntax not in (Syntax.PATHS, Syntax.HOSTS)


KEYS: dict[str, ClauseKey] = {
    "runs": ClauseKey(
        Syntax.COMMANDS,
        "The program and its first operands, each a glob: git push.",
        lambda values, _: criteria.RunsCriterion(values),
    ),
    "flags": ClauseKey(
        Syntax.OPTIONS,
        "An option that it has: -f, --force, -X=DELETE, or several together: -d -f.",
        lambda values, _: criteria.FlagsCriterion(values),
    ),
    "args": ClauseKey(
        Syntax.GLOBS,
        "A glob for an operand after the words of runs.",
        lambda values, clause: criteria.ArgsCriterion(values, members(clause.get("runs", ()))),
    ),
    "text": ClauseKey(
        Syntax.PATTERNS,
        "A JavaScript regular expression, searched in its words and its input, or in the text that is written.",
        lambda values, _: criteria.TextCriterion(values),
    ),
    "reads": ClauseKey(
        Syntax.PATHS,
        "Globs for a path that it reads. An entry with ! takes paths out again.",
        lambda values, _: PathCriterion(values, "reads"),
    ),
    "writes": ClauseKey(
        Syntax.PATHS,
        "Globs for a path that it writes or deletes. An entry with ! takes paths out again.",
        lambda values, _: PathCriterion(values, "writes", "deletes"),
    ),
    "overwrites": ClauseKey(
        Syntax.PATHS,
        "Globs for an existing file whose content it replaces or edits. An entry with ! takes paths out again.",
        lambda values, _: criteria.OverwritesCriterion(values),
    ),
    "deletes": ClauseKey(
        Syntax.PATHS,
        "Globs for a path that it deletes. An entry with ! takes paths out again.",
        lambda values, _: PathCriterion(values, "deletes"),
    ),
    "touches": ClauseKey(
        Syntax.PATHS,
        "Globs for a path that it reads, writes or deletes. An entry with ! takes paths out again.",
        lambda values, _: PathCriterion(values, "reads", "writes", "deletes"),
    ),
    "connects": ClauseKey(
        Syntax.HOSTS,
        "Globs for a network host that it names: *.example.com. An entry with ! takes hosts out again.",
        lambda values, _: criteria.ConnectsCriterion(values),
    ),
    "fedBy": ClauseKey(
        Syntax.COMMANDS,
        "What its input or one of its words comes from, written as runs is.",
        lambda values, _: criteria.FedByCriterion(values),
    ),
    "feeds": ClauseKey(
        Syntax.COMMANDS,
        "What its output goes to, written as runs is.",
        lambda values, _: criteria.FeedsCriterion(values),
    ),
    "unknown": ClauseKey(
        Syntax.TRUE,
        "Its program or an operand cannot be known without running something.",
        lambda *_: criteria.UnknownCriterion(),
    ),
    "result": ClauseKey(
        Syntax.PATTERNS,
        "A JavaScript regular expression, searched in a tool's result.",
        lambda values, _: criteria.ResultCriterion(values),
        needs_result=True,
    ),
    "unless": ClauseKey(
        Syntax.CLAUSES,
        "A clause that must not hold for the same Operation.",
        lambda values, _: _UnlessCriterion(values),
    ),
}


class Clause(Criterion):
    """All the keys of one valid clause, each of which must hold for the same Operation."""

    def __init__(self, keys: Mapping[str, Any]) -> None:
        compiled = [key.compile(members(keys[name]), keys) for name, key in KEYS.items() if name in keys]
        self._criteria = sorted(compiled, key=lambda criterion: criterion.cost)
        self.path_criteria = [criterion for criterion in compiled if isinstance(criterion, PathCriterion)]
        self.needs_result = any(KEYS[name].needs_result for name in keys)
        self.cost = self._criteria[-1].cost
        self.patterns = tuple(pattern for criterion in compiled for pattern in criterion.patterns)
        # Any criterion's traits would do. The first are the rarest: many calls read a file, and few run `git push`.
        self.needed_traits = next((each.needed_traits for each in self._criteria if each.needed_traits), None)

    def holds(self, operation: Operation, view: CallView, every_reading: bool) -> bool:
        for criterion in self._criteria:  # noqa: SIM110 - this runs dozens of times for each call
            if not criterion.holds(operation, view, every_reading):
                return False
        return True

    def needs_disk(self, operation: Operation, view: CallView) -> bool:
        """Whether it has path keys, and nothing short of the disk rules the Operation out."""
        if not self.path_criteria or not all(criterion.looked_at(operation) for criterion in self.path_criteria):
            return False
        return all(each.holds(operation, view, False) for each in self._criteria if each.cost < Cost.DISK)


class _UnlessCriterion(Criterion):
    def __init__(self, clauses: tuple[Mapping[str, Any], ...]) -> None:
        self._exemptions = sorted(map(Clause, clauses), key=lambda clause: clause.cost)
        self.cost = self._exemptions[-1].cost
        self.patterns = tuple(pattern for clause in self._exemptions for pattern in clause.patterns)

    def holds(self, operation: Operation, view: CallView, every_reading: bool) -> bool:
        return not any(clause.holds(operation, view, not every_reading) for clause in self._exemptions)
