"""The file: who can read it, how large it gets, and what happens when it is shared, damaged or cannot grow."""

import contextlib
import fcntl
import json
import os
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hookit_actors.stock import History
from hookit_actors.stock._history import database
from hookit_actors.stock._history.files import HistoryFiles
from hookit_actors.stock._history.reader import Reader
from tests.stock.history.kit import bash, blocked, commands, entries, on_disk, recorded
from tests.support import ROOT, hook, until

WRITER = """
import sys
from hookit_actors.stock import History
from tests.stock.history.kit import blocked

path, name, count = sys.argv[1:]
history = History(path)
print("ready", flush=True)
sys.stdin.read()
for number in range(int(count)):
    history.observe(blocked(f"{name} {number}"))
history.close()
"""
# A limit on the size of files makes writes fail as a full disk does, and needs no privileges.
FULL_DISK = """
import json, resource, sys, threading
from hookit_actors import Engine
from hookit_actors.stock import History
from tests.stock.history.kit import bash
from tests.support import catalog, hook

observed = threading.Semaphore(0)

class Watched(History):
    def observe(self, record):
        super().observe(record)
        observed.release()

def passes(command):
    outcome = session.evaluate(bash(command))
    observed.acquire()
    return outcome.passed

with Engine(observers=[lambda: Watched(sys.argv[1])]) as engine:
    session = engine.session(catalog(a=hook("false", filter={"command": "rm"}), b=hook()))
    passes("before")
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]), resource.RLIM_INFINITY))
    print(json.dumps([passes(word + "x" * 900) for word in ["rm", "ls"] * 20]))
    resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    passes("after")
"""


