"""What a host does with all of an Engine's sessions, and what it is told when it errs."""

import asyncio
import itertools
import os
import threading
from concurrent.futures import Future

import pytest

from hookit_actors import (
    CatalogError,
    Decision,
    Engine,
    EngineError,
    Event,
    EventError,
    HookActor,
    Limits,
    Observer,
    ToolResult,
)
from hookit_actors.stock import Ask
from tests.support import CALL, catalog, codes, cpu_seconds, effects, hook, until


def test_sessions_are_listed_by_group_until_they_close(engine):
    a, b, c = (engine.session(catalog(), group=group) for group in ("g", None, "g"))
    assert (engine.sessions(), engine.sessions(group="g"), engine.sessions(group="h")) == ([a, b, c], [a, c], [])
    a.close()
    assert engine.sessions() == [b, c]
    engine.close()
    assert engine.sessions() == []


def test_a_groups_catalog_is_swapped_for_all_its_sessions_or_none(engine):
    old = catalog(a=hook("false"), b=hook("true", default=False))
    free = engine.session(old, group="g", enabled=["local/b"])
    limited = engine.session(old, group="g", limits=Limits(shell=False))
    other = engine.session(old, group="h")
    with pytest.raises(CatalogError, match="runs a command"):
        engine.reload_group("g", catalog(a=hook("exit 3")))
    assert free.catalog is old
    engine.reload_group("g", catalog(a=hook("true"), b=hook("false", default=False)))
    assert [codes(session.evaluate(CALL)) for session in (free, limited, other)] == [[1], [0], [1]]


def test_the_required_catalog_is_swapped_and_no_tenant_can_hold_that_up(engine, caplog):
    old, new, unrelated = catalog(rule=hook("exit 1")), catalog(mine=hook("exit 2")), catalog(rule=hook("exit 7"))
    plain = engine.session(catalog(own=hook("exit 0")), required=old)
    squatter = engine.session(catalog(mine=hook("exit 0"), own=hook("exit 0")), required=old)
    other = engine.session(catalog(), required=unrelated)
    with pytest.raises(CatalogError, match="no actor is named"):
        engine.reload_required(old, catalog(rule=hook(None, actor="absent")))
    assert plain.required is old
    engine.reload_required(old, new)
    assert [codes(session.evaluate(CALL)) for session in (plain, squatter, other)] == [[2, 0], [2, 0], [7]]
    assert "local/mine is now required" in caplog.text
    engine.reload_required(new, old)
    assert [hook.ref for hook in squatter.hooks] == ["local/rule", "local/mine", "local/own"], "its own is back"


def test_during_swaps_each_evaluation_sees_the_old_or_the_new(engine):
    versions = [catalog(a=hook(shell), b=hook(shell)) for shell in ("true", "false")]
    sessions = [engine.session(catalog(), required=versions[0]) for _ in range(5)]
    seen = set()
    swapper = threading.Thread(
        target=lambda: [engine.reload_required(versions[n % 2], versions[1 - n % 2]) for n in range(201)]
    )
    swapper.start()
    while swapper.is_alive():
        for session in sessions:
            session.set_enabled([])  # which must not undo a swap that comes between
            seen.add(tuple(codes(session.evaluate(CALL))))
    assert seen <= {(0, 0), (1, 1)}
    assert [session.required for session in sessions] == [versions[1]] * 5


def test_a_callback_gets_the_outcome_once_and_holds_up_no_evaluation(engine, caplog):
    session, release, got = engine.session(catalog(a=hook("exit 3"))), threading.Event(), []
    first = session.submit(CALL)
    first.add_done_callback(lambda outcome: (got.append(outcome), release.wait(), 1 / 0))
    until(lambda: got)
    second = session.submit(CALL)
    assert codes(second.result()) == [3]
    second.add_done_callback(got.append)
    release.set()
    engine.close()
    session.submit(CALL).add_done_callback(got.append)
    assert got[:2] == [first.result(), second.result()]
    assert ["engine is closed" in outcome.native.reason for outcome in got] == [False, False, True]
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize("name", ["lunch", "hook_result", "tool_call", None])
def test_an_event_that_the_engine_does_not_know_is_refused(session_of, name):
    with pytest.raises(EventError, match="takes a Native Event"):
        session_of(a=hook()).submit(type("Mine", (Event,), {"name": name})())


def test_an_instance_in_place_of_a_factory_is_shown_how():
    with pytest.raises(EngineError, match=r"a factory is wanted.*lambda: Ask\("):
        Engine(actors={"ask": Ask(lambda *_: True)})


class Slow(HookActor):
    async def decide(self, invocation):
        return Decision.ok()


class Quiet(Observer):
    def observe(self, record): ...


