"""Undo must never be the accident."""

import contextlib
import os
import shlex
import sqlite3
import subprocess
import sys

import pytest

from tests.stock.checkpoints.kit import tree


def sql(path, statement):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


@pytest.mark.parametrize("name", [".env", ".pi/hookit.json", ".claude/settings.json"])
def test_a_changed_ignored_file_or_hook_file_is_only_listed_unless_it_is_named(project, name):
    project.write({name: "OLD"})
    project.save()
    project.write({name: "NEW"})
    for arguments in ([], ["."]):
        assert name in project.undo(*arguments)
    assert project.read(name) == "NEW"
    project.undo(name)
    assert project.read(name) == "OLD"


@pytest.mark.parametrize("name", ["dev.db", "not-ignored.sqlite"])
def test_a_database_and_its_journal_go_back_together_or_not_at_all(project, name):
    sql(project / name, "CREATE TABLE first (a)")
    project.write({f"{name}-journal": ""})
    project.save()
    sql(project / name, "CREATE TABLE second (a)")
    project.write({f"{name}-wal": ""})
    damaged = project.tree()
    project.undo("--remove-new")
    assert project.tree() == damaged
    project.undo(name)
    assert not (project / f"{name}-wal").exists()
    assert sql(project / name, "SELECT name FROM sqlite_master") == [("first",)]


@pytest.mark.parametrize("first_rows", ["in the log", "in the file"])
def test_a_change_that_is_only_in_a_databases_log_counts(project, first_rows):
    def commit_and_die(statement):
        script = "import os, sqlite3, sys; c = sqlite3.connect('dev.db'); c.executescript(sys.argv[1]); os._exit(0)"
        subprocess.run([sys.executable, "-c", script, statement], cwd=project.path, check=True)

    sql(project / "dev.db", "PRAGMA journal_mode = WAL")
    sql(project / "dev.db", "CREATE TABLE t (a)")
    project.save()
    if first_rows == "in the log":
        commit_and_die("INSERT INTO t VALUES (1)")
    else:
        sql(project / "dev.db", "INSERT INTO t VALUES (1)")
    project.save()
    commit_and_die("DELETE FROM t")
    assert "dev.db" in project.undo(project.latest())
    project.undo("dev.db")
    assert sql(project / "dev.db", "SELECT * FROM t") == [(1,)]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_what_root_puts_back_stays_its_owners(folder):
    folder.write({"changed": "1", "gone/deep": "2", "gone/private": "3"})
    (folder / "gone/private").chmod(0o600)
    os.chown(folder.path, 1001, 1001)
    os.chown(folder / "changed", 1002, 1002)
    folder.save()
    folder.write({"changed": "stub"})
    folder.delete("gone")
    folder.undo()
    assert [(folder / name).stat().st_uid for name in ("changed", "gone", "gone/deep")] == [1002, 1001, 1001]
    assert (folder / "gone/private").stat().st_uid == 0


@pytest.mark.parametrize("command", ["sh cleanup.sh", "rm -r keys shared"])
def test_a_private_folder_comes_back_private(project, command):
    project.write({"keys/deep/mine": "1", "shared/team/plan": "2", "shared/open/notes": "3"})
    (project / "keys").chmod(0o700)
    (project / "shared/team").chmod(0o750)
    folders = [project / name for name in ("keys", "keys/deep", "shared", "shared/team", "shared/open")]
    before = [oct(folder.stat().st_mode) for folder in folders]
    project.save(command)
    project.delete("keys", "shared")
    project.undo()
    assert [oct(folder.stat().st_mode) for folder in folders] == before


@pytest.mark.parametrize(("before", "expected"), [(0o700, 0o600), (0o750, 0o640), (0o755, 0o644)])
def test_a_file_stays_private_although_its_folder_was_made_again_for_all(project, before, expected):
    project.write({"keys/deep/mine": "1"})
    (project / "keys/deep/mine").chmod(0o644)
    (project / "keys").chmod(before)
    project.save()
    project.delete("keys")
    (project / "keys").mkdir()
    (project / "keys").chmod(0o755)
    project.undo()
    assert (project.read("keys/deep/mine"), (project / "keys/deep/mine").stat().st_mode & 0o777) == ("1", expected)


def test_a_private_project_comes_back_private(folder):
    folder.write({"notes": "1"})
    folder.path.chmod(0o700)
    folder.save()
    folder.delete(".")
    folder.undo()
    assert (folder.read("notes"), folder.path.stat().st_mode & 0o777) == ("1", 0o700)


def test_a_private_file_that_is_taken_from_git_stays_private(project):
    (project / "app.py").chmod(0o600)
    project.save()
    project.write({"app.py": "stub"})
    project.undo()
    assert (project.read("app.py"), (project / "app.py").stat().st_mode & 0o777) == ("COMMITTED", 0o600)


def test_one_branchs_files_are_not_written_over_anothers(project):
    first = project.git("rev-parse", "HEAD")
    project.git("checkout", "-b", "other")
    project.delete("src")
    project.commit({"app.py": "OTHER", "theirs": "x"})
    project.git("checkout", "main")
    project.save()
    project.git("checkout", "other")
    before = tree(project.path, with_git=True)
    assert f"HEAD has moved from {first[:10]}" in project.undo("--remove-new")
    assert tree(project.path, with_git=True) == before
    project.undo("app.py")
    assert (project.read("app.py"), project.git("branch", "--show-current")) == ("COMMITTED", "other")


