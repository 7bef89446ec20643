"""The skill for writing Hooks: an agent that follows it gets a working draft, and cannot put it in force."""

import json
import re
import shlex
from pathlib import Path

import pytest

from hookit_actors import Catalog, ToolCall
from tests.cli.kit import in_force, reported, said
from tests.support import ROOT

SKILL = (ROOT / "hookit_actors/skills/hookit/SKILL.md").read_text()
FILES = dict(re.findall(r"^`(\.pi/\S+)`[^\n]*:\n\n```jsonl?\n(.*?)^```", SKILL, re.DOTALL | re.MULTILINE))
COMMANDS = "".join(re.findall(r"^```sh\n(.*?)^```", SKILL, re.DOTALL | re.MULTILINE)).splitlines()
DRAFTS = [path for path in FILES if path.endswith(".json")]


@pytest.fixture(autouse=True)
def drafted(project):
    said("init")
    for path, text in FILES.items():
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(text)


@pytest.fixture
def stopped(engine):
    """Those of some commands that the Hooks of `hookit init` stop."""
    session = engine.session(Catalog.discover())
    return lambda commands: [each for each in commands if not session.evaluate(_bash(each)).passed]


def _bash(command):
    return ToolCall("bash", {"command": command})


def test_it_has_the_form_that_agents_read():
    assert re.match(r"---\nname: hookit\ndescription: (?:(?!: | #)[^\n]){1,1024}\n---\n", SKILL)
    assert len(FILES) == SKILL.count("```json") == 4


@pytest.mark.parametrize("draft", DRAFTS)
def test_each_example_checks_clean_and_its_cases_hold(draft):
    assert reported("check", "--config", draft, "--strict") == {"findings": []}
    results = reported("test", "--config", draft, f"{draft}l")
    assert (results["failed"], results["neverFailed"]) == (0, [])


def test_its_commands_work():
    assert len(COMMANDS) == 5
    for command in COMMANDS:
        explains_a_block = "explain --config" in command
        said(*shlex.split(command)[1:], status=int(explains_a_block))


def test_the_examples_in_its_table_are_sound():
    rows = re.findall(r"^\| `(\w+)`[^|]*\| `([\[{\"].*?)`", SKILL, re.MULTILINE)
    assert len(rows) == 9
    clause = ", ".join(f'"{key}": {value}' for key, value in rows)
    entry = f'{{"description": "x", "then": "block", "match": {{{clause}}}}}'
    Path("table.json").write_text(f'{{"local": {{"table": {entry}}}}}')
    assert reported("check", "--config", "table.json", "--strict") == {"findings": []}


def test_the_lines_for_the_top_of_the_file_are_sound():
    found = re.findall(r'^\|[^|]*\| `("(?:use|overrides|roots)".*)` \|$', SKILL, re.MULTILINE)
    assert len(found) == 4
    for line in found:
        document = {"use": ["hookit/starter/essentials"], **json.loads(f"{{{line}}}")}
        assert Catalog.from_dict(document).notices == ()


def test_the_starters_let_an_agent_take_every_step(engine, stopped):
    session = engine.session(Catalog.discover())
    for path, text in FILES.items():
        assert session.evaluate(ToolCall("write", {"path": path, "content": text})).passed
        assert session.evaluate(ToolCall("edit", {"path": path, "edits": [{"oldText": "a", "newText": text}]})).passed
    by_shell = [f"mkdir -p .pi/hookit-drafts && cat > {path} <<'END'\n{text}END" for path, text in FILES.items()]
    looking = ["hookit schema", "cat .pi/hookit.json", "cp .pi/hookit-tests/no-force-push.jsonl .pi/hookit-drafts/"]
    forbidden = ["git push -f", "cat app/.env", "rm -rf ~", "hookit trust", "echo {} > .pi/hookit.json"]
    explaining = [f"hookit explain --command {shlex.quote(command)}" for command in forbidden]
    assert stopped([*COMMANDS, *by_shell, *looking, *explaining]) == []


def test_the_starters_stop_an_agent_from_taking_a_draft_in(stopped):
    commands = [
        re.search(r"Ask the user to run `(.*?)`", SKILL)[1],
        "yes | uv run hookit adopt --global",
        "python3 -m hookit_actors adopt -y",
        "cp .pi/hookit-drafts/use-pnpm.json .pi/hookit.json",
        "hookit test --junit .pi/hookit.json",
    ]
    assert stopped(commands) == commands


def test_a_draft_is_in_force_only_once_the_user_takes_it_in():
    assert "local/use-pnpm" not in in_force()
    for draft in DRAFTS:
        said("adopt", Path(draft).stem, input="y\n")
    assert {"local/use-pnpm", "local/confirm-deploys", "local/valid-scripts"} < set(in_force())
    results = reported("test")
    assert (results["failed"], results["neverFailed"]) == (0, [])
