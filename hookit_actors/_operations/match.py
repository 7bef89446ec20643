"""A Hook's `match`, compiled, and applying it to the Operations of a call."""

import bisect
import functools
import json
from collections.abc import Callable
from typing import Any, NamedTuple

from hookit_actors._operations.clause import Clause, PathTest, members, traits_of
from hookit_actors._operations.disk import Disk
from hookit_actors._operations.operation import UNKNOWN, Access, Operation, Surroundings
from hookit_actors._operations.path_list import PathSelector
from hookit_actors._pattern.pattern import Pattern

Search = Callable[[Pattern, str], bool]


class Match:
    """A valid `match`. `source` is its JSON, and `programs` the only programs that it can hold for, or None."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.clauses = tuple(map(Clause, members(json.loads(source))))
        self.has_paths = any(clause.paths for clause in self.clauses)
        self._for_any_program = [clause for clause in self.clauses if clause.programs is None]
        self._by_program: dict[str, list[Clause]] = {}
        for clause in self.clauses:
            for program in clause.programs or ():
                self._by_program.setdefault(program, self._for_any_program.copy()).append(clause)
        self.programs = None if self._for_any_program else frozenset(self._by_program)

    def __reduce__(self) -> tuple[object, ...]:
        return match_from_json, (self.source,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Match) and other.source == self.source

    def __hash__(self) -> int:
        return hash(self.source)

    @property
    def needed_words(self) -> list[tuple[str, ...]]:
        """As for a Clause."""
        by_clause = [clause.needed_words for clause in self.clauses]
        return [words for needed in by_clause for words in needed] if all(by_clause) else []

    def clauses_for(self, operation: Operation) -> list[Clause]:
        return self._by_program.get(operation.program, self._for_any_program)

    def needs_disk(self, operations: tuple[Operation, ...]) -> bool:
        """Whether the disk can change the answer for these Operations, which were read without it."""
        if not self.has_paths:
            return False
        for operation in operations:
            kinds = {access.kind for access in operation._details.accesses}
            for clause in self.clauses_for(operation) if kinds else ():
                has_such_paths = clause.paths and not any(kinds.isdisjoint(test.kinds) for test in clause.paths)
                if has_such_paths and clause.fits_words(operation):
                    return True
        return False


def compile_match(value: Any) -> Match:
    """Compile a `match` in which `match_problems` finds nothing wrong."""
    return match_from_json(json.dumps(value, default=dict))


@functools.lru_cache(maxsize=4096)
def match_from_json(source: str) -> Match:
    return Match(source)


class Matched(NamedTuple):
    """Whether a `match` holds, and the paths that it selected: absolute, each once, and in the call's order."""

    holds: bool
    paths: tuple[str, ...] = ()


_NO = Matched(holds=False)
_YES = Matched(holds=True)


class Matcher:
    """Applies any number of matches to one Event, for the Hooks of one project.

    `disk` is the one that the Operations were read with. `result` is the result's text, for a `tool_result`. Every
    pattern is searched for through `search`, and whatever that raises is passed on.
    """

    def __init__(
        self,
        operations: tuple[Operation, ...],
        surroundings: Surroundings,
        *,
        disk: Disk | None = None,
        result: str | None = None,
        search: Search = Pattern.search,
    ) -> None:
        self._operations = operations
        self._with_traits = [(operation, traits_of(operation)) for operation in operations]
        self._selector = PathSelector(surroundings, disk)
        self._result = result
        self._search = search
        self._in_result: dict[Pattern, bool] = {}
        self._feeders: dict[Clause, list[int]] = {}

    def apply(self, match: Match) -> Matched:
        holds = False
        selected: list[Access] = []
        for operation, traits in self._with_traits:
            for clause in match.clauses_for(operation):
                if clause.clues and clause.clues.isdisjoint(traits):
                    continue
                if not clause.fits_words(operation):
                    continue
                accesses = self._selected(clause.paths, operation)
                if accesses is None or not self._fits_the_rest(clause, operation, every_reading=False):
                    continue
                if not match.has_paths:
                    return _YES
                holds = True
                selected += accesses
        if not self._operations:
            clauses = [clause for clause in match.clauses if clause.needs_no_operation]
            holds = any(self._fits_the_rest(clause, Operation(), every_reading=False) for clause in clauses)
        if not holds:
            return _NO
        paths = [access.path for access in selected if access.is_argument and _can_be_passed(access.path)]
        return Matched(holds=True, paths=tuple(dict.fromkeys(paths)))

    def _selected(self, tests: tuple[PathTest, ...], operation: Operation) -> list[Access] | None:
        """The accesses that a clause's path keys select, or None if one of them selects nothing."""
        selected = []
        for kinds, paths in tests:
            accesses = operation._details.accesses
            found = [access for access in accesses if access.kind in kinds and self._selector.selects(paths, access)]
            if not found:
                return None
            selected += found
        return selected

    def _fits_the_rest(self, clause: Clause, operation: Operation, *, every_reading: bool) -> bool:
        """Whether `fedBy`, `text`, `result` and the rest of `unless` hold."""
        if clause.fed_by and not self._is_fed(clause, operation, every_reading):
            return False
        for exemption in clause.unless:
            fits_words = exemption.fits_words(operation, every_reading=not every_reading)
            if fits_words and self._fits_the_rest(exemption, operation, every_reading=not every_reading):
                return False
        if clause.text and not self._has_text(clause.text, operation):
            return False
        return not clause.result or any(map(self._is_in_result, clause.result))

    def _is_fed(self, clause: Clause, operation: Operation, every_reading: bool) -> bool:
        if not operation._details.feeders:
            return False
        if clause not in self._feeders:
            self._feeders[clause] = [
                index
                for index, other in enumerate(self._operations)
                if any(runs.ends(other, every_reading=every_reading) for runs in clause.fed_by)
            ]
        indexes = self._feeders[clause]
        return any(
            bisect.bisect_left(indexes, feeders.start) < bisect.bisect_left(indexes, feeders.stop)
            for feeders in operation._details.feeders
        )

    def _has_text(self, patterns: tuple[Pattern, ...], operation: Operation) -> bool:
        texts = operation._details.texts
        if operation.words:
            texts = (" ".join(operation.words), *texts)
        return any(self._search(pattern, text) for pattern in patterns for text in texts)

    def _is_in_result(self, pattern: Pattern) -> bool:
        if pattern not in self._in_result:
            self._in_result[pattern] = self._result is not None and self._search(pattern, self._result)
        return self._in_result[pattern]


def _can_be_passed(path: str) -> bool:
    return UNKNOWN not in path and "\0" not in path
