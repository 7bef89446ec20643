"""The server's life and the client's faults, through the registered commands."""

import json
import os
import signal
import subprocess
import sys

import pytest

from hookit_actors.hosts.agents._setup import command
from hookit_actors.hosts.agents._setup.command import CLIENT
from hookit_actors.hosts.agents._table import hosts
from tests.hosts.agents.kit import SERVER_PID, SHELL_TOOLS, copy_of_client, refusal
from tests.support import alive, hook, pid_in, until, write_catalog

OPEN_EVENTS = ("session_start", "agent_end", "session_end")
STUCK = hook("echo $$ > pid; exec sleep 60", timeout=60)


@pytest.mark.slow
def test_twenty_first_calls_start_one_server_and_are_judged_at_the_same_time(lone_caller):
    caller = lone_caller
    meet = 'touch "met.$PI_SESSION_ID"; until test "$(ls met.* | wc -l)" = 20; do sleep 0.1; done; false'
    caller.catalog(meet=hook(meet, timeout=60))
    calls = [caller.start_call(session=f"s{number}") for number in range(20)]
    assert all("(exit code 1)" in refusal(caller.finish(call)) for call in calls)
    assert len(caller.status()["sessions"]) == 20


@pytest.mark.slow
def test_status_and_stop(lone_caller):
    caller = lone_caller
    assert caller.hookit("server", "status").returncode == 1
    assert not caller.server_folder.exists()
    caller.call(agent="codex", session="abc")
    assert f"codex    abc  {caller.project}" in caller.hookit("server", "status").stdout
    pid = caller.status()["pid"]
    assert "Stopped" in caller.hookit("server", "stop").stdout
    assert not alive(pid)
    assert caller.status() == {"running": False}
    assert caller.call() is None


@pytest.mark.slow
def test_the_socket_is_private(lone_caller):
    caller = lone_caller
    caller.call()
    assert caller.server_folder.stat().st_mode & 0o777 == 0o700
    assert next(caller.server_folder.glob("*.sock")).stat().st_mode & 0o777 == 0o600
    caller.server_folder.chmod(0o777)
    try:
        assert "is not private" in refusal(caller.call())
    finally:
        caller.server_folder.chmod(0o700)


@pytest.mark.slow
def test_commands_get_the_callers_environment_and_never_the_starters(lone_caller):
    caller = lone_caller
    caller.catalog(show=hook('echo "${WHO-none} ${ONLY_FIRST-none} ${LANG-none}" >> seen'))
    caller.call(session="first", env={"WHO": "first", "ONLY_FIRST": "x", "LANG": "C"})
    caller.call(session="second", env={"WHO": "second"})
    caller.send("session_start", session="first", source="resume", env={"WHO": "resumed"})
    caller.call(session="first", env={"WHO": "resumed"})
    assert (caller.project / "seen").read_text().splitlines() == ["first x C", "second none none", "resumed none none"]


@pytest.mark.slow
def test_it_exits_when_idle_but_not_while_a_hook_runs(lone_caller):
    caller = lone_caller
    caller.catalog(slow=hook(f"echo {SERVER_PID} > server; sleep 1"))
    assert caller.call(env={"HOOKIT_SERVER_IDLE": "0.2"}) is None
    pid = pid_in(caller.project / "server")
    until(lambda: not alive(pid))
    assert [path.name for path in caller.server_folder.iterdir()] == ["start.lock"]


@pytest.mark.slow
def test_a_silent_session_is_put_away_and_resumes(lone_caller):
    caller = lone_caller
    caller.catalog(no=hook("false", filter={"command": "ls"}), stuck=STUCK | {"filter": {"command": "wait"}})
    busy = caller.start_call(arguments={"command": "wait"}, session="busy", env={"HOOKIT_SERVER_IDLE": "0.2"})
    stuck = pid_in(caller.project / "pid")
    caller.call(session="silent")
    until(lambda: [session["id"] for session in caller.status()["sessions"]] == ["busy"])
    assert "local/no" in refusal(caller.call(session="silent"))
    os.kill(stuck, signal.SIGKILL)
    assert refusal(caller.finish(busy))


@pytest.mark.parametrize("change", [os.utime, os.unlink], ids=["upgraded", "removed"])
@pytest.mark.slow
def test_it_ends_with_its_install_and_finishes_what_it_has_taken(lone_caller, tmp_path, change):
    caller = lone_caller
    caller.catalog(waits=hook(f"echo {SERVER_PID} > pid; until test -e go; do sleep 0.05; done", timeout=60))
    client = copy_of_client(tmp_path / "install")
    waiting = caller.start_call(edit=lambda text: text.replace(str(CLIENT), client))
    old = pid_in(caller.project / "pid")

    change(client)
    until(lambda: not caller.status()["running"], 60)
    (caller.project / "go").touch()
    assert caller.finish(waiting) is None
    until(lambda: not alive(old))


