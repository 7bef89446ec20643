"""Applying a Hook's `filter` to an Event."""

import re
from collections import ChainMap
from typing import Any

from immutabledict import immutabledict

from hookit_actors._model.entries import Hook, conditions
from hookit_actors._model.events import Event, ToolCall, ToolResult, payload
from hookit_actors._model.filters import Search
from hookit_actors._model.jsonvalue import JsonObject

MISSING: Any = object()
_INDEX = re.compile(r"0|[1-9][0-9]{0,9}")
_COPIED_KEYS = 64
_OBJECTS = (dict, immutabledict, ChainMap)
# Quick searches add up, so one Hook gets only so many of them, and only one in a large text.
_QUICK_KEYS = 6
_LARGE_TEXT = 50_000


def fields_of(event: Event) -> JsonObject:
    """The fields that a filter sees."""
    if isinstance(event, ToolCall | ToolResult):
        if len(event.input) > _COPIED_KEYS:
            return ChainMap({"toolName": event.tool_name}, event.input)  # type: ignore[arg-type]  # never written to
        return {**event.input, "toolName": event.tool_name}
    return payload(event)


def look_up(value: Any, path: tuple[str, ...]) -> Any:
    """The value at a dotted key's path, or MISSING."""
    for step in path:
        if isinstance(value, _OBJECTS):
            value = value.get(step, MISSING)
        elif isinstance(value, tuple) and step == "length":
            value = len(value)
        elif isinstance(value, tuple) and _INDEX.fullmatch(step) and int(step) < len(value):
            value = value[int(step)]
        else:
            return MISSING
    return value


def apply_filter(hook: Hook, fields: JsonObject) -> bool | tuple[Search, ...]:
    """The answer, or the searches that must all succeed."""
    searches = []
    has_searched_large = False
    for index, condition in enumerate(conditions(hook)):
        value = look_up(fields, condition.path)
        is_large = type(value) is str and len(value) > _LARGE_TEXT
        answer = condition.holds(value, hurried=index >= _QUICK_KEYS or (is_large and has_searched_large))
        if answer is False:
            return False
        has_searched_large |= is_large
        if answer is not True:
            searches.append(answer)
    return tuple(searches) or True
