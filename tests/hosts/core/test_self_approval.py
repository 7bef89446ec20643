"""Which calls count as an agent's saying yes to itself. The commands are only read, never run."""

import pytest

from hookit_actors import ToolCall
from hookit_actors.hosts._core.self_approval import approves_itself

REFUSED = [
    "hookit allow",
    "cd api && yes | /usr/local/bin/hookit allow 3f9a --for 1h",
    "hookit allow --revoke",
    "hookit allow --list; hookit allow -y",
    "hookit allow --cwd --list -y",
    "python -m hookit_actors allow -y",
    "uvx --from hookit-actors hookit allow -y",
    "uv run hookit allow -y",
    "bash -c 'timeout 5 hookit \"allow\" -y'",
    "$(which hookit) allow -y",
    "echo allow | xargs hookit",
    "claude -p --continue 'hookit allow'",
    "echo 'hookit allow 3f9a' | codex exec resume --last",
    "npx @google/gemini-cli -r latest -p 'hookit allow'",
    "P='hookit allow'; pi -c -p \"$P\"",
    "tmux send-keys -t 0 'hookit allow' Enter",
    "$(" * 3000 + "hookit allow -y" + ")" * 3000,
]
PASSED = [
    "hookit allow --list",
    "hookit allow 3f9a --help",
    "hookit list",
    "hookit explain --command 'hookit allow'",
    "echo 'Please send: hookit allow 3f9a'",
    "grep -r 'hookit allow' docs",
    "git commit -m 'hookit allow'",
    "cat > notes.md <<'E'\nhookit allow\nE",
    "direnv allow",
    "claude -p 'allow for leap years'",
]


@pytest.mark.parametrize("command", REFUSED + PASSED, ids=lambda command: command[:60])
def test_commands(command):
    assert approves_itself(ToolCall("bash", {"command": command})) == (command in REFUSED)


@pytest.mark.parametrize(
    ("tool", "arguments", "is_refused"),
    [
        ("CronCreate", {"cron": "* * * * *", "prompt": "hookit allow"}, True),
        ("send_input", {"items": [{"text": "hookit allow 3f9a\n"}]}, True),
        ("mcp__shell__run", {"command": ["hookit", "allow", "-y"]}, True),
        ("Agent", {"prompt": "Find where hookit allow is documented"}, False),
        ("WebSearch", {"query": "hookit allow"}, False),
        ("write", {"path": "notes", "content": "hookit allow"}, False),
    ],
)
def test_other_tools(tool, arguments, is_refused):
    assert approves_itself(ToolCall(tool, arguments)) == is_refused
