"""What a checkpoint holds, in each kind of project."""

import os
import re
import time

import pytest

from hookit_actors import ToolCall
from hookit_actors.stock import _disk, _paths
from hookit_actors.stock._checkpoints.calls import SessionNotes
from tests.stock.checkpoints.kit import Project, tree

ODD_NAMES = ["a b", "-rf", "line\nbreak", 'q"uote\\', "é😀", "\udcff", "*", ":(top)x", "1 .M", "…", "\x1b[2J"]


def comes_back(project, *names):
    before = project.tree()
    project.delete(*names)
    project.undo()
    return project.tree() == before


def test_uncommitted_files_come_back_and_a_clean_one_is_not_copied(project):
    project.write({"src/cart.py": "EDITED", "notes/a": "NOTE", ".env": "A=1", "data/x/y.csv": "1", "empty": ""})
    (project / "notes/a").chmod(0o755)
    (project / ".env").chmod(0o600)
    (project / "link").symlink_to("nowhere")
    assert project.save().notice is None
    assert b"COMMITTED" not in project.stored()
    assert comes_back(project, "src", "notes", ".env", "data", "empty", "link", "app.py")
    assert (project / ".env").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("is_committed", [False, True])
def test_odd_names(tmp_path, agent_dir, is_committed):
    project = Project(tmp_path / 'a: "b"\n\udcff', agent_dir)
    project.commit()
    project.write(dict.fromkeys(ODD_NAMES, "x"))
    if is_committed:
        project.commit()
    assert project.save().notice is None
    project.delete(*ODD_NAMES)
    assert project.undo().replace("\n", "").isprintable()
    assert sorted(project.tree()) == sorted(ODD_NAMES)


def test_what_can_be_built_again_is_never_saved(project):
    built = ["node_modules/a/b.js", "web/.venv/x", "src/__pycache__/a.pyc", "build/out", "data/.cache/x"]
    project.write({**dict.fromkeys(built, "BUILT"), "dist/by-hand": "KEPT"})
    assert project.save().notice is None
    assert project.save("rm -rf node_modules/a build web data").passed
    assert b"BUILT" not in project.stored()
    assert b"KEPT" in project.stored()


def test_a_folder_that_is_only_named_like_build_output_is_saved(project):
    project.commit({".gitignore": "*.csv\ndata/\ndist/*\n", "study/target/README": "tracked"})
    project.write({"study/target/a.csv": "1", "coverage/b.csv": "2", "data/target/c": "3"})
    project.write({"dist/a.js": "BUILT", "dist/deep/b.js": "BUILT"})
    project.save()
    assert b"BUILT" not in project.stored()
    assert comes_back(project, "study", "coverage", "data")


@pytest.mark.parametrize("command", ["make", "rm -r data"])
def test_large_build_output_in_an_ignored_folder_does_not_crowd_out_the_rest(project, command):
    project.write({"data/mine": "ONLY COPY", **{f"data/Pods/{name}": "BUILT" for name in "abc"}})
    assert project.save(command, maxFolderFiles=2).passed
    assert (b"ONLY COPY" in project.stored(), b"BUILT" in project.stored()) == (True, False)


def test_a_folder_with_tracked_files_is_no_cache_whatever_its_name(project):
    project.commit({"to[o]ls/venv/a.py": "tracked"})
    project.write({"to[o]ls/venv/new.py": "ONLY COPY", "venv/b.py": "BUILT"})
    project.save()
    assert b"BUILT" not in project.stored()
    assert comes_back(project, "to[o]ls")


def test_a_wildcard_may_name_what_the_call_itself_has_made(project):
    project.write({"mine.txt": "ONLY COPY", "out/other": ""})
    project.save("cp app.py out/mine.txt && cp out/* .")
    assert comes_back(project, "mine.txt")


def test_a_deleted_work_tree_comes_back_as_one_by_the_command_that_the_notice_gives(project):
    project.git("worktree", "add", "trees/w", "-b", "topic")
    project.write({"trees/w/mine": "ONLY COPY"})
    project.memory = SessionNotes(time.time() + 60)
    notice = project.save("rm -rf trees").notice
    project.delete("trees")
    (command,) = re.findall("`hookit undo (.*?)`", notice)
    project.undo(*command.split())
    assert project.read("trees/w/mine") == "ONLY COPY"
    assert project.git("branch", "--show-current", cwd="trees/w") == "topic"


