"""The context that Hooks give."""

import pytest

from hookit_actors import (
    SessionStart,
    UserPrompt,
)
from tests.changing import contexts, gives, prints, result
from tests.support import CALL, hook

MIB = 2**20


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
