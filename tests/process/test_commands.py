import json
import os
import pty
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from hookit_actors import Engine, EngineError, SessionBeforeSwitch, ToolCall, ToolResult
from tests.support import CALL, HOOKIT, alive, catalog, codes, hook, pid_in, rows, until, write_catalog

DUMP = "env -0 > env"


def managed(tmp_path):
    pairs = (item.partition("=") for item in (tmp_path / "env").read_text().split("\0"))
    return {name: value for name, _, value in pairs if name.startswith("PI_") and name != "PI_HOOK_INVOCATION_ID"}


def test_the_whole_environment_table(engine, tmp_path):
    context = {
        "sessionId": "s",
        "sessionFile": "f",
        "sessionName": "n\ud800",
        "leafId": "l",
        "provider": "p",
        "model": "m",
        "reasoningLevel": "r",
        "mode": "tui",
        "projectTrusted": True,
        "contextTokens": 10**22,
        "contextWindow": 50.0,
        "contextPercent": 1e-7,
    }
    event = ToolResult("t", {"2": 10**22, "1": [float("nan"), "\ud83d" + "\ude00"]}, [], tool_call_id="c")
    engine.session(catalog(a=hook(DUMP, "tool_result")), cwd=tmp_path, id="x").evaluate(event, context=context)
    assert managed(tmp_path) == {
        "PI_HOOK_REF": "local/a",
        "PI_HOOK_EVENT": "tool_result",
        "PI_EVENT": "tool_result",
        "PI_CWD": str(tmp_path),
        "PI_TOOL_NAME": "t",
        "PI_TOOL_CALL_ID": "c",
        "PI_TOOL_RESULT": "",
        "PI_TOOL_IS_ERROR": "false",
        "PI_TOOL_INPUT": '{"2":10000000000000000000000,"1":[null,"😀"]}',
        "PI_SESSION_ID": "s",
        "PI_SESSION_FILE": "f",
        "PI_SESSION_NAME": "n\ufffd",
        "PI_SESSION_LEAF_ID": "l",
        "PI_PROVIDER": "p",
        "PI_MODEL": "m",
        "PI_REASONING_LEVEL": "r",
        "PI_MODE": "tui",
        "PI_PROJECT_TRUSTED": "true",
        "PI_CONTEXT_TOKENS": "10000000000000000000000",
        "PI_CONTEXT_WINDOW": "50",
        "PI_CONTEXT_PERCENT": "1e-7",
    }


def test_layers_of_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("PI_SECRET", "the host's")
    base = {"PI_A": "base", "PI_B": "base", "PI_MODEL": "stale", "PI_HOOK_RUN_ID": "stale", "PWD": "/stale"}
    with Engine(base_env=base) as engine:
        entries = catalog(a=hook(DUMP + '; test "$PWD" = "$PI_CWD"', "session_before_switch"))
        session = engine.session(entries, cwd=tmp_path, env={"PI_B": "own", "PI_TOOL_NAME": "forged"})
        assert session.evaluate(SessionBeforeSwitch("new"), context={"contextPercent": float("inf"), "mode": ""}).passed
    assert {name: value for name, value in managed(tmp_path).items() if "HOOK_EVENT" not in name} == {
        "PI_A": "base",
        "PI_B": "own",
        "PI_HOOK_REF": "local/a",
        "PI_EVENT": "session_before_switch",
        "PI_CWD": str(tmp_path),
        "PI_EVENT_PAYLOAD": '{"event":"session_before_switch","reason":"new"}',
    }


def test_the_ambient_environment_is_that_of_the_start(monkeypatch):
    monkeypatch.setenv("X", "3")
    with Engine() as engine:
        monkeypatch.setenv("X", "4")
        assert codes(engine.session(catalog(a=hook("exit $X"))).evaluate(CALL)) == [3]


@pytest.mark.parametrize("env", [{"A": 1}, {"A=B": ""}, {"A": "\0"}, {"A": "x" * 2**17}])
def test_an_impossible_addition_is_refused(engine, env):
    with pytest.raises(EngineError, match="env: 'A"):
        engine.session(catalog(), env=env)


