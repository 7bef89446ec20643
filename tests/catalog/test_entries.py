"""`then` and `where`."""

import pytest

from hookit_actors import Context, UserPrompt
from tests.catalog.kit import bash, problems, refuses
from tests.support import catalog, effects


@pytest.mark.parametrize(
    ("then", "step", "told"),
    [("block", "refuse", False), ("ask", "ask", False), ("warn", "proceed", True), ("log", "proceed", False)],
)
def test_then_is_all_that_a_hook_needs(session_of, then, step, told):
    session = session_of(a=refuses("npm", then=then))
    outcome = session.evaluate(bash("npm i"))
    assert (outcome.plan(can_ask=True).step, bool(effects(outcome))) == (step, told)
    assert session.evaluate(bash("ls")).results == ()


def test_then_takes_another_event_and_default(session_of):
    prompt = {"description": "", "event": "user_prompt", "filter": {"prompt": "x"}, "then": "block"}
    session = session_of(a=prompt, off=refuses("npm", default=False))
    assert [session.evaluate(each).passed for each in (UserPrompt("x"), bash("npm i"))] == [False, True]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"shell": "false"}, 'cannot also have "shell"'),
        ({"onFail": "ask"}, 'cannot also have "onFail"'),
        ({"actor": "budget"}, 'cannot also have "actor"'),
        ({"then": "deny"}, "is not one of block, ask, warn, log"),
        ({"then": "ask", "event": "tool_result"}, "tool_call Hooks only"),
        ({"where": {"hots": "x"}}, 'did you mean "host"'),
        ({"where": {"host": "("}}, "regular expression"),
        ({"where": {"host.name": "x"}}, "only extra"),
    ],
)
def test_what_is_refused(fields, words):
    assert words in problems({"local": {"a": refuses("npm", **fields)}})


@pytest.mark.parametrize("fields", [{}, {"filter": {}}, {"when": ""}, {"where": {"host": "x"}}])
def test_then_must_say_to_what_it_applies(fields):
    assert "every Event" in problems({"local": {"a": {"description": "", "then": "block", **fields}}})


def test_where_looks_at_the_context(engine):
    session = engine.session(catalog(a=refuses("npm", where={"host": "^(codex)?$", "subagent": False})))
    contexts = [Context(host="codex"), Context(), Context(host="claude"), Context(host="codex", subagent=True)]
    assert [session.evaluate(bash("npm i"), context=each).passed for each in contexts] == [False, False, True, True]
