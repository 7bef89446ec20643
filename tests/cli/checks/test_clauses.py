"""What `hookit check` finds in `match` and `redact`."""

import pytest

from hookit_actors._catalog.starters import STARTER_DIRECTORY
from hookit_actors._model.entries import STARTER
from tests.cli.kit import findings, findings_in, reported, warned
from tests.support import ROOT, hook


def test_a_match_that_cannot_mean_what_it_says():
    hooks = [
        (hook(match=[{"runs": "ls"}, {"runs": "curl|wget"}]), "read as a glob"),
        (hook(match={"runs": "git", "unless": {"args": "--dry-run"}}), "match.unless.args"),
        (hook(match={"reads": "\\.env$"}), "read as a glob"),
        (hook(match={"writes": "*.{js,ts}"}), "has braces"),
        (hook(match={"runs": "{npm,yarn} install"}), "has braces"),
        (hook(match={"runs": "git push, git pull"}), "give a list"),
        (hook(match={"runs": "git push", "flags": "-f|--force"}), "give a list"),
        (hook(match={"runs": "git push", "flags": "-f, --force"}), "give a list"),
        (hook(match={"runs": "curl | sh"}), '"fedBy"'),
        (hook(match={"runs": "git fetch && git reset"}), "one command"),
        (hook(match={"runs": "rm", "flags": "-rf"}), '"-r -f"'),
        (hook(match={"runs": ["git status", "git clean"], "flags": ["-x", "-fd"]}), '"-f -d"'),
        (hook(match={"writes": "secrets/"}), '"secrets/**"'),
        (hook(match={"text": "\bdrop"}), "backspace"),
        (hook(match={"runs": "rm"}, filter={"toolName": "^(write|edit)$"}), "lets only write and edit through"),
        (hook('ls "$@"', match={"runs": "rm"}), "has no arguments"),
    ]
    assert warned("dead-match", hooks) == []


def test_no_false_alarm():
    hooks = [
        hook(match={"runs": ["aws * delete-*", "python*"], "flags": ["-d -f", "-X=DELETE", "--"], "args": ["+*", "-"]}),
        hook(match={"deletes": ["/", "/**", "!.", "!./**", "~/.*", ".env.*"]}),
        hook(match={"runs": ["find", "java", "go test", "python"], "flags": ["-name", "-jar", "-run", "-o=a,b"]}),
        hook(match={"runs": "git stash", "args": ["stash@{0}", "a,b", "{}", '{"a":1,"b":2}']}),
        hook(match={"text": "^(?i:drop|truncate)\\b"}),
        hook('ls "$@"', match=[{"runs": "rm"}, {"writes": "*.py"}]),
        hook("set -- a; ls \"$@\"; awk '{ print $1 }'", match={"runs": "rm"}),
    ]
    assert findings_in(*hooks) == []


@pytest.mark.slow
def test_runaway_patterns():
    hooks = [
        (hook(match={"runs": "psql", "unless": {"text": "^(?i:(a+)+)$"}}), "match.unless.text: "),
        (hook(None, "tool_result", redact=["^(b+)+$"]), "redact: "),
    ]
    assert warned("runaway", hooks) == []


def test_portable_names_each_addition():
    entries = {
        "a": hook(match={"runs": "rm"}, onFail="warn", filter={"command": "(?i:rm)"}),
        "b": hook(event="session_start", output="context", scripts={}),
        "c": hook(None, "tool_result", redact=["a"], filter={"command": "\\(?i:"}),
    }
    named = [each.split(": ")[3] for each in findings("--portable", status=1, **entries)]
    assert named == ["match", "onFail", 'filter."command"', "event", "output", "scripts", "redact"]


def test_portable_names_the_additions_of_a_teams_file():
    found = reported("check", "--portable", "--config", ROOT / "tests/formats/hookit-use.json", status=1)["findings"]
    named = {each["message"].split(": ")[-2] for each in found}
    assert named >= {"use", "exclude", "roots", "overrides", "lists", "then", "where"}


def test_a_where_that_cannot_hold():
    hooks = [(hook(where={"subagent": "true"}), "true or false"), (hook(where={"host": 1}), "a string")]
    assert warned("dead-filter", hooks) == []


def test_the_starter_hooks_get_no_warning():
    assert reported("check", "--source", f"{STARTER}={STARTER_DIRECTORY}") == {"findings": []}
