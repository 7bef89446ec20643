"""`hookit import`."""

import json
from pathlib import Path

import pytest

from hookit_actors.hosts.agents._setup.command import hook_command
from tests.cli.kit import bash, findings, lines, said, stored
from tests.support import hook

SETTINGS = Path(".claude/settings.json")
DRAFT = Path(".pi/hookit-drafts/claude.json")
GUARD = '#!/bin/sh\ntouch ran\n! grep -q \'"tool_input":{"command":"deploy\' || { echo NOT-TODAY >&2; exit 2; }\n'


def write_settings(**settings):
    SETTINGS.parent.mkdir(exist_ok=True)
    SETTINGS.write_text(json.dumps(settings))


def group(command, matcher="", **more):
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command, **more}]}


def script(name, text):
    Path(name).write_text(text)
    Path(name).chmod(0o755)


def imported(**settings):
    write_settings(**settings)
    output = said("import")
    return list(stored(DRAFT)["local"].values()), output


@pytest.mark.slow
def test_from_settings_to_hooks_in_force():
    script("guard.sh", GUARD)
    write_settings(
        hooks={"PreToolUse": [group('"$CLAUDE_PROJECT_DIR"/guard.sh', "Bash")]},
        permissions={"deny": ["Read(./.env)", "Bash(curl * | sh*)", "Bash(rm -rf *)"], "ask": ["Bash(git push:*)"]},
    )
    before = SETTINGS.read_bytes()
    assert "Wrote 5 Hooks" in said("import")
    said("check", "--strict", "--config", DRAFT)
    said("adopt", "claude", "--yes")
    assert (SETTINGS.read_bytes(), Path("ran").exists()) == (before, False)

    assert "NOT-TODAY" in said("run", input=lines(bash("deploy")), status=1)
    said("run", input=lines(bash("ls"), bash("deploy", context={"host": "claude"})))
    assert "deny rule Read(./.env)" in said("run", input=lines(bash("cat .env")), status=1)
    assert "ask rule Bash(git push:*)" in said("run", input=lines(bash("git push")), status=1)
    assert "run under the claude protocol" in said("explain", "--command", "deploy", status=1)
    assert "protocol: HooKit has no such field" in said("check", "--portable", status=1)


def test_a_hook_after_a_tool_warns_and_only_of_its_own_kind_of_result():
    imported(hooks={"PostToolUse": [group("echo LINT >&2; exit 2", "Edit|Write")]})
    result = {"event": "tool_result", "toolName": "write", "input": {"path": "a"}, "content": ""}
    assert "LINT" in said("run", "--config", DRAFT, input=lines(result))
    assert "LINT" not in said("run", "--config", DRAFT, input=lines(result | {"isError": True}))


def test_what_narrows_a_hook_is_carried_over():
    script("swap.py", "print('updatedInput')")
    entries, _ = imported(
        hooks={
            "SessionStart": [group("date", "startup|compact", timeout=9000)],
            "PreToolUse": [
                group("python3", "Bash", args=["${CLAUDE_PROJECT_DIR}/swap.py", "a b"], **{"if": "Bash(npm *)"})
            ],
            "Notification": [group("date", "idle_prompt")],
        }
    )
    start, swap, waits = entries
    assert (start["filter"], start["timeout"]) == ({"reason": "^(new|compact)$"}, 3600)
    assert swap["shell"] == "python3 \"${CLAUDE_PROJECT_DIR}\"/swap.py 'a b'"
    assert (swap["match"], swap["output"]) == ({"runs": "npm"}, "input")
    assert (waits["event"], waits["filter"]) == ("agent_waiting", {"reason": "^(input)$"})


def test_it_lists_what_it_leaves_out():
    ours = hook_command("claude", "tool_call", native_event="PreToolUse", managed=False)
    entries, output = imported(
        hooks={
            "SubagentStop": [group("date")],
            "Stop": [{"hooks": [{"type": "prompt", "prompt": "Done?"}]}, group("sleep 9", **{"async": True})],
            "PreToolUse": [group(ours), group("date", "TodoWrite"), group("date", "("), group("date", timeout="9")],
        },
        permissions={"allow": ["Bash(ls)"], "deny": ["Agent(Explore)", "WebFetch", "WebFetch"]},
    )
    assert [entry["description"] for entry in entries] == ["Claude Code's deny rule WebFetch"]
    left_out = output.partition("Not carried over:\n")[2].partition("\n\n")[0].split("\n")
    words = ["SubagentStop", "type command", "background", "names no tool", "regular", "timeout", "Explore", "allow"]
    assert [word for word, line in zip(words, left_out, strict=True) if word not in line] == []


def test_it_names_the_tools_of_a_matcher_that_it_leaves_out():
    (entry,), output = imported(hooks={"PreToolUse": [group("exit 2", "Task|NotebookEdit|Glob|mcp__a__b")]})
    assert entry["filter"] == {"toolName": ["^(find|mcp__a__b)$"]}
    assert "PreToolUse hook exit 2, for Task, NotebookEdit: only Claude Code has that" in output


def test_a_command_with_the_syntax_of_bash_is_run_by_bash():
    imported(hooks={"PreToolUse": [group("if [[ $(cat) == *private* ]]; then exit 2; fi")]})
    said("run", "--config", DRAFT, input=lines(bash("cat private.txt")), status=1)
    said("run", "--config", DRAFT, input=lines(bash("cat public.txt")))


def test_a_second_import_replaces_no_hook_of_the_first():
    for command in ("sh ~/guard.sh", "sh ./guard.sh"):
        imported(hooks={"PreToolUse": [group(command)]})
        said("adopt", "claude", "--yes")
    assert [entry["shell"] for entry in stored()["local"].values()] == ["sh ~/guard.sh", "sh ./guard.sh"]


def test_a_draft_that_was_edited_is_not_replaced():
    imported(permissions={"deny": ["WebFetch"]})
    said("import")
    DRAFT.write_text(edited := DRAFT.read_text().replace("block", "ask"))
    assert "Adopt or delete it first" in said("import", status=2)
    assert DRAFT.read_text() == edited


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "settings.json"),
        ("{", "line 1"),
        ("[]", "the file must be an object"),
        ("{}", "has no command hook"),
        ("\n", "has no command hook"),
        ('{"hooks": {}, "hooks": {}}', "hooks"),
        ('{"hooks": {"PreToolUse": "date"}}', "hooks.PreToolUse must be"),
        ('{"permissions": {"deny": [1]}}', "a rule of permissions.deny must be a string"),
    ],
)
@pytest.mark.slow
def test_bad_settings(text, words):
    if text:
        write_settings()
        SETTINGS.write_text(text)
    assert words in said("import", status=2)
    assert not DRAFT.exists()


def test_check_warns_of_a_hook_that_lacks_the_protocol():
    script("guard.sh", GUARD)
    found = findings(
        inline=hook("sed -n /.tool_input.command/p", stdin=True),
        file=hook("./guard.sh", stdin=True),
        named=hook("./guard.sh", protocol="claude"),
        ours=hook('tool_input=$PI_TOOL_INPUT; test -n "$tool_input"'),
        missing=hook('"$CLAUDE_PROJECT_DIR"/gone.sh', protocol="claude"),
    )
    assert [(each.split(": ")[0], each.split(": ")[2]) for each in found] == [
        ("protocol", "local/inline"),
        ("protocol", "local/file"),
        ("cannot-run", "local/missing"),
    ]
