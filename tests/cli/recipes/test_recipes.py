"""The recipes of docs/sharing.md, as they stand there, with the real git and pre-commit."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.cli.kit import FILE, bash, lines
from tests.support import HOOKIT, ROOT, hook, write_catalog

PRE_COMMIT = ROOT / ".venv/pre-commit/bin/pre-commit"
GUARD = hook("false", filter={"command": "^rm"})
BROKEN = {
    "/bin/sh may not have": {"a": GUARD, "b": hook("test -f absent &>/dev/null")},
    'expected "block", got "pass"': {"a": {**GUARD, "filter": {"command": "^mv"}}},
}


def recipe(heading):
    section = (ROOT / "docs/sharing.md").read_text().partition(f"### {heading}\n")[2]
    return re.search(r"^```\w+\n(.*?)^```", section, re.DOTALL | re.MULTILINE)[1]


def run(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@pytest.fixture
def shop(repository, monkeypatch):
    """A team's project as a fresh clone has it, with nothing approved."""
    repo = repository("acme/shop")
    monkeypatch.chdir(repo.path)
    write_catalog(FILE, a=GUARD, notify=hook("touch notified", event="hook_result"))
    Path(".pi/hookit-tests").mkdir()
    Path(".pi/hookit-tests/a.jsonl").write_text(lines(bash("rm a", expect="block")))
    return repo


@pytest.fixture
def hookit_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(HOOKIT).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.usefixtures("hookit_on_path")
def test_in_ci(shop):
    _install, commands = recipe("In CI").split("\n", 1)
    done = run("sh", "-ec", commands)
    assert done.returncode == 0, done.stdout
    assert Path("hookit-tests.xml").exists()
    assert not Path("notified").exists()
    for words, entries in BROKEN.items():
        write_catalog(FILE, **entries)
        done = run("sh", "-ec", commands)
        assert (done.returncode, words in done.stdout) == (1, True), done.stdout


@pytest.mark.timeout(600)
def test_from_pre_commit(shop, repository, long, request, monkeypatch, tmp_path):
    """Only with --long does pre-commit install the package itself, which takes a registry and a while."""
    if not PRE_COMMIT.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run tests/cli/recipes/install")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    ours = repository("us/hookit-actors")
    for name in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, ours.path)
    config = recipe("From pre-commit").replace("URL", str(ours.path))
    if long:
        shutil.copytree(ROOT / "hookit_actors", ours.path / "hookit_actors")
    else:
        request.getfixturevalue("hookit_on_path")
        config = re.sub(r"( +)- id: .*\n", r"\g<0>\1  language: system\n", config)
    Path(".pre-commit-config.yaml").write_text(config.replace("COMMIT", ours.commit()))
    assert run(PRE_COMMIT, "install").returncode == 0

    def commit():
        shop.git("add", "--all")
        return run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Hooks")

    done = commit()
    assert (done.returncode, done.stdout.count("Passed")) == (0, 2), done.stdout
    assert not Path("notified").exists()
    for words, entries in BROKEN.items():
        write_catalog(FILE, **entries)
        done = commit()
        assert (done.returncode, words in done.stdout) == (1, True), done.stdout