def test_it_removes_the_old_files_of_servers_that_were_killed(lone_caller):
    folder = lone_caller.server_folder
    folder.mkdir(mode=0o700, parents=True)
    for name in ("old.sock", "old.log", "new.log"):
        (folder / name).touch()
    for path in folder.glob("old.*"):
        os.utime(path, (0, 0))
    lone_caller.call()
    assert [*folder.glob("old.*"), *folder.glob("new.*")] == [folder / "new.log"]


def test_the_command_survives_an_upgrade_that_changes_the_python(lone_caller, tmp_path, monkeypatch):
    prefix = tmp_path / "it's a venv"
    client = copy_of_client(prefix / "lib/python3.11/site-packages")
    monkeypatch.setattr(sys, "prefix", str(prefix))
    monkeypatch.setattr(command, "CLIENT", type(CLIENT)(client))
    (prefix / "lib/python3.11").rename(prefix / "lib/python3.14")
    lone_caller.catalog(no=hook("false"))
    assert "local/no" in refusal(lone_caller.call())


def test_a_call_that_the_agent_gives_up_is_aborted(caller):
    caller.catalog(stuck=STUCK)
    with caller.start_call() as call:
        pid = pid_in(caller.project / "pid")
        os.killpg(call.pid, signal.SIGKILL)
    until(lambda: not alive(pid))


@pytest.mark.slow
def test_a_slow_hook_is_not_taken_for_a_hung_server(caller):
    caller.catalog(slow=hook("sleep 3", filter={"command": "slow"}))
    caller.call()
    assert caller.call(arguments={"command": "slow"}, env={"HOOKIT_SERVER_TIMEOUT": "2"}) is None


@pytest.mark.slow
def test_stopping_the_server_blocks_what_it_was_judging(lone_caller):
    caller = lone_caller
    caller.catalog(stuck=STUCK)
    call = caller.start_call()
    pid = pid_in(caller.project / "pid")
    caller.hookit("server", "stop")
    assert refusal(caller.finish(call))
    assert not alive(pid)


def assert_fails_closed(caller, cause, **options):
    """In every agent, and only where that is safe."""
    results = {"tool_response": {"stdout": "SECRET", "llmContent": "SECRET"}}
    for agent in SHELL_TOOLS:
        events = hosts()[agent].events.values()
        calls = [
            caller.start_call(agent=agent, **options),
            caller.start("user_prompt", agent=agent, prompt="Go.", **options),
        ]
        result = caller.start_call(agent=agent, event="tool_result", **results, **options)
        left_open = [caller.start(event, agent=agent, **options) for event in OPEN_EVENTS if event in events]
        assert all(cause in refusal(caller.finish(call)) for call in calls)
        withheld = caller.finish(result)
        if agent == "claude":
            assert (
                withheld.get("continue") is False
                or cause in withheld["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
            )
        elif agent == "qwen":
            assert cause in withheld["stopReason"]
        elif agent in ("grok", "cursor"):  # Whether the result is also replaced depends on its tool.
            assert (cause in json.dumps(withheld), "SECRET" in json.dumps(withheld)) == (True, False)
        else:
            assert cause in refusal(withheld)
        for reply in map(caller.finish, left_open):
            assert set(reply or ()) <= {"systemMessage", "notice", "type", "message", "additional_context"}


@pytest.mark.slow
def test_without_a_server_every_agent_fails_closed(caller):
    (caller.project / "file").touch()
    assert_fails_closed(caller, "cannot be reached", env={"PI_CODING_AGENT_DIR": str(caller.project / "file")})


def test_a_server_that_cannot_start_fails_closed(lone_caller, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "empty"], check=True)
    python = str(tmp_path / "empty/bin/python")
    reply = lone_caller.call(edit=lambda text: text.replace(sys.executable, python))
    assert "its server cannot start" in refusal(reply)
    assert "No module named 'hookit_actors'" in refusal(reply)


