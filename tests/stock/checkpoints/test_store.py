"""The store under faults: kills, a full disk, damage, and several users at once."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from hookit_actors.stock._checkpoints import restoring
from tests.stock.checkpoints.kit import SAVE, SCRIPT, bash
from tests.support import ROOT, catalog

PRELUDE = """
import os, random, resource, sys
from pathlib import Path
from tests.stock.checkpoints.kit import Project
project = Project(Path(sys.argv[1]), Path(sys.argv[2]))
"""
FULL_DISK = """
def fill():
    with open(project.state_file.with_name("filler"), "wb", buffering=0) as filler:
        try:
            while True:
                filler.write(bytes(4096))
        except OSError:
            return

project.write({"small": "1", "large": random.randbytes(5 * 2**20)})
assert "large (the disk is full)" in project.save("rm small large").reason
fill()
project.write({"later": "2"})
assert "no checkpoint" in project.save().notice
assert project.save("rm app.py; touch new").passed
assert not project.save("rm later").passed
project.delete("small")
project.write({"large": "stub", "src/cart.py": "ONLY COPY"})
project.undo(status=2)
os.unlink(project.state_file.with_name("filler"))
project.undo(status=1)
assert (project.read("small"), project.read("large"), project.read("src/cart.py")) == ("1", "stub", "ONLY COPY")
"""
FULL_PROJECT = """
project.write({"large": random.randbytes(3 * 2**20), "small": "1"})
project.save()
project.write({"large": "stub", "small": "2", "filler": bytes(3 * 2**20)})
assert "large: No space left" in project.undo(status=1)
assert sorted(os.listdir(project.path)) == ["filler", "large", "small"]
assert (project.read("large"), project.read("small")) == ("stub", "1")
"""
# As under a quota, the disk seems to have room, and a write fails all the same.
FAILING_WRITE = """
project.write({"small": "1", "large": random.randbytes(5 * 2**20)})
resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, resource.RLIM_INFINITY))
assert "large (the disk is full)" in project.save("rm small large").reason
project.delete("small")
project.undo()
assert project.read("small") == "1"
"""
BUSY_AGENT = """
for number in range(10):
    project.write({f"{sys.argv[3]}-{number}": f"{sys.argv[3]} {number}"})
    assert project.save().notice is None
"""


def command_for(script, project, *more):
    return [sys.executable, "-c", PRELUDE + script, project.path, project.state_file.parent, *more]


def on_a_small_disk(mount_point, command):
    unshare = ["unshare", "--user", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("no mount namespace can be made here")
    mount_point.mkdir(parents=True, exist_ok=True)
    script = 'mount -t tmpfs -o size=4m none "$0" && exec "$@"'
    subprocess.run([*unshare, "sh", "-c", script, mount_point, *command], cwd=ROOT, check=True)


def test_a_full_disk_under_the_store(project):
    on_a_small_disk(project.state_file.parent, command_for(FULL_DISK, project))


def test_a_full_disk_under_the_project(folder):
    on_a_small_disk(folder.path, command_for(FULL_PROJECT, folder))


def test_a_write_that_fails_halfway(project):
    subprocess.run(command_for(FAILING_WRITE, project), cwd=ROOT, check=True)


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize("what", ["save", "undo"])
def test_a_kill_at_any_step_loses_nothing(tmp_path, what):
    command = [sys.executable, "-m", "tests.stock.checkpoints.killing", what, tmp_path]
    steps = subprocess.check_output(command, cwd=ROOT, env={**os.environ, "TMPDIR": str(tmp_path)})
    assert int(steps) > 30


@pytest.mark.slow
def test_agents_and_threads_at_once(engine, project):
    session = engine.session(catalog(save=SAVE), cwd=project.path)
    with contextlib.ExitStack() as stack:
        agents = [
            stack.enter_context(subprocess.Popen(command_for(BUSY_AGENT, project, each), cwd=ROOT)) for each in "ab"
        ]
        while any(agent.poll() is None for agent in agents):
            assert all(each.result().passed for each in [session.submit(bash(SCRIPT)) for _ in range(3)])
    assert [agent.returncode for agent in agents] == [0, 0]
    session.evaluate(bash(SCRIPT))
    before = project.tree()
    project.delete(*before)
    command = command_for('project.hookit("undo", "--yes", sys.argv[3])', project, project.latest())
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda _: subprocess.run(command, cwd=ROOT, check=True), range(2)))
    assert project.tree() == before


def test_a_file_that_changes_during_an_undo_is_not_replaced(project, monkeypatch):
    project.save()
    project.write({"app.py": "stub"})
    write = restoring._write
    monkeypatch.setattr(restoring, "_write", lambda *given: [project.write({"app.py": "LATE WORK"}), write(*given)])
    assert "changed just now" in project.undo(status=1)
    assert project.read("app.py") == "LATE WORK"


def test_an_engine_goes_on_after_the_store_is_cleared(engine, project):
    project.write({"a": "1"})
    session = engine.session(catalog(save=SAVE), cwd=project.path)
    session.evaluate(bash(SCRIPT))
    project.hookit("checkpoints", "--clear", "--yes")
    assert project.stored() == b""
    session.evaluate(bash(SCRIPT))
    project.delete("a")
    project.undo()
    assert project.read("a") == "1"


def test_only_the_user_can_read_it(engine, project):
    mask = os.umask(0)
    try:
        engine.session(catalog(save=SAVE), cwd=project.path).evaluate(bash(SCRIPT))
    finally:
        os.umask(mask)
    assert {path.stat().st_mode & 0o077 for path in (project.store.parent, *project.store.parent.rglob("*"))} == {0}


def test_damaged_content_is_never_put_back(project):
    project.write({"a": "CONTENT"})
    project.save()
    database = project.store / "checkpoints.sqlite"
    database.write_bytes(database.read_bytes().replace(b"CONTENT", b"GARBAGE"))
    project.write({"a": "stub"})
    assert "missing or damaged" in project.undo(status=1)
    assert project.read("a") == "stub"


def test_a_damaged_store_is_set_aside(project):
    project.write({"a": "CONTENT"})
    project.save()
    (project.store / "checkpoints.sqlite").write_bytes(b"?" * 16 + project.stored()[16:])
    assert "damaged" in project.undo(status=2)
    project.write({"a": "LATER"})
    assert "were damaged" in project.save().notice
    project.delete("a")
    project.undo()
    assert project.read("a") == "LATER"
    assert b"CONTENT" in project.stored()


def test_a_later_releases_store_is_left_alone(project):
    project.save()
    with contextlib.closing(sqlite3.connect(project.store / "checkpoints.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 2")
    before = project.stored()
    assert "needs a later hookit-actors" in project.save().notice
    assert project.stored() == before
