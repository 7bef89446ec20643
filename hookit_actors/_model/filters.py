"""A Hook's filter, compiled."""

import time
from collections.abc import Iterator
from typing import Any, get_args

import attrs

from hookit_actors._model.codec import kind_of
from hookit_actors._model.jsonvalue import JsonObject
from hookit_actors._model.kinds import OutcomeName
from hookit_actors._model.text import quoted, suggestion
from hookit_actors._pattern.pattern import MAX_CHARACTERS, MAX_COMPILE_COST, Pattern, compile_pattern
from hookit_actors._pattern.searching import Search as Search

_RESULT_KEYS = ("event", "hookRef", "invocationId", "outcome", "code")
_OUTCOMES = get_args(OutcomeName)
_MAX_KEYS = 1_000
_MAX_VALUES = 20_000

# Quick searches add up, so one key gets only so many of them, and only so much time.
_QUICK_PATTERNS = 32
_QUICK_SECONDS = 0.002


@attrs.frozen
class Condition:
    """One key of a filter. It holds if any value is equal or any pattern is found."""

    key: str
    path: tuple[str, ...]
    values: frozenset[tuple[bool, Any]]  # see `typed`
    patterns: tuple[Pattern, ...]
    _sources: tuple[str, ...] = attrs.field(init=False, repr=False)

    @_sources.default
    def _sources_of_patterns(self) -> tuple[str, ...]:
        return tuple([pattern.source for pattern in self.patterns])

    def holds(self, value: Any, *, hurried: bool = False) -> bool | Search:
        """The answer, or the search that could take long and that a worker must make. With `hurried`, any could."""
        if not isinstance(value, str) or not self.patterns:
            return isinstance(value, str | int | float | None) and typed(value) in self.values
        if hurried:
            return Search(self._sources, value)
        if len(self.patterns) == 1:
            found = self.patterns[0].quick_search(value)
            return Search(self._sources, value) if found is None else found
        return self._search_each(value)

    def _search_each(self, text: str) -> bool | Search:
        undecided: tuple[str, ...] = ()
        started_at = time.perf_counter()
        cpu_deadline = None
        for index, pattern in enumerate(self.patterns):
            # The clock of CPU time is not moved by a busy machine, but it is slow to read, so it starts late.
            if cpu_deadline is None and time.perf_counter() - started_at > _QUICK_SECONDS:
                cpu_deadline = time.thread_time() + _QUICK_SECONDS
            if index == _QUICK_PATTERNS or (cpu_deadline and time.thread_time() > cpu_deadline):
                return Search(undecided + self._sources[index:], text)
            found = pattern.quick_search(text)
            if found:
                return True
            if found is None:
                undecided += (pattern.source,)
        return Search(undecided, text) if undecided else False


def typed(value: object) -> tuple[bool, Any]:
    """A scalar that is equal to another only within its JSON type. In Python `True == 1`."""
    return isinstance(value, bool), value


def _members(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def compile_filter(filter_: JsonObject, event: str) -> tuple[Condition, ...]:
    conditions = []
    for key, value in filter_.items():
        strings_are_patterns = (event, key) != ("hook_result", "outcome")
        values = []
        patterns = []
        for member in _members(value):
            if strings_are_patterns and isinstance(member, str):
                patterns.append(compile_pattern(member))
            else:
                values.append(typed(member))
        conditions.append(Condition(key, tuple(key.split(".")), frozenset(values), tuple(patterns)))
    return tuple(conditions)


def filter_problems(filter_: JsonObject, event: str | None) -> Iterator[str]:
    """What is wrong with a filter. Each problem begins with a key."""
    is_reactive = event == "hook_result"
    key_count = value_count = character_count = compile_cost = 0
    for key, value in filter_.items():
        key_count += 1 + key.count(".")
        if is_reactive and key not in _RESULT_KEYS:
            yield f"{quoted(key)}: a hook_result has only {', '.join(_RESULT_KEYS)}{suggestion(key, _RESULT_KEYS)}"
        for member in _members(value):
            value_count += 1
            if isinstance(member, str):
                character_count += len(member)
            if value_count > _MAX_VALUES or character_count > MAX_CHARACTERS or compile_cost > MAX_COMPILE_COST:
                break
            if problem := _member_problem(member, key if is_reactive else None):
                yield f"{quoted(key)}: {problem}"
            elif isinstance(member, str):
                compile_cost += compile_pattern(member).compile_cost
        if limit := _exceeded_limit(key_count, value_count, character_count, compile_cost):
            yield f"{quoted(key)}: the filter has more {limit}; split it between several Hooks"
            return


def _exceeded_limit(key_count: int, value_count: int, character_count: int, compile_cost: int) -> str | None:
    if key_count > _MAX_KEYS:
        return f"than {_MAX_KEYS:,} keys, counting each part of a dotted one"
    if value_count > _MAX_VALUES:
        return f"than {_MAX_VALUES:,} values"
    if character_count > MAX_CHARACTERS:
        return f"than {MAX_CHARACTERS:,} characters of patterns"
    if compile_cost > MAX_COMPILE_COST:
        return r"sets such as . and \s than can be compiled in time"
    return None


def _member_problem(member: Any, result_key: str | None) -> str | None:
    if not isinstance(member, str | int | float | None):
        return f"takes a scalar or a flat list of scalars, not {kind_of(member)} (use a dotted key for a nested field)"
    if result_key == "code" and isinstance(member, str | bool):
        return f"must be a number or null, not {kind_of(member)}"
    if result_key == "outcome" and member not in _OUTCOMES:
        return f"must be one of {', '.join(_OUTCOMES)}{suggestion(str(member), _OUTCOMES)}"
    try:
        if isinstance(member, str):
            compile_pattern(member)
    except ValueError as error:
        return f"{quoted(str(member))} is not a JavaScript regular expression: {error}"
    return None
