import contextlib
import json
import os
import sqlite3

import pytest

from hookit_actors import EventError
from hookit_actors.hosts.agents._transcripts import lines
from hookit_actors.hosts.agents._transcripts.finding import find_transcripts, named_transcripts
from hookit_actors.hosts.agents._transcripts.records import Unreadable
from tests.hosts.agents.transcripts.samples import AGENTS, TIME, write_lines, write_transcript

every_agent = pytest.mark.parametrize("agent", AGENTS)
pytestmark = pytest.mark.usefixtures("home")


def read(file):
    (transcript,) = named_transcripts(file, "/usual")
    return list(transcript.read(lambda size: None))


def seen(file):
    return [(each.line, each.reason) if isinstance(each, Unreadable) else each.input for each in read(file)]


def append(file, *records):
    with file.open("a") as stream:
        stream.writelines(json.dumps(record) + "\n" for record in records)


@every_agent
def test_a_transcript_is_told_by_its_content(agent, home):
    file = write_transcript(agent, home, "/shop", ["ls", "ls"])
    calls = read(file.rename(file.with_name("renamed?.txt")))
    found = [(call.agent, call.time, call.cwd, call.tool_name, call.input) for call in calls]
    assert found == [(agent, TIME, "/shop", "bash", {"command": "ls"})] * 2


@every_agent
def test_only_the_projects_sessions_are_found(agent, home, tmp_path):
    project = tmp_path.resolve() / "shop"
    project.mkdir()
    (tmp_path / "link").symlink_to(project)
    folders = {"top": project, "below": project / "src", "linked": tmp_path / "link", "other": f"{project}-2"}
    for name, folder in folders.items():
        write_transcript(agent, home, folder, [name])
    calls = [call for transcript in find_transcripts(str(project)) for call in transcript.read(lambda size: None)]
    assert sorted(call.input["command"] for call in calls) == ["below", "linked", "top"]


def test_an_agents_variable_moves_its_transcripts(home, tmp_path, monkeypatch):
    for agent in AGENTS:
        write_transcript(agent, tmp_path, "/shop", ["ls"])
    assert list(find_transcripts("/shop")) == []
    moved = {"PI_CODING_AGENT_DIR": ".pi/agent", "CLAUDE_CONFIG_DIR": ".claude", "CODEX_HOME": ".codex"}
    moved |= {"GEMINI_CLI_HOME": "", "COPILOT_HOME": ".copilot", "XDG_DATA_HOME": ".local/share"}
    moved |= {"GROK_HOME": ".grok", "QWEN_HOME": ".qwen"}
    for variable, folder in moved.items():
        monkeypatch.setenv(variable, str(tmp_path / folder))
    assert sorted(transcript.agent for transcript in find_transcripts("/shop")) == sorted(AGENTS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_transcript_saved_on_windows_reads_the_same(encoding, home):
    file = write_transcript("pi", home, "/shop", ["ls"])
    file.write_text(file.read_text().replace("ls", "ls é") + "\n", encoding=encoding, newline="\r\n")
    assert seen(file) == [{"command": "ls é"}]


def test_lines_that_cannot_be_read_cost_no_others(home, monkeypatch):
    monkeypatch.setattr(lines, "_LONGEST_LINE", 5000)
    file = write_transcript("claude", home, "/shop", ["first", ("Bash", {}), "last"])
    head, first, no_command, last = file.read_bytes().splitlines()
    bad = [b"[1]", first.replace(b"first", b"caf\xe9"), b" " * 6000 + b"{}", b'{"type": "assistant"}', b"[" * 4000]
    file.write_bytes(b"\n".join([b"title", head, first, no_command, *bad, last, last[:50]]))
    assert seen(file) == [
        (1, "is not JSON, or is cut short"),
        {"command": "first"},
        (4, "this bash call has no command"),
        (5, "is not a JSON object"),
        (6, "is not UTF-8"),
        (7, "is longer than 0 MiB"),
        (8, "the record has no 'message'"),
        (9, "is not JSON, or is cut short"),
        {"command": "last"},
        (11, "is not JSON, or is cut short"),
    ]


def test_what_is_no_transcript_is_refused_with_the_cause(tmp_path):
    write_lines(tmp_path / "events.jsonl", [{"event": "tool_call"}])
    (tmp_path / "empty").touch()
    os.mkfifo(tmp_path / "pipe")
    with contextlib.closing(sqlite3.connect(tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE other (a)")
    causes = {"events.jsonl": "is not a transcript", "empty": "is empty", "pipe": "not a regular file"}
    for name, cause in (causes | {"other.db": "no such table", ".": "holds no transcript"}).items():
        with pytest.raises(EventError, match=cause):
            named_transcripts(tmp_path / name, "/usual")


def test_a_damaged_database_is_reported(home):
    file = write_transcript("opencode", home, "/shop", ["ls"])
    with contextlib.closing(sqlite3.connect(file)) as database, database:
        database.execute("INSERT INTO part SELECT session_id, 0, '{' FROM part")
    reason = "the record does not have the shape that its agent gives it"
    assert sorted(seen(file), key=str) == [(2, reason), {"command": "ls"}]
    file.write_bytes(b"damaged" * 100)
    assert list(find_transcripts("/shop")) == [Unreadable(file, None, "cannot be read: file is not a database")]


def test_codex_shows_hooks_neither_scripts_nor_the_users_own_commands(home):
    older = ("shell", {"command": ["bash", "-lc", "ls a"], "workdir": "src"})
    file = write_transcript("codex", home, "/shop", [("exec", "1 + 1"), ("write_stdin", {"chars": "y"}), older])
    for source in ("user_shell", "agent"):
        item = {"type": "CommandExecution", "command": ["cat", source], "cwd": "file:///shop/a%20b", "source": source}
        append(file, {"type": "event_msg", "payload": {"type": "item_completed", "item": {"id": source, **item}}})
    calls = [(call.cwd, call.input["command"]) for call in read(file)]
    assert calls == [("/shop/src", "ls a"), ("/shop/a b", "cat agent")]


def test_calls_that_pi_did_not_keep_are_reported(home):
    file = write_transcript("pi", home, "/shop", [])
    calls = [{"name": "write", "argumentsBytes": 10**6}, {"name": "read", "arguments": {"path": "a"}}]
    message = {"role": "toolResult", "nestedCalls": {"calls": calls, "complete": False}}
    append(file, {"type": "message", "message": message})
    assert seen(file) == [{"path": "a"}, (2, "Pi did not keep all of this script's calls")]
