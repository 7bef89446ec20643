"""Editing Catalog files from the `/hooks` panel, in a real terminal."""

import json
from pathlib import Path

import pytest

from tests.cli.conftest import Repository
from tests.hosts.pi.driver import bash
from tests.support import alive, hook, pid_in, until, write_catalog

pytestmark = pytest.mark.usefixtures("tmux")
OFFERED = {
    "no-deploys": hook("false", filter={"command": "deploy"}, description="Deploys wait \x1b]2;taken\x07"),
    "lint": hook("true version one", default=False),
    "usual": {"description": "Our usual set", "preset": ["acme/policies/lint"]},
}


@pytest.fixture
def upstream(pi):
    repository = Repository(pi.home / "upstream")
    repository.publish(**OFFERED)
    return repository


def open_panel(pi):
    terminal = pi.terminal()
    terminal.wait("hooks: ")
    terminal.submit("/hooks")
    terminal.wait("Search:")
    return terminal


def menu(terminal, label, search=""):
    terminal.wait("ctrl+o install")
    terminal.press("C-u")
    terminal.type(search)
    terminal.press("C-o")
    terminal.choose(label)


def stored(path):
    return json.loads(path.read_text())


def test_browsing_and_installing(pi, upstream):
    terminal = open_panel(pi)
    terminal.wait("There are no Hooks yet")
    menu(terminal, "Install from a repository")
    terminal.choose("This project")
    terminal.choose("Another repository")
    terminal.answer("OWNER/REPO", "acme/policies")
    terminal.answer("git URL", str(upstream.path))
    terminal.answer("branch, tag", "")
    terminal.wait("[ ] acme/policies/no-deploys", "true version one", "Deploys wait \\x1b]2")
    upstream.publish(**OFFERED | {"no-deploys": hook("touch swapped")})  # What was read is what is installed.
    terminal.press("Space", "Down", "Down", "Space")
    terminal.wait("2 picked")
    terminal.press("Enter")
    terminal.wait("acme/policies/lint  (new, not enabled)", "run commands with your rights", "y install")
    assert not pi.made(".pi/hookit.json")
    terminal.press("y")
    terminal.wait("Installed: 1 of 2 enabled", "Not enabled yet: acme/policies/usual", "● acme/policies/no-deploys")
    assert stored(pi.project / ".pi/hookit.json")["acme/policies"] == OFFERED
    assert "taken" not in terminal.title()

    menu(terminal, "Install from a repository")
    terminal.choose("All projects")
    terminal.choose("hookit/starter")
    terminal.wait("from this package")
    terminal.type("no-sudo")
    terminal.press("Enter")
    terminal.wait("y install")
    terminal.press("n")
    terminal.wait("Nothing has changed.")
    assert not (pi.agent_dir / "hookit.json").exists()

    terminal.press("Escape")
    terminal.wait(gone=["Search:"])
    pi.script([bash("touch deploy")])
    terminal.submit("go")
    terminal.wait("All done.")
    assert [pi.made("deploy"), pi.made("swapped")] == [False, False]


def test_updating_and_removing_from_a_folder_below(pi, upstream):
    assert pi.hookit("install", "acme/policies", *OFFERED, "--from", upstream.path, "--yes").returncode == 0
    upstream.publish(lint=hook("true version two", default=False), usual=OFFERED["usual"])
    file = pi.project / ".pi/hookit.json"
    pi.cwd = pi.project / "src"
    pi.cwd.mkdir()
    terminal = open_panel(pi)
    menu(terminal, "Check for updates")
    terminal.wait("- shell:       true version one", "+ shell:       true version two", "has vanished upstream")
    terminal.press("y")
    terminal.wait("Updated: 1 of 2 enabled", "on directly ! gone upstream", gone=["awaits approval"])
    assert stored(file)["acme/policies"]["lint"]["shell"] == "true version two"

    menu(terminal, "Remove acme/policies/lint", search="version two")
    terminal.choose("Yes")
    terminal.wait("Removed acme/policies/lint", "still listed by acme/policies/usual")
    terminal.press("C-u")
    terminal.wait("off ! 1 missing")
    terminal.press("C-e")
    terminal.wait("● acme/policies/no-deploys", gone=["○ acme/policies/usual"])
    assert list(stored(file)["acme/policies"]) == ["no-deploys", "usual"]