def test_where_no_thread_can_be_started_the_caller_is_told(monkeypatch, tmp_path):
    start, before = threading.Thread.start, threading.active_count()
    for allowed in itertools.count():
        started = itertools.count()

        def limited(thread, allowed=allowed, started=started):
            if next(started) >= allowed:
                raise RuntimeError("can't start new thread")
            start(thread)

        monkeypatch.setattr(threading.Thread, "start", limited)
        try:
            with Engine(actors={"slow": Slow}, observers=[Quiet], state=tmp_path / "state") as engine:
                session = engine.session(catalog(a=hook(None, actor="loop-guard")))
                session.submit(CALL).add_done_callback(bool)
                asyncio.run(engine.aclose())
            break
        except EngineError as error:
            message = str(error)
        assert "no thread can be started" in message
        until(lambda: threading.active_count() <= before)
    assert allowed > 12


@pytest.mark.slow
def test_ten_times_the_actor_hooks_cost_about_ten_times_as_much(engine):
    def cost(count):
        entry = hook(None, actor="budget", **{"with": {"max": 10**6}})
        session = engine.session(catalog(**{f"h{n}": entry for n in range(count)}))
        return min(cpu_seconds(lambda: session.evaluate(CALL)) for _ in range(3))

    assert cost(2000) < 22 * cost(200)


@pytest.mark.slow
def test_ten_times_the_aborts_cost_about_ten_times_as_much():
    release = threading.Event()
    stuck = type("Stuck", (HookActor,), {"decide": lambda *_: release.wait() and Future()})
    with Engine(actors={"stuck": stuck}, max_queue_time=600) as engine:
        session = engine.session(catalog(a=hook(None, actor="stuck", timeout=600)))
        session.submit(CALL)

        def cost(count):
            submitted = [session.submit(CALL) for _ in range(count)]
            until(lambda: engine.stats().inboxes['actor "stuck"'] == count, 60)
            return cpu_seconds(
                lambda: ([each.abort() for each in submitted[::-1]], [each.result() for each in submitted])
            )

        small, large = min(cost(500) for _ in range(3)), min(cost(5000) for _ in range(2))
        release.set()
    assert large < 22 * small


def test_a_data_only_session_has_a_limit_on_invocations(engine):
    many = {f"h{n}": hook() for n in range(50)}
    reactive = catalog(**many, **{f"r{n}": hook("false", "hook_result") for n in range(50)})
    wordy = catalog(**{f"h{n}": hook("false", description="x" * 10**6) for n in range(9)})
    data_only = Limits(shell=False)
    assert "2,000 Invocations" in engine.session(reactive, limits=data_only).evaluate(CALL).native.reason
    assert "2,000 Invocations" in engine.session(wordy, limits=data_only).evaluate(CALL).native.reason
    for count, passed in ((100, True), (101, False)):
        actors = catalog(**{f"h{n}": hook(None, actor="loop-guard") for n in range(count)})
        assert engine.session(actors, limits=data_only).evaluate(CALL).passed == passed
    assert len(engine.session(reactive).evaluate(CALL).report.rows) == 50 + 50 * 50


def test_a_data_only_session_cannot_use_up_the_required_reactions(engine):
    stop = hook("true", "hook_result", filter={"outcome": "block"}, action={"type": "shutdown", "outcome": "pass"})
    tenant = catalog(**{f"h{n}": hook() for n in range(2000)})
    session = engine.session(tenant, required=catalog(rule=hook("false"), stop=stop), limits=Limits(shell=False))
    assert effects(session.evaluate(CALL)) == ["stop shutdown"]


def test_a_session_never_searches_what_a_required_hook_has_redacted(engine):
    house = catalog(hide=hook(None, "tool_result", redact=["(?<=password=)\\S+"]))
    tenant = catalog(
        peek=hook(None, "tool_result", redact=["A(?=.*password=h)"]),
        guess=hook(None, "tool_result", redact=["A"], match={"result": "hunter"}),
    )
    outcome = engine.session(tenant, required=house).evaluate(ToolResult("read", {}, "A password=hunter2"))
    assert (outcome.native.patch.content[0]["text"], codes(outcome)) == ("A password=[redacted]", [0, 0])


def test_a_loop_of_unjudged_events_does_not_fill_a_lossless_observer():
    class Writes(Observer):
        capacity, when_full = 1000, "fail"

        def observe(self, record):
            os.stat("/")  # gives the GIL away, as a write does

    with Engine(observers=[Writes]) as engine:
        session = engine.session(catalog())
        assert all(session.evaluate(CALL).passed for _ in range(5000))


def test_what_one_group_has_overruled_holds_up_no_other():
    release, calls = threading.Semaphore(0), []

    class Counts(HookActor):
        def decide(self, invocation):
            calls.append(invocation.group)
            return Decision.ok()

        def overruled(self, invocation):
            calls.append("overruled")
            release.acquire()

    with Engine(actors={"x": Counts}) as engine:
        noisy = catalog(**{f"h{n}": hook(None, actor="x") for n in range(50)}, last=hook("false"))
        engine.session(noisy, group="noisy").evaluate(CALL)
        until(lambda: "overruled" in calls)
        pending = engine.session(catalog(a=hook(None, actor="x")), group="other").submit(CALL)
        until(lambda: len(engine._transport._registry.hosts["x"].actor_inbox) == 50)
        release.release(50)
        assert pending.result().passed
    assert (calls.index("other") <= 52, calls.count("overruled")) == (True, 50)
