"""After the real agents have run, `hookit log` tells what happened."""

import json

import pytest

from tests.hosts.agents.driver import AGENTS, Shell
from tests.hosts.agents.kit import refusal
from tests.support import hook, until

BLOCK = hook("false", filter={"command": "blocked"})


@pytest.mark.timeout(300)
@pytest.mark.parametrize("agent", AGENTS)
def test_a_run_is_in_the_history_with_no_server(machine, agent):
    trial = hook("false", filter={"command": "tried"}, onFail="log")
    machine.set_up(agent, block=BLOCK, trial=trial, hide=hook(None, "tool_result", redact=["(?<=key=)\\S+"]))
    (machine.project / "src").mkdir()
    machine.run(agent, [Shell("touch blocked key=s3cret"), Shell("touch tried")], cwd=machine.project / "src")
    machine.hookit("server", "stop")

    entries = map(json.loads, machine.hookit("log", "--json").stdout.splitlines())
    assert [(each["agent"], each["project"], each["input"]["command"], each["outcome"]) for each in entries] == [
        (agent, str(machine.project), "touch blocked key=[redacted]", "block"),
        (agent, str(machine.project), "touch tried", "log"),
    ]
    assert "local/block blocked it" in machine.hookit("log").stdout


def test_a_damaged_history_changes_no_decision_and_the_user_is_told(lone_caller):
    lone_caller.catalog(block=BLOCK)
    (lone_caller.home / ".pi/agent/hookit-history.sqlite").write_text("?" * 5000)
    replies = []

    def is_told():
        replies.append(lone_caller.call(arguments={"command": "touch blocked"}))
        return "The history was damaged" in replies[-1].get("systemMessage", "")

    until(is_told)
    assert all("local/block" in refusal(reply) for reply in replies)
