"""What the engine makes of a HookActor's Decision."""

import json

import pytest

from hookit_actors import (
    AddContext,
    Decision,
    Engine,
    HookActor,
    Outcome,
    ToolResult,
)
from tests.support import CALL, catalog, codes, hook


def gives(event="tool_call", output=None, **given):
    entry = hook(None, event, actor="gives", **{"with": given})
    return {**entry, "output": output} if output else entry


def result(content, **more):
    return ToolResult("read", {}, content, **more)


def new_text(outcome):
    assert outcome.native.changed
    return outcome.native.patch.content[0]["text"]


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


class TestHookActors:
    def test_they_give_what_a_shell_does(self, judge):
        assert contexts(judge(CALL, a=gives(output="context", context="text\n"))) == ["text\n"]
        assert judge(CALL, a=gives(output="input", input={"n": 1})).native.input == {"command": "ls", "n": 1}
        assert new_text(judge(result("old"), a=gives("tool_result", "result", result=""))) == ""

    @pytest.mark.parametrize(("event", "output"), [(CALL, "context"), (CALL, "input"), (result("old"), "result")])
    def test_a_plain_ok_gives_nothing(self, judge, event, output):
        outcome = judge(event, a=gives(event.name, output))
        assert (outcome.passed, outcome.effects, codes(outcome)) == (True, (), [0])

    @pytest.mark.parametrize("output", [None, "context"])
    def test_an_output_that_the_hook_does_not_declare_is_an_error(self, judge, output):
        outcome = judge(CALL, a=gives(output=output, input={"command": "pwd"}))
        assert (codes(outcome), outcome.native.input) == (["error"], None)
        assert '"output": "input"' in outcome.native.reason

    @pytest.mark.parametrize("given", [{"input": "ls"}, {"context": 1}, {"result": ["a"]}])
    def test_so_is_one_of_the_wrong_type(self, judge, given):
        [output] = given
        event = result("") if output == "result" else CALL
        assert codes(judge(event, a=gives(event.name, output, **given))) == ["error"]
