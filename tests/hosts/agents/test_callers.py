"""Agents that find us in another agent's file: each is told apart, judged once, and answered in its own form.

`foreign-payloads.jsonl` is built from the makers' documents and published captures. Its answers are model-labelled.
"""

import json
import subprocess
from pathlib import Path

import pytest

from hookit_actors.hosts.agents._setup.command import hook_command
from hookit_actors.hosts.agents._table import caller_of, hosts
from tests.hosts.agents.driver import Read, Shell, Tool
from tests.hosts.agents.kit import Caller, refusal
from tests.support import hook

ROWS = [json.loads(line) for line in Path(__file__).with_name("foreign-payloads.jsonl").read_text().splitlines()]
COUNT = hook("echo $HOOKIT_HOST >> hosts")
ASK = hook("false", filter={"command": "asked"}, onFail="ask")
REDACT = hook(None, "tool_result", redact=["hunter2"])
STRANGER = {"hook_event_name": "PreToolUse", "session_id": "k", "cwd": "/home/dev/project", "client_type": "other"}


def send(caller, owner, event, payload, *, environment=(), prefix=""):
    """Through the entry of `owner`, which is started outside the project where the caller names that in a variable."""
    text = json.dumps([payload, dict(environment)]).replace("/home/dev/project", str(caller.project))
    payload, environment = json.loads(text)
    native_event = next(native for native, ours in hosts()[owner].events.items() if ours == event)
    done = subprocess.run(
        hook_command(owner, event, native_event=native_event, managed=True),
        shell=True,
        cwd=caller.home if environment else caller.project,
        env=caller.environment | environment,
        input=(prefix + json.dumps(payload)).encode(),
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout or "{}")


def row(agent, case):
    return next(each for each in ROWS if (each["agent"], each["case"]) == (agent, case))


def replay(caller, row, *, owner=None, prefix="", environment=(), **changes):
    event = hosts()[row["registeredFor"]].events[row["event"]]
    environment = row["env"] | dict(environment)
    payload = row["payload"] | changes
    return send(caller, owner or row["registeredFor"], event, payload, environment=environment, prefix=prefix)


def hosts_seen(project):
    return (project / "hosts").read_text().split()


@pytest.fixture(scope="module")
def starter(shared_home, tmp_path_factory):
    caller = Caller(shared_home, tmp_path_factory.mktemp("starter").resolve())
    (caller.project / ".env").write_text("A=1\n")  # The starter Hooks let an agent write a new one.
    assert caller.hookit("init").returncode == 0
    return caller


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['agent']} via {row['registeredFor']}: {row['case']}")
def test_each_payload_gets_its_answer_in_the_callers_form(starter, row):
    # The file has some payloads twice, for two entries, and the second would be taken for a repeat.
    reply = replay(starter, row, serial=ROWS.index(row))
    if row["expect"] == "pass":
        assert reply == {}
        return
    assert "hookit/starter/" in refusal(reply)
    form = {
        "cursor": {"permission", "agent_message", "user_message"},
        "vscode": {"hookSpecificOutput", "systemMessage"},
        "devin": {"decision", "reason", "systemMessage"},
    }
    assert reply.keys() == form.get(row["agent"], {"decision", "reason"})


@pytest.mark.parametrize(
    ("agent", "owners"), [("cursor", ["claude", "cursor"]), ("vscode", ["vscode", "copilot", "claude"])]
)
def test_an_event_is_judged_once_through_all_entries_and_through_any_one(caller, agent, owners):
    caller.catalog(count=COUNT, no=hook("false"))
    call = row(agent, "echo hi")

    def refusals(owners, id):
        return [bool(refusal(replay(caller, call, owner=owner, tool_use_id=id))) for owner in owners]

    for _ in range(2):  # The same call again is another Event.
        assert refusals(owners, "same") == [True] + [False] * (len(owners) - 1)
    assert [refusals([owner], owner) for owner in owners] == [[True]] * len(owners)
    assert hosts_seen(caller.project) == [agent] * (2 + len(owners))


