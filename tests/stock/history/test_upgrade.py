"""The secrets that an earlier release stored go when its file is first opened."""

import contextlib
import json
import shutil
import sqlite3

import pytest

from tests.stock.history.kit import blocked, entries, on_disk
from tests.support import ROOT

SECRET = "q7Lm2Xw9Rt4Vb8Nc3Kd6"
PUSH = {"command": "git push https://bob:[redacted]@example.org/a.git"}


@pytest.fixture(autouse=True)
def old_file(path):
    shutil.copy(ROOT / "tests/formats/history-1.sqlite", path)
    push = json.dumps({"command": f"git push https://bob:{SECRET}@example.org/a.git"})
    write = json.dumps({"path": ".env", "content": f"A={SECRET}".ljust(1000) + "…"})
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE evaluations SET input = ?, changed_input = ?", (push, push))
        connection.execute("UPDATE evaluations SET input = ?, tool_name = 'write' WHERE id = 2", (write,))
    assert SECRET.encode() in on_disk(path)


@pytest.mark.parametrize("opener", ["reader", "writer"])
def test_the_first_to_open_it_cleans_it(path, history, opener):
    if opener == "reader":
        entries(path)
    else:
        history.observe(blocked("ls", started_at=0))
    assert SECRET.encode() not in on_disk(path)
    first, second = [entry for entry in entries(path) if entry.time > 1][:2]
    assert (first.input, first.changed_input) == (PUSH, PUSH)
    assert second.input == {"path": ".env", "content": "[over 1,000 characters]"}


def test_a_file_that_cannot_be_written_is_cleaned_as_it_is_read(path, monkeypatch):
    monkeypatch.setattr("hookit_actors.stock._history.database._LOCK_TIMEOUT_SECONDS", 0)
    with contextlib.closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert entries(path)[0].input == PUSH
    assert SECRET.encode() in on_disk(path)
