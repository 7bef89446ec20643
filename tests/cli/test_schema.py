"""The JSON Schema accepts what the loader accepts."""

import copy
import itertools
import json
import random
import re

import pytest
from jsonschema import Draft7Validator

from hookit_actors import Catalog, CatalogError
from hookit_actors._model.kinds import KINDS
from tests.cli.kit import said
from tests.support import ROOT, hook

SCHEMA = json.loads((ROOT / "hookit_actors/_catalog/hookit.schema.json").read_text())
MESSAGE = {"type": "message", "outcome": ["pass", "patch"], "message": "m", "delivery": "steer", "sendAs": "custom"}
ENTRIES = [
    hook(filter={"command": ["x", 1, None]}, when="", timeout=1.5, stdin=True, showOutput=False),
    hook(None, "agent_end", actor="budget", retries=2, **{"with": {"max": 1}}),
    hook(None, "tool_result", action={**MESSAGE, "triggerTurn": True, "code": [0, None]}),
    hook(event="hook_result", filter={"outcome": "block", "code": [1, None], "hookRef": "a"}),
    hook(action={"type": "shutdown", "outcome": "block", "code": 1, "interrupt": True}),
    hook(action={"type": "compact", "outcome": "pass", "instructions": ""}),
    hook(
        event="session_before_fork", action={"type": "emit-custom-event", "outcome": "cancel", "name": "n", "data": 1}
    ),
    {"description": "", "preset": ["local/x", "o/r/y"], "default": False},
    hook(onFail="ask", output="context", match={"runs": "x", "flags": ["-f"], "unless": {"args": "x"}}),
    hook(output="input", match={"writes": ["x"], "unknown": True, "fedBy": "x", "text": "x"}),
    hook(None, "tool_result", redact=["x"], match={"result": "x", "reads": "x", "deletes": "x"}),
    hook(event="tool_result", output="result", scripts={"x": ["line"]}),
    hook(protocol="claude", stdin=True),
    hook(event="user_prompt", onFail="warn", output="context"),
    {"description": "", "then": "ask", "match": {"runs": "x"}, "where": {"host": "x", "extra.user": [1, None]}},
    {"description": "", "then": "block", "when": "x", "action": {"type": "interrupt", "outcome": "block"}},
    {"description": "", "then": "warn", "event": "agent_end", "filter": {"x": 1}, "retries": 1},
]
# No string is a broken pattern, and no Preset names itself: a schema cannot tell those.
VALUES = [
    *(None, True, False, 0, 1, -1, 1.5, 2.0, 20, 21, 3600, 3601, [], {}, [0], [None], [[]], ["local/x"] * 2, {"a": 1}),
    *("", " ", "x", "o/r", "local/x", ["o/r"], ["o/r", "o/r"], ["pass"], ["pass", "block"], ["report"]),
    *["pass", "block", "patch", "cancel", "report", "tool_call", "agent_end", "hook_result", "turn_end"],
    *["interrupt", "shutdown", "compact", "message", "emit-custom-event", "nextTurn", "followUp", "user"],
    *["enforce", "ask", "warn", "log", "context", "input", "result", "tool_result", "session_start", "session_end"],
]
# The schema also leaves to the loader the spelling of a clause's strings and a script's path, and a call's `result`.
BEYOND_A_SCHEMA = re.compile(
    r'match: .*(" is empty|is not an option|has a path, but|since a call has no result yet)|must be a plain path'
)


def objects(value):
    if isinstance(value, dict):
        yield value
        for member in value.values():
            yield from objects(member)


def loads(document):
    """Whether the loader finds nothing wrong that a schema could tell."""
    try:
        Catalog.from_dict(document)
    except CatalogError as error:
        return all(BEYOND_A_SCHEMA.search(problem) for problem in error.problems)
    return True


def has_result_of_a_call(document):
    """The loader refuses that key without looking at its value, which the schema does look at."""
    try:
        Catalog.from_dict(document)
    except CatalogError as error:
        return "has no result yet" in str(error)
    return False


def test_the_committed_schema_is_what_the_command_prints():
    assert json.loads(said("schema")) == SCHEMA
    Draft7Validator.check_schema(SCHEMA)


@pytest.mark.slow
def test_it_agrees_with_the_loader(seed, long):
    rng, validator, accepted = random.Random(seed), Draft7Validator(SCHEMA), 0
    keys = sorted({key for entry in ENTRIES for each in objects(entry) for key in each} | {"", "a/b", "a/b/c", "local"})
    for _ in range(rounds := 200_000 if long else 6000):
        document = {
            "$schema": "s",
            "repos": ["o/r"],
            "exclude": ["o/r/y"],
            rng.choice(["local", "o/r"]): {"e": copy.deepcopy(rng.choice(ENTRIES))},
        }
        for _ in range(rng.randint(1, 2)):
            target = rng.choice(list(objects(document)))
            key = rng.choice(rng.choice([keys, list(target) or keys, list(target) or keys]))
            if rng.random() < 0.2:
                target.pop(key, None)
            else:
                target[key] = copy.deepcopy(rng.choice(VALUES))
        assert validator.is_valid(document) == loads(document) or has_result_of_a_call(document), json.dumps(document)
        accepted += loads(document)
    assert rounds / 20 < accepted < rounds / 2


def test_it_agrees_on_which_fields_go_together():
    validator = Draft7Validator(SCHEMA)
    choices = [
        [{}, {"shell": ":"}, {"actor": "budget"}, {"action": {"type": "interrupt", "outcome": "pass"}}],
        [{}, *({"onFail": each} for each in ("enforce", "ask", "log"))],
        [{}, *({"output": each} for each in ("context", "input", "result"))],
        [{}, {"redact": ["x"]}],
    ]
    for event, *parts in itertools.product(KINDS, *choices):
        fields = {key: value for part in parts for key, value in part.items()}
        document = {"local": {"e": {"description": "", "event": event, **fields}}}
        assert validator.is_valid(document) == loads(document), json.dumps(document)