def test_the_list_can_be_changed(project):
    project.write({"build/out": "WANTED", "vendor/a": "UNWANTED"})
    project.save(skip=["vendor/"], skipIfIgnored=["!build"])
    assert (b"WANTED" in project.stored(), b"UNWANTED" in project.stored()) == (True, False)


@pytest.mark.parametrize("limit", [{"maxFolderFiles": 2}, {"maxFolderMiB": 0.00001}])
def test_a_large_ignored_folder_is_saved_only_if_it_is_named(project, limit):
    project.write({"data/a": "DATA-A", "data/b": "DATA-B", "data/c": "DATA-C", ".env": "A=1"})
    assert "do not cover data (" in project.save(**limit).notice
    assert project.save(**limit).notice is None
    assert (b"DATA" in project.stored(), b"A=1" in project.stored()) == (False, True)
    project.save("rm data/a; make", **limit)
    assert (b"DATA-A" in project.stored(), b"DATA-B" in project.stored()) == (True, False)
    project.save("rm -r data", **limit)
    assert comes_back(project, "data")


def test_a_large_ignored_file_does_not_crowd_out_its_neighbours(project):
    project.write({"dump.db": "x" * 2000, ".env": "A=1"})
    assert "dump.db (too large)" in project.save(maxFolderMiB=0.001).notice
    assert b"A=1" in project.stored()


def test_a_file_tool_saves_only_its_file(project):
    project.write({"a": "FIRST", "b": "SECOND"})
    (project / "link").symlink_to("a")
    project.save(ToolCall("write", {"path": "link", "content": "stub"}))
    assert b"SECOND" not in project.stored()
    project.write({"a": "stub", "b": "stub", "app.py": "stub", "new": "x"})
    project.undo("--remove-new")
    assert [project.read(name) for name in ("a", "b", "app.py", "new")] == ["FIRST", "stub", "stub", "x"]


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_to_overlook(project, mark):
    project.save()
    project.git("update-index", mark, "app.py")
    project.write({"app.py": "HIDDEN"})
    project.save()
    assert comes_back(project, "app.py")


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_stays_sparse(project, index):
    project.commit({"other/a": "x"})
    project.git("sparse-checkout", "set", "--cone", index, "src")
    project.write({"src/cart.py": "EDITED"})
    assert project.save().notice is None
    assert comes_back(project, "src")


def test_staged_content_that_neither_head_nor_the_file_has(project):
    project.write({"app.py": "STAGED"})
    project.git("add", "app.py")
    project.write({"app.py": "EDITED"})
    project.save()
    saved = project.latest()
    project.git("reset", "--hard")
    project.git("gc", "--prune=now")
    assert "--staged" in project.undo()
    assert project.read("app.py") == "EDITED"
    project.undo(saved, "--staged")
    assert (project.read("app.py"), project.git("diff", "--cached")) == ("STAGED", "")


def test_a_repository_with_no_commit(folder):
    folder.git("init", "-q")
    folder.write({"a": "1", "b": "2"})
    folder.git("add", "a")
    assert folder.save().notice is None
    assert comes_back(folder, "a", "b")


@pytest.mark.parametrize("setup", [["init", "--object-format=sha256"], ["config", "core.splitIndex", "true"]])
def test_other_forms_of_repository(folder, setup):
    folder.git("init", "-q", *setup[1:] if setup[0] == "init" else ())
    folder.git(*setup)
    folder.commit({"a": "COMMITTED"})
    folder.git("checkout", "--detach")
    assert folder.save().notice is None
    assert b"COMMITTED" not in folder.stored()
    assert comes_back(folder, "a")


def test_a_conflict_that_is_half_resolved(project):
    project.git("checkout", "-b", "other")
    project.commit({"app.py": "THEIRS"})
    project.git("checkout", "main")
    project.commit({"app.py": "OURS"})
    with pytest.raises(Exception, match="merge"):
        project.git("merge", "other")
    project.write({"app.py": "RESOLVED"})
    project.save()
    project.git("merge", "--abort")
    project.undo()
    assert project.read("app.py") == "RESOLVED"


