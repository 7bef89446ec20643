"""A `when` that gave no answer is not a no."""

import os
import resource
import sys

import pytest

from tests.support import children, until

NOBODY = 54329
# Root is exempt from the process limit, so it first becomes a user who has no processes.
AT_THE_PROCESS_LIMIT = f"""
import os, resource, sys
if os.getuid() == 0:
    os.setuid({NOBODY})
resource.setrlimit(resource.RLIMIT_NPROC, (1, 1))
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.fixture(params=["fresh", "spare", "traced"])
def when(request, run, wait_for_spares):
    if request.param == "spare":
        wait_for_spares()
    output_limit = 100 if request.param == "traced" else 0
    return lambda text: run(text, is_precondition=True, output_limit=output_limit)


def test_an_answer_is_kept(when):
    texts = ["exit 0", "exit 1", "exit 2", "grep x missing", "command -v no-such-program", "echo Cannot fork; exit 1"]
    assert [when(text).code for text in texts] == [0, 1, 2, 2, 127, 1]
    assert when("echo text > /dev/stderr && head -c 1000000 /dev/zero >&2").code == 0


@pytest.mark.parametrize("text", ["if", "test 'open", "touch ran; exit 0\n(", "-x"])
def test_bad_syntax_never_starts(when, tmp_path, text):
    assert [when(text).cause for _ in range(2)] == ["not-started"] * 2
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "text",
    [
        "no-such-program",
        "no-such-program | grep -q x",
        'test -n "$(no-such-program)"',
        "no-such-program || exit 1",
        "./plain",
        "./plain | grep -q x",
        "env no-such-program",
        "bash -c 'no-such-program | grep -q x'",
        "sh plain",
    ],
)
def test_a_program_that_cannot_be_run_gave_no_answer(when, tmp_path, text):
    (tmp_path / "plain").write_text("no-such-program | grep -q x\n")
    assert (when(text).code, when(text).cause) == (None, "not-started")


def test_asking_whether_a_program_exists_is_an_answer(when):
    texts = ["type no-such-program", "hash no-such-program", "bash -c 'type no-such-program'", "cat missing"]
    assert [when(text).cause for text in texts] == [None] * len(texts)


def test_a_killed_program_is_a_signal(when, run):
    text = "sh -c 'kill -9 $$'; exit $?"
    assert (when(text).cause, run(text).code) == ("signal", 137)


@pytest.mark.parametrize("text", ["{} || exit 1", "{} | cat", 'test -n "$({})"', "({}); exit 0"])
def test_a_shell_that_cannot_fork_gave_no_answer(when, tmp_path, text):
    (tmp_path / "limited.py").write_text(AT_THE_PROCESS_LIMIT)
    ending = when(text.format(f"{sys.executable} -S limited.py /bin/sh -c ': | :'"))
    assert (ending.code, ending.cause, ending.detail) == (
        None,
        "not-started",
        "could not start: its shell could not fork",
    )


@pytest.mark.skipif(sys.platform != "linux", reason="changes another process's limit")
def test_a_shell_error_while_no_shell_can_start_gave_no_answer(run):
    run(":")
    (spawner,) = children(os.getpid(), " spawner ")
    # Root is exempt from the process limit, so a lack of descriptors stands in for it.
    starve = f"import resource; resource.prlimit({spawner}, {resource.RLIMIT_NOFILE}, (3, 3))"
    kill_spares = f"for pid in $(cat /proc/{spawner}/task/*/children); do test $pid = $$ || kill -9 $pid; done"
    text = f'{sys.executable} -S -c "{starve}"; {kill_spares}; sleep 0.1; exit 2'
    assert run(text, is_precondition=True).cause == "not-started"


def test_a_background_child_may_still_write_to_stderr(when, tmp_path):
    assert when("(until test -e go; do sleep 0.01; done; echo late >&2 && : > lived) & exit 1").code == 1
    (tmp_path / "go").touch()
    until((tmp_path / "lived").exists)


def test_behind_a_prefix_any_signal_is_no_answer(run):
    prefix = ("sh", "-c", '"$@"; exit $?', "sandbox")
    endings = [run(text, prefix=prefix, is_precondition=True) for text in ("kill -TERM $$", "exit 128", "exit 255")]
    assert [ending.cause or ending.code for ending in endings] == ["signal", 128, 255]
    assert run("exit 143", is_precondition=True).code == 143
