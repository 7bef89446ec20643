"""Claude Code's hooks and rules in the real agents, after `hookit import` and `hookit adopt`."""

import json

import pytest

from tests.hosts.agents.driver import Shell, Write, merge_json

pytestmark = pytest.mark.timeout(300)

DENIAL = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "LOCKED-FILE"}
SCRIPTS = {
    "Bash": """! grep -q '"command":"touch forbidden' || { echo NOT-THAT-COMMAND >&2; exit 2; }""",
    "Write": f"""! grep -q '"file_path":"/[^"]*/locked"' || echo '{json.dumps({"hookSpecificOutput": DENIAL})}'""",
}


@pytest.mark.parametrize("agent", ["codex", "claude"])
def test_an_exit_code_a_denial_and_a_rule_hold_and_no_script_runs_twice(machine, agent):
    machine.set_up(agent)
    groups = []
    for tool, text in SCRIPTS.items():
        (machine.project / f"{tool}.sh").write_text(f"echo {tool} >>runs\n{text}\n")
        command = f'sh "$CLAUDE_PROJECT_DIR"/{tool}.sh'
        groups.append({"matcher": tool, "hooks": [{"type": "command", "command": command}]})
    rules = {"deny": ["Bash(touch denied:*)"]}
    merge_json(machine.project / ".claude/settings.json", hooks={"PreToolUse": groups}, permissions=rules)
    for command in (["import"], ["adopt", "claude", "--yes"]):
        done = machine.hookit(*command)
        assert done.returncode == 0, done.stdout + done.stderr

    calls = [Shell("touch forbidden"), Shell("touch denied")]
    calls += [Write(f"{machine.project}/{name}", "text\n") for name in ("locked", "free")]
    run = machine.run(agent, calls)

    made = [name for name in ("forbidden", "denied", "locked", "free") if (machine.project / name).exists()]
    assert made == ["free"], run.output
    assert [text for text in ("NOT-THAT-COMMAND", "LOCKED-FILE") if not run.told(text)] == []
    assert (machine.project / "runs").read_text().split() == ["Bash", "Bash", "Write", "Write"]
