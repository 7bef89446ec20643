"""Making the change that a Hook asks for."""

import json
import math
from collections.abc import Mapping
from typing import Any

import attrs

from hookit_actors._evaluation.state import Evaluation
from hookit_actors._model.events import Event, ToolCall, ToolResult, with_input, with_text
from hookit_actors._model.jsonvalue import JsonObject, OverLimit, freeze
from hookit_actors._model.runs import Ending

_NOT_AN_OBJECT = "its output is not a JSON object"


def make(evaluation: Evaluation, ending: Ending, seconds: float = 0.0) -> Evaluation:
    """Make the change that this Ending offers. If it cannot be made the Hook fails, and the Event stays as it stood."""
    assert ending.offered is not None
    try:
        event = _apply(evaluation.event, ending.offered)
    except ValueError as error:
        return evaluation.with_result(attrs.evolve(ending, code=None, cause="error", detail=str(error)), seconds)
    if event is evaluation.event:
        return evaluation.with_result(ending, seconds)
    original = evaluation.request.event
    is_undone = evaluation.event is not original and _is_same(original, event)
    return evaluation.with_result(ending, seconds, changed=True).with_changed_event(original if is_undone else event)


def _apply(event: Event, offered: str | JsonObject) -> Event:
    """The Event with this new input or result. It is the same object if that changes nothing. Raises ValueError."""
    try:
        if isinstance(event, ToolResult):
            assert isinstance(offered, str)
            return event if offered == event.text else with_text(event, offered)
        assert isinstance(event, ToolCall)
        keys = freeze(read_object(offered)) if isinstance(offered, str) else offered
        is_same = all(key in event.input and _is_same_json(event.input[key], keys[key]) for key in keys)
        return event if is_same else with_input(event, keys)
    except OverLimit as error:
        raise ValueError(f"the changed Event {error}") from error


def _is_same(one: Event, other: Event) -> bool:
    """Whether two versions of one tool Event say the same."""
    if isinstance(one, ToolResult) and isinstance(other, ToolResult):
        return one.text == other.text
    assert isinstance(one, ToolCall)
    assert isinstance(other, ToolCall)
    return _is_same_json(one.input, other.input)


def _is_same_json(one: Any, other: Any) -> bool:
    """Unlike `==`, this tells true from 1. Otherwise guards could judge one input while another runs."""
    if one is other:
        return True
    if isinstance(one, Mapping) and isinstance(other, Mapping):
        return len(one) == len(other) and all(key in other and _is_same_json(one[key], other[key]) for key in one)
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_is_same_json, one, other))
    return type(one) is type(other) and bool(one == other)


def read_object(text: str) -> JsonObject:
    """Read what a command has printed. Raises ValueError."""
    if not text:
        return {}
    try:
        value = json.loads(text, parse_constant=_finite, parse_float=_finite)
    except (ValueError, RecursionError) as error:
        raise ValueError(_NOT_AN_OBJECT) from error
    if not isinstance(value, dict):
        raise ValueError(_NOT_AN_OBJECT)
    return value


def _finite(text: str) -> float:
    """Hooks are shown null for any other number, so they would judge one input while another runs."""
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(f"{text} is not a finite number")
    return number
