"""A Hook's `match`, compiled, and applying it to a call."""

import functools
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from hookit_actors._operations.call_view import CallView
from hookit_actors._operations.clause import Clause, members
from hookit_actors._operations.operation import UNKNOWN, Access, Operation
from hookit_actors._operations.path_list import PathList


class Matched(NamedTuple):
    """Whether a `match` holds, and the paths that it selected: absolute, each once, and in the call's order."""

    holds: bool
    paths: tuple[str, ...] = ()


class Match:
    """A valid `match`, with the paths that it is not to see. Make one with `compile_match`."""

    source: str
    """JSON from which `match_from_json` makes it again, in any process."""

    needed_traits: frozenset[str] | None
    """It cannot hold unless `traits_of` some Operation, read without the disk, has one of these.

    None if there is no such set, as for a match that has only `text`.
    """

    def __init__(self, source: str) -> None:
        written, excepted = json.loads(source)
        self.source = source
        self._clauses = tuple(map(Clause, members(written)))
        self.has_paths = any(clause.path_criteria for clause in self._clauses)
        self._excepted = PathList(excepted, exempts=True) if excepted and self.has_paths else None
        self.patterns = tuple(pattern for clause in self._clauses for pattern in clause.patterns)
        traits = [clause.needed_traits for clause in self._clauses]
        self.needed_traits = frozenset().union(*filter(None, traits)) if all(traits) else None

    def __reduce__(self) -> tuple[object, ...]:
        return match_from_json, (self.source,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Match) and other.source == self.source

    def __hash__(self) -> int:
        return hash(self.source)

    def apply(self, view: CallView) -> Matched:
        clauses = self._clauses_for(view)
        if not view.operations:
            # `result` alone holds for any tool, even one whose call has no Operation.
            return Matched(any(clause.needs_result and clause.holds(Operation(), view, False) for clause in clauses))
        holds = False
        selected: list[Access] = []
        for operation in view.operations if clauses else ():
            seen = view.without_paths(operation, self._excepted) if self._excepted else operation
            for clause in clauses:
                if not clause.holds(seen, view, False):
                    continue
                if not self.has_paths:
                    return Matched(holds=True)
                holds = True
                for criterion in clause.path_criteria:
                    selected += criterion.selected(seen, view)
        paths = [access.path for access in selected if access.is_argument and _can_be_passed(access.path)]
        return Matched(holds, tuple(dict.fromkeys(paths)))

    def needs_disk(self, view: CallView) -> bool:
        """Whether the disk can change the answer for a call that was read without it."""
        clauses = self._clauses_for(view)
        return any(clause.needs_disk(operation, view) for clause in clauses for operation in view.operations)

    def _clauses_for(self, view: CallView) -> list[Clause]:
        """Return the clauses that the call's traits do not rule out."""
        return [
            clause
            for clause in self._clauses
            if clause.needed_traits is None or not clause.needed_traits.isdisjoint(view.traits)
        ]


def compile_match(value: Any, excepted: Sequence[str] = ()) -> Match:
    """Compile a `match` in which `match_problems` finds nothing wrong.

    Its path keys do not see the paths that the list `excepted` selects.
    """
    return match_from_json(json.dumps([value, list(excepted)], default=dict))


@functools.lru_cache(maxsize=4096)
def match_from_json(source: str) -> Match:
    return Match(source)


def _can_be_passed(path: str) -> bool:
    return UNKNOWN not in path and "\0" not in path
