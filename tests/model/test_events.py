import copy
import datetime
import json
import pickle

import attrs
import pytest

from hookit_actors import (
    Context,
    Event,
    EventError,
    HookResultEvent,
    Outcome,
    SessionBeforeFork,
    ToolCall,
    ToolResult,
    TurnEnd,
)
from tests.support import CALL, ROOT


def nested(depth):
    return json.loads('{"a":' * depth + "1" + "}" * depth)


def test_an_event_keeps_a_frozen_copy():
    arguments = {"edits": [{"text": "a"}]}
    event = ToolCall("edit", arguments)
    arguments["edits"][0]["text"] = "b"
    assert event.to_dict() == {"event": "tool_call", "toolName": "edit", "input": {"edits": [{"text": "a"}]}}
    with pytest.raises(TypeError):
        event.input["edits"][0]["text"] = "c"
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        event.tool_name = "other"


def test_recorded_events_survive_json_and_pickle():
    lines = (ROOT / "tests/data/pi-events.jsonl").read_text().splitlines()
    events = [Event.from_dict(json.loads(line)) for line in lines]
    assert len({event.name for event in events}) == 7
    for event in events:
        assert Event.from_dict(json.loads(json.dumps(event.to_dict()))) == event
        assert pickle.loads(pickle.dumps(event)).to_dict() == copy.deepcopy(event).to_dict() == event.to_dict()


@pytest.mark.parametrize(
    ("build", "says"),
    [
        (lambda: ToolCall(None, {}), "toolName: must be a string, not null"),
        (lambda: ToolCall("", {}), "toolName: must not be empty"),
        (lambda: ToolCall("t", "ls"), "input: must be an object, not a string"),
        (lambda: ToolCall("t", {"at": datetime.date.min}), "input: holds a date, which is not JSON"),
        (lambda: ToolCall("t", {1: 2}), "key of type int"),
        (lambda: ToolResult("t", {}, ["text"]), "each block must be an object"),
        (lambda: ToolResult("t", {}, [{"type": "text", "text": 1}]), "a text block must have a string"),
        (lambda: ToolResult("t", {}, "", is_error="false"), "isError: must be true or false"),
        (lambda: TurnEnd(True), "turnIndex: must be a whole number, not true"),
        (lambda: SessionBeforeFork("e", "befor"), 'did you mean "before"'),
        (lambda: Event.from_dict({"event": "tool_cal"}), 'did you mean "tool_call"'),
        (lambda: Event.from_dict({"event": "hook_result"}), "made by the engine only"),
        (lambda: Event.from_dict({"event": "tool_call"}), "toolName: is missing; input: is missing"),
        (lambda: Event.from_dict({}), 'needs its name in "event"'),
        (lambda: Context.from_dict({"aborted": "no"}), "aborted: must be true or false"),
        (lambda: Context(context_tokens="many"), "contextTokens: must be a number"),
        (lambda: Outcome.from_dict({"eventOutcomes": [], "results": [], "effects": []}), "not an Outcome"),
        (lambda: Outcome.from_dict({"error": {}}), "not an Outcome"),
    ],
)
def test_malformed_values_are_refused(build, says):
    with pytest.raises(EventError, match=says):
        build()


@pytest.mark.parametrize("event", [CALL.to_dict(), HookResultEvent("local/a", "i", "pass", 0), Event])
def test_a_session_takes_native_events_only(session_of, event):
    with pytest.raises(EventError, match="Native Event"):
        session_of().submit(event)


def test_an_event_past_a_limit_fails_closed(session_of):
    session = session_of()
    cycle = {}
    cycle["self"] = cycle
    assert session.evaluate(ToolCall("t", nested(200))).passed
    for arguments, limit in [(nested(201), "200 deep"), (cycle, "200 deep"), ({"x": "é" * 2**24}, "32 MiB")]:
        event = ToolCall("t", arguments)
        native = session.evaluate(pickle.loads(pickle.dumps(event))).native
        assert (native.outcome, limit in native.reason) == ("block", True)
        with pytest.raises(EventError, match=limit):
            event.to_dict()
    assert session.evaluate(ToolResult("t", {}, "x" * 2**25)).native.outcome == "patch"
