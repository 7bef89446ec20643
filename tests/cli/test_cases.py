"""`hookit test`."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.cli.kit import ABILITIES, FILE, bash, lines, reported, result, said
from tests.support import hook, write_catalog

ENTRIES = {
    "rm": hook(
        "false", description="Keep files", filter={"command": "^rm"}, action={"type": "compact", "outcome": "block"}
    ),
    "slow": hook("sleep 60", filter={"command": "^wait"}, timeout=0.05),
    "env": hook('test -z "$FROZEN"'),
    "once": hook(None, actor="budget", filter={"command": "^deploy"}, **{"with": {"max": 1}}),
}


def cases(*events, entries=ENTRIES):
    Path("cases.jsonl").write_text(lines(*events))
    return "test", "--config", write_catalog(Path("h.json"), **entries), "cases.jsonl"


def test_cases_that_hold():
    effect = {"hookRef": "local/rm", "action": {"type": "compact"}}
    results = reported(
        *cases(
            bash("ls", expect="pass"),
            bash("rm a", expect={"outcome": "block", "failed": ["local/rm"], "text": "Keep", "effects": ["compact"]}),
            bash("rm a", expect={"outcome": "block", "effects": [effect]}),
            bash("ls", expect="block", env={"FROZEN": "1"}),
            bash("ls", expect={"outcome": "pass", "effects": []}),
            bash("wait", expect={"outcome": "block", "cause": "timeout"}),
        )
    )
    assert (results["passed"], results["failed"]) == (6, 0)
    assert results["neverFailed"] == ["local/slow", "local/once"]


@pytest.mark.slow
def test_only_cases_that_name_a_session_share_one():
    alone, together = bash("deploy", expect="pass"), bash("deploy", expect="pass", session="s")
    assert reported(*cases(alone, alone, together, {**together, "expect": "block"}))["failed"] == 0


@pytest.mark.parametrize(
    ("command", "expect", "difference"),
    [
        ("ls", "block", 'outcome: expected "block", got "pass"'),
        ("rm a", "pass", 'got "block" from local/rm'),
        ("rm a", {"outcome": "block", "failed": ["local/env"]}, 'expected ["local/env"], got ["local/rm"]'),
        ("rm a", {"outcome": "block", "text": "other"}, "text: expected"),
        ("rm a", {"outcome": "block", "effects": []}, "effects: expected []"),
        ("rm a", {"outcome": "block", "effects": ["interrupt"]}, "compact"),
        ("rm a", {"outcome": "block", "cause": "timeout"}, "cause: expected"),
        ("wait", "block", "local/slow could not finish"),
    ],
)
@pytest.mark.slow
def test_differences(command, expect, difference):
    text = said(*cases(bash("ls", expect="pass"), bash(command, expect=expect, name="mine")), status=1)
    assert "line 2: mine" in text
    assert difference in text
    assert "1 passed, 1 failed" in text


def test_every_bad_case_is_named_and_none_runs():
    bad = [{}, {"expect": "blok"}, {"expect": "patch"}, {"expect": {"outcome": "pass", "efects": []}}]
    text = said(*cases(bash("ls", expect="pass"), *(bash("ls", **more) for more in bad)), status=2)
    assert [f"line {number}:" in text for number in range(1, 6)] == [False] + [True] * 4
    assert "passed" not in text


def test_no_cases_is_no_success():
    assert "no cases" in said(*cases(), status=2)
    assert "missing.jsonl" in said(*cases(), "missing.jsonl", status=2)


def test_junit():
    said(
        *cases(bash("ls", expect="pass"), bash("ls", expect="block", name="<a> & \x1b\uffff")),
        "--junit",
        "r.xml",
        status=1,
    )
    (suite,) = ElementTree.parse("r.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert [len(case.findall("failure")) for case in suite] == [0, 1]
    assert suite[1].get("name").startswith("<a> & ")


def test_it_does_not_pass_on_the_approved_version_of_a_changed_file():
    said("init")
    write_catalog(FILE, a=hook())
    write_usual_case()
    assert "would not test that file" in said("test", status=2)


def write_usual_case():
    FILE.with_name("hookit-tests").mkdir()
    FILE.with_name("hookit-tests").joinpath("a.jsonl").write_text(lines(bash("npm i", expect="block")))


def test_a_file_whose_hooks_only_refuse_is_tested_without_approval():
    write_catalog(FILE, a={"description": "No npm", "match": {"runs": "npm"}, "then": "block"})
    write_usual_case()
    assert reported("test")["passed"] == 1


@pytest.mark.slow
def test_a_project_with_no_cases_passes_and_is_told_so():
    said("init")
    assert "no cases" in said("test", "--junit", "report.xml")
    assert Path("report.xml").exists()
    assert reported("test") == {"passed": 0, "failed": 0, "neverFailed": [], "cases": []}
    assert "no cases" in said("test", ".pi/hookit-tests/"), "`hookit update` may have deleted that folder"
    Path("empty").mkdir()
    assert "no cases" in said("test", "empty", status=2)


def prompt(**more):
    return {"event": "user_prompt", "prompt": "hello", **more}


def test_asking_warning_changing_and_context():
    holding = [
        bash("kubectl", expect="ask"),
        bash("kubectl", expect={"outcome": "block", "ask": True, "failed": ["local/ask"], "changed": False}),
        bash("cat", expect="warn"),
        bash("cat", expect={"warned": ["local/warn"], "failed": [], "text": "Prefer", "context": "Prefer"}),
        bash("npm", expect={"input": {"command": "pnpm i"}, "changed": True, "ask": False}),
        result("password=x", expect={"result": "password=[redacted]"}),
        result("password=x", expect="patch"),
        prompt(expect={"context": "main", "effects": ["add-context"], "warned": False}),
    ]
    results = reported(*cases(*holding, entries=ABILITIES))
    assert (results["passed"], results["neverFailed"]) == (len(holding), [])


def test_their_differences():
    failing = {
        "ask: expected true": bash("npm", expect="ask"),
        "ask: expected false": bash("kubectl", expect={"outcome": "block", "ask": False}),
        "warned: expected true": bash("ls", expect="warn"),
        'warned: expected [], got ["local/warn"]': bash("cat", expect={"warned": []}),
        "changed: expected true": bash("kubectl", expect={"changed": True}),
        'got {"command": "pnpm i"}': bash("npm", expect={"input": {"command": "yarn"}}),
        "input: expected {}, got null": bash("kubectl", expect={"input": {}}),
        'got "block", as a change': bash("npm", expect="pass"),
        'got "a password=[redacted]"': result("a password=x", expect={"result": "password=[redacted]"}),
        'got ["on main"]': prompt(expect={"context": "develop"}),
    }
    results = reported(*cases(*failing.values(), entries=ABILITIES), status=1)["cases"]
    for words, case in zip(failing, results, strict=True):
        (difference,) = case["differences"]
        assert words in difference


def test_what_a_case_cannot_ask_for(tmp_path):
    bad = [
        prompt(expect="ask"),
        bash("ls", expect={"result": "x"}),
        bash("ls", expect={"input": "x"}),
        bash("ls", expect={"warned": ["local/nobody"]}),
        bash("ls", expect={"warned": "local/rm"}),
        bash("ls", expect="pass", files=[".env"]),
        bash("ls", expect="pass", files={"../x": ""}),
        bash("ls", expect="pass", files={f"{tmp_path}/x": ""}),
        bash("ls", expect="pass", links={"out": str(tmp_path), "out/x": "y"}),
        bash("ls", expect="pass", files={}, session="s"),
    ]
    text = said(*cases(*bad), status=2)
    assert [number for number in range(1, len(bad) + 1) if f"line {number}:" not in text] == []
    assert "line 1: its files" in said(*cases(bash("ls", expect="pass", files={"a": "", "a/b": ""})), status=2)


@pytest.mark.slow
def test_a_case_with_files_has_a_project_of_its_own(project, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/keep").touch()
    write_catalog(
        FILE,
        secret=hook("false", match={"reads": "./conf/.env"}),
        script=hook("test -d build && ./look.sh", filter={"command": "^look"}),
    )
    said("trust", "--yes")
    linked = {"files": {"conf/.env": "A=1"}, "links": {"notes": "conf/.env", "out": str(tmp_path / "elsewhere")}}
    Path("cases.jsonl").write_text(
        lines(
            bash("cat notes", expect="block", **linked),
            bash("cat notes", expect="pass", files={"notes": ""}),
            bash("cat notes", expect="pass"),
            bash("look", expect="pass", files={"build/": "", "look.sh": "#!/bin/sh\ntest ! -e notes"}),
        )
    )
    assert reported("test", "cases.jsonl")["passed"] == 4
    assert sorted(path.name for path in project.iterdir()) == [".pi", "cases.jsonl"]
    assert (tmp_path / "elsewhere/keep").exists()


@pytest.mark.parametrize("checked", [{"text": "local/a"}, {"effects": []}])
@pytest.mark.slow
def test_reactive_hooks_run_only_for_a_case_that_can_check_them(tmp_path, monkeypatch, checked):
    write_catalog(tmp_path / "managed/a.json", required=hook("touch required", "hook_result"))
    monkeypatch.setenv("HOOKIT_MANAGED_DIR", str(tmp_path / "managed"))
    entries = {"a": hook("false"), "b": hook("touch own", "hook_result")}
    said(*cases(bash("ls", expect="block"), entries=entries))
    arguments = cases(bash("ls", expect={"outcome": "block", **checked}), entries=entries)
    assert reported(*arguments, "--no-reactions")["neverFailed"] == []
    said(*arguments, "--no-reactions", "--enable", "local/a", "--enable", "local/b")
    assert (Path("own").exists(), Path("required").exists()) == (False, False)
    said(*arguments)
    assert (Path("own").exists(), Path("required").exists()) == (True, True)


def test_below_the_project_it_finds_the_cases_and_obeys_managed_files(tmp_path, monkeypatch):
    write_catalog(tmp_path / "managed/a.json", required=hook("false"))
    monkeypatch.setenv("HOOKIT_MANAGED_DIR", str(tmp_path / "managed"))
    FILE.parent.joinpath("hookit-tests").mkdir(parents=True)
    FILE.write_text(json.dumps({"exclude": ["local/unknown"], "local": {"a": hook("false")}}))
    said("trust", "--yes")
    expect = {"outcome": "block", "failed": ["local/required", "local/a"]}
    Path(".pi/hookit-tests/a.jsonl").write_text(lines(bash("ls", expect=expect)))
    Path("src").mkdir()
    assert reported("test", cwd="src")["passed"] == 1
