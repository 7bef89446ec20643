"""A test case's `expect`, and how an Outcome differs from it."""

import json
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import attrs

from hookit_actors import AddContext, EventError, Outcome
from hookit_actors._cli.render import changed_text
from hookit_actors._model.actions import ACTIONS
from hookit_actors._model.codec import kind_of, read_fields, unknown_fields
from hookit_actors._model.jsonvalue import JsonObject, thaw
from hookit_actors._model.kinds import KINDS, Cause, OutcomeName
from hookit_actors._model.text import Suggester, quoted, suggestion

_EFFECTS = ("request-action", "present", "request-corrective-turn", "add-context")
_SHORT_FORMS = {"ask": {"outcome": "block", "ask": True}, "warn": {"outcome": "pass", "warned": True}}
_EVENTS_BY_FIELD = {
    "ask": ("tool_call",),
    "input": ("tool_call",),
    "result": ("tool_result",),
    "changed": ("tool_call", "tool_result"),
}
_READ_APART = ("effects", "warned", "input")


@attrs.frozen(kw_only=True)
class Expectation:
    """What a case expects of its Outcome. None expects nothing."""

    outcome: OutcomeName
    failed: tuple[str, ...] | None = None
    warned: Any = None  # a tuple of Hook References, or whether there are any
    ask: bool | None = None
    changed: bool | None = None
    input: JsonObject | None = None
    result: str | None = None
    context: str | None = None
    text: str | None = None
    cause: Cause | None = None
    effects: tuple[JsonObject, ...] | None = None


class ExpectationReader:
    """Reads `expect` for cases that are run against the Hooks of these references."""

    def __init__(self, refs: Collection[str]) -> None:
        self._refs = refs
        self._suggester = Suggester(refs)

    def read(self, given: Any, event: str) -> Expectation:
        """Raises EventError with every problem."""
        outcomes = ("pass", KINDS[event].fails_as)
        if isinstance(given, str):
            given = _SHORT_FORMS.get(given, {"outcome": given})
        if not isinstance(given, Mapping):
            raise EventError(f'a case needs "expect": "{outcomes[0]}", "{outcomes[1]}" or an object')
        if "outcome" not in given and (implied := _implied_outcome(given, event)):
            given = {"outcome": implied, **given}
        values, problems = read_fields(Expectation, given, skip=_READ_APART)
        problems += unknown_fields(given, list(attrs.fields_dict(Expectation)))
        problems += _shape_problems(given, event)
        if values.get("outcome", "pass") not in outcomes:
            problems.append(f"outcome: a {event} gives {' or '.join(outcomes)}, never {values['outcome']}")
        problems += self._unknown_refs(given)
        if problems:
            raise EventError("; ".join(f"expect.{problem}" for problem in problems))
        warned = given.get("warned")
        return Expectation(
            **values,
            warned=tuple(warned) if isinstance(warned, list) else warned,
            input=given.get("input"),
            effects=tuple(map(_effect, given["effects"])) if "effects" in given else None,
        )

    def _unknown_refs(self, given: JsonObject) -> Iterator[str]:
        for key in ("failed", "warned"):
            for ref in given[key] if isinstance(given.get(key), list) else ():
                if isinstance(ref, str) and ref not in self._refs:
                    yield f"{key}: {quoted(ref)} is not in the Catalog{self._suggester.suggestion(ref)}"


def _implied_outcome(given: JsonObject, event: str) -> str | None:
    """Asking and changing are kinds of failure, which an author need not spell out."""
    if given.get("ask") or given.get("changed") or "input" in given or "result" in given:
        return KINDS[event].fails_as
    return "pass" if "context" in given or "warned" in given else None


def _shape_problems(given: JsonObject, event: str) -> Iterator[str]:
    for field, events in _EVENTS_BY_FIELD.items():
        if field in given and event not in events:
            yield f"{field}: is for {' and '.join(events)} only"
    if not isinstance(given.get("effects", []), list):
        yield f"effects: must be a list, not {kind_of(given['effects'])}"
    if not isinstance(given.get("input", {}), Mapping):
        yield f"input: must be an object, not {kind_of(given['input'])}"
    warned = given.get("warned", [])
    is_list_of_refs = isinstance(warned, list) and all(isinstance(ref, str) for ref in warned)
    if not is_list_of_refs and not isinstance(warned, bool):
        yield "warned: must be true, false or a list of Hook References"


