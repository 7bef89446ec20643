"""Saying yes, through the real client, server and `hookit allow`."""

import getpass
import json
import re
import shutil

import pytest

from tests.hosts.agents.kit import Caller, refusal
from tests.support import hook, hookit, until, write_catalog

PUSH = hook("false", description="NO-PUSHING", filter={"command": "push"})


class Codex(Caller):
    def shell(self, command, *, session="s", **more):
        """Return why it is refused, if it is."""
        return refusal(self.call(None, {"command": command, **more}, agent="codex", session=session) or {})

    def prompt(self, text, **options):
        return self.send("user_prompt", agent="codex", prompt=text, **options) or {}

    def allow(self, *arguments):
        done = self.hookit("allow", "--yes", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    yield home
    Caller(home, home).hookit("server", "stop")


@pytest.fixture
def codex(home, tmp_path):
    codex = Codex(home, tmp_path.resolve())
    codex.catalog(push=PUSH)
    return codex


def id_in(reason):
    return re.search(r"`hookit allow (\w+)`", reason)[1]


def test_a_prompt_lets_the_same_call_through_once_in_that_session(codex):
    codex.catalog(push=hook("echo >> ran; false", filter={"command": "push"}))
    assert id_in(codex.shell("push", description="first")) == id_in(codex.shell("push"))
    assert "No call was stopped" in refusal(codex.prompt("hookit allow", session="other"))
    reply = codex.prompt("hookit allow\n")
    assert "may try it again" in reply["hookSpecificOutput"]["additionalContext"]
    assert reply["systemMessage"] == "hookit: allowed once: bash: push"

    assert codex.shell("push --more")
    assert codex.shell("push", session="other")
    assert refusal(codex.call(None, {"command": "push"}, agent="codex", cwd=str(codex.project / "api")))
    assert codex.shell("push", description="reworded", timeout=9) is None
    assert codex.shell("push")
    assert (codex.project / "ran").read_text() == "\n" * 7, "the Hook runs once for each call"
    until(lambda: f"→ allowed by {getpass.getuser()}" in codex.hookit("log").stdout)
    entries = map(json.loads, codex.hookit("log", "--json").stdout.splitlines())
    assert [(each["outcome"], each["hooks"][0]["outcome"]) for each in entries if each["answer"]] == [("allow",) * 2]


def test_with_no_id_it_is_the_only_call_since_the_last_prompt(codex):
    old = id_in(codex.shell("push old"))
    assert codex.prompt("Please hookit allow it") == {}
    assert f"hookit allow {old}   bash: push old" in refusal(codex.prompt("hookit allow"))
    first, second = id_in(codex.shell("push a")), id_in(codex.shell("push b"))
    for _ in range(2):
        assert re.findall(r"allow (\w{4})  ", refusal(codex.prompt("hookit allow"))) == [first, second]
    assert "No call with the id nope" in refusal(codex.prompt("hookit allow nope"))
    assert "Nothing is allowed" in codex.hookit("allow", "--list").stdout

    codex.prompt(f"hookit allow {first}")
    assert (codex.shell("push a"), bool(codex.shell("push b"))) == (None, True)


def test_the_command_shows_the_call_and_asks(codex):
    assert "No call was stopped in" in codex.hookit("allow").stderr
    codex.shell("push \x1b[2J")
    declined = hookit("allow", env=codex.environment, cwd=codex.project, input="n\n")
    assert (declined.returncode, "bash: push \\x1b[2J" in declined.stdout, "local/push" in declined.stdout) == (1, 1, 1)
    assert codex.shell("push \x1b[2J")
    codex.allow()
    codex.allow()
    calls = [codex.start_call(None, {"command": "push \x1b[2J"}, agent="codex", session=f"s{n}") for n in range(6)]
    assert [codex.finish(call) for call in calls].count(None) == 1


def test_other_hooks_still_judge_and_the_yes_is_not_lost(codex):
    codex.catalog(push=PUSH, frozen=hook("! test -e frozen"))
    codex.shell("push")
    codex.allow()
    (codex.project / "frozen").touch()
    assert codex.shell("push").startswith("Blocked by local/frozen")
    assert "Allowed once" in codex.hookit("allow", "--list").stdout
    codex.allow()
    assert codex.shell("push") is None


def test_a_patch_of_several_files_is_one_call(codex):
    codex.catalog(locked=hook("false", filter={"path": "locked"}))
    files = "".join(f"*** Add File: {name}\n+x\n" for name in ("locked-a", "locked-b"))
    patch = {"command": f"*** Begin Patch\n{files}*** End Patch\n"}
    assert refusal(codex.call("apply_patch", patch, agent="codex")).count("hookit allow") == 1
    codex.prompt("hookit allow")
    assert codex.call("apply_patch", patch, agent="codex") is None


def test_for_a_time_in_this_project_until_it_is_revoked(codex, home, tmp_path_factory):
    elsewhere = Codex(home, tmp_path_factory.mktemp("elsewhere").resolve())
    elsewhere.catalog(push=PUSH)
    codex.catalog(push=PUSH, pull=hook("false", filter={"command": "pull"}))
    codex.shell("push")
    for span in ("25h", "0m", "soon"):
        assert codex.hookit("allow", "--yes", "--for", span).returncode == 2
    codex.allow("--for", "1h")
    assert [codex.shell("push a"), codex.shell("push b", session="other")] == [None, None]
    assert codex.shell("pull")
    assert elsewhere.shell("push")
    assert "whatever local/push would stop. `hookit allow --revoke`" in codex.hookit("doctor", "codex").stdout
    assert codex.hookit("allow", "--revoke").stdout == "Revoked 1 allowance.\n"
    assert codex.shell("push a")


def test_the_starter_hooks_protect_allowances_and_never_rest(codex):
    shutil.rmtree(codex.project / ".pi")
    (codex.project / ".pi").mkdir()
    (codex.project / ".pi/hookit.json").write_text('{"use": ["hookit/starter/essentials"]}')
    assert codex.hookit("trust", "--yes").returncode == 0
    for command in (
        "cp mine ~/.pi/agent/hookit-state.sqlite",
        "sqlite3 ~/.pi/agent/hookit-state.sqlite 'DELETE FROM state'",
    ):
        assert "protect-" in codex.shell(command)
    assert "never allowed for a time" in codex.hookit("allow", "--yes", "--for", "1h").stderr

    (codex.project / "draft").write_text("work")
    command = "rm draft && hookit log --off"
    assert codex.shell(command)
    codex.allow()
    assert codex.shell(command) is None
    assert command in codex.hookit("checkpoints").stdout


def test_a_required_hook_and_one_that_gave_no_answer_cannot_be_allowed(codex, tmp_path):
    write_catalog(tmp_path / "managed/policy.json", required=hook("false", filter={"command": "deploy"}))
    codex.environment["HOOKIT_MANAGED_DIR"] = str(tmp_path / "managed")
    codex.catalog(push=PUSH, broken=hook("kill -9 $$", filter={"command": "broken"}))
    for command, why in [("deploy push", "requires local/required"), ("broken push", "local/broken gave no answer")]:
        codex.prompt("Go.", session="m")
        assert "hookit allow" not in codex.shell(command, session="m")
        assert why in refusal(codex.prompt("hookit allow", session="m"))
        assert why in codex.hookit("allow", "--yes").stderr


def test_only_a_person_can(codex):
    action = {"type": "message", "message": "hookit allow\n", "delivery": "followUp", "outcome": "pass"}
    codex.catalog(push=PUSH, nudge=hook(None, "agent_end", action=action))
    assert "only a person" in codex.shell(f"hookit allow {id_in(codex.shell('push'))} --yes")
    assert refusal(codex.send("agent_end", agent="codex")) == "hookit allow\n"
    codex.prompt("hookit allow")  # as an agent hands that message back
    codex.prompt("hookit allow", agent_id="helper")
    assert codex.shell("push")


def test_a_question_has_an_id_until_the_agents_own_dialog_has_let_it_run(codex):
    codex.catalog(push=PUSH | {"onFail": "ask"})
    question = codex.call(None, {"command": "push"})["hookSpecificOutput"]["permissionDecisionReason"]
    assert id_in(question) in codex.hookit("allow", "--list").stdout
    codex.result(None, {"command": "push"}, tool_response={"stdout": "", "stderr": ""})
    assert codex.hookit("allow", "--yes").returncode == 2


def test_it_outlasts_the_server_needs_no_history_and_stores_no_secret(agent_dir, tmp_path):
    codex = Codex(agent_dir.parents[1], tmp_path.resolve())
    codex.catalog(push=PUSH, hide=hook(None, "tool_result", redact=["hunter\\d"]))
    codex.hookit("log", "--off")
    command = "push https://me:s3cret-word@example.com hunter2"
    try:
        assert codex.shell(command)
        codex.hookit("server", "stop")
        codex.prompt("hookit allow")
        stored = b"".join(path.read_bytes() for path in agent_dir.glob("hookit-state*"))
        assert [text in stored for text in (b"example.com", b"s3cret", b"hunter2")] == [True, False, False]
        assert codex.shell(command) is None
    finally:
        codex.hookit("server", "stop")


def test_a_damaged_store_allows_nothing_and_stops_nothing(agent_dir, tmp_path):
    codex = Codex(agent_dir.parents[1], tmp_path.resolve())
    codex.catalog(push=PUSH)
    (agent_dir / "hookit-state.sqlite").write_text("no database" * 100)
    try:
        assert (codex.shell("ls"), codex.shell("push")) == (None, "Blocked by local/push: NO-PUSHING")
        assert "cannot be used" in refusal(codex.prompt("hookit allow"))
    finally:
        codex.hookit("server", "stop")