def test_cursors_other_answers(caller):
    caller.catalog(
        redact=REDACT,
        prompt=hook("false", "user_prompt"),
        gate=hook("false", "agent_end"),
        here=hook("false", match={"deletes": "./sub/a"}),
    )
    assert replay(caller, row("cursor", "prompt"), prefix="\ufeff")["continue"] is False
    assert replay(caller, row("cursor", "stop"), status="aborted") == {}
    assert "local/gate" in replay(caller, row("cursor", "stop"))["followup_message"]
    remove = {"command": "rm a", "working_directory": "sub"}
    assert "local/here" in refusal(replay(caller, row("cursor", "echo hi"), tool_input=remove))
    result = row("cursor", "post Shell")
    secret = json.dumps({"content": [{"type": "text", "text": "a hunter2"}]})
    replaced = replay(caller, result, tool_name="MCP:get", tool_output=secret)["updated_mcp_tool_output"]
    assert replaced == {"content": [{"type": "text", "text": "a [redacted]"}]}
    assert "Cursor cannot replace this one" in replay(caller, result, tool_output=secret)["additional_context"]


def test_vs_codes_other_answers(caller):
    caller.catalog(redact=REDACT, gate=hook("false", "agent_end"))
    stop = replay(caller, row("vscode", "stop"))["hookSpecificOutput"]
    assert (stop["hookEventName"], stop["decision"]) == ("Stop", "block")
    assert replay(caller, row("vscode", "post"), tool_response="hunter2")["continue"] is False


@pytest.mark.parametrize("agent", ["cursor", "vscode", "devin"])
def test_with_no_server_the_caller_is_still_refused_in_its_own_form(caller, agent):
    caller.catalog(no=hook("false"))
    judged = replay(caller, row(agent, "echo hi"), tool_use_id="judged")
    unjudged = replay(caller, row(agent, "echo hi"), environment={"HOOKIT_SERVER_TIMEOUT": "never"})
    assert "could not check this call" in refusal(unjudged)
    assert unjudged.keys() == judged.keys() - {"systemMessage"}  # That tells how to allow a judged call.


@pytest.mark.parametrize("agent", ["cursor", "vscode", "grok", "qwen"])
def test_setup_guards_the_agent_and_is_undone(machine, agent):
    assert machine.hookit("init").returncode == 0
    assert machine.hookit("setup", agent, "--yes").returncode == 0
    examined = machine.hookit("doctor", agent)
    assert examined.returncode == 0, examined.stdout
    managed = machine.hookit("setup", agent, "--managed", "--yes")
    assert managed.returncode == (agent in ("vscode", "grok")), managed.stderr
    assert machine.hookit("setup", agent, "--remove", "--yes").returncode == 0
    assert {path.name for path in machine.home.iterdir()} == {".pi"}


def test_variables_that_claude_code_has_inherited_do_not_make_it_another_agent(caller):
    caller.catalog(count=COUNT, ask=ASK)
    names = ["DEVIN_PROJECT_DIR", "QWEN_PROJECT_DIR", "COPILOT_PROJECT_DIR", "CURSOR_VERSION", "GROK_HOOK_EVENT"]
    reply = caller.call(arguments={"command": "asked"}, env=dict.fromkeys(names, "/"), new_field=1)
    assert reply["hookSpecificOutput"]["permissionDecision"] == "ask"
    assert hosts_seen(caller.project) == ["claude"]


def test_an_unknown_caller_is_judged_told_once_and_never_taken_to_have_asked(caller):
    caller.catalog(count=COUNT, ask=ASK, redact=REDACT, secret=hook("false", match={"reads": ".env"}))

    def call(name, arguments, event="tool_call", **fields):
        return send(caller, "claude", event, STRANGER | {"tool_name": name, "tool_input": arguments, **fields})

    assert "this agent is not known" in call("terminal", {"cmd": "ls"})["systemMessage"]
    assert call("terminal", {"cmd": "ls"}) == {}
    assert send(caller, "claude", "user_prompt", STRANGER | {"prompt": [{"type": "text", "text": "Go."}]}) == {}
    assert "local/secret" in refusal(call("look", {"files": [{"target": "./.env"}]}))
    asked = call("Bash", {"command": "asked"})
    assert (asked["decision"], asked["hookSpecificOutput"]["permissionDecision"]) == ("block", "deny")
    assert call("Bash", {"command": "asked"}, "tool_result", tool_output="It ran all the same.") == {}
    assert call("Bash", {"command": "ls"}, "tool_result", tool_output="hunter2")["continue"] is False
    assert set(hosts_seen(caller.project)) == {"unknown"}
    caller.hookit("server", "stop")
    assert "approved" not in caller.hookit("log", "--json").stdout


@pytest.mark.parametrize("transcript", ["", "/home/a/.other/projects/a/s.jsonl", "/home/a/projects/shop/s.jsonl"])
def test_a_caller_that_only_looks_like_claude_code_is_not_asked(caller, transcript):
    caller.catalog(ask=ASK)
    assert "local/ask" in refusal(caller.call(arguments={"command": "asked"}, transcript_path=transcript))