def sql(path, statement):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def start_writers(stack, path, names, count):
    """They all begin at the same moment."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-c", WRITER, path]
    writers = [stack.enter_context(subprocess.Popen([*command, name, str(count)], cwd=ROOT, **pipes)) for name in names]
    for writer in writers:
        stack.callback(writer.kill)
        assert writer.stdout.readline() == b"ready\n"
    for writer in writers:
        writer.stdin.close()
    return writers


@pytest.mark.parametrize("exists", [False, True])
def test_only_the_user_can_read_the_file_and_its_journal(path, history, exists):
    mask = os.umask(0)
    try:
        if exists:
            path.touch(0o666)
        history.observe(blocked("ls"))
    finally:
        os.umask(mask)
    modes = {each.name.removeprefix(path.name): each.stat().st_mode & 0o777 for each in path.parent.iterdir()}
    assert modes == dict.fromkeys(["", "-wal", "-shm", "-lock"], 0o600)


def test_sqlite_is_not_loaded_before_there_is_something_to_write(path):
    script = f"import sys, hookit_actors.stock as s; s.History({str(path)!r}).close(); print('sqlite3' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "False\n"


def test_old_entries_go_and_leave_no_trace(path):
    with contextlib.closing(History(path)) as history:
        history.observe(blocked("forgotten", started_at=time.time() - 7200))
        history.observe(blocked("recent", started_at=time.time() - 1800))
    assert b"forgotten" in on_disk(path)
    with contextlib.closing(History(path, max_age=3600)) as history:
        history.observe(blocked("new"))
    assert commands(path) == ["recent", "new"]
    assert sql(path, "SELECT count(*) FROM hooks") == [(2,)]
    assert b"forgotten" not in on_disk(path)


def test_the_oldest_go_when_the_file_is_full(path):
    with contextlib.closing(History(path, max_bytes=2**18)) as history:
        for number in range(1000):
            history.observe(blocked(f"{number} {'x' * 900}"))
        assert len(on_disk(path)) < 2**18 + 1.2 * 2**20
    kept = [int(command.split()[0]) for command in commands(path)]
    assert kept == list(range(kept[0], 1000))
    assert 0.8 * 2**18 < path.stat().st_size <= 2**18


@pytest.mark.parametrize("bounds", [{"max_age": 0}, {"max_age": float("nan")}, {"max_bytes": 64}])
def test_bounds_that_would_keep_nothing_are_refused(path, bounds):
    with pytest.raises(ValueError, match=next(iter(bounds))):
        History(path, **bounds)


@pytest.mark.parametrize("start", [None, b"not a database" * 100], ids=["new", "damaged"])
@pytest.mark.slow
def test_processes_that_write_at_once_lose_nothing(path, start):
    if start:
        path.write_bytes(start)
    with contextlib.ExitStack() as stack:
        writers = start_writers(stack, path, "abcd", 50)
        notices = b"".join(writer.stderr.read() for writer in writers)
    assert sorted(commands(path)) == sorted(f"{name} {number}" for name in "abcd" for number in range(50))
    assert len(notices.splitlines()) == (1 if start else 0)


def test_a_writer_that_is_killed_leaves_a_whole_file(path, history, caplog):
    with contextlib.ExitStack() as stack:
        start_writers(stack, path, "a", 10**9)
        until(lambda: len(entries(path)) > 50)
    history.observe(blocked("after"))
    assert commands(path)[-1] == "after"
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]
    assert not caplog.messages


@pytest.mark.parametrize("remove", [lambda path: HistoryFiles(path).clear(), os.unlink], ids=["cleared", "deleted"])
def test_writers_go_on_in_a_new_file(path, history, caplog, remove):
    with contextlib.closing(History(path)) as other:
        history.observe(blocked("forgotten"))
        other.observe(blocked("forgotten"))
        remove(path)
        history.observe(blocked("one"))
        other.observe(blocked("two"))
    history.observe(blocked("three"))
    assert commands(path) == ["one", "two", "three"]
    assert b"forgotten" not in on_disk(path)
    assert not caplog.messages


def test_clearing_disturbs_no_reader_and_no_writer(path):
    files = HistoryFiles(path)
    is_over = threading.Event()

    def read():
        while not is_over.is_set():
            Reader(files).agents()

    with contextlib.ExitStack() as stack:
        (writer,) = start_writers(stack, path, "a", 10**9)
        reading = stack.enter_context(ThreadPoolExecutor()).submit(read)
        stack.callback(is_over.set)
        for _ in range(50):
            until(path.exists)
            files.clear()
        writer.kill()
        assert writer.stderr.read() == b""
    reading.result()


def test_a_reader_keeps_in_place_a_history_that_is_made_just_as_it_looks(path, monkeypatch):
    files, connect = HistoryFiles(path), database.connect

    def connect_under_lock(file):
        with open(f"{path}-lock") as lock, pytest.raises(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return connect(file)

    def identity_after_first_write():
        del files.identity
        with contextlib.closing(History(path)) as history:
            history.observe(blocked("first"))
        monkeypatch.setattr(database, "connect", connect_under_lock)
        return files.identity()

    files.identity = identity_after_first_write
    assert Reader(files).agents() == []


@pytest.mark.parametrize("limit", [0, 150_000])
def test_a_full_disk_changes_no_decision_and_gives_one_notice(path, limit):
    command = [sys.executable, "-c", FULL_DISK, path, str(limit)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert json.loads(done.stdout) == [False, True] * 20
    (notice,) = done.stderr.splitlines()
    assert f"The history in {path} cannot be written: the disk is full" in notice
    assert [commands(path)[index] for index in (0, -1)] == ["before", "after"]


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"?" * len(data), lambda data: data[:5000], lambda data: data[:4096] + b"?" * (len(data) - 4096)],
    ids=["overwritten", "cut short", "bad pages"],
)
def test_a_damaged_file_is_set_aside_with_one_notice(path, history, caplog, damage):
    history.observe(blocked("before"))
    history.close()
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged)
    with recorded(path, a=hook("false", filter={"command": "rm"}), b=hook()) as session:
        assert [session.evaluate(bash(command)).passed for command in ("rm", "ls")] == [False, True]
    assert commands(path) == ["rm", "ls"]
    assert path.with_name(f"{path.name}-damaged").read_bytes() == damaged
    (notice,) = caplog.records
    assert f"{path}-damaged" in notice.getMessage()
    assert notice.session_id == "s"


@pytest.mark.parametrize(
    ("is_ours", "statement", "cause"),
    [(False, "CREATE TABLE notes (text)", "another program's"), (True, "PRAGMA user_version = 3", "version 3")],
)
def test_a_database_that_we_do_not_know_is_left_alone(path, history, caplog, is_ours, statement, cause):
    if is_ours:
        history.observe(blocked("before"))
        history.close()
    sql(path, statement)
    before = path.read_bytes()
    history.observe(blocked("one"))
    history.observe(blocked("two"))
    assert path.read_bytes() == before
    (notice,) = caplog.messages
    assert cause in notice


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_what_is_no_file_is_left_alone(path, history, caplog, make):
    make(path)
    history.observe(blocked("one"))
    assert not path.is_file()
    (notice,) = caplog.messages
    assert "not a regular file" in notice


def test_a_lock_that_is_never_released_is_waited_for_only_once(path, history, caplog, monkeypatch):
    monkeypatch.setattr(database, "_LOCK_TIMEOUT_SECONDS", 0.5)
    history.observe(blocked("before"))
    with contextlib.closing(sqlite3.connect(path)) as stopped:
        stopped.execute("BEGIN IMMEDIATE")
        for _ in range(300):  # Waiting each time would outlast the test's timeout.
            history.observe(blocked("lost"))
    history.observe(blocked("after"))
    assert commands(path) == ["before", "after"]
    (notice,) = caplog.messages
    assert "locked" in notice


def test_a_clock_that_jumps_ahead_drops_nothing_until_the_new_time_has_held(path, history, monkeypatch):
    start = time.time()
    history.observe(blocked("before"))
    for hours, kept in [(0, 2), (5, 3), (30, 3)]:
        monkeypatch.setattr("time.time", lambda hours=hours: start + (365 * 24 + hours) * 3600)
        history.observe(blocked("ahead"))
        assert len(commands(path)) == kept
    assert "before" not in commands(path)


def test_a_damaged_file_expires_as_its_entries_would_have(path, history):
    history.observe(blocked("two days ago"))
    history.close()
    sql(path, f"UPDATE evaluations SET time = time - {2 * 86400}")
    for name, days in (("damaged", 40), ("damaged-wal", 40), ("damaged-2", 20)):
        path.with_name(f"{path.name}-{name}").touch()
        os.utime(f"{path}-{name}", (0, time.time() - days * 86400))
    history.observe(blocked("now"))
    assert [each.name for each in path.parent.glob("*-damaged*")] == [f"{path.name}-damaged-2"]


def test_each_damaged_file_is_kept_until_the_history_is_cleared(path, history):
    for command in ("first", "second", "third"):
        history.observe(blocked(command))
        history.close()
        path.write_bytes(b"?" * 16 + path.read_bytes()[16:])
    assert b"first" in path.with_name(f"{path.name}-damaged").read_bytes()
    assert b"second" in path.with_name(f"{path.name}-damaged-2").read_bytes()
    HistoryFiles(path).clear()
    assert on_disk(path) == b""
