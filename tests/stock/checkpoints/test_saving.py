"""What saving reads, writes and costs."""

import contextlib
import os
import random
import sqlite3
import subprocess
import sys
import tracemalloc

from hookit_actors.stock._checkpoints import calls, saving
from hookit_actors.stock._deadline import Deadline
from tests.support import until

MIB = 2**20


def test_the_same_content_is_stored_once(project):
    content = random.randbytes(4 * MIB)
    project.write({"a": content, "b": content})
    project.save()
    project.write({"a": content[:-1] + b"!"})
    project.save()
    assert 4 * MIB < len(project.stored()) < 5 * MIB


def test_an_unchanged_file_is_not_read_again_and_a_disguised_change_is(project, monkeypatch):
    project.write({"same": "1", "disguised": "OLD"})
    status = (project / "disguised").stat()
    until(lambda: saving._is_settled(status))
    project.save()
    project.write({"disguised": "NEW"})
    os.utime(project / "disguised", ns=(status.st_atime_ns, status.st_mtime_ns))
    read = []
    read_chunks = saving.read_chunks
    monkeypatch.setattr(saving, "read_chunks", lambda path, status: read.append(path) or read_chunks(path, status))
    project.save()
    assert read == [str(project / "disguised")]


def test_memory_does_not_grow_with_a_files_size(project):
    project.save()
    project.write({"large": random.randbytes(24 * MIB)})
    tracemalloc.start()
    project.save()
    project.delete("large")
    project.undo()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (project / "large").stat().st_size == 24 * MIB
    assert peak < 12 * MIB


def test_what_the_call_names_is_saved_first(project):
    project.write({"named": "N" * 900, "other": "O" * 800})
    decision = project.save("rm named; make", maxCheckpointMiB=0.001)
    assert decision.passed
    assert "other (too much for one checkpoint)" in decision.notice


def test_when_the_time_runs_out_what_has_been_read_is_kept(project, monkeypatch):
    project.write({"small": "1", "large": "x" * 1000})
    deadline = Deadline()
    monkeypatch.setattr(calls.BeforeCall, "_show_progress", lambda *_: deadline.cancel())
    assert "large (the time ran out)" in project.save("rm small large", deadline=deadline).reason
    project.delete("small", "large")
    project.undo(status=1)
    assert (project.read("small"), project.read("large")) == ("1", None)


def test_long_work_shows_progress(project, monkeypatch, caplog):
    monkeypatch.setattr(calls, "_PROGRESS_SECONDS", 0)
    monkeypatch.setattr("hookit_actors._cli.undo._PROGRESS_SECONDS", 0)
    project.write({"a": bytes(2 * MIB)})
    project.save()
    assert "Saving a checkpoint: 1 of 2 MiB." in caplog.messages
    project.delete("a")
    assert "Putting back: 0 of 1 files" in project.undo()


def test_the_hosts_lock_on_its_own_database_survives(project):
    with contextlib.closing(sqlite3.connect(project / "dev.db", isolation_level=None)) as host:
        host.executescript("CREATE TABLE orders (a); BEGIN EXCLUSIVE")
        project.save()
        script = "import sqlite3; sqlite3.connect('dev.db', timeout=0).execute('BEGIN EXCLUSIVE')"
        other = subprocess.run([sys.executable, "-c", script], cwd=project.path, capture_output=True, text=True)
    assert "locked" in other.stderr
    assert b"CREATE TABLE orders" in project.stored()