@pytest.mark.parametrize("gone", [sys.executable, str(CLIENT)], ids=["python", "package"])
def test_an_install_that_is_gone_fails_closed(caller, gone):
    assert_fails_closed(caller, "install it again", edit=lambda text: text.replace(gone, "/gone/file"))


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "copilot"])
def test_a_client_that_is_killed_as_it_prints_blocks_the_call(caller, agent):
    killed = """sh -c 'echo "{"; kill -9 $$'"""
    with caller.start_call(agent=agent, edit=lambda text: text.replace(sys.executable, killed)) as call:
        assert call.wait() == 2


@pytest.mark.parametrize("agent", ["claude", "copilot"])
def test_a_client_that_is_killed_as_it_prints_leaves_one_reply_that_withholds_the_result(caller, agent):
    killed = """sh -c 'echo "{"; kill -9 $$'"""
    call = caller.start_call(agent=agent, event="tool_result", edit=lambda text: text.replace(sys.executable, killed))
    reply = json.loads(call.communicate()[0])
    assert refusal(reply) or reply["continue"] is False


@pytest.mark.slow
def test_a_broken_catalog_fails_closed_until_it_is_mended(lone_caller):
    caller = lone_caller
    global_file = write_catalog(caller.home / ".pi/agent/hookit.json")
    assert caller.call() is None
    global_file.write_text("{")
    assert_fails_closed(caller, "`hookit check`")
    write_catalog(global_file)
    assert caller.call() is None


@pytest.mark.parametrize("agent", SHELL_TOOLS)
@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        ("", "an empty payload"),
        ("{", "is not valid JSON (Expecting property name"),
        ("[1]", "is not a JSON object"),
        ("[" * 1_000_000, "is nested too deep"),
        ("{}", 'it has no field "session'),
    ],
    ids=["empty", "cut", "list", "deep", "bare"],
)
def test_a_malformed_payload_fails_closed_and_names_the_cause(caller, agent, payload, cause):
    file = caller.project / "payload"
    file.write_text(payload)
    call = caller.start_call(agent=agent, edit=lambda text: f"cat '{file}' | {text}")
    output, errors = call.communicate(timeout=60)
    reply = json.loads(output)
    assert (call.returncode, errors) == (0, b"")
    assert cause in refusal(reply)
    assert reply.get("hookSpecificOutput", {}).get("hookEventName", "PreToolUse") == "PreToolUse"


def test_a_malformed_payload_without_a_server_gives_no_traceback(caller):
    (caller.project / "file").touch()
    no_server = {"PI_CODING_AGENT_DIR": str(caller.project / "file")}
    reason = refusal(caller.call(env=no_server, edit=lambda text: f"echo '{{' | {text}"))
    assert "cannot read the agent's payload (Expecting property name" in reason
    assert "Traceback" not in reason


def test_a_changed_catalog_approval_or_managed_file_counts_at_the_next_event(caller, tmp_path):
    managed = tmp_path / "managed"
    managed.mkdir()
    caller.environment["HOOKIT_MANAGED_DIR"] = str(managed)
    write_catalog(caller.project / ".pi/hookit.json", project=hook("exit 1"))
    assert "is not approved" in caller.call()["systemMessage"]
    assert caller.call() is None, "a notice is given once"
    caller.hookit("trust", "--yes")
    assert "local/project" in refusal(caller.call())
    caller.hookit("trust", "--revoke")
    write_catalog(managed / "a.json", required=hook("false"))
    reason = refusal(caller.call())
    assert "local/required" in reason
    assert "local/project" not in reason
    (managed / "a.json").write_text("{")
    assert "the Catalog is broken" in refusal(caller.call())
    (managed / "a.json").unlink()
    assert refusal(caller.call()) is None


@pytest.mark.slow
def test_a_budget_and_the_cap_on_corrective_turns_survive_restarts(lone_caller):
    caller = lone_caller
    budget = hook(None, actor="budget", **{"with": {"max": 2}})
    caller.catalog(budget=budget, gate=hook("false", "agent_end", retries=2))
    passed = []
    sent_on = []
    for _ in range(4):
        passed.append(caller.call() is None)
        sent_on.append(refusal(caller.send("agent_end")) is not None)
        caller.hookit("server", "stop")
    assert passed == [True, True, False, False]
    assert sent_on[:3] == [True, True, False]


def test_a_projects_budget_is_shared_by_its_agents(caller):
    caller.catalog(budget=hook(None, actor="budget", **{"with": {"max": 2, "per": "group"}}))
    assert caller.call(agent="claude") is None
    assert caller.call(agent="codex") is None
    assert "is used up" in refusal(caller.call(agent="gemini"))


