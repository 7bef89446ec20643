import asyncio
import logging
import threading

import pytest

from hookit_actors import AgentEnd, ToolResult, adeliver, deliver
from tests.support import CALL, alive, catalog, codes, effects, hook, pid_in, rows, until

INTERRUPT = {"type": "interrupt", "outcome": ["pass", "block"]}
STUCK = "echo $$ > pid; exec sleep 60"


def test_a_failure_tells_the_model_what_and_why(session_of):
    session = session_of(
        a=hook("exit 7", description="First rule"),
        b=hook(),
        c=hook("sleep 60", description="", timeout=0.05),
        d=hook(when="kill -9 $$"),
    )
    lines = session.evaluate(CALL).native.reason.splitlines()
    assert lines[1:3] == ["- local/a: First rule (exit code 7)", "- local/c: (timed out after 0.05 s)"]
    assert lines[3].startswith("- local/d: a test Hook (its precondition was killed by signal 9")


def test_a_patch_holds_nothing_of_the_result(session_of):
    outcome = session_of(a=hook('echo "$PI_TOOL_RESULT"; false', "tool_result")).evaluate(ToolResult("t", {}, "SECRET"))
    patch = {"content": [{"type": "text", "text": outcome.native.reason}], "isError": True}
    assert outcome.to_dict()["eventOutcomes"][0]["patch"] == patch
    assert "SECRET" not in repr(outcome)


def test_a_row_is_timed_over_when_and_shell(session_of):
    (row,) = session_of(a=hook("sleep 0.05", when="sleep 0.05")).evaluate(CALL).report.rows
    assert row.duration_ms >= 100


def test_abort_kills_the_command_fails_the_rest_and_spares_reactions(session_of, tmp_path):
    session = session_of(
        a=hook(STUCK, timeout=60), b=hook(), c=hook(filter={"x": 1}), r=hook("echo r >> log", "hook_result")
    )
    pending = session.submit(CALL)
    pid = pid_in(tmp_path / "pid")
    with pytest.raises(TimeoutError):
        pending.result(0)
    pending.abort()
    outcome = pending.result()
    assert (codes(outcome), rows(outcome)) == (["aborted"] * 2, ["a failed", "r ok <a", "r ok <b"])
    assert not alive(pid)


def test_after_the_freeze_abort_is_ignored_and_close_changes_nothing(engine, session_of, tmp_path):
    session = session_of(
        a=hook(action=INTERRUPT),
        r=hook("echo $$ > pid; until test -e go; do sleep 0.01; done", "hook_result", timeout=60),
    )
    pending = session.submit(CALL)
    pid_in(tmp_path / "pid")
    pending.abort()
    (tmp_path / "go").touch()
    assert rows(pending.result())[-1] == "r ok <a"

    (tmp_path / "go").unlink()
    (tmp_path / "pid").unlink()
    pending = session.submit(CALL)
    pid_in(tmp_path / "pid")
    engine.close()
    assert pending.result(0).passed
    assert effects(pending.result()) == ["a interrupt", "present"]


def test_a_slow_event_holds_up_no_other_of_its_session(session_of, tmp_path):
    session = session_of(a=hook(STUCK, timeout=60), b=hook(":", "agent_end"))
    slow = session.submit(CALL)
    pid_in(tmp_path / "pid")
    assert session.evaluate(AgentEnd()).passed
    assert not slow.done()


def test_an_evaluation_keeps_the_hooks_it_started_with(session_of, tmp_path):
    session = session_of(a=hook("until test -e go; do sleep 0.01; done", timeout=60), b=hook("exit 2"))
    before = session.submit(CALL)
    session.set_enabled(["local/b"])
    session.reload(catalog(b=hook("exit 3"), c=hook("exit 4")))
    after = session.submit(CALL)
    session.set_enabled([])
    assert codes(session.evaluate(CALL)) == []
    session.set_enabled(None)
    (tmp_path / "go").touch()
    assert [codes(each) for each in (before.result(), after.result(), session.evaluate(CALL))] == [[0, 2], [3], [3, 4]]


def test_a_quietly_missing_program_in_when_warns_once_per_hook_and_session(session_of, caplog):
    entries = {"a": hook("false", when="no-such-program 2>/dev/null"), "b": hook(when="exit 1")}
    for session in (session_of(**entries) for _ in range(2)):
        assert all(session.evaluate(CALL).passed for _ in range(3))
    assert [(record.levelno, "local/a" in record.message) for record in caplog.records] == [(logging.WARNING, True)] * 2


@pytest.mark.parametrize(
    ("retries", "steps", "expected"),
    [
        (None, "1 1 1 2 2", "turn stop stop turn stop"),
        (None, "1 2 1 2 1 2 1 0 1", "turn turn turn turn turn stop stop pass turn"),
        (None, "1 aborted 1", "turn pass turn"),
        (2, "1 1 1 2 0 1", "turn turn stop stop pass turn"),
        (7, "1 1 1 1 1 1 1 1", "turn turn turn turn turn turn turn stop"),
    ],
)
def test_corrective_turns(session_of, retries, steps, expected):
    entry = hook('exit "$PI_MODEL"', "agent_end", **({"retries": retries} if retries else {}))
    session = session_of(a=entry, passing=hook("true", "agent_end", retries=20))
    got = []
    for step in steps.split():
        written = session.evaluate(AgentEnd(), context={"model": step, "aborted": step == "aborted"}).to_dict()[
            "effects"
        ]
        kinds = {("request-corrective-turn", None): "turn", ("present", True): "stop"}
        got += [kinds[effect["type"], effect.get("gaveUp")] for effect in written] or ["pass"]
    assert got == expected.split()


@pytest.mark.parametrize("asynchronous", [False, True])
def test_effects_are_delivered_in_order_whatever_fails(session_of, caplog, asynchronous):
    outcome = session_of(a=hook(action=INTERRUPT), b=hook(action=INTERRUPT), c=hook(action=INTERRUPT)).evaluate(CALL)
    seen = []

    def handle(effect):
        seen.append((effect.hook_ref, threading.current_thread()))
        if effect.hook_ref == "local/b":
            raise OSError("PAYLOAD".lower())

    async def ahandle(effect):
        await asyncio.sleep(0)
        handle(effect)

    (failure,) = asyncio.run(adeliver(outcome, ahandle)) if asynchronous else deliver(outcome, handle)
    assert seen == [(f"local/{name}", threading.current_thread()) for name in "abc"]
    assert "local/b" in str(failure)
    assert "local/b" in caplog.text
    assert "payload" not in caplog.text


def test_an_async_handler_is_not_dropped_in_silence(session_of):
    (failure,) = deliver(session_of(a=hook(action=INTERRUPT)).evaluate(CALL), lambda _: asyncio.sleep(0))
    assert "adeliver" in str(failure)


def test_cancelling_a_task_aborts_its_evaluation(engine, session_of, tmp_path):
    async def main():
        task = asyncio.create_task(session_of(a=hook(STUCK, timeout=60)).aevaluate(CALL))
        pid = await asyncio.to_thread(pid_in, tmp_path / "pid")  # so the loop is not blocked meanwhile
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        return pid

    pid = asyncio.run(main())
    until(lambda: engine.stats().pending == 0)
    assert not alive(pid)
