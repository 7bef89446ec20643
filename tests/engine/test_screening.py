"""A screening never says that Hooks miss where an Evaluation finds that one applies."""

import json

from hookit_actors import Catalog, Event, ToolCall, ToolResult
from hookit_actors._engine.screening import is_sure_to_miss
from tests.support import ROOT, catalog, hook, until

STARTER = ROOT / "hookit_actors/_catalog/starter"


def bash(command):
    return ToolCall("bash", {"command": command})


def test_it_agrees_with_the_engine_on_the_starters_cases(engine, tmp_path):
    hooks = {}
    for file in (STARTER / "hooks").glob("*.json"):
        for name, entry in json.loads(file.read_text()).items():
            if entry.get("event") == "tool_call":
                hooks[name] = hook("false", **{key: entry[key] for key in ("filter", "match") if key in entry})
    session = engine.session(Catalog.from_dict({"local": hooks}), cwd=tmp_path)
    lines = [line for file in (STARTER / "cases").glob("*.jsonl") for line in file.read_text().splitlines()]
    calls = [Event.from_dict(case) for case in map(json.loads, lines) if case["event"] == "tool_call"]

    missed = [call for call in calls if is_sure_to_miss(session, call)]
    assert len(calls) / 10 < len(missed) < len(calls)
    assert [call for call in missed if session.evaluate(call).results] == []


def test_it_runs_no_hook_and_counts_no_event(engine, tmp_path):
    session = engine.session(catalog(note=hook("touch ran", filter={"command": "noted"})), cwd=tmp_path)
    before = engine.stats()
    assert not is_sure_to_miss(session, bash("noted"))
    until(lambda: is_sure_to_miss(session, bash("other")))
    assert engine.stats() == before
    assert not (tmp_path / "ran").exists()


def test_required_hooks_count(engine):
    session = engine.session(catalog(), required=catalog(guard=hook("false", filter={"command": "forbidden"})))
    assert not is_sure_to_miss(session, bash("forbidden"))


def test_a_search_that_could_be_slow_is_left_to_an_evaluation(engine):
    session = engine.session(catalog(slow=hook("false", filter={"command": "^(a+)+$"})))
    assert not is_sure_to_miss(session, bash("a" * 50 + "!"))


def test_a_symlink_is_left_to_an_evaluation(engine, tmp_path):
    (tmp_path / "innocent").symlink_to(tmp_path / ".env")
    session = engine.session(catalog(env=hook("false", match={"reads": [".env"]})), cwd=tmp_path)
    assert not is_sure_to_miss(session, bash("cat innocent"))
    assert not session.evaluate(bash("cat innocent")).passed


def test_by_input_alone_no_match_is_trusted(engine):
    session = engine.session(catalog(leak=hook("false", "tool_result", match={"result": "s3cret"})))
    empty = ToolResult("bash", {"command": "true"}, "")
    until(lambda: is_sure_to_miss(session, empty))
    assert not is_sure_to_miss(session, empty, by_input_alone=True)
