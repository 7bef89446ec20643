"""Small transcripts in each agent's format, with only the fields that matter here."""

import contextlib
import itertools
import json
import sqlite3
from urllib.parse import quote

import pytest

AGENTS = ["pi", "claude", "codex", "gemini", "copilot", "opencode", "grok", "qwen"]
SHELL_TOOLS = {"claude": "Bash", "codex": "exec_command", "gemini": "run_shell_command"}
SHELL_TOOLS |= {"grok": "run_terminal_command", "qwen": "run_shell_command"}
TIME = "2026-03-02T14:00:00.000Z"
_serial = itertools.count()


@pytest.fixture
def home(agent_dir, monkeypatch):
    """The throwaway home. No variable leads from it to the transcripts of whoever runs the tests."""
    for name in ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "PI_CODING_AGENT_SESSION_DIR"]:
        monkeypatch.delenv(name, raising=False)
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "OPENCODE_CONFIG", "GROK_HOME", "QWEN_HOME", "QWEN_RUNTIME_DIR"):
        monkeypatch.delenv(name, raising=False)
    return agent_dir.parents[1]


def write_lines(file, records):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    return file


def shell(agent, command):
    return SHELL_TOOLS.get(agent, "bash"), {"cmd" if agent == "codex" else "command": command}


def write_transcript(agent, home, directory, calls):
    """In the place where this agent keeps it. A call is a command, or a tool's name with its arguments."""
    calls = [(f"id{next(_serial)}", *(shell(agent, call) if isinstance(call, str) else call)) for call in calls]
    return _WRITERS[agent](home, str(directory), f"s{next(_serial)}", calls)


def _pi(home, directory, session, calls):
    records = [{"type": "session", "version": 3, "id": session, "cwd": directory}]
    for id, name, arguments in calls:
        message = {
            "role": "assistant",
            "content": [{"type": "toolCall", "id": id, "name": name, "arguments": arguments}],
        }
        records.append({"type": "message", "timestamp": TIME, "message": message})
    return write_lines(home / f".pi/agent/sessions/--a--/{session}.jsonl", records)


def _claude(home, directory, session, calls):
    records = [{"type": "queue-operation", "sessionId": session}]
    for id, name, arguments in calls:
        message = {"content": [{"type": "tool_use", "id": id, "name": name, "input": arguments}]}
        records.append({"type": "assistant", "timestamp": TIME, "cwd": directory, "message": message})
    return write_lines(home / f".claude/projects/a/{session}.jsonl", records)


def _codex(home, directory, session, calls):
    records = [{"type": "session_meta", "payload": {"id": session, "cwd": directory}}]
    for id, name, arguments in calls:
        if isinstance(arguments, str):
            payload = {"type": "custom_tool_call", "input": arguments}
        else:
            payload = {"type": "function_call", "arguments": json.dumps(arguments)}
        records.append(
            {"type": "response_item", "timestamp": TIME, "payload": {**payload, "call_id": id, "name": name}}
        )
    return write_lines(home / f".codex/sessions/2026/03/02/rollout-{session}.jsonl", records)


def _gemini(home, directory, session, calls):
    records = [{"sessionId": session, "projectHash": "0"}]
    for (id, name, arguments), status in itertools.product(calls, ["scheduled", "success"]):
        call = {"id": id, "name": name, "args": arguments, "status": status}
        records.append({"id": f"m{id}", "type": "gemini", "timestamp": TIME, "toolCalls": [call]})
    file = write_lines(home / f".gemini/tmp/{session}/chats/session.jsonl", records)
    (file.parents[1] / ".project_root").write_text(directory)
    return file


def _copilot(home, directory, session, calls):
    records = [{"type": "session.start", "data": {"context": {"cwd": directory}}}]
    for id, name, arguments in calls:
        data = {"toolCallId": id, "toolName": name, "arguments": arguments}
        records.append({"type": "tool.execution_start", "timestamp": TIME, "data": data})
    return write_lines(home / f".copilot/session-state/{session}/events.jsonl", records)


def _opencode(home, directory, session, calls):
    file = home / ".local/share/opencode/opencode.db"
    file.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(file)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS session (id, directory)")
        database.execute("CREATE TABLE IF NOT EXISTS part (session_id, time_created, data)")
        database.execute("INSERT INTO session VALUES (?, ?)", (session, directory))
        for id, name, arguments in calls:
            part = {"type": "tool", "tool": name, "callID": id, "state": {"status": "completed", "input": arguments}}
            database.execute("INSERT INTO part VALUES (?, 1772460000000, ?)", (session, json.dumps(part)))
    return file


def _grok(home, directory, session, calls):
    updates = [{"sessionUpdate": "user_message_chunk"}]
    for id, name, arguments in calls:
        updates.append({"sessionUpdate": "tool_call", "toolCallId": id, "title": name, "rawInput": arguments})
        updates.append({"sessionUpdate": "tool_call_update", "toolCallId": id, "rawInput": arguments})
    records = [{"timestamp": 1772460000, "params": {"update": update}} for update in updates]
    return write_lines(home / ".grok/sessions" / quote(directory, safe="") / session / "updates.jsonl", records)


def _qwen(home, directory, session, calls):
    common = {"sessionId": session, "timestamp": TIME, "cwd": directory}
    records = [{**common, "type": "user", "message": {"parts": [{"text": "Go."}]}}]
    for id, name, arguments in calls:
        parts = [{"functionCall": {"id": id, "name": name, "args": arguments}}]
        records.append({**common, "type": "assistant", "message": {"parts": parts}})
    return write_lines(home / f".qwen/projects/a/chats/{session}.jsonl", records)


_WRITERS = dict(zip(AGENTS, [_pi, _claude, _codex, _gemini, _copilot, _opencode, _grok, _qwen], strict=True))
