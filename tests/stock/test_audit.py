import json
import os

import pytest

from hookit_actors import Engine, Event, Outcome
from hookit_actors.stock import AuditLog
from hookit_actors.testing import make_record
from tests.stock.kit import LOUD, SECRET
from tests.support import CALL, catalog, hook, until


def entries(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_the_audit_log_is_private_and_holds_no_payloads_unless_asked(tmp_path):
    plain, full = tmp_path / "plain", tmp_path / "full"
    plain.touch(0o644)
    with Engine(observers=[lambda: AuditLog(plain), lambda: AuditLog(full, payloads=True)]) as engine:
        outcome = engine.session(LOUD, id="s", group="g").evaluate(SECRET)
    (entry,) = entries(plain)
    expected = {"session": "s", "group": "g", "event": "tool_result", "outcome": "patch", "toolName": "read"}
    assert entry.items() >= expected.items()
    assert (entry["results"], entry["catalog"]) == (outcome.to_dict()["results"], LOUD.digest)
    assert "SECRET" not in plain.read_text()
    assert [path.stat().st_mode & 0o777 for path in (plain, full)] == [0o600] * 2
    payloads = entries(full)[0]["payloads"]
    assert (Event.from_dict(payloads["event"]), Outcome.from_dict(payloads["outcome"])) == (SECRET, outcome)


@pytest.mark.parametrize(
    ("left", "kept"),
    [
        ('{"version":1}\n{"version":1,"ts":"20', ['{"version":1}']),
        ('{"version":1}\n{"version":1,"x":"' + "x" * 200_000, ['{"version":1}']),
        ('{"ver', []),
        ('{"version":1}', ['{"version":1}']),
        ("someone's notes", ["someone's notes"]),
    ],
    ids=["torn", "long", "only", "whole", "foreign"],
)
def test_half_a_line_is_cut_and_nothing_else(tmp_path, left, kept):
    (tmp_path / "log").write_text(left)
    log = AuditLog(tmp_path / "log")
    log.observe(make_record())
    log.close()
    *before, last = (tmp_path / "log").read_text().splitlines()
    assert (before, json.loads(last)["outcome"]) == (kept, "pass")


def test_a_log_that_cannot_be_made_private_is_closed(tmp_path, monkeypatch):
    opened = []

    def refuse(fd, _mode):
        opened.append(fd)
        raise PermissionError

    monkeypatch.setattr(os, "fchmod", refuse)
    with pytest.raises(PermissionError):
        AuditLog(tmp_path / "log")
    with pytest.raises(OSError, match="Bad file descriptor"):
        os.fstat(*opened)


def test_a_full_disk_stops_new_events_and_loses_no_record(tmp_path, monkeypatch):
    write, full = os.write, True

    def write_until_full(fd, data):
        if full and bytes(data[:11]) == b'{"version":':
            write(fd, data[:20])
            raise OSError(28, "No space left on device")
        return write(fd, data)

    monkeypatch.setattr(os, "write", write_until_full)
    monkeypatch.setattr(AuditLog, "capacity", 2)
    with Engine(observers=[lambda: AuditLog(tmp_path / "log")]) as engine:
        session = engine.session(catalog())
        assert [session.evaluate(CALL).passed for _ in range(3)] == [True, True, False]
        until((tmp_path / "log").read_bytes)
        full = False
    assert len(entries(tmp_path / "log")) == 2


def test_the_audit_log_tells_policies_apart_and_records_who_was_asked(tmp_path):
    own, house = catalog(a=hook("false", onFail="ask"), b=hook("false", onFail="log")), catalog(rule=hook())
    with Engine(observers=[lambda: AuditLog(tmp_path / "log")]) as engine:
        engine.session(own).evaluate(CALL)
        session = engine.session(own, required=house, id="s")
        session.evaluate(CALL, context={"extra": {"request": "r1"}})
        session.record_answer(CALL, approved=True, by="ada")
    alone, required, answer = entries(tmp_path / "log")
    assert (alone["catalog"], "required" in alone, required["required"]) == (own.digest, False, house.digest)
    assert (required["ask"], required["extra"], required["results"][2]["enforced"]) == (True, {"request": "r1"}, False)
    expected = {"event": "answer", "session": "s", "toolCallId": "c1", "approved": True, "by": "ada"}
    assert answer.items() >= expected.items()
