"""The store of stopped calls and allowances."""

import json
import time

import pytest

from hookit_actors import EngineError
from hookit_actors._model.state import StateKey
from hookit_actors._state.file import StateFile
from hookit_actors.hosts._core.allowances import Allowance, AllowanceStore, allowance_for
from tests.support import ROOT

PROJECT = "/srv/shop"
SAMPLE_TIME = 1_800_000_000


def store_of_sample(path, **changes):
    file = StateFile(path)
    for row in json.loads((ROOT / "tests/formats/allowance-rows.json").read_text()):
        with file.open(StateKey(*row["key"])) as values:
            values.update(row["value"] | changes)
    return AllowanceStore(path)


def test_the_stored_format(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: SAMPLE_TIME)
    store = store_of_sample(tmp_path / "state.sqlite")
    (call,) = store.stopped_calls(PROJECT)
    assert (call.id, call.folder, call.is_since_prompt, call.stopped_at) == ("3f9a", PROJECT, True, SAMPLE_TIME)
    assert store.allowances(PROJECT) == [
        allowance_for(call, by="me", session="codex:s"),
        Allowance(text="bash: sudo ls", hooks=("local/b",), digest=None, by=None, expires_at=SAMPLE_TIME + 7200),
    ]


@pytest.mark.parametrize(("hours", "counts"), [(0.9, (2, 1)), (1.1, (1, 1)), (2.1, (0, 1)), (24.1, (0, 0))])
def test_everything_expires(tmp_path, monkeypatch, hours, counts):
    monkeypatch.setattr(time, "time", lambda: SAMPLE_TIME + hours * 3600)
    store = store_of_sample(tmp_path / "state.sqlite")
    assert (len(store.allowances(PROJECT)), len(store.stopped_calls(PROJECT))) == counts


def test_a_later_releases_rows_are_neither_used_nor_changed(tmp_path):
    store = store_of_sample(tmp_path / "state.sqlite", version=2)
    for use in (store.revoke, store.allowances):
        with pytest.raises(EngineError, match="later release"):
            use(PROJECT)
