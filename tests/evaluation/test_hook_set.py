"""The order in which Hooks meet an Event."""

from tests.changing import redacts, result
from tests.support import CALL, hook, rows


class TestOrder:
    def test_of_a_call(self, judge):
        required = {"their-judge": hook(), "their-change": hook(output="input")}
        outcome = judge(CALL, required, judge=hook(), change=hook(output="input"))
        assert rows(outcome) == ["change ok", "their-change ok", "their-judge ok", "judge ok"]

    def test_of_a_result(self, judge):
        required = {"their-judge": hook("true", "tool_result"), "their-change": redacts("a")}
        outcome = judge(result(""), required, judge=hook("true", "tool_result"), change=redacts("b"))
        assert rows(outcome) == ["their-change ok", "their-judge ok", "change ok", "judge ok"]