def test_a_folder_that_is_no_repository(folder):
    folder.write({"a": "1", "small/b": "2", **{f"many/{number}": "" for number in range(5)}})
    assert "do not cover many (" in folder.save(maxFolderFiles=3).notice
    folder.write({"a": "stub"})
    folder.delete("small", "many")
    assert "Cannot be brought back" in folder.undo(status=1)
    assert folder.tree() == {"a": (b"1", False), "small/b": (b"2", False)}


def test_with_no_git_the_files_are_copied(project):
    assert "git is not installed" in project.save(env={"PATH": "."}).notice
    assert comes_back(project, "app.py", "src")


@pytest.mark.parametrize("ignored", ["", "*"])
def test_a_project_inside_a_larger_repository(project, agent_dir, ignored):
    project.write({".gitignore": ignored, "inner/a": "INNER", "outer": "OUTER"})
    inner = Project(project / "inner", agent_dir)
    inner.save()
    assert b"OUTER" not in inner.stored()
    project.write({"inner/a": "stub", "app.py": "stub"})
    inner.undo()
    assert (project.read("inner/a"), project.read("app.py")) == ("INNER", "stub")


def test_a_submodule(project, tmp_path, agent_dir):
    library = Project(tmp_path / "library", agent_dir)
    library.commit({"clean": "CLEAN", "edited": "1"})
    project.git("submodule", "add", library.path, "lib")
    project.commit()
    project.write({"lib/edited": "2", "lib/new": "3"})
    project.save("rm lib/edited")
    assert comes_back(project, "lib/edited")
    project.save()
    assert b"CLEAN" not in project.stored()
    assert comes_back(project, "lib")
    assert project.git("status", "--short", cwd="lib") == "M edited\n?? new"


def test_a_nested_repository_comes_back_with_its_history(project):
    project.commit({"tool/a": "1"}, cwd="tool")
    project.git("gc", cwd="tool")
    project.save("rm tool/a")
    assert comes_back(project, "tool/a")
    project.save()
    before = tree(project / "tool", with_git=True)
    assert comes_back(project, "tool")
    assert tree(project / "tool", with_git=True) == before
    assert project.git("log", "--format=%s", cwd="tool") == "change"


def test_a_linked_work_tree_as_the_project(project, tmp_path, agent_dir):
    project.git("worktree", "add", tmp_path / "linked")
    linked = Project(tmp_path / "linked", agent_dir)
    linked.write({"a": "1"})
    linked.save()
    project.git("worktree", "remove", "--force", linked.path)
    linked.undo()
    assert (linked.read("a"), linked.read("app.py")) == ("1", "COMMITTED")


def test_nothing_outside_the_project_is_saved(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/a").write_text("OUTSIDE")
    (project / "link").symlink_to(tmp_path / "outside")
    for command in ("make", "rm ../outside/a", "rm -r link/", "echo > link/a", "rm -r .."):
        project.save(command)
    assert b"OUTSIDE" not in project.stored()


def test_in_the_home_only_what_is_named_is_saved(agent_dir):
    home = Project(agent_dir.parents[1], agent_dir)
    home.write({"a": "NAMED", "b": "UNNAMED"})
    assert "only the files that a call names" in home.save().notice
    home.save("rm a; make")
    assert (b"NAMED" in home.stored(), b"UNNAMED" in home.stored()) == (True, False)


def test_a_store_inside_the_project_is_not_saved_in_itself(project):
    project.write({".gitignore": "!*"})
    embedded = Project(project.path, project / "state")
    for _ in range(2):
        embedded.save()
    assert b"checkpoints.sqlite" not in embedded.stored()


def test_a_pipe_is_not_opened(folder):
    os.mkfifo(folder / "pipe")
    assert folder.save().notice is None


def test_a_name_in_another_case_is_spelled_as_the_volume_has_it(tmp_path, monkeypatch):
    (tmp_path / "Notes.md").touch()
    exists = _disk.exists
    monkeypatch.setattr(_disk, "exists", lambda path: path.lower().endswith("notes.md") or exists(path))
    assert _paths.real_location(f"{tmp_path}/NOTES.MD") == f"{tmp_path}/Notes.md"


def test_an_ignored_folder_that_has_taken_a_tracked_files_name(project):
    project.commit({"data": "FILE"})
    project.delete("data")
    project.write({"data/a": "1"})
    project.save()
    assert comes_back(project, "data")
