"""`hookit init`."""

import pytest

from hookit_actors import Catalog, ProjectFile, ToolCall
from tests.cli.kit import FILE, in_force, reported, said, stored
from tests.support import codes, hook, write_catalog

PRESETS = ("essentials", "careful", "secrets", "operations")
CODE = 'def run(path):\n    """git push, rm and curl are only words here."""\n    return {"path": path, "a": "\\\\"}\n'
LARGE = CODE * (300_000 // len(CODE) + 1)


@pytest.fixture
def guarded(engine):
    said("init")
    return engine.session(Catalog.discover())


def write(path, content="x"):
    return ToolCall("write", {"path": str(path), "content": content})


def bash(command):
    return ToolCall("bash", {"command": command})


def test_init_guards_at_once(guarded, project):
    (project / ".env").touch()
    blocked = [
        *(ToolCall("read", {"path": path}) for path in (".env", "@.env")),
        *map(write, (".env", "@.env", project.parent / "x", f"{project}-2", "/opt/x", FILE, f"@{project / FILE}")),
        ToolCall("bash", {"command": "git push --force"}),
    ]
    assert [event for event in blocked if 1 not in codes(guarded.evaluate(event))] == []
    ordinary = [write("a.py", LARGE), write(project / "src/a.py"), ToolCall("bash", {"command": "git push"})]
    assert [guarded.evaluate(event).native.reason for event in ordinary] == [None] * 3
    assert ProjectFile().status == "approved"


def test_what_init_writes_is_short_and_checks_clean():
    said("init")
    assert reported("check", "--strict") == {"findings": []}
    assert [path.name for path in FILE.parent.iterdir()] == ["hookit.json"]
    assert len(FILE.read_text().splitlines()) < 20
    assert stored() == {"use": [f"hookit/starter/{name}" for name in PRESETS], "local": {}}


@pytest.mark.parametrize("make", [lambda: write_catalog(FILE, a=hook()), lambda: FILE.symlink_to("nowhere")])
def test_init_never_overwrites(make):
    FILE.parent.mkdir()
    make()
    before = FILE.lstat()
    assert "already exists" in said("init", status=2)
    assert (FILE.lstat().st_ino, FILE.lstat().st_size, in_force()) == (before.st_ino, before.st_size, [])


def test_init_keeps_cases_that_are_there(project):
    cases = project / ".pi/hookit-tests/no-force-push.jsonl"
    cases.parent.mkdir(parents=True)
    cases.write_text("mine")
    said("init")
    assert cases.read_text() == "mine"


def test_init_refuses_to_take_the_home_for_a_project(project, monkeypatch):
    (project / "home").mkdir()
    monkeypatch.setenv("HOME", str(project / "home"))
    assert "Wrote and approved" in said("init"), "a project may hold the home"
    assert "operations --global" in said("init", cwd="home", status=2)
    assert not (project / "home/.pi/hookit.json").exists()
