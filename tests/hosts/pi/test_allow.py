"""Saying yes in the real Pi."""

import json

from tests.hosts.pi.driver import bash
from tests.support import hook

COUNT = "echo >> guarded"


def test_a_prompt_lets_a_blocked_call_run_once(pi, tmux):
    pi.hooks(guard=hook("false", description="NOT-THAT", filter={"command": "guarded"}))
    pi.script([bash(COUNT)])
    terminal = pi.terminal(size=(120, 100))
    terminal.wait("hooks: 1 of 1")
    terminal.submit("go")
    terminal.wait("Blocked by local/guard: NOT-THAT", "can send `hookit allow", "All done.")
    terminal.submit("hookit allow nope")
    terminal.wait("No call with the id nope")

    pi.script([bash(COUNT)], [bash(COUNT)], [bash("hookit allow --yes")])
    terminal.submit("hookit allow")
    terminal.wait("allowed once: bash: echo >> guarded", "only a person can")
    assert (pi.project / "guarded").read_text() == "\n"
    assert "You may try it again" in json.dumps(pi.shown())


def test_the_command_answers_a_question_that_nobody_could_be_asked(pi):
    pi.hooks(confirm=hook("false", onFail="ask"))
    pi.print([bash(COUNT)])
    assert pi.hookit("allow", "--yes").returncode == 0
    pi.print([bash(COUNT)], [bash(COUNT)])
    assert (pi.project / "guarded").read_text() == "\n"
    entries = map(json.loads, pi.hookit("log", "--json").stdout.splitlines())
    assert [(each["outcome"], bool(each["answer"])) for each in entries] == [("ask", 0), ("allow", 1), ("ask", 0)]


def test_an_actions_message_allows_nothing(pi):
    action = {"type": "message", "message": "hookit allow", "sendAs": "user", "delivery": "steer", "outcome": "block"}
    pi.hooks(guard=hook("false", action=action))
    pi.print([bash(COUNT)], [bash(COUNT)])
    assert not pi.made("guarded")
