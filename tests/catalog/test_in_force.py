"""Which project files count in a folder, and noticing that something has changed."""

import json
import os
import pickle
import shutil

import pytest

from hookit_actors import Catalog, ProjectFile
from hookit_actors._catalog.in_force import load_in_force
from hookit_actors._model.entries import own_project
from tests.catalog.kit import approve, git, link_worktree
from tests.support import ROOT, hook, write_catalog


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop/src/deep").mkdir(parents=True)
    return tmp_path / "shop"


def folders(cwd, **options):
    """Each enabled Hook's name, with the folder that it runs in."""
    hooks = load_in_force(cwd, **options).catalog.enabled_hooks()
    return [(each.ref.removeprefix("local/"), own_project(each)) for each in hooks]


def test_files_merge_from_the_outermost_down(shop, agent_dir):
    write_catalog(agent_dir / "hookit.json", mine=hook())
    approve(shop, a=hook(), b=hook())
    approve(shop / "src", c=hook(), a=hook())
    expected = [("mine", None), ("a", str(shop / "src")), ("b", str(shop)), ("c", str(shop / "src"))]
    assert folders(shop / "src/deep") == expected
    assert folders(shop / "src/deep", project_files=False) == [("mine", None)]
    assert Catalog.discover(shop / "src/deep") == load_in_force(shop / "src/deep").catalog
    assert list(Catalog.discover(shop / "src/deep", parents=False).entries) == ["local/mine"]


def test_a_file_above_is_found_by_its_approval(shop):
    approve(shop, a=hook())
    shutil.rmtree(shop / ".pi")
    assert folders(shop / "src") == [("a", str(shop))]
    assert f"`hookit trust --cwd {shop} --revoke`" in load_in_force(shop / "src").notices[0]


def test_a_file_above_that_awaits_approval_says_where_to_give_it(shop):
    write_catalog(shop / ".pi/hookit.json", a=hook())
    in_force = load_in_force(shop / "src")
    assert (dict(in_force.catalog.entries), in_force.awaiting_approval) == ({}, (str(shop),))
    assert f"`hookit trust --cwd {shop}`" in in_force.notices[0]
    left_out = load_in_force(shop / "src", project_files=False)
    assert (left_out.project_folders, left_out.awaiting_approval, left_out.notices) == ((str(shop),), (), ())


def test_a_global_file_in_a_pi_folder_awaits_no_approval(shop, monkeypatch):
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(shop / ".pi"))
    write_catalog(shop / ".pi/hookit.json", a=hook())
    assert (folders(shop / "src"), load_in_force(shop / "src").notices) == ([("a", None)], ())


def test_a_review_names_the_file_above(shop):
    above = approve(shop, a=hook())
    write_catalog(shop / "src/.pi/hookit.json", a=hook())
    review = ProjectFile(shop / "src").review()
    assert f"replaces the entry of {above}" in review
    assert f"{above} is in force here too" in review


def test_the_same_file_in_two_folders_is_two_catalogs(tmp_path):
    approve(tmp_path / "one", a=hook())
    approve(tmp_path / "two", a=hook())
    one, two = (Catalog.discover(tmp_path / name, parents=True) for name in ("one", "two"))
    assert len({one, two}) == 2
    again = pickle.loads(pickle.dumps(one))
    assert (again, own_project(again.entries["local/a"])) == (one, str(tmp_path / "one"))


def test_a_catalog_with_nothing_new_keeps_its_digest():
    digest = Catalog.load(ROOT / "tests/formats/hookit.json").digest
    assert digest in (ROOT / "tests/formats/audit.jsonl").read_text()


def test_the_project_is_the_top_of_the_work_tree(shop):
    assert load_in_force(shop / "src").project == str(shop / "src")
    git(shop, "init")
    assert load_in_force(shop / "src").project == str(shop)


@pytest.mark.parametrize("place", ["linked", "shop/trees/linked"])
def test_a_linked_worktree_is_under_the_main_approvals(tmp_path, shop, place):
    approve(shop, a=hook())
    approve(shop / "src", b=hook())
    linked = link_worktree(shop, tmp_path / place)
    assert folders(linked / "src") == [("a", str(linked)), ("b", str(linked / "src"))]
    in_force = load_in_force(linked / "src")
    assert (in_force.project, in_force.notices, in_force.awaiting_approval) == (str(linked), (), ())


def test_a_worktrees_own_file_counts_once_approved_there(tmp_path, shop):
    approve(shop, a=hook())
    linked = link_worktree(shop, tmp_path / "linked")
    write_catalog(linked / ".pi/hookit.json", b=hook())
    assert folders(linked) == [("a", str(linked))]
    assert "differs from the approved" in load_in_force(linked).notices[0]
    assert "local/a  (removed)" in ProjectFile(linked).review()
    ProjectFile(linked).approve()
    assert (folders(linked), folders(shop)) == ([("b", str(linked))], [("a", str(shop))])


