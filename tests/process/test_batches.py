"""What a Command and a Batch can ask of the spawner."""

import os

import pytest

from hookit_actors._process.batches import Command
from tests.support import alive, pid_in, until

ARGUMENTS = (b"", b"it's", b"two words", b"-n", b"$(touch ran)", b"*", b"a\nb", b"\xff")
PRINT_ARGUMENTS = 'printf "%s\\0" "$0" "$@" > out; echo $$ > pid'


def printed_arguments(tmp_path):
    return tuple((tmp_path / "out").read_bytes().split(b"\0")[:-1])


@pytest.mark.parametrize(("limit", "output", "is_cut"), [(0, "", False), (3, "bcd", True), (4, "abcd", False)])
def test_output_is_the_end_of_both_streams_in_order(run, limit, output, is_cut):
    ending = run("printf a; printf b >&2; printf c; printf d >&2; exit 3", output_limit=limit)
    assert (ending.code, ending.output, ending.output_is_cut, ending.stdout) == (3, output, is_cut, "")


@pytest.mark.parametrize(("limit", "stdout", "is_cut"), [(2, "a\ufffd", True), (3, "aé", True), (4, "aéc", False)])
def test_stdout_is_the_start_of_stdout_alone(run, limit, stdout, is_cut):
    ending = run("printf aé; printf X >&2; printf c", stdout_limit=limit, output_limit=100)
    assert (ending.stdout, ending.stdout_is_cut, sorted(ending.output)) == (stdout, is_cut, sorted("aéXc"))


def test_large_streams_arrive_whole(run):
    text = "é€x" * 5_000_000
    ending = run("cat", stdin=text.encode(), stdout_limit=32 * 2**20, output_limit=3_000_000)
    assert (ending.stdout == text, ending.stdout_is_cut) == (True, False)
    assert (ending.output == text[-1_500_000:], ending.output_is_cut) == (True, True)


def test_a_command_may_write_on_past_its_stdout_limit(run):
    ending = run("head -c 5000000 /dev/zero", stdout_limit=100_000)
    assert (ending.code, len(ending.stdout), ending.stdout_is_cut) == (0, 100_000, True)


def test_stdout_does_not_wait_for_a_background_child(run, tmp_path):
    assert run("sleep 100 & echo $! > pid; echo hello", stdout_limit=100).stdout == "hello\n"
    os.kill(pid_in(tmp_path / "pid"), 9)


def test_each_command_of_a_batch_has_its_own_stdout(submit):
    commands = [Command(b"echo %d" % number, {}, 60, stdout_limit=10) for number in range(3)]
    results = until(lambda: len(results := submit(*commands).get()) > 1 and results)
    assert [result.ending.stdout for result in results] == ["0\n", "1\n", "2\n"][: len(results)]


@pytest.mark.parametrize("prefix", [(), ("env",)])
@pytest.mark.parametrize("arguments", [(), ARGUMENTS, (b"x" * 50,) * 5000], ids=["none", "odd", "many"])
def test_arguments_stay_text(run, tmp_path, prefix, arguments):
    assert run(PRINT_ARGUMENTS, arguments=arguments, prefix=prefix).code == 0
    assert printed_arguments(tmp_path) == (b"/bin/sh", *arguments)


def test_a_spare_takes_arguments(run, wait_for_spares, tmp_path):
    spares = wait_for_spares()
    run(PRINT_ARGUMENTS, arguments=ARGUMENTS)
    assert (printed_arguments(tmp_path), pid_in(tmp_path / "pid") in spares) == ((b"/bin/sh", *ARGUMENTS), True)


def test_a_command_that_looks_like_an_option_does_not_run_its_arguments(run, tmp_path):
    assert run("-e", arguments=(b"touch ran",)).code == 127
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("arguments", [(b"x" * 100_000,) * 100, (b"a\0b",)], ids=["too long", "NUL"])
def test_impossible_arguments_do_not_start(run, arguments):
    assert run(":", arguments=arguments).cause == "not-started"


def test_a_prefix_runs_the_shell(run):
    prefix = ("sh", "-c", 'echo a warning >&2; INSIDE=yes "$@"', "sandbox")
    ending = run("echo $INSIDE; cat >&2; exit 1", prefix=prefix, stdin=b"input", output_limit=100)
    assert (ending.code, ending.output) == (1, "yes\ninput")
    assert run("if", prefix=prefix).code == 2


@pytest.mark.parametrize("is_precondition", [False, True])
@pytest.mark.parametrize(
    ("prefix", "said"),
    [
        (("/no/such/sandbox",), "not found"),
        (("sh", "-c", "echo no namespace >&2; exit 1"), "no namespace"),
        (("true",), "exit 0"),
    ],
)
def test_a_prefix_that_never_starts_the_shell(run, prefix, said, is_precondition):
    ending = run("exit 1", prefix=prefix, is_precondition=is_precondition)
    assert (ending.code, ending.cause, ending.started) == (None, "not-started", False)
    assert said in ending.detail


def test_a_timeout_reaches_behind_a_prefix(run, tmp_path):
    ending = run("echo $$ > pid; exec sleep 100", prefix=("sh", "-c", '"$@"; :', "sandbox"), timeout=1)
    assert ending.cause == "timeout"
    until(lambda: not alive(pid_in(tmp_path / "pid")))
