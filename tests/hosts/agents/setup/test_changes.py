"""`setup` changes nothing about a file but our entries, and one agent's trouble stops no other's set-up."""

import os

import pytest

from hookit_actors.hosts.agents._setup.changes import CannotEdit, FileChange
from tests.hosts.agents.kit import Caller

STRANGER = 54321
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


def owner(path):
    return path.stat().st_uid, path.stat().st_gid


@needs_root
def test_a_file_keeps_its_owner_group_and_mode(tmp_path):
    path = tmp_path / "settings.json"
    path.write_text("old")
    path.chmod(0o640)
    os.chown(path, STRANGER, STRANGER + 1)
    FileChange(path, "old", "new").apply()
    assert (path.read_text(), owner(path), path.stat().st_mode & 0o777) == ("new", (STRANGER, STRANGER + 1), 0o640)


@needs_root
def test_what_root_makes_in_a_users_home_is_that_users(tmp_path):
    os.chown(tmp_path, STRANGER, STRANGER)
    FileChange(tmp_path / "a/b/new.json", None, "new").apply()
    assert [owner(path) for path in tmp_path.rglob("*")] == [(STRANGER, STRANGER)] * 3


@needs_root
def test_a_file_whose_owner_cannot_be_copied_is_written_in_place(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    path = tmp_path / "settings.json"
    path.write_text("old and long")
    os.chown(path, STRANGER, STRANGER)
    monkeypatch.setattr(os, "chown", refuse)
    FileChange(path, "old and long", "new").apply()
    assert (path.read_text(), owner(path), list(tmp_path.iterdir())) == ("new", (STRANGER, STRANGER), [path])


@needs_root
def test_the_file_in_which_codex_keeps_its_trust_keeps_its_owner(machine):
    config = machine.home / ".codex/config.toml"
    config.parent.mkdir()
    config.write_text("# Mine.\n")
    os.chown(config, STRANGER, STRANGER)
    machine.set_up("codex")
    assert ("trusted_hash" in config.read_text(), owner(config)) == (True, (STRANGER, STRANGER))


@pytest.mark.parametrize("before", [None, "old"])
def test_another_writer_is_noticed_until_just_before_the_rename(tmp_path, monkeypatch, before):
    path = tmp_path / "settings.json"
    if before:
        path.write_text(before)
    monkeypatch.setattr(os, "fsync", lambda _: path.write_text("theirs"))
    with pytest.raises(CannotEdit, match="has changed meanwhile"):
        FileChange(path, before, "ours").apply()
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("settings.json", "theirs")]


@pytest.mark.parametrize(
    ("dangling", "status", "guarded"),
    [(".claude/skills", 0, ["claude", "gemini"]), (".claude", 1, ["gemini"])],
)
def test_a_folder_that_cannot_be_made_stops_nothing_else(tmp_path, dangling, status, guarded):
    (tmp_path / dangling).parent.mkdir(exist_ok=True)
    (tmp_path / dangling).symlink_to(tmp_path / "not-checked-out/folder")
    done = Caller(tmp_path, tmp_path).hookit("setup", "claude", "gemini", "--yes")
    assert done.returncode == status
    assert dangling in done.stderr
    assert "Traceback" not in done.stderr
    assert [name for name in ("claude", "gemini") if (tmp_path / f".{name}/settings.json").exists()] == guarded
