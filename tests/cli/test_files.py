"""The commands in a subdirectory, in a linked worktree, and under managed files."""

import pytest

from hookit_actors import ProjectFile
from tests.catalog.kit import approve, git, link_worktree, write_json
from tests.cli.kit import FILE, bash, lines, reported, said, stored
from tests.support import hook, write_catalog

CALL = lines(bash("ls"))


@pytest.fixture
def src(project):
    (project / "src").mkdir()
    return project / "src"


@pytest.fixture
def managed(tmp_path, monkeypatch):
    monkeypatch.setenv("HOOKIT_MANAGED_DIR", str(tmp_path / "managed"))
    return write_catalog(tmp_path / "managed/rules.json", rule=hook("false"))


def test_a_project_files_commands_run_in_its_folder(project, src, agent_dir):
    write_catalog(agent_dir / "hookit.json", mine=hook("touch global-ran"))
    approve(project, a=hook('echo "$PI_CWD" > ran; exit 1'))
    said("run", cwd=src, input=CALL, status=1)
    assert ((project / "ran").read_text(), (src / "global-ran").exists()) == (f"{src}\n", True)


def test_in_a_linked_worktree_they_run_there(project, tmp_path):
    approve(project, a=hook("touch ran; exit 1"))
    linked = link_worktree(project, tmp_path / "linked")
    said("run", cwd=linked / ".pi", input=CALL, status=1)
    assert ((linked / "ran").exists(), (project / "ran").exists()) == (True, False)


def test_other_hooks_have_the_top_of_the_work_tree_as_their_project(project, src, agent_dir):
    write_catalog(agent_dir / "hookit.json", a=hook("false", match={"writes": "./notes.txt"}))
    git(project, "init")
    said("run", cwd=src, input=lines(bash("touch notes.txt")))
    said("run", cwd=src, input=lines(bash("touch ../notes.txt")), status=1)


@pytest.mark.parametrize(
    ("arguments", "status"), [(["init"], 0), (["trust", "--yes"], 2), (["trust", "--revoke"], 0), (["disable", "a"], 2)]
)
def test_commands_keep_to_their_folder_and_name_the_file_above(project, src, arguments, status):
    above = approve(project, a=hook())
    assert f"{above} is in force here too" in said(*arguments, cwd=src, status=status)
    assert (ProjectFile(project).status, stored()["local"]) == ("approved", {"a": hook()})


def test_trust_points_to_a_file_above_that_awaits_it(project, src):
    write_catalog(FILE, a=hook())
    assert f"awaits approval: pass --cwd {project}." in said("trust", "--yes", cwd=src, status=2)
    assert ProjectFile(project).status == "unapproved"


def test_a_new_file_does_not_displace_the_main_work_trees(project, tmp_path):
    linked = link_worktree(project, tmp_path / "linked")
    approve(project, a=hook("false"))
    assert "would take the place of" in said("init", cwd=linked, status=2)
    said("run", cwd=linked, input=CALL, status=1)


def test_an_edit_in_a_linked_worktree_counts_there_alone(project, tmp_path):
    approve(project, a=hook("false"))
    linked = link_worktree(project, tmp_path / "linked")
    said("disable", "a", cwd=linked)
    said("run", cwd=linked, input=CALL)
    said("run", input=CALL, status=1)


def test_no_choice_or_command_switches_off_a_managed_hook(tmp_path, managed):
    own = write_catalog(tmp_path / "own.json", rule=hook(), other=hook())
    assert "local/rule is ignored" in said("run", "--config", own, "--enable", "local/other", input=CALL, status=1)
    assert "No Hook is enabled" not in said("run", "--enable", "local/rule", input=CALL, status=1)
    assert f"is managed in {managed}" in said("disable", "rule", status=2)
    write_catalog(FILE, rule=hook())
    assert "local/rule is ignored" in said("trust", "--yes")
    assert "local/rule still runs" in said("disable", "rule")


def test_a_broken_managed_file_lets_nothing_pass(managed):
    managed.write_text("{")
    assert f"{managed}: line 1" in said("run", input=CALL, status=2)


def test_list_shows_what_is_managed_or_excluded(project, src, agent_dir, managed):
    home = write_catalog(agent_dir / "hookit.json", a=hook(), b=hook())
    write_catalog(FILE).write_text('{"exclude": ["local/a"]}')
    ProjectFile().approve()
    entries = reported("list", cwd=src)["entries"]
    assert [(each["file"], each["enabled"], each.get("managed"), each.get("excludedBy")) for each in entries] == [
        (str(managed), True, True, None),
        (str(home), False, None, str(project / FILE)),
        (str(home), True, None, None),
    ]
    shown = said("list", cwd=src)
    assert f"{managed} (managed)" in shown
    assert f"excluded by {project / FILE}" in shown
    assert "2 of 3 Hooks enabled" in shown
    assert "local/a is now on" in said("enable", "a")
    assert "3 of 3 Hooks enabled" in said("list", cwd=src)


def test_disabling_a_global_hook_in_a_project_points_to_exclude(project, src, agent_dir):
    write_catalog(agent_dir / "hookit.json", a=hook(), b=hook())
    approve(project)
    told = said("disable", "a", cwd=src)
    assert "acts everywhere" in told
    assert f'"exclude": ["local/a"] at the top of {project / FILE}' in told
    assert "exclude" not in said("disable", "b", "--global")


def test_only_a_loss_that_the_user_did_not_ask_for_is_told(agent_dir):
    write_catalog(agent_dir / "hookit.json", a=hook(), b=hook())
    said("list")
    write_catalog(agent_dir / "hookit.json", a=hook())
    said("disable", "a", "--global")
    (notice,) = reported("list")["notices"]
    assert notice.endswith(": local/b.")


def test_list_shows_a_hook_as_it_is_in_force(project):
    rule = {"description": "No", "match": {"writes": {"list": "generated"}}, "then": "block"}
    overrides = {"local/a": {"onFail": "ask", "except": "gen/keep"}}
    write_json(
        FILE, {"lists": {"generated": ["gen/**"]}, "roots": ["../lib"], "overrides": overrides, "local": {"a": rule}}
    )
    assert reported("list")["entries"][0]["unapproved"] is True
    said("trust", "--yes")
    (row,) = reported("list")["entries"]
    assert {key: row.get(key) for key in ("event", "match", "then", "onFail", "except", "roots", "unapproved")} == {
        "event": "tool_call",
        "match": {"writes": ["gen/**"]},
        "then": "ask",
        "onFail": "ask",
        "except": ["gen/keep"],
        "roots": [str(project.parent / "lib")],
        "unapproved": None,
    }
