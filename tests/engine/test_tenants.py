"""No session harms another."""

import os
import threading

import attrs
import pytest

from hookit_actors import AgentEnd, Catalog, CatalogError, Engine, EngineError, Limits, ToolCall
from tests.support import CALL, catalog, children, codes, effects, hook, until

STUCK = catalog(a=hook("exec sleep 60", timeout=60))
QUICK = catalog(a=hook("exit 0"))
GATED = catalog(a=hook('until test -e go; do sleep 0.01; done; echo "$PI_SESSION_ID" >> log', timeout=60))


def test_required_hooks_come_first_and_stay(engine):
    house = catalog(rule=hook("exit 9"), optional=hook("false", default=False))
    session = engine.session(catalog(own=hook("exit 1")), required=house, limits=Limits(timeout=5))
    assert codes(session.evaluate(CALL)) == [9, 1]
    session.set_enabled([])
    session.reload(catalog())
    assert codes(session.evaluate(CALL)) == [9]
    clash = catalog(rule=hook(default=False))
    for attempt in (lambda: session.reload(clash), lambda: engine.session(clash, required=house)):
        with pytest.raises(CatalogError, match="local/rule: is the reference of a required Hook"):
            attempt()


def test_a_tenant_may_use_starter_hooks_that_are_required(engine):
    force_push = ToolCall("bash", {"command": "git push --force"})
    ref = "hookit/starter/no-force-push"
    house = Catalog.from_dict({"use": [ref]})
    group = engine.group("acme", Catalog.from_dict({"use": ["hookit/starter/careful"]}), required=house)
    session = group.session()
    assert [hook.ref for hook in session.hooks].count(ref) == 1
    session.set_enabled([])
    assert [result.hook_ref for result in session.evaluate(force_push).results] == [ref]
    group.reload(required=catalog())
    assert not group.session().evaluate(force_push).passed
    edited = Catalog.from_dict({"repos": ["hookit/starter"], "hookit/starter": {"no-force-push": hook()}})
    with pytest.raises(CatalogError, match="no-force-push: is the reference of a required Hook"):
        engine.session(edited, required=house)


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        (hook("ls", timeout=1, default=False), "runs a command"),
        (hook("false", when="ls", timeout=1), "runs a command"),
        (hook(None, actor="ask", timeout=1), '"ask" is not among'),
        (hook(None, actor="loop-guard"), "5 s is more than this session's limit of 2 s"),
    ],
)
def test_limits_refuse_a_catalog_at_open_and_at_reload(engine, entry, says):
    limits = Limits(shell=False, actors=["loop-guard"], timeout=2)
    good = catalog(a=hook("false", when="true"), b=hook(None, actor="loop-guard", timeout=2))
    session = engine.session(good, limits=limits, required=catalog(house=hook("exit 0")))
    engine.session(catalog(a=entry))  # admitted without limits, which must not be remembered for them
    for attempt in (session.reload, lambda bad: engine.session(bad, limits=limits)):
        with pytest.raises(CatalogError, match=says):
            attempt(catalog(a=entry))
    assert codes(session.evaluate(CALL)) == [0, 1, 0]


def test_stuck_commands_of_one_group_leave_slots_for_others():
    with Engine(max_commands=16) as engine:
        stuck = [engine.session(STUCK, group="noisy").submit(CALL) for _ in range(50)]
        until(lambda: engine.stats().queued_commands == 42)
        assert engine.stats().running_commands == 8
        stuck += [engine.session(STUCK, group="noisy too").submit(CALL) for _ in range(50)]
        until(lambda: engine.stats().queued_commands == 86)
        assert engine.session(QUICK).evaluate(CALL).passed
        assert not any(pending.done() for pending in stuck)
    assert {code for pending in stuck for code in codes(pending.result(0))} == {"aborted"}


def test_one_session_leaves_room_in_its_group():
    with Engine(max_commands=16, max_pending=40) as engine:
        greedy = engine.session(STUCK, group="g")
        submitted = [greedy.submit(CALL) for _ in range(30)]
        assert [pending.done() for pending in submitted] == [False] * 15 + [True] * 15
        assert "max_pending" in submitted[-1].result().native.reason
        assert engine.session(QUICK, group="g").evaluate(CALL).passed
        assert engine.stats().refused == 15


def test_groups_take_turns_and_then_their_sessions(tmp_path):
    with Engine(max_commands=1) as engine:
        sessions = {id_: engine.session(GATED, id=id_, group=id_[0], cwd=tmp_path) for id_ in ("x", "a1", "a2", "b")}
        submitted = []
        for id_ in ("x", "a1", "a1", "a1", "a2", "b", "b"):
            submitted.append(sessions[id_].submit(CALL))
            until(lambda: (s := engine.stats()).running_commands + s.queued_commands == len(submitted))
        (tmp_path / "go").touch()
        assert all(pending.result().passed for pending in submitted)
    assert (tmp_path / "log").read_text().split() == ["x", "a1", "b", "a2", "b", "a1", "a1"]


