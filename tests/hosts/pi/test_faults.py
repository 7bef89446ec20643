"""Whatever goes wrong, nothing gets through, Pi can be quit, and no process stays behind."""

import os
import signal
import sys

import pytest

from tests.hosts.pi.driver import bash
from tests.support import alive, children, hook, pid_in, suspend, until

STUCK = {"shell": "echo $$ >pid; exec sleep 600", "timeout": 600}
# Another extension can start a run with no prompt.
WAKER = """export default (pi) => pi.registerCommand("wake", {
  handler: async () => pi.sendMessage({ customType: "wake", content: "Go." }, { triggerTurn: true }),
});"""


def add_waker(pi):
    waker = pi.home / "waker.js"
    waker.write_text(WAKER)
    pi.extensions.append(waker)


def wake(pi, rpc, *turns):
    pi.script(*turns)
    rpc.slash("/wake")
    until(lambda: rpc.seen(type="agent_settled"), 60)


def take_pid(pi):
    pid = pid_in(pi.project / "pid")
    (pi.project / "pid").unlink()
    return pid


def test_a_dying_engine_fails_closed_and_is_restarted_within_bounds(pi):
    pi.hooks(
        call=hook(filter={"command": "at-call"}, **STUCK),
        result=hook(event="tool_result", filter={"command": "at-result"}, **STUCK),
        switch=hook(event="session_before_switch", **STUCK),
        chosen=hook("false", filter={"command": "chosen"}, default=False),
    )
    rpc = pi.rpc()
    rpc.slash("/hooks on local/chosen")

    def kill_engine():
        command = take_pid(pi)
        os.kill(rpc.engine(), signal.SIGKILL)
        until(lambda: not alive(command))

    finished = rpc.begin(
        [bash("touch at-call")], [bash("echo at-result s3''cret")], [bash("touch chosen")], [bash("touch ok")]
    )
    kill_engine()
    kill_engine()
    finished()
    blocked, patched, chosen, _ = pi.results()
    for text in (blocked, patched):
        assert "killed by SIGKILL" in text
        assert "/hooks reload" in text
    assert "s3cret" not in pi.transcript_file().read_text()
    assert "local/chosen" in chosen
    assert [pi.made(name) for name in ("at-call", "chosen", "ok")] == [False, False, True]

    rpc.send("new_session", id="new")
    kill_engine()
    assert until(lambda: rpc.seen(id="new"))[0]["data"]["cancelled"]
    assert "3 failures in a minute" in rpc.slash("A prompt")
    assert not children(rpc.process.pid, "hookit_actors")
    assert "SIGKILL" in rpc.status()

    assert "4 of 4 enabled" in rpc.slash("/hooks reload")
    rpc.run([["write", {"path": "after", "content": ""}]])
    assert pi.made("after")


def test_a_hung_engine_is_replaced_but_a_slow_hook_is_waited_for(pi):
    pi.hooks(slow=hook("touch waiting; until test -e go; do sleep 0.1; done", filter={"command": "slow"}, timeout=600))
    patient = pi.rpc("--no-session")
    patient_finished = patient.begin([bash("touch slow")])
    until(lambda: pi.made("waiting"), 60)

    rpc = pi.rpc()
    rpc.status()
    suspend(engine := rpc.engine())
    assert "did not answer for 10 s" in rpc.slash("A prompt")
    rpc.run([bash("touch second")])
    assert [pi.made("second"), alive(engine)] == [True, False]

    (pi.project / "go").touch()
    patient_finished()
    assert pi.made("slow")


def test_pi_quits_in_spite_of_a_hung_engine(pi):
    pi.hooks(stuck=hook(**STUCK))
    rpc = pi.rpc()
    rpc.begin([bash("touch ran")])
    command = take_pid(pi)
    suspend(engine := rpc.engine())
    assert rpc.quit() == 0
    until(lambda: not alive(engine) and not alive(command))
    assert not pi.made("ran")


