"""A shell that was started ahead must be indistinguishable from `/bin/sh -c`."""

import contextlib
import os
import random
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from hookit_actors import Engine, ToolCall
from hookit_actors._process import shells
from hookit_actors._process.messages import Command
from tests.support import catalog, children, hook, until

pytestmark = pytest.mark.skipif(
    os.path.basename(os.path.realpath("/bin/sh")) != "dash"
    or subprocess.run(["/bin/sh", "-c", "/bin/sh -c 'kill -9 $$'"], capture_output=True).returncode < 0,
    reason="this /bin/sh always starts afresh",
)

GROUP_LEADER = 'test "$(cut -d" " -f5 /proc/$$/stat)" = $$; echo leader $? >>out'
PIECES = [
    *[
        "exit 3",
        "exit 255",
        "exit 256",
        "false",
        "! true",
        "return 4",
        "break",
        "exit nine",
        ": &",
        "wait",
        "exec false",
    ],
    *["kill -9 $$", "kill -TERM $$", "kill -INT $$", "kill -PIPE $$", "kill -HUP 0", "sh -c 'kill -9 $$'"],
    *[
        "set -e",
        "set -u",
        "set -n",
        "set -a",
        "set -f",
        "set -- a b",
        "shift",
        "false && true",
        "local x",
        ". ./missing",
    ],
    *["trap 'exit 9' EXIT", "trap 'echo bye $? >>out' EXIT", "trap '' TERM", "trap >>out", "alias exit=false"],
    *["if", "echo 'open", ")", "}", "# comment", "no-such-program", "./", "echo ${nothing?}", "echo $((1/0))", "\\"],
    *[
        'echo "$0 $# $* $?" >>out',
        "pwd >>out; pwd -P >>out",
        "cd - >>out",
        "cd /; cd -",
        "umask >>out",
        "ulimit -n >>out",
    ],
    'echo "$IFS|$OPTIND|$PS1|$PS4|${OLDPWD-none}|${_-none}|${LINENO-none}" >>out',
    "env -0 | grep -zv ^PI_HOOK_INVOCATION_ID= | sort -z >>out",
    "export -p | grep -v PI_HOOK_INVOCATION_ID >>out",
    "set | grep -v -e ^PPID= -e PI_HOOK_INVOCATION_ID >>out",
    *["cat >>out", "read line; echo read $? >>out", "exec <script", "exec <&-", "cat <<EOF >>out\n$X\nEOF\n:"],
    *["ls /proc/$$/fd >>out", "readlink /proc/$$/fd/0 /proc/$$/fd/2 >>out", "hash >>out", "jobs >>out", GROUP_LEADER],
    "grep -E '^Sig(Blk|Cgt)' /proc/self/status >>out",
    "f() { return 6; }; f",
    "-x",
]
VALUES = ["", "it's", "$(touch ran)", "a\nb\n", "\\", "é😀", os.fsdecode(bytes(range(1, 256))), "'\\''", "x" * 9000]
NAMES = ["X", "X", "X", "Y_1", "PATH", "CDPATH", "HOME", "ENV", "IFS", "OLDPWD", "PS4", "a-b", "_"]


def spares():
    """Asked hundreds of times, so it starts no `ps`."""
    pids = []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if process.cmdline() == ["/bin/sh", "-s"]:
                pids.append(process.pid)
    return pids


@pytest.fixture
def default_signals():
    """Under `nohup` the plain shell would inherit an ignored signal. It does not inherit a handler."""
    ignored = [each for each in signal.valid_signals() if signal.getsignal(each) == signal.SIG_IGN]
    for number in ignored:
        signal.signal(number, lambda *_: None)
    yield
    for number in ignored:
        signal.signal(number, signal.SIG_IGN)


