import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from hookit_actors import Engine
from tests.support import CALL, HOOKIT, alive, catalog, codes, hook, pid_in, rows, until, write_catalog


def test_true_and_false_need_no_directory(engine, tmp_path):
    session = engine.session(catalog(a=hook(), b=hook("false"), c=hook("true "), d=hook("a\0b")), cwd=tmp_path / "gone")
    outcome = session.evaluate(CALL)
    assert (codes(outcome), rows(outcome)) == ([0, 1, "not-started", "not-started"], ["a ok", "b failed"])
    assert "its directory: No such file" in outcome.native.reason


@pytest.mark.parametrize("trap", ["trap 'exit 0' TERM", "trap '' TERM", "kill -STOP $$"])
def test_a_timeout_takes_the_whole_group(session_of, tmp_path, trap):
    shell = f"(trap '' TERM; exec sleep 60) & echo $! > pid; {trap}; wait"
    assert codes(session_of(a=hook(shell, timeout=0.5)).evaluate(CALL)) == ["timeout"]
    until(lambda: not alive(pid_in(tmp_path / "pid")), seconds=2)


def test_term_comes_before_kill(session_of, tmp_path):
    session_of(a=hook("trap ': > cleaned' TERM; sleep 60 & wait", timeout=0.5)).evaluate(CALL)
    assert (tmp_path / "cleaned").exists()


@pytest.mark.parametrize("show", [False, True])
def test_a_background_child_outlives_its_hook_and_the_engine(engine, session_of, tmp_path, show):
    assert session_of(a=hook("sleep 60 & echo $! > pid", showOutput=show)).evaluate(CALL).passed
    engine.close()
    pid = pid_in(tmp_path / "pid")
    assert alive(pid)
    os.kill(pid, signal.SIGKILL)


def test_output_is_the_last_2000_characters(session_of):
    shell = r"head -c 50000000 /dev/zero; printf '\377'; yes é | head -n 1999 | tr -d '\n' >&2; exit 1"
    outcome = session_of(a=hook(shell, showOutput=True, timeout=60), b=hook("echo hidden", showOutput=True)).evaluate(
        CALL
    )
    assert outcome.native.reason.endswith("(exit code 1)\n\ufffd" + "é" * 1999)


def test_a_command_inherits_no_descriptor_and_no_ignored_sigpipe(session_of):
    with open(os.devnull) as file:
        os.set_inheritable(file.fileno(), True)
        probe = f"{sys.executable} -c 'import os; exit(len(os.listdir(\"/dev/fd\")))'"
        assert codes(session_of(a=hook(probe), b=hook("kill -PIPE $$")).evaluate(CALL)) == [4, "signal"]


def test_a_command_can_write_to_the_terminal_but_not_read_or_change_it(tmp_path):
    config = write_catalog(
        tmp_path / "hookit.json",
        a=hook("echo ding > /dev/tty"),
        b=hook("read line < /dev/tty", timeout=0.3),
        c=hook("stty -echo < /dev/tty", timeout=0.3),
    )
    (tmp_path / "events").write_text(json.dumps(CALL.to_dict()))
    ours, theirs = pty.openpty()
    login = (
        f"import os, sys; out = os.dup(1); os.login_tty({theirs}); os.dup2(out, 1); os.execv(sys.argv[1], sys.argv[1:])"
    )
    os.write(ours, b"typed\n")
    command = [sys.executable, "-c", login, HOOKIT, "run", "--json", "--config", config, tmp_path / "events"]
    done = subprocess.run(command, pass_fds=[theirs], capture_output=True)
    assert [result["code"] for result in json.loads(done.stdout)["results"]] == [0, None, None]
    assert b"ding" in os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)


def test_commands_that_follow_each_other_keep_their_own_terms(session_of, tmp_path):
    note = 'echo "$PI_HOOK_REF $PI_HOOK_INVOCATION_ID $(wc -c)" >> log'
    entries = {
        "fed": hook(f"{note}; exit 1", stdin=True),
        "loud": hook(f"{note}; echo heard; exit 2", showOutput=True),
        "quiet": hook(f"{note}; echo secret; exit 3"),
        "killed": hook(f"{note}; kill -9 $$"),
        **{f"more{number}": hook(note) for number in range(40)},
    }
    outcome = session_of(**entries, late=hook("sleep 60", timeout=0.05), last=hook("exit 4")).evaluate(CALL)
    assert codes(outcome) == [1, 2, 3, "signal", *[0] * 40, "timeout", 4]
    assert ("heard" in outcome.native.reason, "secret" in outcome.native.reason) == (True, False)
    noted = [line.split() for line in (tmp_path / "log").read_text().splitlines()]
    assert [line[:2] for line in noted] == [[each.hook_ref, each.invocation_id] for each in outcome.results[:-2]]
    assert [line[2] != "0" for line in noted] == [True] + [False] * 43


def test_a_lost_spawner_fails_what_may_have_started_and_the_rest_runs_once(session_of, tmp_path):
    shells = {"a": "echo a >> log", "b": "echo b >> log; kill -9 $PPID", "c": "echo c >> log; exit 3"}
    first, *rest = codes(session_of(**{name: hook(text) for name, text in shells.items()}).evaluate(CALL))
    assert (first in (0, "error"), rest, (tmp_path / "log").read_text()) == (True, ["error", 3], "a\nb\nc\n")


def test_a_slow_command_gives_up_the_slot_before_the_next(tmp_path):
    slow = catalog(a=hook("echo $$ > pid; sleep 0.03; until test -e go; do sleep 0.01; done"), b=hook("echo b >> log"))
    with Engine(max_commands=1) as engine:
        first = engine.session(slow, cwd=tmp_path).submit(CALL)
        pid_in(tmp_path / "pid")
        other = engine.session(catalog(c=hook("echo c >> log")), cwd=tmp_path).submit(CALL)
        until(lambda: engine.stats().queued_commands)
        (tmp_path / "go").touch()
        assert (first.result().passed, other.result().passed) == (True, True)
    assert (tmp_path / "log").read_text() == "c\nb\n"


@pytest.mark.skipif(os.cpu_count() == 1, reason="one core gets one spawner")
def test_a_busy_engine_takes_on_another_spawner_and_loses_each_alone(engine, tmp_path):
    entries = catalog(a=hook("echo $PPID > $PI_SESSION_ID; until test -e go; do sleep 0.1; done", timeout=60))
    held = {}
    while len(set(held.values())) < 2:
        assert len(held) < 200
        session = engine.session(entries, cwd=tmp_path, id=str(len(held)))
        pending = session.submit(CALL)
        held[pending] = pid_in(tmp_path / session.id)
    os.kill(held[pending], 9)
    assert codes(pending.result()) == ["error"]
    (tmp_path / "go").touch()
    assert [codes(each.result()) for each in held] == [[0]] * (len(held) - 1) + [["error"]]
