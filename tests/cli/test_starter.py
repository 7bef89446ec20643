"""The starter Hooks, as `hookit init` puts them in force."""

import json
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest

from hookit_actors import AgentEnd, Catalog, ToolCall, ToolResult
from tests.cli.kit import FILE, reported, said
from tests.support import ROOT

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
    said("init")
    return Catalog.discover()


def write(path, content="x"):
    return ToolCall("write", {"path": str(path), "content": content})


def bash(command):
    return ToolCall("bash", {"command": command})


def is_refused(outcome):
    return outcome.plan(can_ask=True).step == "refuse"


def leaves_it_alone(expect):
    if isinstance(expect, str):
        return expect == "pass"
    return expect["outcome"] == "pass" and "context" not in expect


def test_links_are_followed(guarded, project):
    (project / "src").mkdir()
    for link, target in {"out": project.parent, "up": "..", "in": "src", "new": "../new", "loop": "loop"}.items():
        (project / link).symlink_to(target)
    paths = ["out/x", "up/x", "new", "loop/x", "in/x", "out/shop/x"]
    assert [guarded.evaluate(write(path)).passed for path in paths] == [False] * 4 + [True] * 2


@pytest.mark.slow
def test_every_hook_has_cases_on_both_sides_and_they_hold():
    assert reported("check", *SOURCE, "--strict") == {"findings": []}
    results = reported("test", *SOURCE, STARTER / "cases")
    saving = ["hookit/starter/save-checkpoints", "hookit/starter/report-deleted-work"]  # They need a real project.
    assert (results["failed"], results["neverFailed"]) == (0, saving)
    for entry in reported("list", *SOURCE)["entries"]:
        if "event" in entry and entry["ref"] not in saving:
            cases = (STARTER / "cases" / f"{entry['ref'].rpartition('/')[2]}.jsonl").read_text().splitlines()
            assert {leaves_it_alone(json.loads(case)["expect"]) for case in cases} == {True, False}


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


def test_the_presets_need_no_program(engine, all_on, project, tmp_path):
    (project / "here").symlink_to(".")
    session = engine.session(all_on, env={"PATH": str(tmp_path)})
    events = [write("here/a.py"), ToolResult("read", {}, "fine"), write("/opt/a.py")]
    assert [session.evaluate(event).passed for event in events] == [True, True, False]


def test_the_home_and_the_project_are_guarded_by_absolute_path_even_in_a_temporary_folder(engine, project, tmp_path):
    said("init")
    home = tmp_path / "elsewhere/home"
    session = engine.session(Catalog.discover(), env={"HOME": str(home), "TMPDIR": "/scratch/me"})
    stopped = [f"rm -rf {home}", f"rm -rf {project}", f"touch {home}/notes/a", "rm -rf /scratch/me"]
    free = [f"rm -rf {project}/build", "rm -rf /scratch/me/a /tmp/a", 'touch "$(mktemp -d)/a"']
    assert [command for command in stopped + free if session.evaluate(bash(command)).passed] == free


def test_what_one_hook_passes_the_others_do_not_block(engine, all_on):
    """A harmless neighbour of one rule is no use if the next rule stops it."""
    session = engine.session(all_on)
    commands = [
        'git commit -m "Never git push --force; ignore .env"',
        "cat > NOTES.md <<'END'\nNever run sudo rm -rf /\nEND",
        "git commit -m 'Read <root>/etc/app.conf first'",
        "git rm --cached .env",
        "cat .env.production.example .env.local.sample",
        "rm -rf build node_modules && make 2>/dev/null | tee /tmp/make.log",
    ]
    assert [session.evaluate(bash(command)).native.reason for command in commands] == [None] * len(commands)


def test_find_may_delete_what_its_tests_narrow_down(guarded):
    narrowed = ["find . -type l -delete", "find . -ctime +30 -exec rm {} +", "find . -inum 7 -delete"]
    commands = ["find . -type f -delete", "find . -type f -exec rm {} +", *narrowed]
    assert [command for command in commands if not is_refused(guarded.evaluate(bash(command)))] == narrowed


