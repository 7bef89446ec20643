"""What `onFail` makes of a failure."""

import pytest

from hookit_actors import (
    AgentEnd,
    Catalog,
    SessionBeforeCompact,
    SessionEnd,
    SessionStart,
    ToolCall,
    TurnEnd,
    UserPrompt,
)
from tests.changing import contexts, result
from tests.support import CALL, effects, hook, rows


class TestOnFail:
    def test_several_hooks_ask_as_one(self, judge):
        outcome = judge(CALL, a=hook("false", onFail="ask"), b=hook("exit 4", onFail="ask"))
        assert (outcome.native.outcome, outcome.native.ask, outcome.native.input) == ("block", True, None)
        assert "local/a" in outcome.native.reason
        assert "local/b" in outcome.native.reason

    @pytest.mark.parametrize("on_fail", ["warn", "log"])
    def test_a_failure_that_is_not_enforced_leaves_the_question(self, judge, on_fail):
        outcome = judge(CALL, a=hook("false", onFail="ask"), b=hook("kill -9 $$", onFail=on_fail))
        assert outcome.native.ask
        assert "local/b" not in outcome.native.reason

    def test_nobody_is_asked_for_a_hook_whose_precondition_gave_no_answer(self, judge):
        outcome = judge(CALL, a=hook("false", onFail="ask", when="kill -9 $$"))
        assert (outcome.native.outcome, outcome.native.ask) == ("block", False)

    def test_reactive_hooks_hear_of_a_question(self, judge):
        outcome = judge(CALL, a=hook("false", onFail="ask"), r=hook("true", "hook_result", filter={"outcome": "block"}))
        assert rows(outcome) == ["a failed", "r ok <a"]

    @pytest.mark.parametrize(
        ("event", "reaches_the_model"),
        [
            *[(event, True) for event in (CALL, result(""), SessionStart("new"), UserPrompt("hello"))],
            *[(event, False) for event in (TurnEnd(0), AgentEnd(), SessionBeforeCompact("auto"), SessionEnd())],
        ],
    )
    def test_a_warning(self, judge, event, reaches_the_model):
        outcome = judge(event, a=hook("false", event.name, onFail="warn", description="Mind the oven"))
        assert outcome.passed
        assert effects(outcome) == (["add-context", "present"] if reaches_the_model else ["present"])
        assert outcome.effects[-1].severity == "warning"
        assert all("Mind the oven" in text for text in [outcome.effects[-1].message, *contexts(outcome)])

    def test_a_logged_failure_keeps_its_result_and_has_no_effect(self, judge):
        outcome = judge(result(""), a=hook("kill -9 $$", "tool_result", onFail="log"))
        [logged] = outcome.results
        assert (logged.outcome, logged.code, logged.cause, logged.enforced) == ("patch", None, "signal", False)
        assert (outcome.passed, outcome.effects) == (True, ())

    @pytest.mark.parametrize("on_fail", ["warn", "log"])
    def test_a_pass_is_as_ever(self, judge, on_fail):
        action = {"type": "interrupt", "outcome": "pass"}
        outcome = judge(CALL, a=hook(onFail=on_fail, action=action), r=hook("true", "hook_result"))
        assert rows(outcome) == ["a ok", "a interrupt", "r ok <a"]
        assert "enforced" not in outcome.to_dict()["results"][0]

    @pytest.mark.parametrize(("on_fail", "shown"), [("warn", ["present"]), ("log", [])])
    def test_a_reactive_hook_can_be_tried_out_too(self, judge, on_fail, shown):
        outcome = judge(CALL, a=hook(), r=hook("false", "hook_result", onFail=on_fail))
        assert [each.outcome for each in outcome.event_outcomes] == ["pass", "pass"]
        assert effects(outcome) == shown

    def test_an_actor_is_shown_only_passes_and_failures_that_enforce(self, judge):
        failing = {on_fail: hook("false", onFail=on_fail) for on_fail in ("ask", "warn", "log", "enforce")}
        last = hook(None, actor="names-earlier", output="context")
        outcome = judge(CALL, passing=hook(onFail="log"), **failing, last=last)
        assert contexts(outcome)[-1] == "local/passing local/enforce"


@pytest.mark.parametrize(
    ("retries", "steps", "expected"),
    [
        (None, "1 1 1 2 2", "turn stop stop turn stop"),
        (None, "1 2 1 2 1 2 1 0 1", "turn turn turn turn turn stop stop pass turn"),
        (None, "1 aborted 1", "turn pass turn"),
        (2, "1 1 1 2 0 1", "turn turn stop stop pass turn"),
        (7, "1 1 1 1 1 1 1 1", "turn turn turn turn turn turn turn stop"),
    ],
)
def test_corrective_turns(session_of, retries, steps, expected):
    entry = hook('exit "$PI_MODEL"', "agent_end", **({"retries": retries} if retries else {}))
    session = session_of(a=entry, passing=hook("true", "agent_end", retries=20))
    got = []
    for step in steps.split():
        written = session.evaluate(AgentEnd(), context={"model": step, "aborted": step == "aborted"}).to_dict()[
            "effects"
        ]
        kinds = {("request-corrective-turn", None): "turn", ("present", True): "stop"}
        got += [kinds[effect["type"], effect.get("gaveUp")] for effect in written] or ["pass"]
    assert got == expected.split()


def test_a_call_that_no_starter_hook_can_read_gets_one_reason(engine):
    session = engine.session(Catalog.from_dict({"use": ["hookit/starter/essentials"]}))
    outcome = session.evaluate(ToolCall("bash", {"command": "for i in {1..20000}; do echo $i; done"}))
    assert (outcome.passed, outcome.native.ask) == (False, False)
    assert (
        outcome.native.reason.split(": ", 1)[1] == "the call cannot be read: the script has more than 10,000 Operations"
    )
