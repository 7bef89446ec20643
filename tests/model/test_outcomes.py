"""Outcomes, and the Plans that hosts follow."""

import json
import pickle

import pytest

from hookit_actors import (
    AgentEnd,
    Outcome,
    Plan,
    ToolResult,
)
from tests.changing import prints, redacts, result, rewrites
from tests.support import CALL, hook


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
