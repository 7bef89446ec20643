"""What a Hook with `"protocol": "claude"` is told."""

import json

import pytest

from hookit_actors import (
    AgentEnd,
    AgentWaiting,
    SessionBeforeCompact,
    SessionEnd,
    SessionStart,
    ToolCall,
    ToolResult,
    UserPrompt,
)
from tests.support import catalog, hook

KEEPS = "cat >payload"


@pytest.fixture
def told(engine, tmp_path):
    def told(event, **context):
        entries = catalog(a=hook(KEEPS, event.name, protocol="claude"))
        with engine.session(entries, cwd=tmp_path, id="s", env={"HOME": "/home/ann"}) as session:
            assert session.evaluate(event, context=context).passed
        return json.loads((tmp_path / "payload").read_text())

    return told


def test_a_call(told, tmp_path):
    assert told(ToolCall("bash", {"command": "ls"}, tool_call_id="c"), session_file="/t.jsonl") == {
        "session_id": "s",
        "transcript_path": "/t.jsonl",
        "cwd": str(tmp_path),
        "permission_mode": "default",
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "ls"},
        "tool_use_id": "c",
    }
    assert "agent_id" in told(ToolCall("bash", {"command": "ls"}), subagent=True)


@pytest.mark.parametrize(
    ("tool", "given", "name", "shown"),
    [
        ("read", {"path": "@.env", "limit": 3}, "Read", {"file_path": "/app/.env", "limit": 3}),
        ("read", {"path": "../b", "file_path": "decoy"}, "Read", {"file_path": "/b"}),
        ("write", {"path": "~/a", "content": "x"}, "Write", {"file_path": "/home/ann/a", "content": "x"}),
        ("delete", {"path": "a"}, "Write", {"file_path": "/app/a", "content": ""}),
        (
            "edit",
            {"path": "a", "edits": [{"oldText": "1", "newText": "2"}, {"oldText": "3", "newText": "4"}]},
            "Edit",
            {"file_path": "/app/a", "old_string": "1\n3", "new_string": "2\n4"},
        ),
        ("find", {"pattern": "*.py"}, "Glob", {"pattern": "*.py"}),
        ("webfetch", {"url": "https://a.example"}, "WebFetch", {"url": "https://a.example"}),
        ("mcp__db__query", {"path": "a"}, "mcp__db__query", {"path": "a"}),
    ],
)
def test_tools_have_claude_codes_names(told, tool, given, name, shown):
    payload = told(ToolCall(tool, given), cwd="/app")
    assert (payload["tool_name"], payload["tool_input"]) == (name, shown)


@pytest.mark.parametrize(
    ("event", "name", "fields"),
    [
        (
            ToolResult("bash", {"command": "ls"}, "a"),
            "PostToolUse",
            {"tool_response": {"stdout": "a", "stderr": "", "interrupted": False}},
        ),
        (ToolResult("bash", {"command": "ls"}, "no", is_error=True), "PostToolUseFailure", {"error": "no"}),
        (SessionStart("new"), "SessionStart", {"source": "startup"}),
        (UserPrompt("hello"), "UserPromptSubmit", {"prompt": "hello"}),
        (AgentEnd(), "Stop", {"stop_hook_active": False}),
        (AgentWaiting("input"), "Notification", {"notification_type": "idle_prompt"}),
        (SessionBeforeCompact("auto"), "PreCompact", {"trigger": "auto"}),
        (SessionEnd(), "SessionEnd", {"reason": "other"}),
    ],
)
def test_events_have_claude_codes_names(told, event, name, fields):
    payload = told(event)
    assert payload["hook_event_name"] == name
    assert {key: payload[key] for key in fields} == fields


def test_a_stop_hook_learns_that_it_has_sent_the_agent_back(engine):
    once = hook("""grep -q '"stop_hook_active":true' || exit 2""", "agent_end", protocol="claude")
    session = engine.session(catalog(once=once))
    assert [session.evaluate(AgentEnd()).passed for _ in range(3)] == [False, True, False]


def test_each_hook_gets_its_own_form_of_a_large_event(engine, tmp_path):
    entries = catalog(
        theirs=hook('cat >"$CLAUDE_PROJECT_DIR/theirs"', protocol="claude"), ours=hook("cat >ours", stdin=True)
    )
    text = "é" * 2**19
    assert engine.session(entries, cwd=tmp_path).evaluate(ToolCall("write", {"path": "a", "content": text})).passed
    assert json.loads((tmp_path / "theirs").read_text())["tool_input"]["content"] == text
    assert json.loads((tmp_path / "ours").read_text())["input"]["content"] == text
