"""`hookit adopt`."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from hookit_actors import ProjectFile
from tests.cli.kit import FILE, bash, in_force, lines, reported, said, stored
from tests.support import HOOKIT, hook, write_catalog

DRAFT = Path(".pi/hookit-drafts/mine.json")
DRAFT_CASES = DRAFT.with_suffix(".jsonl")
CASES = Path(".pi/hookit-tests/mine.jsonl")
GUARD = hook("touch ran; false", match={"runs": "npm"})
CASE = lines(bash("npm i", expect={"outcome": "block", "failed": ["local/guard"]}))


@pytest.fixture(autouse=True)
def draft(project):
    write_catalog(DRAFT, guard=GUARD)
    DRAFT_CASES.write_text(CASE)


def approved(**entries):
    write_catalog(FILE, **entries)
    ProjectFile().approve()


def test_it_shows_the_draft_and_its_cases_and_then_moves_them_in():
    approved(old=hook())
    shown = said("adopt", input="y\n").partition("Go ahead?")[0]
    for text in (str(DRAFT), f"Into {FILE.absolute()}", "local/guard", "new, enabled", "touch ran; false", CASE):
        assert text in shown
    assert (in_force(), ProjectFile().status) == (["local/old", "local/guard"], "approved")
    assert (CASES.read_text(), list(DRAFT.parent.iterdir()), Path("ran").exists()) == (CASE, [], False)
    assert reported("test")["passed"] == 1


@pytest.mark.parametrize("answer", ["n\n", "\n", ""])
def test_without_a_yes_nothing_changes(answer):
    said("adopt", input=answer, status=1)
    assert sorted(Path(".pi").rglob("*")) == [DRAFT.parent, DRAFT, DRAFT_CASES]


def test_it_approves_no_other_change_with_it():
    approved(old=hook())
    write_catalog(FILE, old=hook(), smuggled=hook())
    assert "hookit trust" in said("adopt", "--yes")
    assert (in_force(), "guard" in stored()["local"]) == (["local/old"], True)


def test_what_was_shown_is_what_is_taken_in():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([HOOKIT, "adopt"], text=True, **pipes) as process:
        assert any("Cases" in line for line in process.stdout)
        write_catalog(DRAFT, guard=hook("swapped"))
        DRAFT_CASES.write_text("swapped")
        assert "has changed since it was shown" in process.communicate("y\n")[1]
    assert (stored()["local"], CASES.read_text()) == ({"guard": GUARD}, CASE)
    assert "swapped" in DRAFT.read_text()


def test_a_change_is_shown_as_one_and_keeps_the_users_default():
    approved(guard=hook("false", default=False))
    CASES.parent.mkdir()
    CASES.write_text(lines(bash("old", expect="pass")))
    write_catalog(DRAFT, guard={"description": "a test Hook", "event": "tool_call", "shell": "true"})
    shown = said("adopt", "mine", "--yes").splitlines()
    assert [line[0] for line in shown if "shell" in line or "toolName" in line] == ["-", "+", "-", "+"]
    assert stored()["local"]["guard"] == hook("true", default=False)


def test_cases_alone_need_a_yes_too():
    approved(guard=GUARD)
    said("adopt", status=1)
    assert not CASES.exists()


def test_into_the_global_file(agent_dir):
    said("adopt", "--global", "--yes")
    assert (in_force(), FILE.exists()) == (["local/guard"], False)
    assert reported("test", agent_dir / "hookit-tests")["passed"] == 1


def test_replacing_a_global_entry_is_said(agent_dir):
    write_catalog(agent_dir / "hookit.json", guard=hook("false"))
    assert "replaces your global entry" in said("adopt", status=1)


def test_a_required_hook_is_not_replaced(tmp_path, monkeypatch):
    write_catalog(tmp_path / "managed/a.json", guard=hook("false"))
    monkeypatch.setenv("HOOKIT_MANAGED_DIR", str(tmp_path / "managed"))
    assert "local/guard will be ignored" in said("adopt", status=1)


def test_a_file_elsewhere_is_copied_and_stays(tmp_path):
    other = write_catalog(tmp_path / "other.json", other=hook(default=False))
    assert "hookit enable local/other" in said("adopt", other, "--yes")
    assert (list(stored()["local"]), other.exists()) == (["other"], True)


def test_from_another_folder(project, tmp_path):
    said("adopt", "--cwd", project, "--yes", cwd=tmp_path)
    assert (in_force(), CASES.exists(), DRAFT.exists()) == (["local/guard"], True, False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_draft_as_windows_saves_it(encoding):
    DRAFT.write_text(json.dumps({"local": {"guard": GUARD}}, indent=2), encoding, newline="\r\n")
    DRAFT_CASES.write_text(CASE, encoding, newline="\r\n")
    said("adopt", "--yes")
    assert (stored()["local"], reported("test")["passed"]) == ({"guard": GUARD}, 1)


def test_comments_are_not_lost():
    DRAFT.write_text("// why\n" + DRAFT.read_text())
    assert "comments" in said("adopt", "--yes")
    assert (in_force(), DRAFT.exists()) == (["local/guard"], True)


def test_a_project_file_keeps_its_comments():
    FILE.write_text('// ours\n{"local": {}}')
    said("adopt", "--yes")
    assert FILE.read_text().startswith('// ours\n{"local": {\n  "guard": {\n')
    assert (DRAFT.exists(), CASES.exists()) == (False, True)


def test_no_text_can_hide_a_line():
    write_catalog(DRAFT, guard=hook("false\x1b[2K\rtrue"))
    DRAFT_CASES.write_text(json.dumps(bash("a\u202eb", expect="block"), ensure_ascii=False))
    assert not {"\x1b", "\u202e"} & set(said("adopt", status=1))


def _link_cases():
    CASES.parent.mkdir()
    CASES.symlink_to("../hookit.json")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (DRAFT.unlink, "has no draft"),
        (lambda: write_catalog(DRAFT.with_stem("more"), a=hook()), "name one: mine, more"),
        (lambda: DRAFT.write_text("{"), "mine.json"),
        (lambda: write_catalog(DRAFT, guard=hook(onFail="shout")), "onFail"),
        (lambda: write_catalog(DRAFT), "has no entries"),
        (lambda: DRAFT.write_text(json.dumps({"exclude": ["local/old"], "local": {"a": hook()}})), '"exclude"'),
        (lambda: DRAFT.write_text(json.dumps({"acme/rules": {"a": hook()}})), 'goes under "local"'),
        (lambda: DRAFT_CASES.write_text(lines(bash("ls"))), "mine.jsonl: line 1"),
        (lambda: (DRAFT_CASES.unlink(), os.mkfifo(DRAFT_CASES)), "not a regular file"),
        (_link_cases, "is a link"),
    ],
)
def test_a_bad_draft_is_refused(spoil, cause):
    spoil()
    assert cause in said("adopt", "--yes", status=2)
    assert not FILE.exists()


def test_a_wrong_name_gets_a_hint():
    assert '"mine"' in said("adopt", "mien", status=2)


def test_the_live_file_is_no_draft():
    write_catalog(FILE, unapproved=hook())
    assert "not a draft" in said("adopt", FILE, "--yes", status=2)
    assert in_force() == []
