"""Saying yes, in every real agent."""

import pytest

from tests.hosts.agents.driver import AGENTS, Shell
from tests.hosts.agents.test_terminal import READY
from tests.support import hook, until

pytestmark = pytest.mark.timeout(300)

COUNTED = Shell("echo >> guarded")


def press_enter(terminal, *, until_done):
    """An interface may ignore the key for a moment, or take it for the end of a paste."""

    def has_pressed():
        terminal.press("Enter")
        return terminal.comes_true(until_done, seconds=3)

    until(has_pressed, seconds=60)


def send(terminal, machine, prompt):
    turns = machine.so_far().turns
    terminal.press(prompt)
    press_enter(terminal, until_done=lambda: machine.so_far().turns > turns)


@pytest.mark.parametrize("agent", AGENTS)
def test_the_command_answers_a_question_of_a_headless_run(machine, agent):
    machine.set_up(agent, confirm=hook("false", filter={"command": "guarded"}, onFail="ask"))
    first = machine.run(agent, [COUNTED, Shell("hookit allow --yes")])
    assert first.told("`hookit allow ")
    assert first.told("only a person can")
    assert not (machine.project / "guarded").exists()

    assert "bash: echo >> guarded" in machine.hookit("allow", input="y\n").stdout
    machine.run(agent, [COUNTED, COUNTED])
    assert (machine.project / "guarded").read_text() == "\n"


@pytest.mark.usefixtures("tmux")
@pytest.mark.parametrize("agent", AGENTS)
def test_a_prompt_lets_a_stopped_call_run_once(machine, agent):
    on_fail = "ask" if agent in ("codex", "opencode", "grok") else "enforce"  # The others would open a dialog.
    machine.set_up(agent, guard=hook("false", description="NOT-THAT", filter={"command": "guarded"}, onFail=on_fail))
    terminal = machine.open(agent, [COUNTED, "FIRST-STOP", COUNTED, COUNTED, "SECOND-STOP"])
    if agent == "codex":
        terminal.wait_for("Trust and continue")
        press_enter(terminal, until_done=lambda: "Trust and continue" not in terminal.screen())
        terminal.wait_for("Use existing model")
        terminal.press("Down")
        press_enter(terminal, until_done=lambda: "Use existing model" not in terminal.screen())
    terminal.wait_for("Ask Codex" if agent == "codex" else READY[agent])
    send(terminal, machine, "Go on.")
    terminal.wait_for("FIRST-STOP")
    terminal.wait_for("local/guard: NOT-THAT")
    terminal.wait_for("allow it once")
    assert not (machine.project / "guarded").exists()

    send(terminal, machine, "hookit allow")
    terminal.wait_for("SECOND-STOP")
    assert (machine.project / "guarded").read_text() == "\n"
    if agent != "grok":  # It takes no context with a prompt.
        assert machine.so_far().told("You may try it again")