def _effect(given: Any) -> JsonObject:
    if isinstance(given, Mapping):
        return given
    if given in _EFFECTS:
        return {"type": given}
    if isinstance(given, str) and given in ACTIONS:
        return {"action": {"type": given}}
    hint = suggestion(given, [*_EFFECTS, *ACTIONS]) if isinstance(given, str) else f", not {kind_of(given)}"
    raise EventError(f"expect.effects: each must be an object, or the type of an Effect or Action{hint}")


def differences(expect: Expectation, outcome: Outcome) -> list[str]:
    """A line for each way in which the Outcome is not as expected."""
    return [
        *_in_verdict(expect, outcome),
        *_in_causes(expect, outcome),
        *_in_change(expect, outcome),
        *_in_feedback(expect, outcome),
    ]


def _in_verdict(expect: Expectation, outcome: Outcome) -> Iterator[str]:
    native = outcome.native
    failures = [result for result in outcome.results if result.outcome != "pass"]
    failed = [result.hook_ref for result in failures if result.enforced]
    warned = [result.hook_ref for result in failures if not result.enforced]
    if native.outcome != expect.outcome:
        reason = f" from {', '.join(failed)}" if failed else ""
        yield _differs("outcome", expect.outcome, native.outcome) + (", as a change" if native.changed else reason)
    elif not outcome.passed and not failed and not native.changed:
        yield "the Event failed closed, and no Hook judged it"
    if expect.failed is not None and set(expect.failed) != set(failed):
        yield _differs("failed", expect.failed, failed)
    if isinstance(expect.warned, bool) and expect.warned != bool(warned):
        yield _differs("warned", expect.warned, warned)
    if isinstance(expect.warned, tuple) and set(expect.warned) != set(warned):
        yield _differs("warned", expect.warned, warned)
    if expect.ask is not None and expect.ask != native.ask:
        yield _differs("ask", expect.ask, native.ask)


def _in_causes(expect: Expectation, outcome: Outcome) -> Iterator[str]:
    """A guard that times out blocks too, and would otherwise pass for one that works."""
    unfinished = [result for result in outcome.results if result.cause]
    for result in unfinished:
        if result.cause != expect.cause:
            yield f'{result.hook_ref} could not finish; if that is meant, expect "cause": "{result.cause}"'
    if expect.cause and not unfinished:
        yield _differs("cause", expect.cause, None)


def _in_change(expect: Expectation, outcome: Outcome) -> Iterator[str]:
    native = outcome.native
    if expect.changed is not None and expect.changed != native.changed:
        yield _differs("changed", expect.changed, native.changed)
    if expect.input is not None and not _fits(expect.input, thaw(native.input)):
        yield _differs("input", expect.input, thaw(native.input))
    if expect.result is not None and expect.result != changed_text(outcome):
        yield _differs("result", expect.result, changed_text(outcome))


def _in_feedback(expect: Expectation, outcome: Outcome) -> Iterator[str]:
    effects = outcome.to_dict()["effects"]
    messages = [outcome.native.reason, *(effect.get("message") for effect in effects)]
    told = "\n".join(filter(None, messages))
    if expect.text is not None and expect.text not in told:
        yield _differs("text", f"…{expect.text}…", told)
    added = [effect.text for effect in outcome.effects if isinstance(effect, AddContext)]
    if expect.context is not None and not any(expect.context in text for text in added):
        yield _differs("context", f"…{expect.context}…", added)
    if expect.effects is not None and not _fits(expect.effects, effects):
        brief = [{key: value for key, value in effect.items() if key != "invocationId"} for effect in effects]
        yield _differs("effects", expect.effects, brief)


def _fits(expected: Any, actual: Any) -> bool:
    """An object needs only the keys that are expected."""
    if isinstance(expected, Mapping) and isinstance(actual, Mapping):
        return all(key in actual and _fits(value, actual[key]) for key, value in expected.items())
    if isinstance(expected, list | tuple) and isinstance(actual, list):
        return len(expected) == len(actual) and all(map(_fits, expected, actual))
    return bool(expected == actual) and isinstance(expected, bool) == isinstance(actual, bool)


def _differs(what: str, expected: object, actual: object) -> str:
    return f"{what}: expected {json.dumps(expected, ensure_ascii=False)}, got {json.dumps(actual, ensure_ascii=False)}"