def test_a_call_that_ran_after_a_question_is_recorded_as_approved(caller):
    caller.catalog(ask=hook("false", onFail="ask"))
    for answer in ("yes", "no"):
        caller.call(arguments={"command": answer}, tool_use_id=answer)
    caller.result(arguments={"command": "yes"}, tool_use_id="yes", tool_response={"stdout": ""})
    caller.send("agent_end")
    until(lambda: '"approved": true' in caller.hookit("log", "--json").stdout)
    entries = map(json.loads, caller.hookit("log", "--json").stdout.splitlines())
    assert [entry["toolCallId"] for entry in entries if entry["answer"]] == ["yes"]


def test_the_client_imports_next_to_nothing(caller):
    def imported(text):
        return {line.rpartition("|")[2].strip() for line in text.splitlines()}

    caller.call()
    log = caller.project / "imports"
    caller.call(edit=lambda text: text.replace(" -I ", " -X importtime -I ").replace(" ||", f" 2> {log} ||"))
    bare = subprocess.run([sys.executable, "-X", "importtime", "-I", "-S", "-c", ""], capture_output=True, text=True)
    extra = imported(log.read_text()) - imported(bare.stderr)
    ours = {"agents", "agents._client", *(f"agents._client.{name}" for name in ("call", "link", "protocol", "world"))}
    assert extra == {"_socket", "errno", "resource", *ours}


def test_it_leaves_the_agents_session_so_that_it_outlives_the_terminal(caller):
    caller.call()
    assert os.getsid(caller.server_pid()) == caller.server_pid()


def test_a_large_result_is_judged_whole(caller):
    caller.catalog(redact=hook(None, "tool_result", redact=["hunter2"]))
    reply = caller.result(tool_response={"stdout": "é" * 2_000_000 + "hunter2", "stderr": ""})
    assert json.dumps(reply).endswith('[redacted]", "stderr": "", "interrupted": false}}}')


def test_a_session_that_is_resumed_while_busy_gets_the_new_environment(caller):
    caller.catalog(
        waits=hook("echo $$ > pid; until test -e go; do sleep 0.05; done", filter={"command": "wait"}, timeout=60),
        show=hook('echo "$WHO" > seen', filter={"command": "ls"}),
    )
    waiting = caller.start_call(arguments={"command": "wait"}, env={"WHO": "old"})
    pid_in(caller.project / "pid")
    caller.send("session_start", source="resume", env={"WHO": "new"})
    (caller.project / "go").touch()
    assert caller.finish(waiting) is None
    caller.call(env={"WHO": "new"})
    assert (caller.project / "seen").read_text() == "new\n"


def test_the_end_of_a_subagent_leaves_its_parents_session_open(caller):
    later = {"type": "message", "message": "LATER", "delivery": "nextTurn", "outcome": "pass"}
    caller.catalog(later=hook(None, action=later))
    caller.call(agent="opencode")
    caller.send("session_end", agent="opencode", session="sub", parent_session_id="s")
    assert caller.send("user_prompt", agent="opencode", prompt="") == {"context": "LATER"}


@pytest.mark.slow
def test_many_short_evaluations_in_one_call_are_no_silence(caller):
    caller.catalog(short=hook("sleep 0.05"))
    caller.call()  # The server's start is not to count.
    patch = "".join(f"*** Delete File: {number}\n" for number in range(70))
    assert caller.call("apply_patch", {"command": patch}, agent="codex", env={"HOOKIT_SERVER_TIMEOUT": "3"}) is None


@pytest.mark.slow
def test_loading_a_catalog_is_no_silence(lone_caller):
    caller = lone_caller
    caller.call()
    pid = caller.server_pid()
    many = {f"h{number}": hook("false", filter={"command": rf"\btool{number}\s+drop\b"}) for number in range(6000)}
    caller.catalog(**many)
    calls = [caller.start_call(session=f"s{number}", env={"HOOKIT_SERVER_TIMEOUT": "3"}) for number in range(5)]
    assert list(map(caller.finish, calls)) == [None] * 5
    assert caller.server_pid() == pid


def test_the_model_hears_once_of_what_awaits_approval_since_a_headless_run_shows_no_notice(caller):
    write_catalog(caller.project / ".pi/hookit.json", refuses=hook("false"))
    assert "hookSpecificOutput" not in caller.send("session_start"), "a Hook that only refuses awaits nothing"
    write_catalog(caller.project / ".pi/hookit.json", runs=hook("make lint"))
    context = caller.send("user_prompt", prompt="")["hookSpecificOutput"]["additionalContext"]
    assert "is not approved" in context
    assert "Tell the user" in context
    assert caller.send("user_prompt", prompt="") is None
