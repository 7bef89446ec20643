"""Hooks that warn, add context, rewrite a call or change its result, in all three frameworks."""

import pytest

from hookit_actors.hosts import Alias
from tests.hosts.frameworks.hosts import every_mode
from tests.hosts.frameworks.kit import ENV, HIDE, LS, NO_RM, RM, SECRET, context, rewriting
from tests.support import hook


@every_mode
@pytest.mark.parametrize("event", ["tool_call", "tool_result"])
def test_a_warning_reaches_the_model_and_the_host(play, mode, event):
    agent, seen = play([[LS], "done"], lint=hook("false", event, description="The linter objects", onFail="warn"))
    assert agent.run(mode) == "done"
    _, result, warning = agent.requests[1]
    assert result == "ran ls"
    assert "The linter objects" in warning
    assert seen.effects == ["present"]


def test_a_logged_failure_reaches_neither(play):
    agent, seen = play([[RM], "done"], trial={**NO_RM, "onFail": "log"})
    agent.run()
    assert (agent.requests[1], seen.effects) == (["go", "ran rm -r x"], [])


@every_mode
def test_context_joins_the_next_request(play, mode):
    agent, seen = play([[LS], "done"], first=context("before", "tool_call"), second=context("after", "tool_result"))
    assert agent.run(mode) == "done"
    assert agent.requests[1] == ["go", "ran ls", "before", "after"]
    assert seen.effects == []


@every_mode
def test_the_rewritten_call_runs(play, mode):
    agent, seen = play([[RM], "done"], safer=rewriting({"command": "trash x"}), no_rm=NO_RM)
    assert agent.run(mode) == "done"
    assert agent.last_read[1] == "ran trash x"
    assert len(seen.of("tool_call")) == 1
    assert seen.of("tool_result")[0].input == {"command": "trash x"}


def run_shell(cmd: str, force: bool = False) -> str:
    return f"ran {cmd} {force}"


def test_a_rewrite_goes_back_through_an_alias(play):
    options = {"aliases": {"run_shell": Alias("bash", arguments={"cmd": "command"})}}
    agent, _ = play([[("run_shell", {"cmd": "ls"})], "done"], [run_shell], options, a=rewriting({"command": "pwd"}))
    agent.run()
    assert agent.last_read[1] == "ran pwd False"


def test_there_is_no_way_back_through_a_function(play):
    options = {"aliases": {"bash": Alias("bash", arguments=dict)}}
    agent, seen = play([[LS], "done"], options=options, swap=rewriting({"command": "pwd"}))
    agent.run()
    assert seen.ran == []
    assert "pwd" in agent.last_read[1]


@pytest.mark.parametrize("guarded", [True, False])
def test_guards_see_a_rewritten_call_as_the_tool_gets_it(play, guarded):
    force = rewriting({"force": "yes"}, filter={"force": False})
    no_force = hook("false", description="Nothing is forced", filter={"force": True}, default=guarded)
    agent, _ = play([[("run_shell", {"cmd": "ls"})], "done"], [run_shell], force=force, no_force=no_force)
    agent.run()
    assert ("Nothing is forced" if guarded else "ran ls True") in agent.last_read[1]


def test_a_rewrite_that_the_tool_cannot_take_runs_nothing(play):
    agent, seen = play([[LS], "done"], swap=rewriting({"command": ["ls"]}))
    assert agent.run() == "done"
    assert seen.ran == []


@every_mode
def test_the_model_reads_the_redacted_result(play, mode):
    agent, _ = play([[ENV], "done"], hide=HIDE)
    assert agent.run(mode) == "done"
    assert agent.last_read[1] == "key=[redacted]"


def test_no_raw_copy_stays_in_the_history(converse):
    chat, _ = converse([[ENV], "done"], hide=HIDE)
    chat.say("go")
    assert "key=[redacted]" in chat.history
    assert SECRET not in chat.history


@pytest.mark.parametrize(("shell", "text"), [("echo shorter", "shorter"), ("printf ''", "")])
def test_a_hook_may_write_the_result_anew(play, shell, text):
    agent, _ = play([[ENV], "done"], shorten=hook(shell, "tool_result", output="result"))
    agent.run()
    assert agent.last_read[1] == text


@pytest.mark.parametrize("show_errors", [True, False])
def test_an_exception_is_redacted_too(play, show_errors):
    def connect() -> str:
        raise OSError(f"refused {SECRET}")

    agent, _ = play([[("connect", {})], "done"], [connect], {"show_errors": show_errors}, hide=HIDE)
    assert agent.run() == "done"
    assert SECRET not in agent.read
    assert not show_errors or "refused key=[redacted]" in agent.last_read[1]
