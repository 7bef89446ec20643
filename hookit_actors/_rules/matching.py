"""Does a Hook's filter match an Event?"""

import re
from collections import ChainMap
from collections.abc import Mapping
from typing import Any

from hookit_actors._model.entries import Hook, conditions
from hookit_actors._model.events import Event, ToolCall, ToolResult, payload
from hookit_actors._model.filters import Condition, typed
from hookit_actors._model.jsonvalue import JsonObject

MISSING: Any = object()
Search = tuple[tuple[str, ...], str]  # holds if any of the patterns is found in the subject
_INDEX = re.compile(r"0|[1-9][0-9]{0,9}")
# Quick searches add up, so one Hook gets only so many of them.
_QUICK_PATTERNS = 32
_QUICK_KEYS = 6


def candidate(event: Event) -> JsonObject:
    if isinstance(event, ToolCall | ToolResult):
        return ChainMap({"toolName": event.tool_name}, event.input)  # type: ignore[arg-type]  # never written to
    return payload(event)


def look_up(value: Any, path: tuple[str, ...]) -> Any:
    for step in path:
        if isinstance(value, Mapping):
            value = value.get(step, MISSING)
        elif isinstance(value, tuple) and step == "length":
            value = len(value)
        elif isinstance(value, tuple) and _INDEX.fullmatch(step) and int(step) < len(value):
            value = value[int(step)]
        else:
            return MISSING
    return value


def holds(condition: Condition, value: Any, *, hurried: bool = False) -> bool | Search:
    """The answer, or the search that could take long and that a worker must make."""
    if not isinstance(value, str) or not condition.patterns:
        return isinstance(value, str | int | float | None) and typed(value) in condition.values
    undecided = []
    for index, pattern in enumerate(condition.patterns):
        found = None if hurried or index >= _QUICK_PATTERNS else pattern.quick_search(value)
        if found:
            return True
        if found is None:
            undecided.append(pattern.source)
    return (tuple(undecided), value) if undecided else False


def match(hook: Hook, fields: JsonObject) -> bool | tuple[Search, ...]:
    """The answer, or the searches that must all succeed."""
    searches = []
    for index, condition in enumerate(conditions(hook)):
        answer = holds(condition, look_up(fields, condition.path), hurried=index >= _QUICK_KEYS)
        if answer is False:
            return False
        if answer is not True:
            searches.append(answer)
    return tuple(searches) or True