def test_a_worktree_may_be_linked_by_relative_paths(tmp_path, shop):
    approve(shop, a=hook())
    linked = link_worktree(shop, tmp_path / "linked")
    (linked / ".git").write_text("gitdir: ../shop/.git/worktrees/linked\n")
    (shop / ".git/worktrees/linked/gitdir").write_text("../../../../linked/.git\n")
    assert folders(linked) == [("a", str(linked))]


@pytest.mark.parametrize("imitate", [shutil.copy, os.symlink, lambda _, path: os.mkfifo(path)])
def test_a_folder_that_the_main_repository_does_not_name_inherits_nothing(tmp_path, shop, imitate):
    approve(shop, a=hook())
    linked = link_worktree(shop, tmp_path / "linked")
    (tmp_path / "stranger").mkdir()
    imitate(linked / ".git", tmp_path / "stranger/.git")
    assert folders(tmp_path / "stranger") == []


def test_another_environment_stands_in_for_the_processes(tmp_path, shop, agent_dir):
    write_catalog(agent_dir / "hookit.json", ours=hook())
    write_catalog(tmp_path / "home/.pi/agent/hookit.json", theirs=hook())
    write_catalog(tmp_path / "home/other/hookit.json", other=hook())
    write_catalog(shop / "rules/a.json", rule=hook())
    home = {"HOME": str(tmp_path / "home")}
    assert folders(shop, environment=home) == [("theirs", None)]
    assert folders(shop, environment={**home, "PI_CODING_AGENT_DIR": "~/other"}) == [("other", None)]
    required = load_in_force(shop, environment={**home, "HOOKIT_MANAGED_DIR": "rules"}).required
    assert list(required.entries) == ["local/rule"]


def test_every_change_is_noticed(tmp_path, shop, agent_dir, monkeypatch):
    system = tmp_path / "etc"
    monkeypatch.setattr("hookit_actors._catalog.managed.SYSTEM_FOLDER", system)
    changes = [
        lambda: write_catalog(agent_dir / "hookit.json", g=hook()),
        lambda: write_catalog(agent_dir / "hookit.json", h=hook()),
        lambda: write_catalog(shop / ".pi/hookit.json", a=hook()),
        lambda: ProjectFile(shop).approve(),
        lambda: write_catalog(shop / ".pi/hookit.json", b=hook()),
        lambda: ProjectFile(shop).revoke(),
        lambda: git(shop, "init"),
        system.mkdir,
        lambda: write_catalog(system / "a.json", m=hook()),
        lambda: write_catalog(system / "a.json", n=hook()),
        (system / "a.json").unlink,
        (agent_dir / "hookit.json").unlink,
    ]
    for step, change in enumerate(changes):
        in_force = load_in_force(shop / "src")
        assert in_force.is_current(), step
        change()
        assert not in_force.is_current(), step


def test_ordinary_work_is_no_change_but_the_main_trees_approval_is(tmp_path, shop):
    linked = link_worktree(shop, tmp_path / "linked")
    in_main, in_linked = load_in_force(shop), load_in_force(linked)
    (shop / "notes.txt").touch()
    git(shop, "add", "--all")
    assert (in_main.is_current(), in_linked.is_current()) == (True, True)
    approve(shop, a=hook())
    assert not in_linked.is_current()


@pytest.mark.parametrize("lose", [lambda file: file.unlink(), lambda file: file.write_text("{}")])
def test_a_lost_global_hook_is_told_once(shop, agent_dir, lose):
    file = write_catalog(agent_dir / "hookit.json", guard=hook(), off=hook(default=False))
    assert load_in_force(shop).notices == ()
    lose(file)
    (notice,) = load_in_force(shop, remember=False).notices
    assert notice.endswith(": local/guard.")
    assert load_in_force(shop).notices == (notice,)
    assert load_in_force(shop).notices == ()


def test_the_stored_record_of_global_hooks_opens(shop, agent_dir):
    agent_dir.mkdir(parents=True)
    shutil.copy(ROOT / "tests/formats/hookit-last-enabled.json", agent_dir)
    assert load_in_force(shop).notices[0].endswith(": acme/policies/a, local/guard.")


def test_a_damaged_record_stops_nothing(shop, agent_dir):
    write_catalog(agent_dir / "hookit.json", guard=hook())
    record = agent_dir / "hookit-last-enabled.json"
    record.write_text("[")
    assert folders(shop) == [("guard", None)]
    assert json.loads(record.read_text()) == {"version": 1, "hooks": ["local/guard"]}
