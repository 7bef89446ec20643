"""Each Effect, through the real Pi."""

import json

import pytest

from tests.hosts.core.late_messages import LATE_MESSAGES
from tests.hosts.pi.driver import bash, said
from tests.support import hook, pid_in, until


def acts(type, event="tool_call", on="pass", only=None, **fields):
    more = {"filter": {"command": only}} if only else {}
    shell = "true" if on == "pass" else "false"
    return hook(shell, event, action={"type": type, "outcome": on, **fields}, **more)


def test_messages_and_custom_events_arrive_in_order(pi):
    (pi.agent_dir / "prompts").mkdir()
    (pi.agent_dir / "prompts" / "greet.md").write_text("an expanded template")
    pi.hooks(
        later=acts("message", message="next turn", delivery="nextTurn"),
        follow=acts("message", message="follow up", delivery="followUp"),
        steer=acts("message", message="steer \x1b[2J", delivery="steer", triggerTurn=False),
        user=acts("message", message="/greet", delivery="followUp", sendAs="user"),
        one=acts("emit-custom-event", name="probe", data={"n": [1, "é"]}),
        two=acts("emit-custom-event", name="probe", data=None),
        three=acts("emit-custom-event", name="probe"),
    )
    rpc = pi.rpc()
    rpc.run([bash("true")])
    assert pi.heard() == [{"data": {"n": [1, "é"]}}, {"data": None}, {}]
    assert said(pi.shown()[1]) == ["go", "steer \\x1b[2J"]
    assert said(pi.shown()[-1]) == ["go", "steer \\x1b[2J", "follow up", "an expanded template"]
    rpc.run()
    assert said(pi.shown()[-1])[-2:] == ["go", "next turn"]
    kinds = [entry.get("customType") for entry in pi.transcript() if entry["type"] == "custom_message"]
    assert kinds == ["hookit"] * 3


def test_an_idle_agent_is_woken_only_by_trigger_turn(pi):
    once = {"when": "test -e wake && rm wake"}
    pi.hooks(
        quiet=acts("message", "agent_settled", message="a note", delivery="steer"),
        wake=acts("message", "agent_settled", message="wake up", delivery="followUp", triggerTurn=True) | once,
    )
    rpc = pi.rpc()
    rpc.run()
    assert len(pi.shown()) == 1
    (pi.project / "wake").touch()
    rpc.run()
    until(lambda: len(rpc.seen(type="agent_settled")) == 3)
    assert said(pi.shown()[-1]) == ["go", "a note", "go", "a note", "wake up"]


def test_failures_are_presented_and_corrective_turns_end(pi):
    pi.hooks(
        done=hook("test -e fixed", "agent_end", description="Make the file"),
        turn=hook("false", "turn_end", filter={"turnIndex": 1}),
    )
    rpc = pi.rpc()
    rpc.run()
    assert len(pi.shown()) == 2
    assert "local/done: Make the file" in said(pi.shown()[1])[-1]
    (gave_up,) = rpc.notices()
    assert "No further corrective turn" in gave_up
    rpc.run([bash("touch fixed")])
    assert len(pi.shown()) == 4
    assert ["local/turn" in notice for notice in rpc.notices()] == [False, True]


@pytest.mark.parametrize("event", ["turn_end", "agent_end"])
def test_a_message_that_triggers_no_turn_starts_none(pi, event):
    thrice = {"when": "echo >>count; test $(wc -l <count) -le 3"}
    pi.hooks(note=acts("message", event, message="a note", delivery="followUp", triggerTurn=False) | thrice)
    rpc = pi.rpc()
    rpc.run()
    assert len(pi.shown()) == 1
    rpc.run()
    assert said(pi.shown()[1]) == ["go", "a note", "go"]


@pytest.mark.parametrize(("event", "fields", "starts_turn"), LATE_MESSAGES)
def test_a_late_message_starts_a_turn_as_in_every_host(pi, event, fields, starts_turn):
    pi.hooks(note=acts("message", event, message="a note", **fields) | {"when": "! test -e once && touch once"})
    pi.print()
    assert [said(request) for request in pi.shown()] == [["go"], *([["go", "a note"]] if starts_turn else [])]


def test_no_turn_follows_a_providers_error(pi):
    nudge = {"type": "message", "outcome": "report", "message": "Go on", "delivery": "followUp"}
    pi.hooks(gate=hook("false", "agent_end"), nudge=hook("test -e ran || ! touch ran", "agent_end", action=nudge))
    rpc = pi.rpc()
    rpc.run("401 wrong key")
    assert (len(pi.shown()), pi.made("ran")) == (1, True)

    pi.hooks(gate=hook("false", "agent_end"))
    rpc.slash("/hooks reload")
    rpc.run("401 wrong key")
    rpc.run()  # The turn that was not taken does not count against this one.
    assert len(pi.shown()) == 4
    assert "local/gate" in said(pi.shown()[-1])[-1]


def test_no_turn_follows_escape_during_the_last_hooks(pi):
    pi.hooks(
        gate=hook("test -e go || { echo $$ >pid; exec sleep 600; }", "agent_end", timeout=600),
        late=hook(
            "until test -e go; do sleep 0.02; done",
            "hook_result",
            timeout=600,
            action={"type": "emit-custom-event", "outcome": "pass", "name": "probe"},
        ),
    )
    rpc = pi.rpc()
    finished = rpc.begin()
    pid_in(pi.project / "pid")
    rpc.call("abort")
    finished()
    (pi.project / "go").touch()
    until(pi.heard)
    assert not rpc.call("get_state")["isStreaming"]
    rpc.run()
    assert [said(request) for request in pi.shown()] == [["go"], ["go", "go"]]


def test_interrupt_then_shutdown(pi):
    pi.hooks(
        stop=acts("interrupt", on="block", only="stop"),
        quit=acts("shutdown", on="block", only="quit", interrupt=True),
    )
    rpc = pi.rpc()
    rpc.run([bash("stop")], [bash("touch more")])
    assert rpc.seen(type="agent_settled", aborted=True)
    rpc.begin([bash("quit")], [bash("touch more")])
    assert rpc.process.wait(60) == 0
    assert not pi.made("more")
    assert len(pi.stored("hookit-execution")) == 2


def test_compact_and_its_late_failure(pi):
    pi.settings(compaction={"keepRecentTokens": 200})
    pi.hooks(tidy=acts("compact", "agent_settled", instructions="Keep the colours"))
    rpc = pi.rpc()
    rpc.run()
    (failure,) = until(rpc.notices)  # there is nothing to compact yet
    assert "the compact Action of local/tidy could not be delivered" in failure
    rpc.run([bash("seq 1000")], [bash("true")])
    until(lambda: any(entry["type"] == "compaction" for entry in pi.transcript()))
    assert "Keep the colours" in json.dumps(pi.shown())
