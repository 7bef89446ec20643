"""Settings that are shared between machines, and the way out after an uninstall."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from hookit_actors.hosts.agents._setup.command import CLIENT, hook_command
from hookit_actors.hosts.agents._table import hosts
from tests.hosts.agents.driver import AGENTS, Shell
from tests.hosts.agents.kit import SHELL_TOOLS, Caller, copy_of_client, refusal
from tests.support import ROOT, alive, hook, until

FOLDER = ".local/state/hookit-actors"
NOT_GUARDED = "this session is not guarded"


@pytest.fixture
def user(lone_caller):
    """Calls through a user's entries, with a Hook that blocks every call."""
    lone_caller.managed = False
    lone_caller.catalog(no=hook("false"))
    return lone_caller


def set_up(caller, *arguments, **variables):
    environment = caller.environment
    caller.environment = environment | variables
    done = caller.hookit("setup", *arguments, "--yes")
    caller.environment = environment
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_settings_name_nothing_of_the_machine(tmp_path):
    homes = [tmp_path / "one", tmp_path / "two"]
    for home in homes:
        home.mkdir()
        set_up(Caller(home, tmp_path), "claude", "gemini", "copilot", "opencode", "pi")
    shared = [path for path in homes[0].rglob("*") if path.is_file() and FOLDER not in str(path)]
    assert len(shared) >= 5
    for path in shared:
        assert path.read_text() == (homes[1] / path.relative_to(homes[0])).read_text()
        assert str(ROOT) not in path.read_text()


@pytest.mark.parametrize("agent", SHELL_TOOLS)
def test_where_setup_never_ran_the_agent_works_and_is_told(user, agent):
    for event in set(hosts()[agent].events.values()):
        reply = user.send(event, agent=agent)
        assert NOT_GUARDED in json.dumps(reply) if event == "session_start" else reply is None


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_the_entry_means_the_same_in_other_shells(user, shell):
    program = shutil.which(shell, path=f"{ROOT}/.venv/shells/bin:{os.defpath}")
    if not program:
        pytest.skip(f"{shell} is not installed: run tests/cli/completion/install")
    in_shell = {"wrapper": ["/bin/sh", "-c", 'exec "$0" -c "$3"', program], "agent": "gemini"}
    assert user.call(**in_shell) is None
    set_up(user, "gemini")
    assert "local/no" in refusal(user.call(**in_shell))


def test_without_a_home_the_entry_fails_closed(user):
    assert "client is gone" in refusal(user.call(env={"HOME": str(user.project / "nowhere")}))


def test_a_managed_entry_needs_no_launcher_and_has_no_way_out(user):
    user.managed = True
    assert "local/no" in refusal(user.call())
    (user.home / FOLDER).mkdir(parents=True)
    (user.home / FOLDER / "claude.uninstalled").touch()
    reason = refusal(user.call(edit=lambda text: text.replace(str(CLIENT), "/gone/client.py")))
    assert "an administrator must" in reason


def test_after_an_uninstall_one_line_frees_the_agent_until_the_install_is_back(user, tmp_path):
    set_up(user, "claude")
    client = copy_of_client(tmp_path / "install")
    launcher = user.home / FOLDER / "claude"
    launcher.write_text(launcher.read_text().replace(str(CLIENT), client))
    os.rename(client, f"{client}.away")

    (line,) = re.findall(r"paste this into a terminal: (.*)", refusal(user.send("user_prompt", prompt="")))
    subprocess.run(line, shell=True, env=user.environment, check=True)
    assert {user.send(event) for event in hosts()["claude"].events.values()} == {None}

    os.rename(f"{client}.away", client)
    assert "local/no" in refusal(user.call())
    os.unlink(client)
    assert "client is gone" in refusal(user.call())


def test_the_launcher_goes_with_the_last_folder_of_settings_that_uses_it(user):
    second = {"GEMINI_CLI_HOME": str(user.home / "work")}
    set_up(user, "gemini")
    set_up(user, "gemini", **second)
    set_up(user, "gemini", "--remove")
    assert "local/no" in refusal(user.call(agent="gemini"))
    set_up(user, "gemini", "--remove", **second)
    assert not (user.home / ".local").exists()


def test_the_server_ends_with_the_last_agent_and_what_is_left_is_listed(user):
    set_up(user, "gemini", "copilot")
    (user.home / ".pi/agent/hookit-checkpoints").mkdir()
    user.call(agent="gemini")
    pid = user.server_pid()
    set_up(user, "copilot", "--remove")
    assert alive(pid)
    said = set_up(user, "gemini", "--remove")
    until(lambda: not alive(pid))
    assert "hookit-history.sqlite: the history" in said
    assert "hookit-approvals: your approvals" in said
    assert "hookit-checkpoints: checkpoints, with copies of your files" in said
    assert user.call(agent="gemini") is None, "an agent that still has its old settings starts no new server"
    assert not user.status()["running"]


def test_the_entries_of_0_2_keep_working_until_setup_replaces_them(user):
    text = (ROOT / "tests/formats/claude-settings-0.2.json").read_text()
    settings = user.home / ".claude/settings.json"
    settings.parent.mkdir()
    settings.write_text(text.replace("/opt/venv/bin/python", sys.executable).replace("/opt/src", str(ROOT)))

    def registered():
        (entry,) = json.loads(settings.read_text())["hooks"]["PreToolUse"]
        return entry["hooks"][0]["command"]

    assert "local/no" in refusal(user.call(edit=lambda _: registered()))
    examined = user.hookit("doctor", "claude")
    assert examined.returncode == 0
    assert "Hooks on agent_waiting do not run yet" in examined.stdout
    set_up(user, "claude")
    assert registered() == hook_command("claude", "tool_call", native_event="PreToolUse", managed=False)
    assert "agent_waiting" not in user.hookit("doctor", "claude").stdout


def test_opencodes_plugin_of_0_2_is_still_registered(user):
    text = (ROOT / "tests/formats/opencode-plugin-0.2.js").read_text()
    plugin = user.home / ".config/opencode/plugins/hookit.js"
    plugin.parent.mkdir(parents=True)
    plugin.write_text(text.replace("/opt/venv/bin/python", sys.executable).replace("/opt/src", str(ROOT)))
    examined = user.hookit("doctor", "opencode")
    assert examined.returncode == 0, examined.stdout
    assert "from an earlier release" in examined.stdout
    plugin.write_text(plugin.read_text().replace("throw new Error(refusal)", ""))
    assert "has been edited" in user.hookit("doctor", "opencode").stdout


@pytest.mark.timeout(300)
@pytest.mark.parametrize("agent", AGENTS)
def test_the_real_agent_works_and_is_told_on_a_machine_that_only_has_the_settings(machine, agent):
    machine.set_up(agent, no=hook("false"))
    shutil.rmtree(machine.home / FOLDER)
    run = machine.run(agent, [Shell("touch ran")])
    assert (machine.project / "ran").exists()
    assert run.told(NOT_GUARDED) or NOT_GUARDED in run.output or agent == "grok"  # Headless, it shows no notice.
    assert f"hookit setup {agent}" in machine.hookit("doctor", agent).stdout
