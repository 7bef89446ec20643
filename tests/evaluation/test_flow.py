import asyncio

import pytest

from hookit_actors import AgentEnd
from tests.support import CALL, alive, catalog, codes, effects, hook, pid_in, rows, until

INTERRUPT = {"type": "interrupt", "outcome": ["pass", "block"]}
STUCK = "echo $$ > pid; exec sleep 60"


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
