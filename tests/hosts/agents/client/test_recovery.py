"""A server that hangs is replaced, and no other process is ever signalled."""

import contextlib
import fcntl
import os
import signal
import subprocess

import psutil
import pytest

from tests.hosts.agents.kit import HANG_SERVER, needs_namespaces, refusal
from tests.support import HOOKIT, alive, hook, suspend, until

pytestmark = pytest.mark.slow

IMPATIENT = {"HOOKIT_SERVER_TIMEOUT": "3"}


@pytest.fixture
def hang():
    """Stops a server of the test's. One that outlives the test is woken, so that it can end."""
    stopped = []

    def hang(pid):
        stopped.append(psutil.Process(pid))
        suspend(pid)
        return pid

    yield hang
    for process in stopped:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.resume()


def test_calls_that_meet_a_hung_server_are_judged_by_one_new_server(lone_caller, hang):
    caller = lone_caller
    caller.catalog(no=hook("false"))
    caller.call()
    old = hang(caller.server_pid())
    large = {"command": "x" * 2**20}  # More than a socket holds, so that the sending hangs too.
    calls = [caller.start_call(arguments=each, env=IMPATIENT) for each in (None, None, None, large)]
    assert all("local/no" in refusal(caller.finish(call)) for call in calls)
    assert not alive(old)
    assert len(caller.status()["servers"]) == 1


def test_a_call_whose_hooks_may_have_run_is_blocked_and_not_sent_again(lone_caller):
    caller = lone_caller
    caller.catalog(hangs=hook(f"echo >> ran; {HANG_SERVER}", filter={"command": "hang"}, timeout=60))
    assert "its server did not answer" in refusal(caller.call(arguments={"command": "hang"}, env=IMPATIENT))
    assert caller.call() is None
    assert (caller.project / "ran").read_text() == "\n"


def test_status_tells_of_a_hung_server_and_stop_ends_it_though_the_disk_was_full(lone_caller, hang):
    caller = lone_caller
    assert caller.call(edit=lambda text: f"ulimit -f 0; {text}") is None
    pid = hang(caller.server_pid())
    caller.environment["HOOKIT_SERVER_TIMEOUT"] = "1"
    assert "does not answer" in caller.hookit("server", "status").stderr
    assert caller.hookit("server", "stop").stdout == f"Stopped the server (process {pid}).\n"
    until(lambda: not alive(pid))


def test_stop_finds_a_hung_server_of_another_pid_namespace_by_its_number_in_ours(lone_caller, hang):
    caller = lone_caller
    container = needs_namespaces("--pid", "--fork", "--kill-child", "--mount-proc")
    with caller.start_call(wrapper=container, edit=lambda text: f"{text}; touch answered; exec sleep 120") as agent:
        try:
            until((caller.project / "answered").exists, 60)
            family = psutil.Process(agent.pid).children(recursive=True)
            (pid,) = [each.pid for each in family if "_server/main.py" in " ".join(each.cmdline())]
            assert caller.server_pid() != pid
            hang(pid)
            caller.environment["HOOKIT_SERVER_TIMEOUT"] = "1"
            assert f"process {pid})" in caller.hookit("server", "stop").stdout
            until(lambda: not alive(pid))
        finally:
            agent.kill()


def test_a_hung_server_that_cannot_be_seen_is_replaced_and_nobody_is_signalled(lone_caller, hang):
    caller = lone_caller
    caller.call()
    pid = hang(caller.server_pid())
    container = needs_namespaces("--pid", "--fork", "--mount-proc")
    stop = [*container, HOOKIT, "server", "stop"]
    environment = caller.environment | {"HOOKIT_SERVER_TIMEOUT": "1"}
    done = subprocess.run(stop, env=environment, capture_output=True, text=True, start_new_session=True)
    assert (done.returncode, "container" in done.stdout, alive(pid)) == (0, True, True)
    assert caller.call() is None
    os.kill(pid, signal.SIGCONT)
    until(lambda: not alive(pid), 60)


def test_a_client_that_was_suspended_with_the_start_lock_holds_up_nobody(lone_caller):
    caller = lone_caller
    caller.catalog(no=hook("false"))
    caller.server_folder.mkdir(mode=0o700)
    with open(caller.server_folder / "start.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "local/no" in refusal(caller.call())
        assert "Stopped" in caller.hookit("server", "stop").stdout
