"""The agents' terminal interfaces, under tmux: where a person is asked, and sees notices."""

import pytest

from tests.hosts.agents.driver import Shell
from tests.support import hook, until, write_catalog

pytestmark = [pytest.mark.timeout(300), pytest.mark.usefixtures("tmux")]

ASK = hook("false", description="ASK-FIRST", filter={"command": "asked"}, onFail="ask")
READY = {"claude": "manual mode", "gemini": "Type your message", "copilot": "/ commands", "opencode": "Ask anything"}
READY |= {"grok": "Resume session", "qwen": "Type your message"}


def answer(terminal, *, about, key, done):
    """A dialog ignores keys for a moment after it opens, so the key is pressed until it has taken effect."""
    terminal.wait_for(about)
    terminal.wait_for("1. ")

    def has_answered():
        if not done() and "1. " in terminal.screen().rpartition(about)[2]:
            terminal.press(key)
        return terminal.comes_true(done, seconds=3)

    until(has_answered, seconds=60)


@pytest.mark.parametrize("agent", ["claude", "gemini", "copilot", "qwen"])
def test_a_person_is_asked_and_the_answer_counts(machine, agent):
    machine.set_up(agent, ask=ASK)
    write_catalog(machine.project / ".pi/hookit.json")
    terminal = machine.open(agent, [Shell("touch asked-yes"), Shell("touch asked-no")])
    terminal.wait_for(READY[agent])

    terminal.enter("Go on.")
    terminal.wait_for("ASK-FIRST")
    if agent != "qwen":
        terminal.wait_for("hookit.json has changed")
    assert list(machine.project.glob("asked-*")) == []
    answer(terminal, about="touch asked-yes", key="Enter", done=(machine.project / "asked-yes").exists)
    declined = {"claude": "Interrupted", "gemini": "Request cancelled", "copilot": "Denied by user"}.get(agent)
    if agent == "qwen":  # It shows notices only at a stop, which a refusal would cut short.
        answer(terminal, about="touch asked-no", key="Enter", done=(machine.project / "asked-no").exists)
        terminal.wait_for("hookit.json has changed")
        return
    answer(terminal, about="touch asked-no", key="Escape", done=lambda: declined in terminal.screen())
    assert not (machine.project / "asked-no").exists()


def test_opencode_takes_corrective_turns_up_to_the_cap(machine):
    machine.set_up("opencode", gate=hook("false", "agent_end", description="NOT-DONE"))
    terminal = machine.open("opencode", [])
    terminal.wait_for(READY["opencode"])
    terminal.enter("Go on.")
    terminal.wait_for("No further corrective turn")
    assert machine.so_far().told("NOT-DONE")
    assert machine.so_far().turns == 2