@pytest.mark.parametrize(
    ("text", "carried"),
    [("x" * (2**17 - 16), True), ("x" * (2**17 - 15), False), ("a\0b", False)],
    ids=["fits", "large", "NUL"],
)
def test_a_value_is_never_cut(session_of, text, carried):
    session = session_of(
        a=hook(f"test ${{#PI_TOOL_RESULT}} = {len(text)}", "tool_result"),
        b=hook('test -z "${PI_TOOL_RESULT+set}" -a -n "$PI_TOOL_INPUT"', "tool_result", stdin=True),
        c=hook("false", "tool_result", when="true"),
    )
    outcome = session.evaluate(ToolResult("t", {}, text))
    assert codes(outcome) == ([0, 1, 1] if carried else ["not-started", 0, 1])
    assert ("PI_TOOL_RESULT" in outcome.native.reason) != carried


@pytest.mark.parametrize("count", [1, 100_000])
def test_stdin_carries_the_whole_event(session_of, tmp_path, count):
    event = ToolResult("t", {"items": [{"é": n} for n in range(count)]}, "a\0b", tool_call_id="c")
    session = session_of(
        a=hook("cat > shell", "tool_result", when="cat > when", stdin=True, timeout=60),
        unread=hook(":", "tool_result", stdin=True),
        stalled=hook("sleep 60", "tool_result", stdin=True, timeout=0.1),
        r=hook("cat > reactive", "hook_result", stdin=True, filter={"code": None}),
    )
    outcome = session.evaluate(event)
    assert codes(outcome) == [0, 0, "timeout"]
    assert (
        json.loads((tmp_path / "when").read_text()) == json.loads((tmp_path / "shell").read_text()) == event.to_dict()
    )
    assert json.loads((tmp_path / "reactive").read_text()) == {
        "event": "hook_result",
        "hookRef": "local/stalled",
        "outcome": "patch",
        "code": None,
        "invocationId": outcome.results[2].invocation_id,
    }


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


def test_the_environment_log(tmp_path):
    with Engine(base_env={"PIHOOKIT_LOG_ENV": "TRUE", "PI_CODING_AGENT_DIR": str(tmp_path), "SECRET": "x"}) as engine:
        session = engine.session(catalog(a=hook(), b=hook(":"), c=hook(filter={"x": 1})), cwd=tmp_path)
        session.evaluate(ToolCall("t", {}))
        (log,) = until(lambda: list(tmp_path.glob(".hook-env-log/????-??-??.jsonl")))
        until(lambda: log.read_text().count("\n") == 2)
        env = {"PI_EVENT": "tool_call", "PI_CWD": str(tmp_path), "PI_TOOL_NAME": "t", "PI_TOOL_INPUT": "{}"}
        assert [json.loads(line)["env"] for line in log.read_text().splitlines()] == [env, env]
        assert log.stat().st_mode & 0o777 == 0o600
        log.unlink()
        os.mkfifo(log)  # a failure to log changes nothing
        assert codes(session.evaluate(CALL)) == [0, 0]


def test_a_hung_disk_under_the_environment_log_holds_up_no_event(tmp_path, monkeypatch):
    disk_answers = threading.Event()
    make_folder = Path.mkdir
    monkeypatch.setattr(Path, "mkdir", lambda *args, **options: disk_answers.wait() and make_folder(*args, **options))
    with Engine(base_env={"PIHOOKIT_LOG_ENV": "true", "PI_CODING_AGENT_DIR": str(tmp_path)}) as engine:
        session = engine.session(catalog(a=hook()), cwd=tmp_path)
        assert [session.submit(CALL).result(30).passed for _ in range(3)] == [True] * 3
        disk_answers.set()
    (log,) = tmp_path.glob(".hook-env-log/*")
    assert len(log.read_text().splitlines()) == 3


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