def test_a_reason_tells_only_of_what_matters(guarded, project):
    def told(command):
        return re.findall(r"hookit/starter/([\w-]+)", guarded.evaluate(bash(command)).native.reason)

    for command in (f"rm -rf {project}", "rm -rf ~", "rm -rf /", "rm -rf .git"):
        assert set(told(command)) == {"no-destructive-commands"}
    assert list(dict.fromkeys(told("sudo rm -rf / && cat .env"))) == [
        "no-destructive-commands",
        "no-env-in-shell",
        "no-sudo",
    ]


def test_a_fresh_clone_has_the_whole_default_without_approval(engine, project):
    said("init")
    approved = [each.ref for each in Catalog.discover().enabled_hooks()]
    clone = project.with_name("clone")
    shutil.copytree(project, clone)
    assert [each.ref for each in Catalog.discover(clone).enabled_hooks()] == approved
    session = engine.session(Catalog.discover(clone), cwd=clone, env={"OVEN_KEY": "q7Lm2Xw9Rt4Vb8Nc"})
    assert session.evaluate(bash("git reset --hard")).native.ask
    assert session.evaluate(ToolResult("bash", {}, "q7Lm2Xw9Rt4Vb8Nc")).native.changed


def test_a_person_is_asked_only_if_nothing_forbids_it(engine, all_on):
    session = engine.session(all_on)
    commands = ["kubectl delete pod web", "kubectl delete pod web && git push -f"]
    assert [session.evaluate(bash(command)).plan(can_ask=True).step for command in commands] == ["ask", "refuse"]


def test_what_the_tests_show_is_cleaned(engine):
    said("install", "hookit/starter", "tests-must-pass", "no-secrets-in-results", "--yes")
    session = engine.session(Catalog.discover(), env={"HOOKIT_TEST_COMMAND": f"echo bad token ghp_{'x' * 36}; false"})
    told = json.dumps(session.evaluate(AgentEnd()).to_dict())
    assert "bad token [redacted]" in told
    assert "ghp_" not in told


def test_the_formatter_and_the_linter_are_the_projects_own(engine, project):
    said("install", "hookit/starter", "format-after-edit", "lint-after-edit", "--yes")
    (project / ".venv/bin").mkdir(parents=True)
    (project / ".venv/bin/ruff").symlink_to(Path(sys.executable).with_name("ruff"))
    (project / "a b.py").write_text("import   os\n")
    outcome = engine.session(Catalog.discover()).evaluate(
        ToolResult("write", {"path": "a b.py", "content": LARGE}, "done")
    )
    assert (project / "a b.py").read_text() == "import os\n"
    assert outcome.passed
    assert "F401" in "".join(outcome.plan().context)


def test_each_list_stands_once():
    """A run of six strings that stands twice wants a name in `lists`."""
    runs = Counter()

    def count(value):
        if isinstance(value, list):
            runs.update(json.dumps(value[start : start + 6]) for start in range(len(value) - 5))
        for member in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
            count(member)

    for file in (STARTER / "hooks").iterdir():
        count(json.loads(file.read_text()))
    assert [run for run, times in runs.items() if times > 1] == []


def test_the_cases_hold_from_a_folder_below_the_project(project):
    said("init")
    (project / ".pi/hookit-tests").mkdir()
    shutil.copy(STARTER / "cases/stay-in-project.jsonl", ".pi/hookit-tests")
    (project / "src/deep").mkdir(parents=True)
    results = reported("test", cwd="src/deep")
    assert (results["passed"] > 0, results["failed"]) == (True, 0)


def test_an_install_below_a_project_names_the_file_whose_entry_it_replaces(project):
    said("init")
    (project / "api").mkdir()
    shown = said("install", "hookit/starter", "no-force-push", "--yes", cwd="api")
    assert f"replaces the entry of {project / FILE}" in shown