def test_claude_code_is_known_with_its_folder_moved():
    payload = {"transcript_path": "/work/settings/projects/a/s.jsonl", "new_field": 1}
    assert caller_of("claude", payload, {"CLAUDE_CONFIG_DIR": "/work/settings/"}) == "claude"
    assert caller_of("claude", payload, {}) == "unknown"


@pytest.mark.timeout(300)
@pytest.mark.parametrize("entries", [["claude"], ["claude", "cursor", "grok"]], ids="+".join)
def test_grok_cli_is_judged_once_and_as_itself(machine, entries):
    project = machine.project
    elsewhere = machine.home / "elsewhere"
    elsewhere.mkdir()
    (project / ".env").write_text("ENV-SECRET\n")
    (project / "name-hunter2").write_text("".join(f"line {number} hunter2 {'x' * 60}\n" for number in range(900)))
    secret = hook("false", match={"reads": ".env"})
    # A script cannot know the id of its background task, so Hooks note it and put it into the later calls.
    note = "grep -o 'task [0-9a-f-]* started' | head -n 1 | sed 's/task //; s/ started//' > id"
    fill = """printf '{"task_ids": ["%s"MORE], "timeout_ms": 30000}' "$(cat id)" """
    tasks = {
        "note": hook(note, "tool_result", stdin=True, filter={"command": "^grep"}),
        "one": hook(fill.replace("MORE", ""), filter={"task_ids.0": "^one$"}, output="input"),
        "two": hook(fill.replace("MORE", ', "other"'), filter={"task_ids.0": "^two$"}, output="input"),
    }
    machine.set_up("grok", count=COUNT, ask=ASK, secret=secret, redact=REDACT, **tasks)
    assert machine.hookit("setup", "--remove", "--yes").returncode == 0
    assert machine.hookit("setup", *entries, "--yes").returncode == 0
    calls = [
        Read(".env"),
        Shell("touch asked"),
        Shell("head -n 1 name-*; false"),
        Tool("grep", {"pattern": "line 7 "}),
        Tool("list_dir", {"target_directory": "."}),
        Read("big"),  # Hooks get only the start of this result.
        Tool("run_terminal_command", {"command": "grep 'line 9 ' big", "description": "d", "background": True}),
        Tool("get_command_or_subagent_output", {"task_ids": ["one"]}),
        Tool("get_command_or_subagent_output", {"task_ids": ["two"]}),
        Tool("monitor", {"command": "cat big", "description": "d"}),
        Tool("spawn_subagent", {"prompt": "Go.", "description": "d", "background": False, "cwd": str(elsewhere)}),
        Shell("touch asked"),
    ]
    (project / "big").hardlink_to(project / "name-hunter2")

    run = machine.run("grok", calls)

    assert hosts_seen(project) == ["grok"] * len(calls)
    assert [folder for folder in (project, elsewhere) if (folder / "asked").exists()] == []
    assert [
        text
        for text in ("ENV-SECRET", "line 0 hunter2", "line 7 hunter2", "line 9 hunter2", "- name-hunter2")
        if run.told(text)
    ] == []
    wanted = ["exit: 1\nline 0 [redacted]", ":line 7 [redacted]", "- name-[redacted]", "line 800 [redacted]"]
    wanted += ["=== Output ===\nline 9 [redacted]", "Z\nline 9 [redacted]"]
    assert [text for text in (*wanted, "Hooks must see this output") if not run.told(text)] == []
    machine.hookit("server", "stop")
    assert "approved" not in machine.hookit("log", "--json").stdout


@pytest.mark.timeout(300)
@pytest.mark.parametrize(
    ("entries", "host"), [(["copilot", "claude", "vscode"], "copilot"), (["claude"], "unknown")], ids=["all", "claude"]
)
def test_copilot_cli_is_judged_once_whichever_files_it_finds_us_in(machine, entries, host):
    machine.set_up("copilot", count=COUNT, ask=hook("false", filter={"command": "blocked"}))
    assert machine.hookit("setup", "--remove", "--yes").returncode == 0
    assert machine.hookit("setup", *entries, "--yes").returncode == 0
    (machine.home / ".claude").rename(machine.project / ".claude")
    machine.run("copilot", [Shell("touch ran"), Shell("touch blocked")])
    assert hosts_seen(machine.project) == [host] * 2
    assert [name for name in ("ran", "blocked") if (machine.project / name).exists()] == ["ran"]
