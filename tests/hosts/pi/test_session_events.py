"""The Events of a session's start and end, of prompts and of compaction."""

import json
import os
import signal

from tests.hosts.pi.driver import bash, json_lines, said
from tests.support import alive, hook, pid_in, until

LOG = 'echo "$PI_EVENT_PAYLOAD" >>log'


def logged(pi):
    return [" ".join(payload.values()) for payload in json_lines(pi.project / "log")]


def test_sessions_start_and_end_but_not_at_a_reload(pi):
    pi.hooks(start=hook(LOG, "session_start"), end=hook(f'test "$HOOKIT_HOST" = pi && {LOG}', "session_end"))
    rpc = pi.rpc()
    rpc.run()
    rpc.slash("/again")
    rpc.run()
    rpc.call("clone")
    rpc.run()
    rpc.call("new_session")
    rpc.run()
    assert rpc.quit() == 0
    pi.print(arguments=["--continue"])

    reasons = ["new", "resume", "new", "resume"]
    assert logged(pi) == [line for reason in reasons for line in (f"session_start {reason}", "session_end")]
    assert [report["segment"]["eventContext"] for report in pi.stored("hookit-execution")][-2:] == [
        {"event": "session_start", "reason": "resume"},
        {"event": "session_end"},
    ]


def test_a_dialog_during_a_run_is_a_wait_for_a_person(pi):
    pi.hooks(confirm=hook("false", onFail="ask"), waits=hook(LOG, "agent_waiting"))
    rpc = pi.rpc()
    finished = rpc.begin([bash("touch ran")])
    dialog = rpc.dialog()
    until(lambda: pi.made("log") and logged(pi))
    rpc.answer(dialog, True)
    finished()
    assert logged(pi) == ["agent_waiting permission"]
    assert pi.made("ran")


def test_the_first_prompt_waits_for_the_context_of_the_start(pi):
    pi.hooks(
        start=hook(
            "touch waiting; until test -e go; do sleep 0.02; done; echo start",
            "session_start",
            output="context",
            timeout=60,
        ),
        prompt=hook("echo prompt", "user_prompt", output="context"),
        broken=hook("false", "session_start"),
    )
    rpc = pi.rpc()
    until(lambda: pi.made("waiting"), 60)
    rpc.send("prompt", message="first")
    assert "3 of 3" in rpc.slash("/hooks list")  # Pi has started, and answers.
    (pi.project / "go").touch()
    until(lambda: rpc.seen(type="agent_settled"))
    rpc.run()
    assert [said(request) for request in pi.shown()] == [
        ["first", "start", "prompt"],
        ["first", "start", "prompt", "go", "prompt"],
    ]
    assert "local/broken" in rpc.notices()[-1]


def test_a_blocked_prompt_reaches_neither_the_model_nor_the_transcript(pi):
    pi.hooks(
        paste=hook("false", "user_prompt", filter={"prompt": "s3cret"}, description="That is a key"),
        note=hook("echo noted", "user_prompt", output="context"),
    )
    rpc = pi.rpc()
    assert "local/paste: That is a key" in rpc.slash("use s3cret")
    finished = rpc.begin([bash("touch waiting; until test -e go; do sleep 0.02; done")])
    until(lambda: pi.made("waiting"))
    rpc.call("steer", message="now s3cret")
    rpc.call("follow_up", message="then s3cret")
    rpc.call("steer", message="harmless")
    (pi.project / "go").touch()
    finished()

    assert said(pi.shown()[-1]) == ["go", "noted", "noted", "harmless"]
    assert "s3cret" not in json.dumps([pi.transcript(), pi.shown()])


def test_our_own_messages_are_no_prompts(pi):
    reply = {"type": "message", "outcome": "pass", "message": "ours", "delivery": "followUp", "sendAs": "user"}
    pi.hooks(prompt=hook(LOG, "user_prompt"), reply=hook(action=reply))
    pi.print([bash("true")])
    assert said(pi.shown()[-1]) == ["go", "ours"]
    assert logged(pi) == ["user_prompt go"]


def test_a_prompt_fails_closed_once_its_hook_is_known(pi):
    pi.hooks(stuck=hook("echo $$ >pid; exec sleep 600", "user_prompt", timeout=600))
    rpc = pi.rpc()
    rpc.send("prompt", message="first", id="first")
    pid_in(pi.project / "pid")
    (pi.agent_dir / "hookit.json").write_text("{")
    os.kill(rpc.engine(), signal.SIGKILL)
    until(lambda: rpc.seen(id="first"))
    assert "fails closed" in rpc.notices()[-1]
    assert "fails closed: the Catalog is broken" in rpc.slash("second")
    assert pi.shown() == []


def test_a_prompt_fails_closed_while_a_file_is_broken(pi):
    file = pi.hooks(paste=hook("false", "user_prompt", filter={"prompt": "s3cret"}))
    file.write_text(file.read_text()[:-1])
    assert "fails closed: the Catalog is broken" in pi.print().stderr
    assert pi.shown() == []


def test_compaction_is_cancelled_or_followed_by_a_start(pi):
    pi.settings(compaction={"keepRecentTokens": 200})
    pi.hooks(
        before=hook(f"{LOG}; test -e allowed", "session_before_compact"),
        again=hook("echo the rules", "session_start", filter={"reason": "compact"}, output="context"),
    )
    rpc = pi.rpc()
    rpc.run([bash("seq 1000")], [bash("true")])
    rpc.send("compact", id="refused")
    assert not until(lambda: rpc.seen(id="refused"))[0]["success"]
    assert "local/before" in rpc.notices()[-1]

    (pi.project / "allowed").touch()
    rpc.call("compact")
    rpc.run()
    assert said(pi.shown()[-1])[-2:] == ["the rules", "go"]
    assert logged(pi) == ["session_before_compact manual"] * 2


def test_automatic_compaction(pi):
    pi.settings(compaction={"keepRecentTokens": 200, "reserveTokens": 197_000})
    pi.hooks(
        before=hook(LOG, "session_before_compact"),
        again=hook("echo the rules", "session_start", filter={"reason": "compact"}, output="context"),
    )
    rpc = pi.rpc()
    rpc.run([bash("true")], [bash("seq 100000 102000; seq 1000")], [bash("true")])
    assert logged(pi)[0] == "session_before_compact auto"
    rpc.run()
    assert "the rules" in said(pi.shown()[-1])


def test_pi_quits_in_spite_of_a_stuck_hook_at_the_end(pi):
    pi.hooks(stuck=hook("echo $$ >pid; exec sleep 600", "session_end", timeout=600))
    assert pi.print().returncode == 0
    command = pid_in(pi.project / "pid")
    until(lambda: not alive(command))
