"""A Hook's filter, compiled."""

from collections.abc import Iterator
from typing import Any, get_args

import attrs

from hookit_actors._model.codec import kind_of
from hookit_actors._model.jsonvalue import JsonObject
from hookit_actors._model.kinds import OutcomeName
from hookit_actors._model.text import quoted, suggestion
from hookit_actors._pattern.pattern import Pattern, compile_pattern
from hookit_actors._pattern.searching import Search as Search

_RESULT_KEYS = ("event", "hookRef", "invocationId", "outcome", "code")
_OUTCOMES = get_args(OutcomeName)
_QUICK_PATTERNS = 32  # quick searches add up, so one key gets only so many of them


@attrs.frozen
class Condition:
    """One key of a filter. It holds if any value is equal or any pattern is found."""

    key: str
    path: tuple[str, ...]
    values: frozenset[tuple[bool, Any]]  # see `typed`
    patterns: tuple[Pattern, ...]

    def holds(self, value: Any, *, hurried: bool = False) -> bool | Search:
        """The answer, or the search that could take long and that a worker must make."""
        if not isinstance(value, str) or not self.patterns:
            return isinstance(value, str | int | float | None) and typed(value) in self.values
        undecided = []
        for index, pattern in enumerate(self.patterns):
            found = None if hurried or index >= _QUICK_PATTERNS else pattern.quick_search(value)
            if found:
                return True
            if found is None:
                undecided.append(pattern.source)
        return Search(tuple(undecided), value) if undecided else False


def typed(value: object) -> tuple[bool, Any]:
    """A scalar that is equal to another only within its JSON type. In Python `True == 1`."""
    return isinstance(value, bool), value


def _members(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def compile_filter(filter_: JsonObject, event: str) -> tuple[Condition, ...]:
    conditions = []
    for key, value in filter_.items():
        exact = (event, key) == ("hook_result", "outcome")
        values = frozenset(typed(member) for member in _members(value) if exact or not isinstance(member, str))
        patterns = tuple(compile_pattern(member) for member in _members(value) if typed(member) not in values)
        conditions.append(Condition(key, tuple(key.split(".")), values, patterns))
    return tuple(conditions)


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


def filter_problems(filter_: JsonObject, event: str | None) -> Iterator[str]:
    reactive = event == "hook_result"
    for key, value in filter_.items():
        if reactive and key not in _RESULT_KEYS:
            yield f"{quoted(key)}: a hook_result has only {', '.join(_RESULT_KEYS)}{suggestion(key, _RESULT_KEYS)}"
        for member in _members(value):
            if problem := _member_problem(member, key if reactive else None):
                yield f"{quoted(key)}: {problem}"