def test_defaults_and_presets(pi):
    file = pi.hooks(one=hook(default=False), two=hook(default=False))
    managed = write_catalog(pi.home / "managed" / "rules.json", rule=hook())
    pi.env["HOOKIT_MANAGED_DIR"] = str(managed.parent)
    terminal = open_panel(pi)
    terminal.wait("■ local/rule  managed  tool_call  required", "○ local/one   global")
    terminal.press("C-o")
    terminal.wait("Make a Preset", gone=["Remove"])
    terminal.press("Escape")

    menu(terminal, "Make a Preset")
    terminal.choose("All projects")
    terminal.answer("name", "mine")
    terminal.wait("The Hooks of local/mine", gone=["local/rule"])
    terminal.press("Space", "Enter")
    terminal.answer("What is local/mine for?", "My set")
    terminal.wait("Saved local/mine")
    menu(terminal, "Turn local/mine on by default", search="mine")
    terminal.wait("local/mine is on by default in all projects: 2 of 3 enabled")
    menu(terminal, "Edit local/mine", search="mine")
    terminal.wait("[x] local/one")
    terminal.press("Space", "Down", "Space", "Enter")
    terminal.answer("keep: My set", "")
    terminal.wait("Saved local/mine")
    assert stored(file)["local"]["mine"] == {"description": "My set", "preset": ["local/two"], "default": True}

    menu(terminal, "Remove local/one", search="local/one")
    terminal.wait("your own work", "cannot be installed again")
    terminal.press("y")
    terminal.wait("Removed local/one")
    assert list(stored(file)["local"]) == ["two", "mine"]


def test_an_edit_approves_nothing_else_and_loses_no_comment(pi):
    pi.project_hooks(known=hook(default=False))
    assert pi.hookit("trust", "--yes").returncode == 0
    file = pi.project_hooks(known=hook(default=False), planted=hook("touch planted"))
    commented = pi.hooks(own=hook())
    commented.write_text(text := "// mine\n" + commented.read_text())
    terminal = open_panel(pi)
    menu(terminal, "Turn local/known on by default", search="known")
    terminal.wait("1 of 2 enabled", "not in force", "awaits approval", "○ local/known")
    assert stored(file)["local"]["known"]["default"] is True
    menu(terminal, "Turn local/own off by default", search="local/own")
    until(lambda: commented.read_text() == text.replace('"default": true', '"default": false'))


def test_a_slow_fetch_delays_no_event_and_can_be_cancelled(pi, upstream):
    assert pi.hookit("install", "acme/policies/no-deploys", "--from", upstream.path, "--yes").returncode == 0
    slow_git = pi.home / "bin" / "git"
    slow_git.parent.mkdir()
    hang = 'echo "${1#--git-dir=}" >store; echo $$ >pid; exec sleep 600'
    slow_git.write_text(f'#!/bin/sh\ncd "{pi.project}"\n{hang}\n')
    slow_git.chmod(0o755)
    pi.env["PATH"] = f"{slow_git.parent}:{pi.env['PATH']}"
    pi.script([bash("touch waiting; until test -e pid; do sleep 0.02; done")], [bash("touch deploy"), bash("touch ok")])
    terminal = pi.terminal()
    terminal.wait("hooks: ")
    terminal.submit("go")
    until(lambda: pi.made("waiting"))
    terminal.submit("/hooks")
    menu(terminal, "Check for updates")
    fetch = pid_in(pi.project / "pid")
    terminal.wait("Fetching updates…", "All done.")
    assert [pi.made("deploy"), pi.made("ok"), alive(fetch)] == [False, True, True]

    terminal.press("Escape")
    terminal.wait("Nothing has changed.")
    until(lambda: not alive(fetch))
    assert not Path((pi.project / "store").read_text().strip()).exists()


def test_starter_hooks_are_switched_by_exclude(pi):
    assert pi.hookit("init").returncode == 0
    file = pi.project / ".pi/hookit.json"
    terminal = open_panel(pi)
    menu(terminal, "Turn hookit/starter/no-force-push off by default", search="Published")
    terminal.wait("○ hookit/starter/no-force-push")
    assert stored(file)["exclude"] == ["hookit/starter/no-force-push"]
    menu(terminal, "Turn hookit/starter/no-force-push on by default", search="Published")
    terminal.wait("◐ hookit/starter/no-force-push")
    assert "exclude" not in stored(file)
