"""`may_apply` never says that Hooks miss where an Evaluation finds that one applies."""

import json

from hookit_actors import Catalog, Context, Event, ToolCall
from hookit_actors._engine.inspection import may_apply
from hookit_actors._model.jsonvalue import thaw
from hookit_actors._operations.disk import Disk
from tests.support import ROOT, catalog, hook, until

PRESETS = ("essentials", "careful", "secrets", "operations")
STARTER = ROOT / "hookit_actors/_catalog/starter"


def is_sure_to_miss(session, call):
    return not may_apply(session, call, Context(), Disk())


def bash(command):
    return ToolCall("bash", {"command": command})


def test_it_agrees_with_the_engine_on_the_starters_cases(engine, tmp_path):
    starters = Catalog.from_dict({"use": [f"hookit/starter/{name}" for name in PRESETS]}).enabled_hooks()
    guards = [each for each in starters if each.event == "tool_call" and each.match]
    entries = {
        f"h{n}": hook("false", filter=thaw(each.filter), match=thaw(each.match)) for n, each in enumerate(guards)
    }
    session = engine.session(catalog(**entries), cwd=tmp_path)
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


def test_a_symlink_is_followed(engine, tmp_path):
    (tmp_path / "innocent").symlink_to(tmp_path / ".env")
    session = engine.session(catalog(env=hook("false", match={"reads": [".env"]})), cwd=tmp_path)
    assert not is_sure_to_miss(session, bash("cat innocent"))
    assert not session.evaluate(bash("cat innocent")).passed
