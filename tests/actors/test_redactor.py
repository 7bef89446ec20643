"""Redacting results, and what Hooks show."""

import json

import pytest

from tests.changing import contexts, gives, new_text, prints, redacts, result
from tests.support import CALL, codes, hook

MIB = 2**20
RUNAWAY = "(a+)+$"
WITHHELD = "[withheld, since it could not be redacted]"


class TestRedact:
    @pytest.mark.parametrize(
        ("first", "second", "text", "left"),
        [
            ("x*", "y", "axxb", "a[redacted]b"),
            ("abc", "cde", "-abcde-", "-[redacted]-"),
            ("b", "abc", "abc", "[redacted]"),
            ("a", "b", "ab", "[redacted][redacted]"),
            ("user", "(?<=user=)\\w+", "user=oven", "[redacted]=[redacted]"),
            ("key", "red", "key", "[redacted]"),
            ("(?i:key)", "😀", "é😀 KEY", "é[redacted] [redacted]"),
        ],
    )
    def test_consecutive_hooks_search_the_same_text(self, judge, first, second, text, left):
        assert new_text(judge(result(text), a=redacts(first), b=redacts(second))) == left
        assert new_text(judge(result(text), a=redacts(first, second))) == left

    def test_a_new_result_between_them_is_searched_afresh(self, judge):
        between = hook('echo "$PI_TOOL_RESULT two"', "tool_result", output="result")
        outcome = judge(result("one"), a=redacts("one"), b=between, c=redacts("two"))
        assert new_text(outcome) == "[redacted] [redacted]"

    def test_a_session_cannot_probe_what_a_required_hook_took_out(self, judge):
        probes = {"a": redacts("A(?=.*key1)"), "b": redacts("B", match={"result": "key1"})}
        assert new_text(judge(result("A B key12"), {"house": redacts("key\\d+")}, **probes)) == "A B [redacted]"

    def test_no_match_is_a_pass(self, judge):
        outcome = judge(result("plain"), a=redacts("key"))
        assert (outcome.passed, codes(outcome)) == (True, [0])

    @pytest.mark.slow
    def test_a_search_that_cannot_finish_withholds_the_result(self, judge):
        outcome = judge(result("a" * 50 + "!"), a=redacts(RUNAWAY))
        assert (codes(outcome), outcome.native.changed) == (["timeout"], False)
        assert "aaa" not in json.dumps(outcome.to_dict())

    def test_context_and_warnings_are_cleaned_whatever_the_hooks_filter(self, judge):
        outcome = judge(
            CALL,
            a=redacts("key\\d+", filter={"toolName": "^never$"}),
            b=prints("b key12", output="context"),
            c=gives(output="context", context="c key12"),
            d=hook("echo d key12 >&2; exit 1", onFail="warn", showOutput=True),
        )
        assert [text.splitlines()[-1] for text in contexts(outcome)] == [f"{name} [redacted]" for name in "bcd"]
        assert "key12" not in json.dumps(outcome.to_dict())

    def test_a_reactive_hooks_output_is_cleaned(self, judge):
        reactive = hook("echo key12; exit 1", "hook_result", showOutput=True)
        outcome = judge(CALL, a=redacts("key\\d+"), b=hook(), r=reactive)
        assert outcome.effects[0].message.endswith("\n[redacted]")

    def test_a_hook_that_is_not_enabled_cleans_nothing(self, judge):
        outcome = judge(CALL, a=redacts("key\\d+", default=False), b=prints("key12", output="context"))
        assert contexts(outcome) == ["key12"]

    def test_cleaning_comes_before_the_cut(self, judge):
        secret = "<" + "7" * 12_000 + ">"
        outcome = judge(
            CALL,
            a=redacts("<\\d+>"),
            b=prints(f"{secret} after", output="context"),
            c=hook(f"echo 'before {secret}'; exit 1", showOutput=True),
        )
        assert contexts(outcome) == ["[redacted] after"]
        assert outcome.native.reason.endswith("\nbefore [redacted]")

    @pytest.mark.slow
    def test_text_that_cannot_be_cleaned_is_withheld(self, judge):
        outcome = judge(CALL, a=redacts(RUNAWAY), b=prints("a" * 50 + "!", output="context"))
        assert (outcome.passed, contexts(outcome)) == (True, [WITHHELD])

    def test_so_is_output_too_long_to_keep_whole(self, judge):
        outcome = judge(CALL, a=redacts("key"), b=hook(f"yes | head -c {2 * MIB}; exit 1", showOutput=True))
        assert outcome.native.reason.endswith(WITHHELD)

    def test_a_sessions_patterns_never_touch_a_required_hooks_text(self, judge):
        required = {"house": redacts("one"), "rules": prints("one two", output="context")}
        outcome = judge(CALL, required, a=redacts("two"), b=prints("one two", output="context"))
        assert contexts(outcome) == ["[redacted] two", "[redacted] [redacted]"]
