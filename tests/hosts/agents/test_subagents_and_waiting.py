"""The Context's `subagent` and the Event `agent_waiting`, in the real agents."""

import json

import pytest

from tests.hosts.agents.driver import Shell, Tool, merge_json
from tests.hosts.agents.test_terminal import READY
from tests.support import hook, until

pytestmark = pytest.mark.timeout(300)

WAITS = hook('echo "$PI_EVENT_PAYLOAD" >>waited', "agent_waiting")
_TASK = {"description": "d", "prompt": "Go."}
STARTS_A_SUBAGENT = {
    "claude": Tool("Agent", {**_TASK, "run_in_background": False}),
    "copilot": Tool("task", {**_TASK, "agent_type": "general-purpose", "name": "helper"}),
    "opencode": Tool("task", {**_TASK, "subagent_type": "general"}),
    "grok": Tool("spawn_subagent", {**_TASK, "background": False}),
    "qwen": Tool("agent", {**_TASK, "subagent_type": "general-purpose", "run_in_background": False}),
}


def reasons(project):
    waited = project / "waited"
    return [json.loads(line)["reason"] for line in waited.read_text().splitlines()] if waited.exists() else []


@pytest.mark.parametrize("agent", STARTS_A_SUBAGENT)
def test_a_hook_can_bind_subagents_alone(machine, agent):
    machine.set_up(agent, no=hook("false", filter={"command": "touch"}, where={"subagent": True}))
    script = [STARTS_A_SUBAGENT[agent], Shell("touch by-subagent"), "Done.", Shell("touch by-agent")]
    run = machine.run(agent, script, arguments=["--allowedTools", "Agent"] if agent == "claude" else [])
    assert [path.name for path in machine.project.glob("by-*")] == ["by-agent"], run.output
    assert run.told("local/no")


def test_codex_names_a_subagent_in_each_payload(caller):
    caller.catalog(no=hook("false", where={"subagent": True}))
    assert caller.call(agent="codex") is None
    assert "local/no" in json.dumps(caller.call(agent="codex", agent_id="01a2b144", agent_type="default"))


@pytest.mark.usefixtures("tmux")
@pytest.mark.parametrize("agent", ["claude", "gemini", "copilot", "opencode", "qwen"])
def test_a_permission_dialog_is_a_wait(machine, agent):
    if agent == "opencode":  # It takes no question from a Hook, so it asks by its own settings.
        merge_json(machine.project / "opencode.json", permission={"bash": "ask"})
        machine.set_up(agent, waits=WAITS)
    else:
        machine.set_up(agent, waits=WAITS, ask=hook("false", onFail="ask"))
    terminal = machine.open(agent, [Shell("touch ran")])
    terminal.wait_for(READY[agent])
    terminal.enter("Go on.")
    assert until(lambda: reasons(machine.project), 90) == ["permission"]
    assert not (machine.project / "ran").exists()


@pytest.mark.parametrize(
    ("agent", "fields", "expected"),
    [
        ("claude", {"notification_type": "idle_prompt"}, ["input"]),
        ("claude", {"notification_type": "auth_success"}, []),
        ("codex", {"tool_name": "Bash", "tool_input": {"command": "ls"}}, ["permission"]),
        ("gemini", {"notification_type": "ToolPermission", "details": {"type": "ask_user"}}, ["input"]),
        ("copilot", {"notification_type": "shell_completed"}, []),
        ("grok", {"notificationType": "permission_prompt"}, ["permission"]),
        ("qwen", {"notification_type": "idle_prompt"}, ["input"]),
        ("opencode", {"reason": "input", "parent_session_id": "parent"}, ["input"]),
    ],
)
def test_only_a_notification_of_a_wait_counts(caller, agent, fields, expected):
    caller.catalog(waits=WAITS)
    assert caller.send("agent_waiting", agent=agent, **fields) is None
    assert reasons(caller.project) == expected


def test_a_failure_is_shown_with_the_next_answer(caller):
    caller.catalog(broken=hook("false", "agent_waiting"))
    assert caller.send("agent_waiting", notification_type="idle_prompt") is None
    assert "local/broken" in caller.call()["systemMessage"]
