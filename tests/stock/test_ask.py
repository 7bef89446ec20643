import asyncio
import threading
from concurrent.futures import Future

import pytest

from hookit_actors import AgentEnd, Engine, ToolCall, TurnEnd
from hookit_actors.stock import Ask
from tests.stock.kit import deferred, passes, stock
from tests.support import CALL, catalog, codes, hook, until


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


@pytest.mark.parametrize("event", [AgentEnd(), TurnEnd(0)])
def test_nobody_is_asked_after_a_failure_that_only_reports(event):
    asked = []
    with Engine(actors={"ask": lambda: Ask(lambda *_: asked.append(1))}) as engine:
        entries = catalog(a=hook("false", event.name), b=stock("ask", event=event.name))
        assert (codes(engine.session(entries).evaluate(event)), asked) == ([1, 1], [])
