"""What is counted and timed for each Evaluation."""

import json
import threading
import time

from hookit_actors import Engine, Observer, ToolCall
from hookit_actors._actors.filter import Filter
from hookit_actors.stock import AuditLog
from tests.support import CALL, catalog, hook


class Keep(Observer):
    def __init__(self, records):
        self.observe = records.append

    def observe(self, record):
        raise NotImplementedError


def test_a_question_and_a_change_are_not_counted_as_blocks(engine, session_of):
    for entry in (hook("false"), hook("false", onFail="ask"), hook("echo '{\"a\": 1}'", output="input")):
        session_of(a=entry).evaluate(CALL)
    assert engine.stats().outcomes == {"block": 1, "ask": 1, "changed": 1}


def test_the_wait_for_a_busy_stage_counts_as_queued(monkeypatch):
    records, is_held, go_on = [], threading.Event(), threading.Event()
    handle = Filter.handle
    monkeypatch.setattr(Filter, "handle", lambda *given: is_held.set() or (go_on.wait() and handle(*given)))
    with Engine(observers=[lambda: Keep(records)]) as engine:
        session = engine.session(catalog(a=hook()))
        first = session.submit(CALL)
        is_held.wait()
        second = session.submit(ToolCall("second", {}))
        time.sleep(0.05)  # the wait that is measured
        go_on.set()
        assert (first.result().passed, second.result().passed) == (True, True)
    (record,) = [each for each in records if each.event.tool_name == "second"]
    assert 0.05 <= record.queued <= record.duration


def test_each_hook_that_was_tried_has_its_time(tmp_path):
    entries = {
        "runs": hook("sleep 0.05"),
        "declines": hook(when="sleep 0.05; false"),
        "misses": hook(filter={"command": "^ls.+"}),
        "other": hook(event="turn_end"),
    }
    with Engine(observers=[lambda: AuditLog(tmp_path / "audit")]) as engine:
        engine.session(catalog(**entries)).evaluate(CALL)
    times = json.loads((tmp_path / "audit").read_text())["hookMs"]
    assert times.keys() == {"local/runs", "local/declines", "local/misses"}
    assert min(times["local/runs"], times["local/declines"]) >= 50
