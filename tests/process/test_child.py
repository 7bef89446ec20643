"""Helper processes start and end whatever the host does, and take their commands with them."""

import os
import signal
import subprocess
import sys
import textwrap

import pytest

from hookit_actors._process import child
from hookit_actors._process.batches import Command
from tests.support import ROOT, alive, children, pid_in, until

EVALUATE = """
from hookit_actors import Engine, ToolCall
from tests.support import catalog, codes, hook

def evaluate(engine, shell="exit 3"):
    session = engine.session(catalog(a=hook(shell, filter={"x": "^(a+)+$"}, timeout=60)))
    return codes(session.evaluate(ToolCall("t", {"x": "a" * 50})))
"""


def run_host(program, *options, **env):
    command = [sys.executable, *options, "-c", f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{EVALUATE}{program}"]
    done = subprocess.run(command, env=os.environ | env, stdout=subprocess.PIPE, text=True, timeout=60, check=True)
    return done.stdout.strip()


def test_pythons_variables_are_for_commands_alone():
    variables = dict.fromkeys(["PYTHONHOME", "PYTHONPATH", "PYTHONPLATLIBDIR", "PYTHONIOENCODING"], "/nowhere")
    program = "with Engine() as engine: print(evaluate(engine, 'test $PYTHONHOME = /nowhere && exit 3'))"
    assert run_host(program, "-I", **variables) == "[3]"


def test_a_library_path_set_for_commands_does_not_reach_helpers(tmp_path):
    (tmp_path / "libc.so.6").write_text("not a library")
    program = f"import os; os.environ['LD_LIBRARY_PATH'] = {str(tmp_path)!r}\n"
    program += "with Engine(base_env={}) as engine: print(evaluate(engine))"
    assert run_host(program) == "[3]"


def test_a_fork_at_every_step_of_starting_a_helper_stalls_nothing():
    program = """
        import os, threading
        keep_alive, release = os.pipe()

        def fork():
            if os.fork() == 0:
                os.close(release)
                os.read(keep_alive, 1)
                os._exit(0)

        def fork_beside(frame, event, function):
            if event == "c_return" and function.__name__ in ("pipe", "socketpair", "posix_spawn", "fork_exec"):
                forker = threading.Thread(target=fork)
                forker.start()
                forker.join(0.2)  # It may have to wait for us.

        threading.setprofile(fork_beside)
        with Engine() as engine:
            print(evaluate(engine), evaluate(engine, "kill -9 $PPID"), evaluate(engine))
    """
    assert run_host(textwrap.dedent(program), "-W", "ignore") == "[3] ['error'] [3]"


# Makes a spawner die at the moment before it would record a shell's pid.
DIE_BEFORE_RECORDING = """
import os, struct
pwrite = os.pwrite
def die(fd, row, offset):
    (pid,) = struct.unpack_from("I", row)
    if pid and os.path.exists("die"):
        with open("pid", "w") as file:
            file.write(str(pid))
        os._exit(1)
    return pwrite(fd, row, offset)
os.pwrite = die
"""


@pytest.mark.parametrize("shell", ["spare", "fresh", "prefixed"])
def test_a_shell_whose_pid_was_never_recorded_runs_nothing(run, wait_for_spares, tmp_path, monkeypatch, shell):
    monkeypatch.setattr(child, "_BOOT", DIE_BEFORE_RECORDING + child._BOOT)
    if shell == "spare":
        wait_for_spares()
    (tmp_path / "die").touch()
    assert run(": > ran; sleep 10", prefix=("env",) if shell == "prefixed" else ()).cause == "error"
    until(lambda: not alive(pid_in(tmp_path / "pid")))
    assert not (tmp_path / "ran").exists()


def test_a_command_that_ignores_term_dies_with_its_spawner(submit, tmp_path):
    results = submit(Command(b"trap '' TERM; sleep 100 & echo $! > pid; wait", {}, 100))
    pid = pid_in(tmp_path / "pid")
    (spawner,) = children(os.getpid(), " spawner ")
    os.kill(spawner, signal.SIGKILL)
    assert results.get()[0].ending.cause == "error"
    until(lambda: not alive(pid))


def test_a_helper_starts_where_there_is_no_limit_on_descriptors(monkeypatch, run):
    """As on macOS after `ulimit -n unlimited`, which Linux does not allow."""
    monkeypatch.setattr(child, "_BOOT", "import os\nos.sysconf = lambda name: 2**63 - 1\n" + child._BOOT)
    assert run("exit 3").code == 3