@pytest.mark.parametrize("event", ["agent_settled", "session_before_switch"])
def test_pi_quits_in_spite_of_a_hook_that_no_abort_reaches(pi, event):
    pi.hooks(stuck=hook(event=event, **STUCK))
    rpc = pi.rpc()
    rpc.send("prompt", message="go") if event == "agent_settled" else rpc.send("new_session")
    command = take_pid(pi)
    rpc.process.terminate()
    rpc.process.wait(30)
    until(lambda: not alive(command))


def test_nothing_outlives_a_killed_pi(pi):
    pi.hooks(stuck=hook(**STUCK))
    rpc = pi.rpc()
    rpc.begin([bash("true")])
    family = [take_pid(pi), engine := rpc.engine(), *children(engine)]
    if sys.platform == "linux":
        suspend(engine)
    rpc.process.kill()
    until(lambda: not any(map(alive, family)))


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "cannot start {python} (ENOENT)"),
        ("echo 'No module named hookit_actors' >&2; exit 1", "status 1 (No module named hookit_actors)"),
        ("echo Welcome; exec cat", "wrote something unexpected (Welcome)"),
    ],
)
def test_an_engine_that_cannot_start(pi, script, cause):
    python = pi.home / "python"
    if script:
        python.write_text(f"#!/bin/sh\n{script}\n")
        python.chmod(0o755)
    pi.launch_with(sys.executable, str(python))
    done = pi.print([bash("touch ran")])
    assert (done.returncode, pi.shown()) == (0, [])
    assert "could not evaluate this input, so it fails closed" in done.stderr
    assert cause.format(python=python) in done.stderr
    assert "hookit pi install" in done.stderr


def test_a_package_that_has_gone(pi):
    pi.launch_with("index.js", "gone.js")
    add_waker(pi)
    pi.settings(compaction={"keepRecentTokens": 1})
    rpc = pi.rpc()
    assert "run `hookit pi install` again" in rpc.slash("A prompt")
    assert pi.shown() == []

    wake(pi, rpc, [bash("touch ran")])
    assert not pi.made("ran")
    assert "run `hookit pi install` again" in pi.results()[0]
    rpc.send("compact", id="compact")
    assert "cancelled" in until(lambda: rpc.seen(type="response", id="compact"), 60)[0]["error"]
    assert rpc.call("new_session")["cancelled"]


def test_a_broken_catalog_blocks_until_mended_and_a_broken_reload_keeps_the_last(pi):
    pi.hooks(guard=hook("false", "tool_cal"))
    add_waker(pi)
    rpc = pi.rpc()
    assert "could not evaluate this input, so it fails closed" in rpc.slash("A prompt")
    assert pi.shown() == []
    wake(pi, rpc, [bash("touch ran")])
    assert not pi.made("ran")
    assert 'did you mean "tool_call"' in pi.results()[0]
    assert "/hooks reload" in pi.results()[0]
    assert rpc.status().startswith("hooks: Catalog error: …/agent/hookit.json: local/guard: event")
    assert len(rpc.notices()) == 3  # at the start, for the prompt, and once for the run's five Events
    assert rpc.call("new_session")["cancelled"]

    file = pi.hooks(guard=hook("false", filter={"command": "forbidden"}))
    assert rpc.slash("/hooks reload") == "Reloaded: 1 of 1 enabled."
    file.write_text("")
    assert "the last good one stays in force" in rpc.slash("/hooks reload")
    assert rpc.status().startswith("hooks: 1 of 1 enabled, Catalog error")
    rpc.run([bash("touch ran"), bash("touch forbidden")])
    assert [pi.made("ran"), pi.made("forbidden")] == [True, False]


def test_a_second_copy_and_hookit_are_pointed_out(pi):
    pi.hooks(count=hook("echo >>count"))
    assert pi.hookit("pi", "install").returncode == 0
    rival = pi.home / "rival.js"
    rival.write_text('export default (pi) => pi.registerCommand("hooks", { handler: async () => {} });')
    pi.extensions.append(rival)
    rpc = pi.rpc()
    rpc.run([bash("true")])
    hookit, twice = rpc.notices()
    assert f"HooKit seems to be loaded too: {rival}" in hookit
    assert "loaded twice" in twice
    first = rpc.engine()
    rpc.call("new_session")
    rpc.run([bash("true")])
    assert (pi.project / "count").read_text() == "\n\n"
    assert rpc.engine() != first