def test_nor_in_a_nested_repository(project):
    project.commit({"tool/a": "1"}, cwd="tool")
    project.save()
    project.commit({"tool/a": "2"}, cwd="tool")
    before = tree(project.path, with_git=True)
    assert "HEAD has moved" in project.undo("--remove-new")
    assert tree(project.path, with_git=True) == before


def test_another_work_tree_is_only_listed_unless_it_is_named(project):
    project.git("worktree", "add", ".claude/worktrees/x")
    project.write({".claude/worktrees/x/a": "OLD"})
    project.save()
    project.write({".claude/worktrees/x/a": "NEW", "app.py": "stub"})
    assert "another work tree" in project.undo()
    assert (project.read(".claude/worktrees/x/a"), project.read("app.py")) == ("NEW", "COMMITTED")
    project.undo(".claude/worktrees/x")
    assert project.read(".claude/worktrees/x/a") == "OLD"


def test_new_files_are_removed_only_on_request_and_only_where_there_was_none(project):
    project.write({"data/a": "1", "data/b": "2", "large": "x" * 2000, "node_modules/a": "1"})
    project.save(maxFolderFiles=1, maxFileMiB=0.001)
    kept = project.tree()
    project.write({"new/a": "1", "new.log": "1", "app.py": "stub"})
    project.commit({"clone/a": "1"}, cwd="clone")
    saved = project.latest()
    assert "new/a" in project.undo().partition("New, and left")[2]
    assert project.read("new/a") == "1"
    project.undo(saved, "--remove-new")
    assert project.tree() == {**kept, "clone/a": (b"1", False)}


def test_a_file_that_was_deleted_before_the_checkpoint_stays_deleted(project):
    project.delete("app.py")
    project.save()
    assert "Nothing to undo" in project.undo()


def test_what_cannot_be_saved_first_is_not_replaced(project):
    project.save(maxFileMiB=0.001)
    project.write({"app.py": "x" * 2000, "src/cart.py": "stub"})
    assert "app.py: what is there now could not be saved first" in project.undo(status=1)
    assert (project.read("app.py"), project.read("src/cart.py")) == ("x" * 2000, "CART")


def test_it_writes_through_no_link(project, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "cart.py").write_text("OUTSIDE")
    project.write({"src/new": "1", "a": "1", "b": "1"})
    project.save()
    saved, before = project.latest(), project.tree()
    project.delete("src", "a", "b")
    (project / "src").symlink_to(outside)
    (project / "a").symlink_to(outside / "cart.py")
    os.link(outside / "cart.py", project / "b")
    assert "in the way" in project.undo()
    project.undo(saved, "--remove-new")
    assert project.tree() == before
    assert tree(outside) == {"cart.py": (b"OUTSIDE", False)}


@pytest.mark.parametrize("how", ["attributes", "setting"])
def test_a_committed_file_comes_back_as_a_checkout_would_give_it(project, how):
    if how == "setting":
        project.git("config", "core.autocrlf", "true")
    project.commit({"src/.gitattributes": "*.bat eol=crlf\r\n" if how == "attributes" else "", "src/a.bat": "1\r\n"})
    project.write({"src/mixed.bat": "1\r\n2\n"})
    project.save()
    project.delete("src")
    project.undo()
    assert [(project / "src" / name).read_bytes() for name in ("a.bat", "mixed.bat")] == [b"1\r\n", b"1\r\n2\n"]


def test_a_filtered_file_is_listed_with_the_command_that_gives_it(project):
    for direction in ("clean", "smudge"):
        project.git("config", f"filter.rot.{direction}", "tr a-z n-za-m")
    project.write({".gitattributes": "*.txt filter=rot", "a b.txt": "plain"})
    os.utime(project / "a b.txt", (0, 10**9))  # Git reads a file again that is as new as the index.
    project.commit()
    project.save()
    project.delete("a b.txt")
    command = next(line for line in project.undo().splitlines() if line.startswith("  git "))
    assert project.read("a b.txt") is None
    subprocess.run(shlex.split(command), check=True)
    assert project.read("a b.txt") == "plain"


def test_a_project_that_is_gone(project):
    project.write({"notes/a": "1", "app.py": "EDITED"})
    project.save()
    project.delete("")
    assert "The committed files of" in project.undo(status=1)
    assert project.tree() == {"notes/a": (b"1", False), "app.py": (b"EDITED", False)}


def test_what_a_filter_staged_is_never_put_in_the_file(project):
    project.git("config", "filter.rot.clean", "tr a-z n-za-m")
    project.write({".gitattributes": "*.txt filter=rot", "a.txt": "staged"})
    project.git("add", "a.txt")
    project.write({"a.txt": "edited since"})
    assert "staged through a filter" in project.save().notice
    project.git("reset")
    project.undo("--staged")
    assert project.read("a.txt") == "edited since"
