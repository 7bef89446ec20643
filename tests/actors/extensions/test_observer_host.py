"""Observers."""

import pytest

from hookit_actors import Engine
from hookit_actors._process import workers
from tests.actors.extensions.kit import Gated
from tests.support import CALL, catalog, hook, until


def test_a_full_observer_drops_and_counts():
    observer, entries = Gated(), catalog(a=hook("exit 0"))
    with Engine(observers=[lambda: observer]) as engine:
        session = engine.session(entries, id="s", group="g")
        outcomes = [session.evaluate(CALL) for _ in range(5)]
        assert all(outcomes)
        observer.gate.set()
    assert [record.outcome for record in observer.records] == outcomes[:3]
    assert (engine.stats().dropped, engine.stats().observer_errors) == (2, 3)
    record = observer.records[0]
    assert (record.session_id, record.group, record.event, record.catalog_digest) == ("s", "g", CALL, entries.digest)
    assert record.duration > record.queued > 0


def test_a_full_audit_trail_fails_new_events_closed_and_loses_none_that_ran(tmp_path):
    observer = Gated("fail")
    with Engine(observers=[lambda: observer]) as engine:
        session = engine.session(catalog(a=hook("until test -e go; do sleep 0.01; done", timeout=60)), cwd=tmp_path)
        running = [session.submit(CALL) for _ in range(5)]
        (tmp_path / "go").touch()
        assert all(pending.result() for pending in running)
        assert "observer Gated is full" in session.evaluate(CALL).native.reason
        observer.gate.set()
        until(lambda: engine.stats().inboxes["observer Gated"] == 0)
        assert session.evaluate(CALL).passed
    assert [record.outcome.passed for record in observer.records] == [True] * 6


@pytest.mark.slow
def test_an_observer_can_redact_until_the_engine_has_closed(monkeypatch):
    monkeypatch.setattr(workers, "_RUN_CPU_SECONDS", 6)  # As on a busy machine, it takes longer than a stuck one gets.
    observer, cleaned = Gated(), []
    texts = ["a hunter2", "b" * 2_000_000 + " hunter3", "x" + "a" * 50 + "!"]
    observer.observe = lambda record: cleaned.extend(map(record.redact, texts))
    with Engine(observers=[lambda: observer]) as engine:
        engine.session(catalog(a=hook(None, "tool_result", redact=["hunter\\d", "x(a+)+$"]))).evaluate(CALL)
    assert [text and text[-12:] for text in cleaned] == ["a [redacted]", "b [redacted]", None]


@pytest.mark.slow
def test_a_closing_engine_gives_up_on_a_stuck_observer(caplog):
    observer = Gated()
    with Engine(observers=[lambda: observer]) as engine:
        engine.session(catalog(a=hook())).evaluate(CALL)
    observer.gate.set()
    assert "observer Gated is stuck; 1 Records were not observed." in caplog.text
