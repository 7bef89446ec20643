"""A stage's inbox takes turns."""

import threading

from hookit_actors import Engine, Observer
from hookit_actors._actors.filter import Filter
from tests.support import CALL, catalog


def test_a_stage_takes_turns_between_groups_and_then_their_sessions(monkeypatch):
    entered, proceed, answered = threading.Event(), threading.Event(), []
    handle = Filter.handle

    def held(*arguments):
        entered.set()
        proceed.wait()
        handle(*arguments)

    class Order(Observer):
        def observe(self, record):
            answered.append(record.session_id)

    monkeypatch.setattr(Filter, "handle", held)
    with Engine(observers=[Order]) as engine:
        sessions = {name: engine.session(catalog(), id=name, group=name[0]) for name in ("x", "a1", "a2", "b")}
        submitted = [sessions["x"].submit(CALL)]
        entered.wait()
        submitted += [sessions[name].submit(CALL) for name in ("a1", "a1", "a1", "a2", "b", "b")]
        proceed.set()
        assert all(pending.result().passed for pending in submitted)
    assert answered == ["x", "a1", "b", "a2", "b", "a1", "a1"]
