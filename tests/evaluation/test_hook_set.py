"""The order in which Hooks meet an Event."""

import json

import pytest

from hookit_actors import (
    Decision,
    Engine,
    HookActor,
    Outcome,
    ToolResult,
)
from tests.support import CALL, catalog, hook, rows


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


class TestOrder:
    def test_of_a_call(self, judge):
        required = {"their-judge": hook(), "their-change": hook(output="input")}
        outcome = judge(CALL, required, judge=hook(), change=hook(output="input"))
        assert rows(outcome) == ["change ok", "their-change ok", "their-judge ok", "judge ok"]

    def test_of_a_result(self, judge):
        required = {"their-judge": hook("true", "tool_result"), "their-change": redacts("a")}
        outcome = judge(result(""), required, judge=hook("true", "tool_result"), change=redacts("b"))
        assert rows(outcome) == ["their-change ok", "their-judge ok", "change ok", "judge ok"]
