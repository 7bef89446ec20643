"""The inbox that all actors share, and what we need of pykka's private parts."""

import threading

import pykka
from pykka._envelope import Envelope

from hookit_actors import Engine
from hookit_actors._actors.filter import Filter
from tests.support import CALL, catalog, hook


def test_pykka_still_has_the_private_parts_that_base_uses():
    assert callable(pykka.Actor._actor_loop)
    assert "_create_actor_inbox" in pykka.Actor.__abstractmethods__
    assert Envelope("text").message == "text"


def test_a_stage_takes_turns_between_groups_and_then_their_sessions(monkeypatch):
    entered, proceed, handled = threading.Event(), threading.Event(), []
    handle = Filter.handle

    def held(stage, message, pending):
        entered.set()
        proceed.wait()
        handled.append(pending.session.id)
        return handle(stage, message, pending)

    monkeypatch.setattr(Filter, "handle", held)
    monkeypatch.setattr("hookit_actors._engine.local._filter_count", lambda: 1)
    with Engine() as engine:
        sessions = {name: engine.session(catalog(a=hook()), id=name, group=name[0]) for name in ("x", "a1", "a2", "b")}
        submitted = [sessions["x"].submit(CALL)]
        entered.wait()
        submitted += [sessions[name].submit(CALL) for name in ("a1", "a1", "a1", "a2", "b", "b")]
        proceed.set()
        assert all(pending.result().passed for pending in submitted)
    assert handled == ["x", "a1", "b", "a2", "b", "a1", "a1"]


def test_sessions_spread_evenly_over_the_filters_whatever_happens_between_their_openings(monkeypatch):
    handle, stages = Filter.handle, []
    monkeypatch.setattr(Filter, "handle", lambda stage, *more: stages.append(stage) or handle(stage, *more))
    monkeypatch.setattr("hookit_actors._engine.local._filter_count", lambda: 2)
    with Engine() as engine:
        for _ in range(6):
            assert engine.session(catalog(a=hook())).evaluate(CALL).passed
    assert [stages.count(stage) for stage in set(stages)] == [3, 3]
