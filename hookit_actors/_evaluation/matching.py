"""Applying a Hook's `filter` to an Event, and its `where` to the Context."""

import re
from collections import ChainMap
from typing import Any

from immutabledict import immutabledict

from hookit_actors._model.codec import json_fields
from hookit_actors._model.context import Context
from hookit_actors._model.entries import Hook, conditions, where_conditions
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


def context_fields(context: Context) -> JsonObject:
    """The fields that a `where` sees."""
    fields = {key: getattr(context, field.name) for key, field in json_fields(Context).items()}
    known = {key: value for key, value in fields.items() if value is not None}
    return {"host": "", **known}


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


def apply_filter(hook: Hook, fields: JsonObject, context: Context) -> bool | tuple[Search, ...]:
    """The answer, or the searches that must all succeed."""
    tests = [(condition, fields) for condition in conditions(hook)]
    if hook.where:
        of_context = context_fields(context)
        tests += [(condition, of_context) for condition in where_conditions(hook)]
    searches = []
    has_searched_large = False
    for index, (condition, subject) in enumerate(tests):
        value = look_up(subject, condition.path)
        is_large = type(value) is str and len(value) > _LARGE_TEXT
        answer = condition.holds(value, hurried=index >= _QUICK_KEYS or (is_large and has_searched_large))
        if answer is False:
            return False
        has_searched_large |= is_large
        if answer is not True:
            searches.append(answer)
    return tuple(searches) or True
