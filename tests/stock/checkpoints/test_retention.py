"""How long checkpoints are kept, and what goes first."""

import random
import time

import pytest

from tests.stock.checkpoints.kit import Project

MIB = 2**20


@pytest.fixture
def on_day(monkeypatch):
    start = time.time()
    return lambda day: monkeypatch.setattr("time.time", lambda: start + day * 86400)


def test_they_go_after_a_week_in_idle_projects_too(project, tmp_path, on_day):
    idle = Project(tmp_path / "idle", project.state_file.parent)
    for each in (project, idle):
        each.write({"gone": "FORGOTTEN", "kept": "KEPT"})
        each.save()
        each.delete("gone")
    for day in range(1, 10):
        on_day(day)
        project.save()
        if day == 6:
            assert b"FORGOTTEN" in project.stored()
    assert (b"FORGOTTEN" in project.stored(), b"KEPT" in project.stored(), idle.stored()) == (False, True, b"")
    assert len(project.checkpoints()) == 8


def test_a_clock_that_jumps_ahead_destroys_nothing(project, on_day):
    project.write({"gone": "1"})
    project.save()
    project.delete("gone")
    for day in (365, 365.1, 0.5):
        on_day(day)
        project.save()
    project.undo("gone")
    assert project.read("gone") == "1"


def test_older_versions_go_first_and_a_deleted_files_last_copy_last(project):
    deleted = random.randbytes(MIB)
    project.write({"deleted": deleted})
    project.save(maxProjectMiB=4)
    project.delete("deleted")
    for _ in range(6):
        project.write({"busy": random.randbytes(MIB)})
        project.save(maxProjectMiB=4)
        assert len(project.stored()) < 4 * MIB
    assert "dropped to make room" in project.undo(project.checkpoints()[-2]["id"], status=1)
    project.undo("deleted")
    assert (project / "deleted").read_bytes() == deleted


def test_a_large_file_that_keeps_changing_does_not_push_out_a_small_ones_earlier_text(project):
    project.write({"notes.md": "MINE"})
    project.save(maxProjectMiB=5)
    project.write({"notes.md": ""})
    for _ in range(10):
        project.write({"weights": random.randbytes(900_000)})
        project.save(maxProjectMiB=5)
    project.undo("notes.md")
    assert project.read("notes.md") == "MINE"


def test_the_limit_in_all_takes_from_other_projects_in_the_same_order(project, tmp_path):
    other = Project(tmp_path / "other", project.state_file.parent)
    other.write({"deleted": random.randbytes(MIB), "busy": random.randbytes(2 * MIB)})
    other.save()
    other.delete("deleted")
    other.write({"busy": "short"})
    other.save()
    project.write({"a": random.randbytes(2 * MIB)})
    project.save(maxTotalMiB=4)
    assert len(project.stored()) + len(other.stored()) < 4 * MIB
    other.undo("deleted")
    assert (other / "deleted").stat().st_size == MIB


def test_unnamed_bulk_pushes_out_neither_earlier_work_nor_small_edits(project):
    project.write({"deleted": "1"})
    project.save(maxProjectMiB=4)
    project.delete("deleted")
    project.write({f"video-{number}": random.randbytes(MIB // 2) for number in range(10)})
    assert "too much for one checkpoint" in project.save(maxProjectMiB=4).notice
    project.write({"edit": "2"})
    project.save(maxProjectMiB=4)
    project.delete("edit")
    project.undo("edit")
    project.undo("deleted")
    assert (project.read("deleted"), project.read("edit")) == ("1", "2")
