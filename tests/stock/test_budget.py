import pytest

from hookit_actors import ToolCall
from hookit_actors.stock import Budget
from hookit_actors.testing import decide, make_invocation
from tests.stock.kit import passes, stock
from tests.support import CALL, catalog, hook


def test_a_budget_per_session_is_forgotten_with_it(engine):
    entries = catalog(a=stock("budget", {"max": 2}), b=stock("budget", {"max": 2}))
    for _ in range(2):
        with engine.session(entries, id="same", group="g") as session:
            assert passes(session, CALL, CALL, CALL) == [True, True, False]
            session.reload(catalog(a=stock("budget", {"max": 3})))
            assert passes(session, CALL, CALL) == [True, False]


def test_a_budget_per_group_outlives_its_sessions(engine):
    entries = catalog(a=stock("budget", {"max": 1, "per": "group"}))
    got = []
    for id_, group in [("a", "g"), ("b", "g"), ("c", "h"), ("g", None), ("d", None)]:
        with engine.session(entries, id=id_, group=group) as session:
            got += passes(session, CALL)
    assert got == [True, False, True, True, True]


def test_a_blocked_call_costs_nothing(session_of):
    session = session_of(a=hook("false", filter={"bad": True}), b=stock("budget", {"max": 1}))
    assert passes(session, ToolCall("t", {"bad": True}), CALL, CALL) == [False, True, False]


def test_a_window_slides(monkeypatch):
    budget, invocation, got = Budget(), make_invocation(options={"max": 2, "window": 10}), []
    for now in (0, 6, 9, 10, 15, 16):
        monkeypatch.setattr("time.monotonic", lambda now=now: now)
        got.append(decide(budget, invocation))
    assert [decision.passed for decision in got] == [True, True, False, True, False, True]
    assert "possible in 1.0 s" in got[2].reason


@pytest.mark.parametrize("options", [{}, {"window": 600}])
def test_a_required_budget_counts_only_calls_that_are_let_through(engine, options):
    own = catalog(bad=hook("false", filter={"bad": True}), confirm=hook("false", filter={"ask": True}, onFail="ask"))
    session = engine.session(own, required=catalog(budget=stock("budget", {"max": 2, **options})))
    assert passes(session, *[ToolCall("t", {"bad": True})] * 5) == [False] * 5
    for number, approved in enumerate([False, False, False, True]):
        call = ToolCall("t", {"ask": True}, tool_call_id=str(number))
        assert session.evaluate(call).native.ask
        session.record_answer(call, approved=approved)
        session.record_answer(call, approved=False)  # only the first answer counts
    assert passes(session, CALL, CALL) == [True, False]
