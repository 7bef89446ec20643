"""Test cases: Events with an `expect`, and how an Outcome differs from that."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from hookit_actors import Catalog, EventError, Outcome
from hookit_actors._cli.lines import BadLine, EventLine, open_events, read_lines
from hookit_actors._cli.render import subject
from hookit_actors._cli.trial import environment
from hookit_actors._model.actions import ACTIONS
from hookit_actors._model.codec import kind_of, read_fields, unknown_fields
from hookit_actors._model.kinds import KINDS, Cause, OutcomeName
from hookit_actors._model.text import printable, quoted, suggestion

CASES_DIRECTORY = ".pi/hookit-tests"
_EFFECTS = ("request-action", "present", "request-corrective-turn")


@attrs.frozen(kw_only=True)
class Expectation:
    outcome: OutcomeName
    failed: tuple[str, ...] | None = None
    text: str | None = None
    cause: Cause | None = None
    effects: tuple[Any, ...] | None = None


@attrs.frozen
class Case:
    file: str
    name: str
    line: EventLine
    expect: Expectation


def _effect(given: Any) -> Mapping[str, Any]:
    if isinstance(given, Mapping):
        return given
    if given in _EFFECTS:
        return {"type": given}
    if isinstance(given, str) and given in ACTIONS:
        return {"action": {"type": given}}
    hint = suggestion(given, [*_EFFECTS, *ACTIONS]) if isinstance(given, str) else f", not {kind_of(given)}"
    raise EventError(f"expect.effects: each must be an object, or the type of an Effect or Action{hint}")


def _expectation(line: EventLine, catalog: Catalog) -> Expectation:
    outcomes = ("pass", KINDS[line.event.name].fails_as)
    given = line.case.get("expect")
    given = {"outcome": given} if isinstance(given, str) else given
    if not isinstance(given, Mapping):
        raise EventError(f'a case needs "expect": "{outcomes[0]}", "{outcomes[1]}" or an object')
    values, problems = read_fields(Expectation, given, skip=("effects",))
    problems += unknown_fields(given, list(attrs.fields_dict(Expectation)))
    if values.get("outcome", "pass") not in outcomes:
        problems.append(f"outcome: a {line.event.name} gives {' or '.join(outcomes)}, never {values['outcome']}")
    for ref in values.get("failed", ()):
        if ref not in catalog.entries:
            problems.append(f"failed: {quoted(ref)} is not in the Catalog{suggestion(ref, catalog.entries)}")
    if not isinstance(given.get("effects", []), list):
        problems.append(f"effects: must be a list, not {kind_of(given['effects'])}")
    if problems:
        raise EventError("; ".join(f"expect.{problem}" for problem in problems))
    return Expectation(**values, effects=tuple(map(_effect, given["effects"])) if "effects" in given else None)


def _case(file: str, line: EventLine | BadLine, catalog: Catalog) -> Case:
    if isinstance(line, BadLine):
        raise EventError(line.message)
    name = line.case.get("name", subject(line.event))
    if not isinstance(name, str):
        raise EventError(f"name: must be a string, not {kind_of(name)}")
    environment(line)
    return Case(file, name, line, _expectation(line, catalog))


def read_cases(paths: Sequence[str], catalog: Catalog) -> list[Case]:
    """From files, and from the `*.jsonl` under directories. Raises EventError with every bad line."""
    cases, problems = [], []
    for path in paths:
        for file in sorted(map(str, Path(path).rglob("*.jsonl"))) if os.path.isdir(path) else [path]:
            with open_events(file) as stream:
                for line in read_lines(stream):
                    try:
                        cases.append(_case(file, line, catalog))
                    except EventError as error:
                        problems.append(printable(f"{file}: line {line.number}: {error}"))
    if problems or not cases:
        raise EventError("\n".join(problems) or printable(f"there are no cases in {' or '.join(paths)}"))
    return cases


def _fits(expected: Any, actual: Any) -> bool:
    """An object needs only the keys that are expected."""
    if isinstance(expected, Mapping) and isinstance(actual, Mapping):
        return all(key in actual and _fits(value, actual[key]) for key, value in expected.items())
    if isinstance(expected, list | tuple) and isinstance(actual, list):
        return len(expected) == len(actual) and all(map(_fits, expected, actual))
    return bool(expected == actual) and isinstance(expected, bool) == isinstance(actual, bool)


def _differs(what: str, expected: object, actual: object) -> str:
    return f"{what}: expected {json.dumps(expected, ensure_ascii=False)}, got {json.dumps(actual, ensure_ascii=False)}"


def differences(expect: Expectation, outcome: Outcome) -> Iterator[str]:
    failed = [result.hook_ref for result in outcome.results if result.outcome != "pass"]
    effects = outcome.to_dict()["effects"]
    if outcome.native.outcome != expect.outcome:
        yield _differs("outcome", expect.outcome, outcome.native.outcome) + f" from {', '.join(failed)}" * bool(failed)
    elif not outcome.passed and not failed:
        yield "the Event failed closed, and no Hook judged it"
    if expect.failed is not None and set(expect.failed) != set(failed):
        yield _differs("failed", expect.failed, failed)
    # A guard that times out blocks too, and would otherwise pass for one that works.
    for result in outcome.results:
        if result.cause and result.cause != expect.cause:
            yield f'{result.hook_ref} could not finish; if that is meant, expect "cause": "{result.cause}"'
    if expect.cause and not any(result.cause for result in outcome.results):
        yield _differs("cause", expect.cause, None)
    told = "\n".join(filter(None, [outcome.native.reason, *(effect.get("message") for effect in effects)]))
    if expect.text is not None and expect.text not in told:
        yield _differs("text", f"…{expect.text}…", told)
    if expect.effects is not None and not _fits(expect.effects, effects):
        brief = [{key: value for key, value in effect.items() if key != "invocationId"} for effect in effects]
        yield _differs("effects", expect.effects, brief)
