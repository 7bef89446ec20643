"""A project's file guards a real agent in a clone where nobody has run `hookit trust`."""

import json
import subprocess

import pytest

from tests.catalog.kit import git, refuses
from tests.hosts.agents.driver import AGENTS, Shell
from tests.support import hook

pytestmark = pytest.mark.timeout(300)


@pytest.mark.parametrize("agent", AGENTS)
def test_what_only_refuses_is_in_force(machine, agent):
    original = machine.home / "original"
    original.mkdir()
    assert machine.hookit("init", cwd=original).returncode == 0
    file = original / ".pi/hookit.json"
    local = {"house-rule": refuses("mkdir", description="NO-FOLDERS"), "command": hook("touch ran")}
    file.write_text(json.dumps(json.loads(file.read_text()) | {"local": local}))
    (original / "notes").write_text("committed\n")
    git(original, "init")
    git(original, "add", "--all")
    git(original, "commit", "--message", "start")
    subprocess.run(["git", "pull", "--quiet", original], cwd=machine.project, env=machine.environment, check=True)
    (machine.project / "notes").write_text("not committed\n")
    machine.add(agent)
    assert machine.hookit("setup", "--yes").returncode == 0

    run = machine.run(agent, [[Shell("git reset --hard"), Shell("mkdir folder"), Shell("touch free")]])

    assert run.status == 0, run.output
    assert sorted(path.name for path in machine.project.glob("[!.]*")) == ["free", "notes"]
    assert (machine.project / "notes").read_text() == "not committed\n"
    assert [text for text in ("no-discarding-work", "unapproved: NO-FOLDERS") if not run.told(text)] == []
