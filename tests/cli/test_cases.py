"""`hookit test`."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.cli.kit import FILE, bash, lines, reported, said
from tests.support import hook, write_catalog

ENTRIES = {
    "rm": hook(
        "false", description="Keep files", filter={"command": "^rm"}, action={"type": "compact", "outcome": "block"}
    ),
    "slow": hook("sleep 60", filter={"command": "^wait"}, timeout=0.05),
    "env": hook('test -z "$FROZEN"'),
    "once": hook(None, actor="budget", filter={"command": "^deploy"}, **{"with": {"max": 1}}),
}


def cases(*events):
    Path("cases.jsonl").write_text(lines(*events))
    return "test", "--config", write_catalog(Path("h.json"), **ENTRIES), "cases.jsonl"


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
    assert "would not test that file" in said("test", status=2)
