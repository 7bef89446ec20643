"""What the engine makes of a HookActor's Decision."""

import pytest

from tests.changing import contexts, gives, new_text, result
from tests.support import CALL, codes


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