@pytest.mark.usefixtures("default_signals")
@pytest.mark.parametrize("ambient", [{}, {"OLDPWD": "/usr", "X": "ambient", "odd-name": "1"}])
@pytest.mark.slow
def test_a_spare_behaves_like_sh_c(tmp_path, seed, long, ambient):
    rng = random.Random(seed)
    (tmp_path / "real").mkdir()
    cwd = tmp_path / "it's a link"
    cwd.symlink_to("real")
    (cwd / "script").write_text("echo the shell read on >>out\n")
    ambient = {"PATH": "/usr/bin:/bin", **ambient}

    def take_output():
        written = (cwd / "out").read_bytes()
        (cwd / "out").write_bytes(b"")
        return written

    (cwd / "out").touch()
    commands = [piece + " " for piece in PIECES]
    commands += [rng.choice(["; ", "\n"]).join(rng.sample(PIECES, 3)) for _ in range(3000 if long else 150)]
    taken = 0
    with Engine(base_env=ambient) as engine:
        engine.session(catalog(a=hook(":"))).evaluate(ToolCall("t", {}))
        for command in commands:
            name = rng.choice(NAMES)
            env = {name: "/bin:/usr/bin" if name == "PATH" else rng.choice(VALUES)}
            before = until(spares)
            with engine.session(catalog(a=hook(command)), cwd=cwd, env=env) as session:
                (result,) = session.evaluate(ToolCall("t", {"v": "it's é"})).results
            taken += not set(before) <= set(spares())
            got = ("signal" if result.cause == "signal" else result.code, take_output())

            managed = {"PI_EVENT": "tool_call", "PI_HOOK_EVENT": "tool_call", "PI_HOOK_REF": "local/a"}
            managed |= {"HOOKIT_DEPTH": "1"}
            managed |= {"PI_CWD": str(cwd), "PWD": str(cwd), "PI_TOOL_NAME": "t", "PI_TOOL_INPUT": '{"v":"it\'s é"}'}
            null = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
            plain = subprocess.run(
                ["/bin/sh", "-c", command], cwd=cwd, env=ambient | env | managed, process_group=0, **null
            )
            assert got == ("signal" if plain.returncode < 0 else plain.returncode, take_output()), (command, env)
    assert taken > len(commands) / 3
    assert not (cwd / "ran").exists()


def test_a_killed_spare_is_not_used(session_of):
    session = session_of(a=hook("exit 3"))
    session.evaluate(ToolCall("t", {}))
    until(lambda: len(spares()) == 8)
    for pid in spares():
        os.kill(pid, 9)
    until(lambda: not spares())
    assert session.evaluate(ToolCall("t", {})).results[0].code == 3


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_an_idle_engine_comes_to_rest(session_of):
    session_of(a=hook(":", timeout=3600)).evaluate(ToolCall("t", {}))
    until(lambda: len(spares()) == 8)
    (spawner,) = children(os.getpid(), " spawner ")
    tasks = [f"/proc/{spawner}"]
    tasks += [f"/proc/self/task/{t.native_id}" for t in threading.enumerate() if t.name.startswith("hookit-")]

    def wakeups():
        return [re.findall(r"ctxt_switches:\s+(\d+)", Path(task, "status").read_text()) for task in tasks]

    def at_rest():
        before = wakeups()
        time.sleep(0.5)  # the absence of activity can only be seen over time
        return wakeups() == before

    until(at_rest, seconds=5)


def test_a_spare_that_is_given_most_of_its_script_runs_none_of_it(tmp_path, monkeypatch):
    pool = shells.Shells({})
    if not pool.add_spare():
        pytest.skip("this /bin/sh always starts afresh")
    pids = []
    write = os.write
    with monkeypatch.context() as patched:
        patched.setattr(os, "write", lambda descriptor, data: write(descriptor, data[:-1]))
        spare = pool.start_spare(Command(b": > ran", {}, 60), os.fsencode(tmp_path), {}, pids.append)
    os.waitpid(pids[0], 0)
    assert spare is None
    assert not (tmp_path / "ran").exists()
