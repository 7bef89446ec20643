"""`hookit init`, and the starter Hooks."""

import json
import shutil

import pytest

from hookit_actors import Catalog, ProjectFile, ToolCall, ToolResult
from tests.cli.kit import FILE, in_force, reported, said
from tests.support import ROOT, codes, hook, write_catalog

STARTER = ROOT / "hookit_actors/_catalog/starter"
SOURCE = ("--source", f"hookit/starter={STARTER}")
CODE = 'def run(path):\n    """git push, rm and curl are only words here."""\n    return {"path": path, "a": "\\\\"}\n'
LARGE = CODE * (300_000 // len(CODE) + 1)


@pytest.fixture
def guarded(engine):
    said("init")
    return engine.session(Catalog.discover())


@pytest.fixture
def all_on():
    said("install", "hookit/starter", "essentials", "secrets", "careful", "--yes")
    return Catalog.discover()


def write(path, content="x"):
    return ToolCall("write", {"path": str(path), "content": content})


def test_init_guards_at_once(guarded, project):
    blocked = [
        *(ToolCall("read", {"path": path}) for path in (".env", "@.env")),
        *map(write, (".env", "@.env", project.parent / "x", f"{project}-2/x", FILE, f"@{project / FILE}")),
        ToolCall("bash", {"command": "git push --force"}),
    ]
    assert [event for event in blocked if 1 not in codes(guarded.evaluate(event))] == []
    ordinary = [write("a.py", LARGE), write(project / "src/a.py"), ToolCall("bash", {"command": "git push"})]
    assert [guarded.evaluate(event).native.reason for event in ordinary] == [None] * 3
    assert ProjectFile().status == "approved"


def test_what_init_writes_checks_and_tests_clean():
    said("init")
    assert reported("check", "--strict") == {"findings": []}
    results = reported("test")
    assert (results["failed"], results["neverFailed"]) == (0, [])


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


def test_links_are_followed(guarded, project):
    (project / "src").mkdir()
    for link, target in {"out": project.parent, "up": "..", "in": "src", "new": "../new", "loop": "loop"}.items():
        (project / link).symlink_to(target)
    paths = ["out/x", "up/x", "new", "loop/x", "in/x", "out/shop/x"]
    assert [guarded.evaluate(write(path)).passed for path in paths] == [False] * 4 + [True] * 2


def test_every_hook_has_cases_on_both_sides_and_they_hold():
    assert reported("check", *SOURCE, "--strict") == {"findings": []}
    results = reported("test", *SOURCE, STARTER / "cases")
    assert (results["failed"], results["neverFailed"]) == (0, [])
    for entry in reported("list", *SOURCE)["entries"]:
        if "event" in entry:
            cases = (STARTER / "cases" / f"{entry['ref'].rpartition('/')[2]}.jsonl").read_text().splitlines()
            assert {json.loads(case)["expect"] == "pass" for case in cases} == {True, False}


def test_large_ordinary_work_passes_them_all(engine, all_on):
    session = engine.session(all_on)
    events = [
        write("a.py", LARGE),
        write("a.min.js", LARGE.replace("\n", " ") * 10),
        ToolCall("edit", {"path": "a.py", "edits": [{"oldText": "a", "newText": LARGE}]}),
        ToolCall("bash", {"command": f"cat > a.py <<'END'\n{LARGE}END"}),
        ToolResult("read", {"path": "a.py"}, LARGE),
    ]
    assert [session.evaluate(event).native.reason for event in events] == [None] * len(events)
    assert not session.evaluate(ToolResult("read", {}, LARGE + "-----BEGIN RSA PRIVATE KEY-----")).passed


def test_they_need_only_these_tools_and_fail_closed_without(engine, all_on, project, tmp_path):
    (project / "here").symlink_to(".")
    session = engine.session(all_on, env={"PATH": str(tmp_path)})
    events = [write("here/a.py"), ToolResult("read", {}, "fine")]
    assert [session.evaluate(event).passed for event in events] == [False, False]
    for tool in ("awk", "grep", "readlink"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    assert [session.evaluate(event).passed for event in events] == [True, True]
