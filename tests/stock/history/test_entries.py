"""What is kept of an Evaluation."""

import time

import pytest

from hookit_actors import AgentEnd, Context, Decision, Engine, HookActor, ToolCall, ToolResult, UserPrompt
from hookit_actors.stock import History
from tests.stock.history.kit import bash, entries, on_disk, recorded
from tests.support import CALL, catalog, hook

ASK = hook("false", onFail="ask")


def outcomes(entry):
    return {each.ref.removeprefix("local/"): each.outcome for each in entry.hooks}


def test_an_entry_tells_who_did_what_and_where(path, tmp_path):
    (tmp_path / "src").mkdir()
    before = time.time()
    with Engine(observers=[lambda: History(path)]) as engine:
        hooks = catalog(a=hook("sleep 0.02"), b=hook("exit 3"))
        session = engine.session(hooks, cwd=tmp_path / "src", project=tmp_path, id="s", group="g")
        session.evaluate(CALL, context=Context(host="claude", cwd="deeper"))
    (entry,) = entries(path)
    assert (entry.session, entry.group, entry.agent) == ("s", "g", "claude")
    assert (entry.project, entry.cwd) == (str(tmp_path), str(tmp_path / "src/deeper"))
    assert (entry.event, entry.tool_name, entry.tool_call_id) == ("tool_call", "bash", "c1")
    assert (entry.input, entry.outcome) == ({"command": "ls"}, "block")
    assert [(each.ref, each.outcome, each.code) for each in entry.hooks] == [
        ("local/a", "pass", 0),
        ("local/b", "block", 3),
    ]
    assert 20 <= entry.hooks[0].duration_ms <= entry.duration_ms
    assert before < entry.time < time.time()


def test_nothing_is_kept_and_no_file_is_made_unless_a_hook_applied(path):
    with recorded(path, other=hook("false", filter={"toolName": "read"}), declines=hook("false", when="false")) as s:
        assert s.evaluate(CALL).passed
    assert not list(path.parent.iterdir())


@pytest.mark.parametrize(
    ("event", "hooks", "expected", "of_hooks"),
    [
        (CALL, {"a": hook()}, "pass", {"a": "pass"}),
        (CALL, {"a": ASK}, "ask", {"a": "ask"}),
        (CALL, {"a": hook("false", onFail="log")}, "log", {"a": "log"}),
        (
            CALL,
            {"a": hook("false", onFail="log"), "ab": hook("false", onFail="warn")},
            "warn",
            {"a": "log", "ab": "warn"},
        ),
        (CALL, {"a": hook("false", onFail="log"), "b": hook("false")}, "block", {"a": "log", "b": "block"}),
        (CALL, {"a": hook("""echo '{"command": "ls -l"}'""", output="input")}, "change", {"a": "change"}),
        (CALL, {"a": hook(), "r": hook("false", "hook_result")}, "report", {"a": "pass", "r": "report"}),
        (ToolResult("read", {}, "x"), {"a": hook("false", "tool_result")}, "patch", {"a": "patch"}),
        (ToolResult("read", {}, "x"), {"a": hook(None, "tool_result", redact=["x"])}, "change", {"a": "change"}),
        (AgentEnd(), {"a": hook("false", "agent_end")}, "report", {"a": "report"}),
        (AgentEnd(), {"a": hook("false", "agent_end", onFail="warn")}, "warn", {"a": "warn"}),
    ],
)
def test_what_came_of_it(path, event, hooks, expected, of_hooks):
    with recorded(path, **hooks) as session:
        session.evaluate(event)
    (entry,) = entries(path)
    assert (entry.outcome, outcomes(entry)) == (expected, of_hooks)


def test_causes_actions_and_reactions(path):
    interrupt = {"type": "interrupt", "outcome": "block"}
    with recorded(path, a=hook("kill -9 $$", action=interrupt), r=hook("true", "hook_result")) as session:
        session.evaluate(CALL)
    killed, reaction = entries(path)[0].hooks
    assert (killed.code, killed.cause, killed.action) == (None, "signal", "interrupt")
    assert (reaction.ref, reaction.reacts_to) == ("local/r", "local/a")


def test_a_code_too_large_for_sqlite_loses_no_entry(path):
    class Huge(HookActor):
        def decide(self, invocation):
            return Decision.fail("no", code=10**30)

    with Engine(actors={"huge": Huge}, observers=[lambda: History(path)]) as engine:
        engine.session(catalog(a=hook(None, actor="huge"))).evaluate(CALL)
    assert entries(path)[0].hooks[0].code == 2**63 - 1


def test_an_event_that_failed_closed_says_why(path):
    nested = {}
    for _ in range(1000):
        nested = {"a": nested}
    with recorded(path, a=hook()) as session:
        assert not session.evaluate(ToolCall("deep", nested))
    (entry,) = entries(path)
    assert (entry.outcome, entry.hooks) == ("block", ())
    assert "nested more than" in entry.fault


def test_other_events_keep_their_own_fields(path):
    with recorded(path, a=hook("false", "user_prompt")) as session:
        session.evaluate(UserPrompt("drop the tables"))
    assert entries(path)[0].input == {"prompt": "drop the tables"}


@pytest.mark.parametrize(
    "entry",
    [
        hook('echo "$PI_TOOL_RESULT"; false', "tool_result", showOutput=True),
        hook('echo "$PI_TOOL_RESULT"; false', "tool_result", showOutput=True, onFail="warn"),
        hook('echo "$PI_TOOL_RESULT" too', "tool_result", output="result"),
        hook('echo "$PI_TOOL_RESULT"', "tool_result", output="context"),
    ],
)
def test_no_result_is_kept_even_if_a_hook_repeats_it(path, entry):
    with recorded(path, a=entry) as session:
        outcome = session.evaluate(ToolResult("read", {"path": "notes.txt"}, "CONFIDENTIAL"))
    assert "CONFIDENTIAL" in str(outcome.to_dict())
    assert b"notes.txt" in on_disk(path)
    assert b"CONFIDENTIAL" not in on_disk(path)


@pytest.mark.parametrize("ids", [("c1", "c2", "c3"), (None, None, None)])
def test_an_answer_goes_with_the_call_that_was_asked_about(path, ids):
    first, second, third = map(bash, ["one", "two", "three"], ids)
    with recorded(path, a=ASK) as session:
        for call in (first, second, third):
            session.evaluate(call)
        session.record_answer(first, approved=True, by="the owner")
        session.record_answer(second, approved=False)
    found = [(entry.input["command"], entry.approved, entry.answered_by) for entry in entries(path)]
    assert found == [("one", True, "the owner"), ("two", False, None), ("three", None, None)]


def test_an_answer_finds_its_call_after_a_restart_and_only_in_its_own_session(path):
    with recorded(path, a=ASK) as session:
        session.evaluate(CALL)
    with Engine(observers=[lambda: History(path)]) as engine:
        engine.session(catalog(a=ASK), id="other").evaluate(CALL)
        engine.session(catalog(a=ASK), id="s").record_answer(CALL, approved=True)
    assert [(entry.session, entry.approved) for entry in entries(path)] == [("s", True), ("other", None)]
