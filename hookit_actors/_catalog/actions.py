"""Validating a Hook's Action and its selector."""

from collections.abc import Iterator, Mapping
from typing import Any

from hookit_actors._model.actions import ACTIONS, Action
from hookit_actors._model.codec import converter, expect, json_fields, kind_of, read_fields, unknown_fields
from hookit_actors._model.entries import Selector
from hookit_actors._model.jsonvalue import JsonObject
from hookit_actors._model.kinds import KINDS, OutcomeName
from hookit_actors._model.text import suggestion


def _one_or_many(value: Any) -> tuple[Any, ...]:
    if value == ():
        raise ValueError("must not be an empty list")
    return value if isinstance(value, tuple) else (value,)


def _selector(data: JsonObject, event: str | None, problems: list[str]) -> Selector | None:
    outcomes: tuple[OutcomeName, ...] = ()
    codes = None
    before = len(problems)
    try:
        if "outcome" not in data:
            raise ValueError('is missing; it says when the Action is requested, such as "pass" or "block"')
        outcomes = converter.structure(_one_or_many(data["outcome"]), tuple[OutcomeName, ...])
        possible = ("pass", KINDS[event].fails_as) if event else outcomes
        if impossible := [outcome for outcome in outcomes if outcome not in possible]:
            raise ValueError(f"a {event} Hook gives {' or '.join(possible)}, never {impossible[0]}")
    except ValueError as error:
        problems.append(f"outcome: {error}")
    try:
        if "code" in data:
            codes = tuple(
                None if code is None else converter.structure(code, float) for code in _one_or_many(data["code"])
            )
    except ValueError as error:
        problems.append(f"code: {error}")
    if len(problems) > before:
        return None
    if codes and not any((outcome == "pass") == (code == 0) for outcome in outcomes for code in codes):
        problems.append("code: can never match: a pass has code 0, and a failure never has")
    return Selector(outcomes, codes)


def _message_problems(values: Mapping[str, Any]) -> Iterator[str]:
    next_turn = values.get("delivery") == "nextTurn"
    if values.get("send_as") == "user":
        if next_turn:
            yield 'delivery: cannot be "nextTurn" when sendAs is "user"'
        if "trigger_turn" in values:
            yield 'triggerTurn: cannot be given when sendAs is "user"'
    elif next_turn and values.get("trigger_turn"):
        yield 'triggerTurn: cannot be true when delivery is "nextTurn"'


def read_action(data: Any, event: str | None) -> tuple[Action | None, Selector | None, list[str]]:
    try:
        expect(data, Mapping)
    except ValueError as error:
        return None, None, [f"action: {error}"]
    problems: list[str] = []
    name = data.get("type")
    if isinstance(name, str) and name in ACTIONS:
        values, problems = read_fields(ACTIONS[name], data)
        problems += unknown_fields(data, ["type", "outcome", "code", *json_fields(ACTIONS[name])])
        problems += _message_problems(values)
    else:
        hint = suggestion(name, ACTIONS) if isinstance(name, str) else f", not {kind_of(name)}" * ("type" in data)
        problems.append(f"type: must be one of {', '.join(ACTIONS)}{hint}")
    selector = _selector(data, event, problems)
    if problems:
        return None, None, [f"action.{problem}" for problem in problems]
    return converter.structure(data, ACTIONS[name]), selector, []
