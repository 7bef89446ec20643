"""Examples of `onFail`, `output` and `redact`, and of the Events around a session and a prompt."""

import json

import pytest

from hookit_actors import (
    ToolCall,
)
from tests.changing import contexts, gives, new_text, prints, redacts, result, rewrites
from tests.support import CALL, codes, hook, rows

MIB = 2**20
IMAGE = {"type": "image", "data": "AAAA", "mimeType": "image/png"}


class TestInput:
    def test_keys_replace_the_inputs_whole_and_the_reason_shows_it(self, judge):
        call = ToolCall("edit", {"path": "a", "options": {"x": 1, "y": 2}})
        native = judge(call, a=rewrites({"options": {"x": 3}, "more": None})).to_dict()["eventOutcomes"][0]
        assert native["input"] == {"path": "a", "options": {"x": 3}, "more": None}
        assert (native["outcome"], native["changed"]) == ("block", True)
        assert '{"path":"a","options":{"x":3},"more":null}' in native["reason"]

    @pytest.mark.parametrize("stdout", ["", "\n", "{}", '{"command": "ls"}'])
    def test_nothing_new_is_a_pass(self, judge, stdout):
        outcome = judge(CALL, a=prints(stdout, output="input"))
        assert (outcome.passed, outcome.native.changed, codes(outcome)) == (True, False, [0])

    def test_a_change_that_is_taken_back_is_none(self, judge):
        assert judge(CALL, a=rewrites({"command": "pwd"}), b=rewrites({"command": "ls"})).passed

    @pytest.mark.parametrize(("old", "new"), [(1, True), (False, 0), ([1], [True]), ({"a": 0}, {"a": False})])
    def test_true_is_not_1(self, judge, old, new):
        outcome = judge(ToolCall("set", {"value": old}), a=rewrites({"value": new}))
        assert json.dumps(outcome.plan(can_rewrite=True).input) == json.dumps({"value": new})

    @pytest.mark.parametrize("stdout", ["[]", "null", '"ls"', "{} {}", " ", '{"n": NaN}', '{"n": 1e999}'])
    def test_anything_but_an_object_is_an_error(self, judge, stdout):
        outcome = judge(CALL, a=prints(stdout, output="input"))
        assert (codes(outcome), outcome.native.outcome, outcome.native.changed) == (["error"], "block", False)

    def test_each_hook_meets_the_call_as_the_one_before_left_it(self, judge):
        outcome = judge(
            CALL,
            shown=hook('echo "$PI_TOOL_INPUT"; cat', stdin=True, output="context"),
            first=rewrites({"command": "pwd"}),
            stale=rewrites({"command": "stale"}, match={"runs": "ls"}),
            second=rewrites({"timeout": 9}, match={"runs": "pwd"}),
        )
        assert rows(outcome) == ["first ok", "second ok", "shown ok"]
        variable, stdin = contexts(outcome)[0].splitlines()
        assert json.loads(variable) == json.loads(stdin)["input"] == {"command": "pwd", "timeout": 9}

    def test_a_hook_that_fails_changes_nothing_for_later_ones(self, judge):
        failing = hook("""echo '{"command": "pwd"}'; exit 3""", output="input")
        outcome = judge(CALL, a=failing, b=hook(match={"runs": "ls"}))
        assert (codes(outcome), outcome.native.input) == ([3, 0], None)

    def test_a_question_carries_the_changed_input(self, judge):
        native = judge(CALL, a=hook("false", onFail="ask"), b=rewrites({"command": "pwd"})).native
        assert (native.ask, native.changed, native.input) == (True, False, {"command": "pwd"})
        assert "pwd" in native.reason

    def test_a_change_nested_too_deep_fails(self, judge):
        nested = '{"a":' * 300 + "1" + "}" * 300
        assert codes(judge(CALL, a=prints(nested, output="input"))) == ["error"]

    def test_the_size_limit_is_on_the_whole_changed_event(self, judge):
        call = ToolCall("write", {"content": "x" * (31 * MIB)})
        outcome = judge(call, a=gives(output="input", input={"more": "y" * (2 * MIB)}))
        assert codes(outcome) == ["error"]
        assert "32 MiB" in outcome.native.reason
        assert judge(call, a=gives(output="input", input={"content": "y" * (2 * MIB)})).native.changed

    def test_what_a_change_replaces_no_longer_counts_toward_the_limit(self, judge):
        call = ToolCall("edit", {"edits": [{"newText": "x" * (31 * MIB)}]})
        assert judge(call, a=gives(output="input", input={"edits": [{"newText": "y" * (2 * MIB)}]})).native.changed


class TestResult:
    @pytest.mark.parametrize("is_error", [False, True])
    def test_the_patch_keeps_other_blocks_and_the_tools_own_error_flag(self, judge, is_error):
        blocks = [{"type": "text", "text": "private"}, IMAGE, {"type": "text", "text": "words"}]
        outcome = judge(result(blocks, is_error=is_error), a=prints("fresh\n", "tool_result", output="result"))
        native = outcome.to_dict()["eventOutcomes"][0]
        assert native["patch"] == {"content": [{"type": "text", "text": "fresh"}, IMAGE], "isError": is_error}
        assert "local/a" in native["reason"]
        assert not any(word in native["reason"] for word in ("private", "words", "fresh"))

    def test_the_same_text_is_a_pass(self, judge):
        assert judge(result("same"), a=prints("same", "tool_result", output="result")).passed

    def test_a_shell_that_prints_nothing_empties_it(self, judge):
        assert new_text(judge(result("private"), a=hook("true", "tool_result", output="result"))) == ""

    def test_a_text_past_the_size_limit_withholds_the_result(self, judge):
        outcome = judge(result("private"), a=hook(f"yes | head -c {33 * MIB}", "tool_result", output="result"))
        assert (codes(outcome), outcome.native.changed, outcome.native.patch.is_error) == (["error"], False, True)

    def test_no_change_is_offered_beside_a_failure(self, judge):
        outcome = judge(result("private words"), a=redacts("private"), b=hook("false", "tool_result"))
        assert (outcome.native.changed, outcome.native.patch.is_error) == (False, True)
        assert "words" not in json.dumps(outcome.to_dict())