def test_queue_time_is_capped_and_not_charged_to_the_timeout():
    with Engine(max_commands=1, max_queue_time=0.05) as engine:
        engine.session(STUCK).submit(CALL)
        until(lambda: engine.stats().running_commands)
        outcome = engine.session(catalog(a=hook(":"), b=hook(), c=hook(":"))).evaluate(CALL)
        assert codes(outcome) == ["not-started", 0, "not-started"]
        assert "max_queue_time" in outcome.native.reason
    with Engine(max_commands=1) as engine:
        engine.session(catalog(a=hook("sleep 1.5"))).submit(CALL)
        until(lambda: engine.stats().running_commands)
        assert engine.session(catalog(a=hook(":", timeout=1))).evaluate(CALL).passed


def test_runaway_patterns_of_one_group_hold_up_no_other(engine):
    risky = catalog(a=hook("false", filter={"x": "^(a+)+$"}))
    runaways = [engine.session(risky, group="g").submit(ToolCall("t", {"x": "a" * 50 + "!"})) for _ in range(40)]
    until(lambda: engine.stats().running_searches == 3)
    assert codes(engine.session(risky).evaluate(ToolCall("t", {"x": "a" * 50}))) == [1]
    assert sum(pending.done() for pending in runaways) < 20
    for pending in runaways:
        pending.abort()
    assert {code for pending in runaways for code in codes(pending.result())} <= {"aborted", "timeout"}
    engine.close()
    assert children(os.getpid(), " worker_process ") == []


def test_huge_events_of_one_group_hold_up_no_other(engine):
    reader = catalog(a=hook("cat", stdin=True, timeout=60))
    huge = ToolCall("t", {"items": [{"n": n} for n in range(200_000)]})
    writing = [engine.session(reader, group="g").submit(huge) for _ in range(10)]
    assert engine.session(reader).evaluate(ToolCall("t", {"text": "x" * 300_000})).passed
    assert not any(pending.done() for pending in writing)


def test_an_idle_session_has_no_thread_and_ids_are_unique(engine):
    threads = threading.active_count()
    sessions = [engine.session(QUICK, id=str(n)) for n in range(1000)]
    assert threading.active_count() <= threads
    with pytest.raises(EngineError, match="already open"):
        engine.session(QUICK, id="7")
    sessions[7].close()
    assert "session is closed" in sessions[7].evaluate(CALL).native.reason
    assert engine.session(QUICK, id="7").evaluate(CALL).passed
    sessions[7].close()
    assert engine.stats().sessions == 1000


def test_closing_a_session_aborts_its_evaluations_only(engine):
    first, second = engine.session(STUCK), engine.session(STUCK)
    pending, other = first.submit(CALL), second.submit(CALL)
    first.close()
    assert codes(pending.result()) == ["aborted"]
    assert not other.done()


def test_close_waits_for_the_grace_then_aborts(engine):
    session = engine.session(catalog(a=hook("sleep 0.1"), end=hook("false", "agent_end")))
    brief, stuck = session.submit(CALL), engine.session(STUCK).submit(CALL)
    engine.close(grace=2)
    assert (codes(brief.result(0)), codes(stuck.result(0))) == ([0], ["aborted"])
    assert "engine is closed" in session.evaluate(CALL).native.reason
    assert effects(session.evaluate(AgentEnd())) == ["present"]
    with pytest.raises(EngineError, match="closed"):
        engine.session(QUICK)


def test_stats(engine):
    session = engine.session(catalog(a=hook("sleep 60", timeout=0.01)))
    session.evaluate(CALL)
    session.evaluate(AgentEnd())
    stats = engine.stats()
    assert (stats.outcomes, stats.timeouts, stats.pending, stats.faults) == ({"block": 1, "pass": 1}, 1, 0, 0)
    assert {"Filter", "Precondition", "Shell", "Aggregator", "Reaction"} <= set(stats.inboxes)
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        stats.pending = 1


@pytest.mark.parametrize(
    "options",
    [{"max_commands": 0}, {"max_pending": "9"}, {"max_queue_time": -1}, {"base_env": {"A": 1}}, {"actors": []}],
)
def test_bad_options_are_named(options):
    with pytest.raises(EngineError, match=next(iter(options))):
        Engine(**options)


def test_the_spawners_of_a_busy_time_end_after_it(engine, tmp_path, monkeypatch):
    monkeypatch.setattr("hookit_actors._process.commands._IDLE_SECONDS", 0.05)
    monkeypatch.setattr("hookit_actors._process.commands._MAX_SPAWNERS", 2)
    assert engine.session(QUICK).evaluate(CALL).passed
    submitted = [engine.session(GATED, cwd=tmp_path).submit(CALL) for _ in range(20)]
    until(lambda: len(children(os.getpid(), " spawner ")) == 2)
    (tmp_path / "go").touch()
    assert all(pending.result().passed for pending in submitted)
    until(lambda: len(children(os.getpid(), " spawner ")) == 1)
    assert (engine.session(QUICK).evaluate(CALL).passed, engine.stats().restarts) == (True, 0)
