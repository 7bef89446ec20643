"""What `hookit doctor` makes of settings that it can only be shown here: a Mac's profiles, and a container."""

import base64
import json
import os
import plistlib
import pwd

import pytest

from hookit_actors.hosts.agents import _table
from hookit_actors.hosts.agents._common import settings_files
from hookit_actors.hosts.agents._setup import changes
from hookit_actors.hosts.agents._setup.doctor import examine
from hookit_actors.hosts.agents._setup.registration import Finding


@pytest.fixture
def world(agent_dir, tmp_path, monkeypatch):
    """No agent is on its PATH, and the registered command is not tried."""
    for variable in [name for name in os.environ if name.endswith(("_HOME", "_CONFIG_DIR"))]:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    monkeypatch.setattr(changes, "ETC", tmp_path / "etc")
    monkeypatch.setattr(settings_files, "MANAGED_PREFERENCES", tmp_path / "profiles")
    monkeypatch.setattr("hookit_actors.hosts.agents._setup.settings.probe", lambda *_: Finding("answers", "ok", ""))
    return tmp_path


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    binary = path.suffix == ".plist" and not isinstance(content, bytes)
    path.write_bytes(plistlib.dumps(content, fmt=plistlib.FMT_BINARY) if binary else content)
    return path


def register(agent, *, managed=False):
    _table.registrations()[agent].change(managed=managed, remove=False).apply()


def said(agent, folder, check, status="problem"):
    findings = examine(_table.registrations()[agent], str(folder))
    return " ".join(each.message for each in findings if (each.check, each.status) == (check, status))


@pytest.mark.parametrize(
    ("agent", "file", "settings"),
    [
        ("claude", "profiles/com.anthropic.claudecode.plist", {"allowManagedHooksOnly": True}),
        ("claude", "profiles/USER/com.anthropic.claudecode.plist", {"disableAllHooks": True}),
        ("copilot", "profiles/com.github.copilot.plist", {"allowManagedHooksOnly": "true"}),
        ("copilot", "etc/github-copilot/managed-settings.json", b'{"allowManagedHooksOnly": true}'),
        ("copilot", "etc/github-copilot/managed-settings.json", b'{"strictPluginOnlyCustomization": ["hooks"]}'),
    ],
)
def test_an_administrators_setting_that_drops_a_users_hooks_is_found(world, agent, file, settings):
    register(agent)
    put(world / "profiles/com.github.copilot.plist", {"allowManagedHooksOnly": "false"})
    assert said(agent, world, "enabled") == ""
    path = put(world / file.replace("USER", pwd.getpwuid(os.getuid()).pw_name), settings)
    assert str(path) in said(agent, world, "enabled")


def test_a_profile_takes_the_place_of_claude_codes_managed_file(world):
    register("claude", managed=True)
    profile = put(world / "profiles/com.anthropic.claudecode.plist", {"model": "m"})
    assert "Not registered" in said("claude", world, "registered")
    assert "managed entries belong in it" in said("claude", world, "registered", "note")
    put(profile, json.loads((world / "etc/claude-code/managed-settings.json").read_text()))
    assert said("claude", world, "registered", "ok") == f"Registered in {profile}"
    put(profile, b"<plist")
    assert "cannot be read as a property list" in said("claude", world, "registered")


def test_codexs_entries_are_found_in_a_profile(world):
    codex = _table.registrations()["codex"]
    text = codex.change(managed=True, remove=False).after
    encoded = base64.b64encode(text.encode()).decode()
    profile = put(world / "profiles/com.openai.codex.plist", {"requirements_toml_base64": encoded})
    assert said("codex", world, "registered", "ok") == f"Registered in {profile}"


@pytest.mark.parametrize(
    ("platform", "sandbox", "drops"),
    [
        ("linux", True, True),
        ("linux", {"enabled": True, "command": "podman"}, True),
        ("linux", {"enabled": False, "command": "podman"}, False),
        ("darwin", True, False),
        ("darwin", "docker", True),
    ],
)
def test_gemini_clis_container_drops_the_hooks(world, monkeypatch, platform, sandbox, drops):
    register("gemini")
    monkeypatch.setenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH", str(world / "none.json"))
    monkeypatch.setattr("sys.platform", platform)
    put(world / ".gemini/settings.json", json.dumps({"tools": {"sandbox": sandbox}}).encode())
    assert ("in a container" in said("gemini", world, "enabled")) == drops
    put(world / ".env", b"GEMINI_SANDBOX=docker\r\n")
    assert "GEMINI_SANDBOX puts" in said("gemini", world, "enabled")


def test_copilots_disabled_hooks_are_found_if_they_are_ours(machine):
    machine.set_up("copilot", block={"description": "d", "event": "tool_call", "shell": "false", "default": True})
    settings = put(machine.home / ".copilot/settings.json", b'{"disabledHooks": ["another"]}')
    assert machine.hookit("doctor").returncode == 0
    code = "from hookit_actors.hosts.agents._copilot.discovery import *; print(discover_hooks()[0]['disableKey'])"
    key = machine.python(code).stdout.strip()
    put(settings, json.dumps({"disabledHooks": ["another", key]}).encode())
    assert f'Take these out of "disabledHooks": {key}.' in machine.hookit("doctor").stdout


@pytest.mark.parametrize(
    ("agent", "file", "text"),
    [
        ("grok", "~/.grok/disabled-hooks", "global/hookit:pre_tool_use[0].hooks[0]\n"),
        ("grok", "etc/grok/requirements.toml", "allow_managed_hooks_only = true\n"),
        ("qwen", ".qwen/settings.json", '{"disableAllHooks": true}'),
        ("qwen", ".qwen/settings.json", '{"tools": {"executionSandbox": {"filesystem": "workspace-write"}}}'),
        ("qwen", ".qwen/.env", "PI_CODING_AGENT_DIR=/elsewhere\n"),
        ("vscode", ".vscode/settings.json", '{\n  // Mine.\n  "chat.useHooks": false,\n}'),
        ("vscode", ".vscode/settings.json", '{"chat.hookFilesLocations": {"~/.copilot/hooks": false}}'),
    ],
)
def test_a_file_that_switches_hooks_off_is_named(world, agent, file, text):
    register(agent)
    assert said(agent, world, "enabled") == ""
    path = put(world / os.path.expanduser(file), text.encode())
    assert str(path) in said(agent, world, "enabled")
