import asyncio
import threading
from concurrent.futures import Future

import pytest

from hookit_actors import AgentEnd, CatalogError, Decision, Engine, HookActor, ToolCall, TurnEnd, UserPrompt
from hookit_actors.stock import Ask, Budget
from hookit_actors.testing import adecide, decide, make_invocation
from tests.support import CALL, catalog, codes, hook, until


def stock(actor, options=None, **more):
    return hook(None, actor=actor, **{"with": options or {}}, **more)


def passes(session, *events):
    return [session.evaluate(event).passed for event in events]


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


def test_loop_guard_tells_prompts_apart(session_of):
    session = session_of(a=stock("loop-guard", {"max": 1}, event="user_prompt"))
    assert passes(session, *map(UserPrompt, "abb")) == [True, True, False]


def test_loop_guard_counts_the_same_call_in_a_row(session_of):
    session, other = (session_of(a=stock("loop-guard", {"max": 2})) for _ in range(2))
    same, reordered = ToolCall("t", {"a": [-1], "b": 2}, tool_call_id="1"), ToolCall("t", {"b": 2.0, "a": [-1]})
    assert passes(session, same, reordered, same, same) == [True, True, False, False]
    assert passes(other, same) == [True]
    assert passes(session, ToolCall("t", {"a": [-2], "b": 2}), same) == [True, True]


@pytest.mark.parametrize(
    ("actor", "options", "says"),
    [
        ("budget", {}, '"max" is missing'),
        ("budget", {"max": True, "per": "day", "window": 0}, '"max" must be.*"per" must be.*"window" must be'),
        ("loop-guard", {"times": 3}, '"times" is not an option'),
        ("ask", {"question": 1}, '"question" must be'),
    ],
)
def test_bad_options_are_refused(session_of, actor, options, says):
    with pytest.raises(CatalogError, match=says):
        session_of(a=stock(actor, options))


def deferred(answer):
    future = Future()
    threading.Thread(target=future.set_result, args=[answer]).start()
    return future


@pytest.mark.parametrize("wrap", [lambda answer: answer, deferred, lambda answer: asyncio.sleep(0, answer)])
def test_ask_passes_on_true_alone(wrap):
    answers, questions = iter([True, False, "yes", None]), []

    def callback(question, invocation):
        questions.append((question, invocation.event))
        return wrap(next(answers))

    with Engine(actors={"ask": lambda: Ask(callback)}) as engine:
        session = engine.session(catalog(a=hook("false", filter={"bad": 1}), b=stock("ask", {"question": "Go?"})))
        assert passes(session, CALL, CALL, CALL, CALL, ToolCall("t", {"bad": 1})) == [True] + [False] * 4
    assert questions == [("Go?", CALL)] * 4


def test_no_answer_in_time_is_a_failure_and_holds_up_nobody():
    unanswered, never = Future(), threading.Event()
    callbacks = {"blocks": never.wait, "defers": lambda: unanswered, "answers": lambda: True}
    with Engine(actors={"ask": lambda: Ask(lambda _, invocation: callbacks[invocation.session_id]())}) as engine:
        entries = catalog(a=stock("ask", timeout=1))
        submitted = [engine.session(entries, id=id_).submit(CALL) for id_ in callbacks]
        assert [codes(pending.result()) for pending in submitted] == [["timeout"], ["timeout"], [0]]
        until(unanswered.cancelled)
    never.set()


def test_ask_fails_where_nobody_can_be_asked(session_of):
    assert "no way to ask" in session_of(a=stock("ask")).evaluate(CALL).native.reason


def test_the_testing_helpers_take_every_kind_of_answer():
    def actor(answer):
        return type("A", (HookActor,), {"decide": lambda *_: answer})()

    invocation = make_invocation()
    assert decide(actor(deferred(Decision.ok())), invocation).passed
    assert asyncio.run(adecide(actor(asyncio.sleep(0, Decision.fail("no"))), invocation)).reason == "no"
    with pytest.raises(TypeError, match="not a Decision"):
        decide(actor(True), invocation)
    with pytest.raises(TimeoutError):
        decide(actor(Future()), invocation, timeout=0.01)
    with pytest.raises(ValueError, match="max"):
        decide(Budget(), invocation)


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


@pytest.mark.parametrize("event", [AgentEnd(), TurnEnd(0)])
def test_nobody_is_asked_after_a_failure_that_only_reports(event):
    asked = []
    with Engine(actors={"ask": lambda: Ask(lambda *_: asked.append(1))}) as engine:
        entries = catalog(a=hook("false", event.name), b=stock("ask", event=event.name))
        assert (codes(engine.session(entries).evaluate(event)), asked) == ([1, 1], [])
