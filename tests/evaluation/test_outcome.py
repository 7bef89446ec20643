"""The context that Hooks give."""

import json
import shlex

import pytest

from hookit_actors import (
    AddContext,
    Decision,
    Engine,
    HookActor,
    Outcome,
    SessionStart,
    ToolResult,
    UserPrompt,
)
from tests.support import CALL, catalog, hook

MIB = 2**20


def prints(text, event="tool_call", **more):
    return hook(f"printf %s {shlex.quote(text)}", event, **more)


def gives(event="tool_call", output=None, **given):
    entry = hook(None, event, actor="gives", **{"with": given})
    return {**entry, "output": output} if output else entry


def result(content, **more):
    return ToolResult("read", {}, content, **more)


def contexts(outcome):
    return [effect.text for effect in outcome.effects if isinstance(effect, AddContext)]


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


class TestContext:
    @pytest.mark.parametrize("event", [CALL, result(""), SessionStart("resume"), UserPrompt("hello")])
    def test_it_is_stdout_less_one_newline(self, judge, event):
        outcome = judge(event, a=prints(" one\ntwo\n\n", event.name, output="context"))
        assert outcome.passed
        assert outcome.to_dict()["effects"] == [{"type": "add-context", "hookRef": "local/a", "text": " one\ntwo\n"}]

    def test_a_failing_shell_gives_none(self, judge):
        assert judge(CALL, a=hook("echo text; exit 1", output="context", onFail="log")).effects == ()

    def test_it_is_cut_past_10000_characters(self, judge):
        assert contexts(judge(CALL, a=prints("é" * 10_000, output="context"))) == ["é" * 10_000]
        for entry in (prints("é" * 10_001, output="context"), gives(output="context", context="é" * 10_001)):
            assert contexts(judge(CALL, a=entry)) == ["é" * 10_000 + "\n[cut at 10,000 characters]"]

    def test_a_flood_is_only_cut(self, judge):
        outcome = judge(CALL, a=hook(f"yes | head -c {3 * MIB}", output="context"))
        assert outcome.passed
        assert contexts(outcome)[0].startswith("y\n" * 5000 + "\n[cut")
