"""`hookit setup` and `hookit doctor`. They run on the tests' own machine, whose home, /etc and PATH are made up."""

import json
import tomllib

import pytest

from tests.hosts.agents.driver import Shell, merge_json
from tests.hosts.agents.kit import write_approved
from tests.support import ROOT, hook, write_catalog

THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "echo theirs"}]}
OLD_CLIENT = "/old/python -I -S /old/hookit_actors/hosts/agents/client.py claude"
BY_HAND = """\ufeff{\r
\t"permissions": { "allow": ["Bash(ls)", "caf\\u00e9"] }, "limit": 1.50,\r
\t"hooks": {\r
\t\t"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "echo theirs"}]}]\r
\t}\r
}"""


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def said(machine, *arguments, status=0, **options):
    done = machine.hookit(*arguments, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def problems(machine, agent):
    done = machine.hookit("doctor", agent, "--json")
    (report,) = json.loads(done.stdout)["agents"]
    assert done.returncode == (0 if report["guarded"] else 1)
    return {finding["check"]: finding["message"] for finding in report["findings"] if finding["status"] == "problem"}


def test_it_finds_the_installed_agents_shows_the_change_and_asks(machine):
    assert "No agent was found" in said(machine, "setup", status=1)
    machine.add("claude", "gemini")
    shown = said(machine, "setup", input="n\n", status=1)
    assert f"Create {machine.home}/.claude/settings.json" in shown
    assert "BeforeTool" in shown
    assert "Codex" not in shown
    assert files(machine.home) == {}
    said(machine, "setup", input="y\n")
    assert {path.name for path in machine.home.iterdir()} == {".claude", ".gemini", ".local"}


def test_twice_is_once_and_remove_leaves_what_was_there(machine):
    agents = ["claude", "gemini", "copilot", "opencode", "pi"]
    real = put(machine.home / "dotfiles/claude.json", BY_HAND)
    real.chmod(0o600)
    put(machine.home / ".gemini/settings.json", "{}\n")
    (machine.home / ".claude").mkdir()
    (machine.home / ".claude/settings.json").symlink_to(real)
    before = files(machine.home)

    said(machine, "setup", *agents, "--yes")
    once = files(machine.home)
    assert json.loads(real.read_bytes())["hooks"]["PreToolUse"][0] == THEIRS
    assert real.stat().st_mode & 0o777 == 0o600
    assert said(machine, "setup", *agents).count("already set up") == len(agents)
    assert files(machine.home) == once

    said(machine, "setup", *agents, "--remove", "--yes")
    assert files(machine.home) == before
    assert {path.name for path in machine.home.iterdir()} == {"dotfiles", ".claude", ".gemini"}


def test_the_skill_is_installed_but_never_over_the_users_own(machine):
    own = put(machine.home / ".gemini/skills/hookit/SKILL.md", "Mine.")
    assert "gets no skill" in said(machine, "setup", "claude", "gemini", "--yes")
    skill = (ROOT / "hookit_actors/skills/hookit/SKILL.md").read_text()
    assert (machine.home / ".claude/skills/hookit/SKILL.md").read_text().startswith(skill)
    said(machine, "setup", "claude", "gemini", "--remove", "--yes")
    assert files(machine.home) == {own: b"Mine."}


def test_entries_of_an_older_install_are_replaced_and_a_command_beside_ours_is_kept(machine):
    said(machine, "setup", "claude", "--yes")
    path = machine.home / ".claude/settings.json"
    fresh = json.loads(path.read_text())
    old = json.loads(path.read_text().replace("/bin/sh ~/.local/state/hookit-actors/claude", OLD_CLIENT))
    old["hooks"]["Stop"][0]["hooks"] += THEIRS["hooks"]
    path.write_text(json.dumps(old))
    said(machine, "setup", "claude", "--yes")
    fresh["hooks"]["Stop"].insert(0, {"hooks": THEIRS["hooks"]})
    assert json.loads(path.read_text()) == fresh


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ('{\n  // mine\n  "a": 1\n}', "has comments"),
        ('{"a": ', "is not valid JSON: line 1"),
        ('{"a": 1, "a": 2}', "is a duplicate key"),
        ('{"hooks": []}', "does not have the shape"),
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_left_alone_with_what_to_paste(machine, text, why):
    path = put(machine.home / ".gemini/settings.json", text)
    done = machine.hookit("setup", "gemini", "claude", "--yes")
    assert done.returncode == 1
    assert why in done.stderr
    assert path.read_text() == text
    assert "Claude Code: set up." in done.stdout
    if why == "has comments":
        pasted = done.stdout[done.stdout.index("{") : done.stdout.index("\n}\n") + 2]
        path.write_text(f"// mine\n{pasted}")
        said(machine, "setup", "gemini", "--yes")
        assert "registered" not in problems(machine, "gemini")


def test_codex_trusts_our_hooks_and_keeps_its_trust_in_the_users(machine):
    machine.add("codex")
    write_approved(machine.project, machine.home, a=hook())
    config = put(machine.home / ".codex/config.toml", '# Mine.\nmodel = "m"\n')
    said(machine, "setup", "--yes")
    assert problems(machine, "codex") == {}

    path = machine.home / ".codex/hooks.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["timeout"] = 4000
    settings["hooks"]["PreToolUse"].append(THEIRS)
    path.write_text(json.dumps(settings))
    config.write_text(f'{config.read_text()}\n[hooks.state."{path}:pre_tool_use:1:0"]\ntrusted_hash = "theirs"\n')
    assert "hookit setup codex" in problems(machine, "codex")["trusted"]

    said(machine, "setup", "--remove", "--yes")
    assert config.read_text().startswith('# Mine.\nmodel = "m"\n')
    assert tomllib.loads(config.read_text())["hooks"]["state"] == {
        f"{path}:pre_tool_use:0:0": {"trusted_hash": "theirs"}
    }


def test_without_codex_to_grant_the_trust_setup_fails_and_says_what_to_do(machine):
    assert "open /hooks and trust" in said(machine, "setup", "codex", "--yes", status=1)
    assert "is not on PATH" in problems(machine, "codex")["trusted"]


def test_managed_settings_keep_what_the_administrator_wrote(machine):
    agents = ["claude", "codex", "gemini", "copilot"]
    put(machine.etc / "codex/requirements.toml", "# Ours.\n[features]\nother = true\n\n[mcp_servers]\n")
    put(machine.etc / "gemini-cli/settings.json", '{"hooksConfig": {"notifications": false}}')
    before = files(machine.etc)
    said(machine, "setup", *agents, "--managed", "--yes")
    assert said(machine, "setup", *agents, "--managed").count("already set up") == len(agents)
    assert (machine.etc / "claude-code/managed-settings.json").stat().st_mode & 0o777 == 0o644
    assert files(machine.home) == {}
    said(machine, "setup", *agents, "--managed", "--remove", "--yes")
    assert files(machine.etc) == before
    assert "has no managed" in said(machine, "setup", "pi", "--managed", "--yes", status=1)


def test_managed_says_which_agents_it_leaves_out(machine):
    machine.add("opencode")
    assert "No agent with managed settings" in said(machine, "setup", "--managed", "--yes", status=1)
    machine.add("gemini")
    assert "OpenCode has no managed settings, so it is left out" in said(machine, "setup", "--managed", "--yes")


def test_doctor_follows_a_user_from_nothing_to_guarded_and_runs_no_hook(machine):
    assert "hookit setup claude" in problems(machine, "claude")["registered"]
    said(machine, "setup", "claude", "pi", "opencode", "--yes")
    assert "hookit init" in problems(machine, "claude")["catalog"]
    write_catalog(machine.project / ".pi/hookit.json", a=hook("touch ran"), b=hook("true", "session_before_fork"))
    assert "hookit trust" in problems(machine, "claude")["catalog"]
    said(machine, "trust", "--yes")
    shown = said(machine, "doctor", "claude", "pi", "opencode")
    assert "local/b never runs, since Claude Code has no session_before_fork" in shown
    assert not (machine.project / "ran").exists()
    put(machine.home / ".pi/agent/hookit.json", "{")
    assert problems(machine, "claude").keys() == {"catalog", "answers"}


@pytest.mark.parametrize(
    ("agent", "name", "old", "new", "check"),
    [
        ("claude", ".claude/settings.json", '"Stop"', '"Stopped"', "registered"),
        (
            "claude",
            ".claude/settings.json",
            '"PreToolUse": [\n      {',
            '"PreToolUse": [{"matcher": "Read",',
            "registered",
        ),
        ("claude", ".claude/settings.json", '{\n  "hooks"', '{ // mine\n  "hooks"', "registered"),
        ("claude", ".claude/settings.json", '"onFailure"', '"if": "Bash(git *)", "onFailure"', "registered"),
        ("claude", ".claude/settings.json", '{\n  "hooks"', '{"env": {"HOME": "/other"}, "hooks"', "enabled"),
        ("copilot", ".copilot/hooks/hookit.json", '{\n  "version"', '\ufeff{"version"', "registered"),
        ("gemini", ".gemini/settings.json", '"timeout": 3660000', '"timeout": 10', "registered"),
        ("claude", ".local/state/hookit-actors/claude", " -I -S ", " -I -S /gone", "answers"),
        ("claude", ".local/state/hookit-actors/claude", " -I -S ", " -c pass ", "answers"),
        (
            "gemini",
            ".gemini/settings.json",
            '{\n  "hooks"',
            '{"hooksConfig": {"disabled": ["hookit"]}, "hooks"',
            "enabled",
        ),
        ("opencode", ".config/opencode/plugins/hookit.js", "export const", "export", "registered"),
        ("pi", ".local/state/hookit-actors/pi", '"python": "', '"python": "/gone', "registered"),
        ("pi", ".pi/agent/extensions/hookit-actors.js", "export default", "export", "registered"),
    ],
)
def test_doctor_finds_a_registration_that_was_spoilt(machine, agent, name, old, new, check):
    write_approved(machine.project, machine.home, a=hook())
    said(machine, "setup", agent, "--yes")
    path = machine.home / name
    path.write_text(path.read_text().replace(old, new))
    assert problems(machine, agent).keys() == {check}


def test_doctor_knows_that_gemini_runs_no_hook_in_a_folder_that_it_does_not_trust(machine):
    write_approved(machine.project, machine.home, a=hook())
    said(machine, "setup", "gemini", "--yes")
    del machine.environment["GEMINI_CLI_TRUST_WORKSPACE"]
    assert problems(machine, "gemini").keys() == {"trusted"}
    put(machine.home / ".gemini/trustedFolders.json", json.dumps({str(machine.project / "a"): "TRUST_PARENT"}))
    assert problems(machine, "gemini") == {}


def test_setup_does_not_take_a_file_that_claude_code_skips_for_set_up(machine):
    said(machine, "setup", "claude", "--yes")
    path = machine.home / ".claude/settings.json"
    path.write_text(f"// mine\n{path.read_text()}")
    assert "Claude Code skips the whole file" in said(machine, "setup", "claude", "--yes", status=1)


def test_doctor_knows_claude_codes_other_switches(machine):
    write_approved(machine.project, machine.home, a=hook())
    said(machine, "setup", "claude", "--yes")
    machine.environment["CLAUDE_CODE_SAFE_MODE"] = "1"
    assert "CLAUDE_CODE_SAFE_MODE is set" in problems(machine, "claude")["enabled"]
    del machine.environment["CLAUDE_CODE_SAFE_MODE"]
    put(machine.etc / "claude-code/managed-settings.d/a.json", '{"allowManagedHooksOnly": true}')
    assert "a.json allows only managed hooks" in problems(machine, "claude")["enabled"]


def test_remove_leaves_a_blank_file_as_it_was(machine):
    put(machine.home / ".claude/settings.json", "")
    put(machine.home / ".gemini/settings.json", "\n")
    before = files(machine.home)
    said(machine, "setup", "claude", "gemini", "--yes")
    said(machine, "setup", "claude", "gemini", "--remove", "--yes")
    assert files(machine.home) == before


@pytest.mark.parametrize(
    "text",
    [
        '{"hooks": {}}',
        '{\r\n\t"hooks": {\r\n\t\t"BeforeTool": [],\r\n\t\t"Other": []\r\n\t},\r\n\t"a": {}\r\n}',
        '{"hooksConfig": {}, "hooks": {"BeforeTool": []}, "a": 1}\n',
    ],
)
def test_remove_leaves_the_empty_lists_and_objects_that_were_there(machine, text):
    path = put(machine.etc / "gemini-cli/settings.json", text)
    said(machine, "setup", "gemini", "--managed", "--yes")
    path.write_bytes(path.read_bytes().replace(b" -I -S ", b" -I -S /old"))
    said(machine, "setup", "gemini", "--managed", "--yes")
    said(machine, "setup", "gemini", "--managed", "--remove", "--yes")
    assert path.read_bytes().decode() == text


def test_remove_finds_pi_by_our_extension_alone(machine):
    said(machine, "setup", "pi", "--yes")
    said(machine, "setup", "--remove", "--yes")
    assert files(machine.home) == {}


CLAUDE_FILE = "home/.claude/settings.json"
CLAUDE_MANAGED_FILE = "etc/claude-code/managed-settings.json"
COPILOT_FILE = "home/.copilot/hooks/hookit.json"


@pytest.mark.timeout(300)
@pytest.mark.parametrize(
    ("agent", "name", "members", "problem"),
    [
        ("claude", CLAUDE_FILE, {"model": 5}, "model: Expected string"),
        ("claude", CLAUDE_FILE, {"permissions": {"allow": ["Bash("]}}, None),
        ("claude", CLAUDE_FILE, {"env": {"CLAUDE_CODE_SIMPLE": True}}, "CLAUDE_CODE_SIMPLE"),
        ("claude", "project/.claude/settings.json", {"env": {"CLAUDE_CODE_SIMPLE": "1"}}, None),
        ("claude", CLAUDE_MANAGED_FILE, {"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}, "CLAUDE_CODE_SAFE_MODE"),
        ("claude", CLAUDE_MANAGED_FILE, {"strictPluginOnlyCustomization": ["hooks"]}, "only managed hooks"),
        ("claude", CLAUDE_MANAGED_FILE, {"strictPluginOnlyCustomization": ["skills"]}, None),
        ("copilot", COPILOT_FILE, {"version": 2}, "a wrong version"),
        ("copilot", COPILOT_FILE, {"disableAllHooks": 0}, "the wrong type"),
    ],
)
def test_doctor_agrees_with_the_real_agent_about_other_settings(machine, agent, name, members, problem):
    machine.set_up(agent, block=hook("false"))
    merge_json(machine.home.parent / name, **members)
    found = list(problems(machine, agent).values())
    machine.run(agent, [Shell("touch ran")])
    assert (machine.project / "ran").exists() == bool(problem)
    assert [problem in message for message in found] == ([True] if problem else [])


def test_setup_fails_while_claude_code_would_skip_the_file_and_signs_in_nowhere(machine):
    machine.add("claude")
    path = machine.home / ".claude/settings.json"
    provider = {"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}, "awsAuthRefresh": f"touch {machine.project}/signed-in"}
    merge_json(path, cleanupPeriodDays="7", **provider)
    assert "cleanupPeriodDays: Expected number" in said(machine, "setup", "--yes", status=1)
    merge_json(path, cleanupPeriodDays=7, permissions={"defaultMode": "bypassPermissions"})
    assert "already set up" in said(machine, "setup", "--yes")
    assert "cannot be asked" not in machine.hookit("doctor").stdout
    assert not (machine.project / "signed-in").exists()

    (machine.bin / "claude").unlink()
    assert "! Claude Code cannot be asked whether it loads that file" in machine.hookit("doctor").stdout
