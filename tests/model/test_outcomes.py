"""Outcomes, and the Plans that hosts follow."""

import json
import pickle
import shlex

import pytest

from hookit_actors import (
    AgentEnd,
    Decision,
    Engine,
    HookActor,
    Outcome,
    Plan,
    ToolResult,
)
from tests.support import CALL, catalog, hook


def prints(text, event="tool_call", **more):
    return hook(f"printf %s {shlex.quote(text)}", event, **more)


def rewrites(keys, **more):
    return prints(json.dumps(keys), output="input", **more)


def redacts(*patterns, **more):
    return hook(None, "tool_result", redact=list(patterns), **more)


def gives(event="tool_call", output=None, **given):
    entry = hook(None, event, actor="gives", **{"with": given})
    return {**entry, "output": output} if output else entry


def result(content, **more):
    return ToolResult("read", {}, content, **more)


class Gives(HookActor):
    def decide(self, invocation):
        return Decision.ok(**invocation.options)


class NamesEarlier(HookActor):
    def decide(self, invocation):
        return Decision.ok(context=" ".join(each.hook_ref for each in invocation.earlier))


@pytest.fixture(scope="module")
def shared_engine():
    with Engine(actors={"gives": Gives, "names-earlier": NamesEarlier}) as engine:
        yield engine


@pytest.fixture
def judge(shared_engine, tmp_path):
    def judge(event, required=None, context=None, **entries):
        house = catalog(**required) if required else None
        with shared_engine.session(catalog(**entries), cwd=tmp_path, required=house) as session:
            outcome = session.evaluate(event, context=context)
        assert Outcome.from_dict(json.loads(json.dumps(outcome.to_dict()))) == outcome
        return outcome

    return judge


class TestPlan:
    @pytest.mark.parametrize(
        ("names", "steps"),
        [
            # For a host that can do neither, can only ask, can only rewrite, and can do both.
            ("", "proceed proceed proceed proceed"),
            ("blocks", "refuse refuse refuse refuse"),
            ("asks", "refuse ask refuse ask"),
            ("changes", "refuse refuse proceed proceed"),
            ("changes asks", "refuse refuse refuse ask"),
            ("changes asks blocks", "refuse refuse refuse refuse"),
        ],
    )
    def test_of_a_call(self, judge, names, steps):
        entries = {"blocks": hook("false"), "asks": hook("false", onFail="ask"), "changes": rewrites({"n": [1]})}
        outcome = judge(CALL, tells=prints("note", output="context"), **{name: entries[name] for name in names.split()})
        plans = [outcome.plan(can_ask=ask, can_rewrite=rewrite) for rewrite in (False, True) for ask in (False, True)]
        for plan, step in zip(plans, steps.split(), strict=True):
            reason = None if step == "proceed" else outcome.native.reason
            new_input = {"command": "ls", "n": [1]} if "changes" in names and step != "refuse" else None
            assert plan == Plan(step=step, reason=reason, input=new_input, context=("note",))

    def test_of_a_result(self, judge):
        changed = judge(result("key"), a=redacts("key"))
        assert changed.plan() == Plan(step="proceed", result=changed.native.patch)
        withheld = judge(result("key"), a=hook("false", "tool_result"))
        assert withheld.plan() == Plan(step="refuse", reason=withheld.native.reason, result=withheld.native.patch)


def test_outcomes_survive_json_and_pickle(session_of):
    actions = [
        {"type": "interrupt"},
        {"type": "shutdown", "interrupt": False},
        {"type": "compact", "instructions": ""},
        {"type": "message", "message": "m", "delivery": "steer", "sendAs": "custom", "triggerTurn": False},
        {"type": "emit-custom-event", "name": "n"},
        {"type": "emit-custom-event", "name": "n", "data": None},
        {"type": "emit-custom-event", "name": "n", "data": {"a": [1, {"b": None}]}},
    ]
    entries = {
        str(n): hook("kill -9 $$", "tool_result", action={**a, "outcome": "patch"}) for n, a in enumerate(actions)
    }
    session = session_of(**entries, r=hook("false", "hook_result"), end=hook("false", "agent_end"))
    outcomes = [session.evaluate(event) for event in (ToolResult("t", {}, ""), AgentEnd(), AgentEnd(), CALL)]
    assert [effect["action"] for effect in outcomes[0].to_dict()["effects"] if "action" in effect] == actions
    for outcome in outcomes:
        assert Outcome.from_dict(json.loads(json.dumps(outcome.to_dict()))) == outcome
        assert hash(pickle.loads(pickle.dumps(outcome))) == hash(outcome)  # hashable, so frozen throughout
    assert [bool(outcome) for outcome in outcomes] == [False, False, False, True]
