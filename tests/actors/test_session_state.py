"""What a person has said yes to."""

import json

import pytest

from hookit_actors import Context, Engine, ToolCall
from hookit_actors.stock import AuditLog
from tests.support import catalog, hook

ASKS = hook("false", onFail="ask")


def bash(command="rm a", id="c1", **more):
    return ToolCall("bash", {"command": command, **more}, tool_call_id=id)


def step(session, call, **context):
    return session.evaluate(call, context=context).plan(can_ask=True).step


def test_a_remembered_yes_lets_the_same_call_pass_and_no_other(engine, session_of):
    session = session_of(asks=ASKS)
    assert step(session, bash()) == "ask"
    session.record_answer(bash(), approved=True, remember=True)
    again = session.evaluate(bash(id="c2", description="Other words", timeout=5))
    assert again.passed
    assert [(result.code, result.allowed, result.enforced) for result in again.results] == [(1, True, False)]
    assert step(session, bash("rm b")) == "ask"
    assert step(session, bash(), cwd="elsewhere") == "ask"
    assert step(session_of(asks=ASKS), bash()) == "ask"


def test_a_description_counts_where_it_is_what_the_tool_writes(session_of):
    session = session_of(asks=ASKS)
    call = ToolCall("create_issue", {"description": "one"})
    session.evaluate(call)
    session.record_answer(call, approved=True, remember=True)
    assert [step(session, each) for each in (call, ToolCall("create_issue", {"description": "two"}))] == [
        "proceed",
        "ask",
    ]


@pytest.mark.parametrize("answer", [{"approved": True}, {"approved": False, "remember": True}])
def test_any_other_answer_is_asked_again(session_of, answer):
    session = session_of(asks=ASKS)
    session.evaluate(bash())
    session.record_answer(bash(), **answer)
    assert step(session, bash()) == "ask"


def test_only_the_hooks_that_asked_are_passed(session_of):
    session = session_of(asks=ASKS)
    session.evaluate(bash())
    session.record_answer(bash(), approved=True, remember=True)
    session.reload(catalog(asks=ASKS, later=ASKS))
    assert "local/later" in session.evaluate(bash()).native.reason


def test_a_block_is_not_overruled_by_an_answer(session_of):
    session = session_of(blocks=hook("false"))
    session.evaluate(bash())
    session.record_answer(bash(), approved=True, remember=True)
    assert step(session, bash()) == "refuse"


def test_a_host_can_allow_a_hook_unless_it_is_required_or_gave_no_answer(engine):
    context = Context(allowed_hooks=["local/a"])
    assert engine.session(catalog(a=hook("false"))).evaluate(bash(), context=context)
    assert not engine.session(catalog(), required=catalog(a=hook("false"))).evaluate(bash(), context=context)
    assert not engine.session(catalog(a=hook("kill -9 $$"))).evaluate(bash(), context=context)


def test_an_answer_to_no_question_is_marked(tmp_path):
    with Engine(observers=[lambda: AuditLog(tmp_path / "audit")]) as engine:
        session = engine.session(catalog(asks=ASKS))
        session.evaluate(bash())
        session.record_answer(bash(), approved=True)
        session.record_answer(bash(id="never"), approved=True)
    lines = [json.loads(line) for line in (tmp_path / "audit").read_text().splitlines()]
    assert [line.get("asked") for line in lines if line["event"] == "answer"] == [None, False]


def test_a_yes_lapses_when_its_hook_changes_and_not_at_any_reload(session_of):
    session = session_of(asks=ASKS)
    session.evaluate(bash())
    session.record_answer(bash(), approved=True, remember=True)
    session.reload(catalog(asks=ASKS, other=hook()))
    assert step(session, bash()) == "proceed"
    session.reload(catalog(asks=hook("false")))
    assert step(session, bash()) == "refuse"


def test_open_questions_about_calls_with_no_id_are_kept_apart(session_of):
    session = session_of(**{name: {**ASKS, "filter": {"command": name}} for name in ("sudo", "publish")})
    calls = [bash("sudo", id=None), bash("publish", id=None)]
    assert [step(session, call) for call in calls] == ["ask", "ask"]
    for call in calls:
        session.record_answer(call, approved=True, remember=True)
    assert [step(session, call) for call in calls] == ["proceed", "proceed"]
