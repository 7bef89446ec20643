import json
from pathlib import Path

import pytest

from tests.catalog.kit import refuses, write_json
from tests.cli.kit import bash, lines, reported, said
from tests.support import hook, hookit, write_catalog

STOP = {"type": "interrupt", "outcome": "block"}
ENTRIES = {
    "missed": hook(filter={"toolName": "^bash$", "command": "^git"}),
    "absent": hook(filter={"comand": "ls"}),
    "declined": hook(when="echo not here; exit 3"),
    "failed": hook("echo ran >> log; echo too risky; exit 4", action=STOP),
    "passed": hook("exit 0", action=STOP),
    "slow": hook("sleep 60", timeout=0.05),
    "off": hook(default=False),
    "later": hook(event="agent_end"),
    "coach": hook(event="hook_result", filter={"code": 4}),
}


def config(**entries):
    return "--config", write_catalog(Path("h.json"), **entries)


def test_each_hook_is_accounted_for_and_runs_once():
    told = reported("explain", *config(**ENTRIES), input=lines(bash("ls")), status=1)
    hooks = {each["hookRef"].removeprefix("local/"): each for each in told["hooks"] if "reactingTo" not in each}
    assert {name: each["status"] for name, each in hooks.items()} == {
        "missed": "filter-missed",
        "absent": "filter-missed",
        "declined": "when-declined",
        "failed": "failed",
        "passed": "passed",
        "slow": "failed",
        "off": "not-enabled",
        "later": "other-event",
    }
    assert hooks["missed"]["filter"] == {"key": "command", "pattern": "^git", "value": "ls"}
    assert hooks["declined"]["when"] == {"code": 3, "output": "not here\n"}
    assert hooks["failed"]["result"] == {"code": 4, "output": "too risky\n"}
    assert hooks["slow"]["result"]["cause"] == "timeout"
    assert (hooks["failed"]["actionSelected"], hooks["passed"]["actionSelected"]) == (True, False)
    reactions = [(each["reactingTo"], each["status"]) for each in told["hooks"] if "reactingTo" in each]
    assert reactions == [("local/failed", "passed"), ("local/passed", "filter-missed"), ("local/slow", "filter-missed")]
    assert Path("log").read_text() == "ran\n"


def test_the_outcome_is_that_of_run():
    arguments, event = config(**ENTRIES), lines(bash("ls"))
    explained = reported("explain", *arguments, input=event, status=1)["outcome"]
    assert explained["eventOutcomes"][0] == reported("run", *arguments, input=event, status=1)["eventOutcomes"][0]
    assert "too risky" not in json.dumps(explained)


def test_for_people():
    text = said("explain", *config(**ENTRIES), input=lines(bash("ls")), status=1)
    for words in (
        'command "ls" does not match /^git/',
        'no field "comand"; did you mean "command"',
        "its precondition exited with 3",
        "output: too risky",
        "Action interrupt selected",
        "timed out after 0.05 s",
    ):
        assert words in text


def test_a_runaway_filter_is_told_and_does_not_hang():
    arguments = config(a=hook(filter={"command": "^(a+)+$"}), b=hook(filter={"command": "^(a+)+$", "toolName": "^x"}))
    text = said("explain", *arguments, input=lines(bash("a" * 99 + "!")), status=1)
    assert "its filter timed out" in text
    assert 'toolName "bash" does not match' in text


def test_a_bad_line_is_named_and_the_rest_go_on():
    done = hookit("explain", "--json", *config(a=hook()), input="{nope}\n" + lines(bash("ls", env=[]), bash("ls")))
    first, second, third = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, first["error"]["line"], second["error"]["line"], third["line"]) == (2, 1, 2, 3)


def test_a_repositorys_hooks_are_all_tried(repository):
    repo = repository("acme/policies")
    repo.publish(a=hook("false", default=False))
    told = reported("explain", "--source", f"acme/policies={repo.path}", input=lines(bash("ls")), status=1)
    assert [(each["hookRef"], each["status"]) for each in told["hooks"]] == [("acme/policies/a", "failed")]


def test_a_command_without_a_program_is_not_called_the_tool(project):
    assert f"$ (no program)  writes {project}/a" in said("explain", "--command", "> a")


def test_it_tells_of_then_where_and_except():
    local = {
        "asks": refuses("cat", then="ask"),
        "codex": refuses("cat", where={"host": "^codex$"}),
        "files": {"description": "", "match": {"reads": "*.env"}, "then": "block"},
    }
    file = write_json(Path("h.json"), {"local": local, "overrides": {"local/files": {"except": "dev.env"}}})
    arguments = ("explain", "--config", file, "--command", "cat dev.env; curl https://a.example")
    text = said(*arguments, status=1)
    for words in ("so a person is asked", 'host "" does not match /^codex$/', "(except: dev.env)", "connects to a.ex"):
        assert words in text
    assert [each["status"] for each in reported(*arguments, status=1)["hooks"]] == [
        "failed",
        "where-missed",
        "match-missed",
    ]


@pytest.mark.parametrize("keyword", ["def", "async def"])
def test_an_actors_exception_is_shown_with_its_line_but_kept_from_the_model(keyword):
    Path("mine.py").write_text(
        "import ipaddress\n"
        "from hookit_actors import HookActor\n"
        "class Broken(HookActor):\n"
        f"    {keyword} decide(self, invocation):\n"
        "        return ipaddress.ip_address('s3' + 'cret')\n"
    )
    arguments = ("explain", *config(broken=hook(None, actor="mine")), "--actor", "mine=mine:Broken", "--command", "ls")
    told = reported(*arguments, status=1)
    assert told["hooks"][0]["result"]["exception"] == {
        "message": "ValueError: 's3cret' does not appear to be an IPv4 or IPv6 address",
        "file": str(Path("mine.py").absolute()),
        "line": 5,
        "source": "return ipaddress.ip_address('s3' + 'cret')",
    }
    for_the_model = json.dumps(told["outcome"])
    assert ["ValueError" in for_the_model, "s3cret" in for_the_model, "mine.py" in for_the_model] == [
        True,
        False,
        False,
    ]

    shown = said(*arguments, status=1)
    assert "exception: ValueError: 's3cret' does not" in shown
    assert "mine.py:5: return ipaddress" in shown


def test_starter_hooks_that_do_not_match_are_counted_and_not_listed():
    use = [f"hookit/starter/{name}" for name in ("no-force-push", "no-sudo", "confirm-undo")]
    own = {"description": "No ls", "match": {"runs": "ls"}, "then": "block"}
    Path("h.json").write_text(json.dumps({"use": use, "local": {"no-ls": own}}))
    text = hookit("explain", "--config", "h.json", "--command", "git push --force").stdout
    assert "✗ hookit/starter/no-force-push" in text
    assert "· local/no-ls" in text
    assert "no match in 2 of the starter Hooks" in text
    alone = hookit("explain", "--config", "h.json", "--enable", "local/no-ls", "--command", "ls").stdout
    assert ("3 of the starter Hooks not enabled" in alone, "no-sudo" in alone) == (True, False)
    assert "no-sudo" not in text
