import asyncio
import queue
import threading
from concurrent.futures import Future

import pytest

from hookit_actors import Decision, Engine, HookActor, ToolCall
from tests.actors.extensions.kit import Gated
from tests.support import CALL, catalog, codes, effects, hook, rows, until


def actor_hook(**more):
    return hook(None, actor="x", **more)


def engine_with(decide, **methods):
    return Engine(actors={"x": type("X", (HookActor,), {"decide": decide, **methods})})


def test_an_actor_takes_the_shells_place(tmp_path):
    seen = []

    def decide(self, invocation):
        seen.append(invocation)
        return Decision.fail("Not today.", code=4)

    entries = catalog(
        a=hook("false"),
        b=actor_hook(action={"type": "interrupt", "outcome": "block", "code": 4}, **{"with": {"k": [1]}}),
        c=actor_hook(when="exit 1"),
        r=actor_hook(event="hook_result", filter={"code": 4}),
    )
    with engine_with(decide) as engine:
        outcome = engine.session(entries, id="s", group="g", cwd=tmp_path).evaluate(CALL, context={"model": "m"})
    assert (rows(outcome), effects(outcome)) == (
        ["a failed", "b failed", "b interrupt", "r failed <b"],
        ["b interrupt", "present"],
    )
    assert "Not today." in outcome.native.reason
    native, reactive = seen
    assert (native.event, native.session_id, native.group, native.cwd) == (CALL, "s", "g", str(tmp_path))
    assert (native.options, native.hook.ref, native.context.model) == ({"k": (1,)}, "local/b", "m")
    assert (native.id, native.earlier) == (outcome.results[1].invocation_id, outcome.results[:1])
    assert (reactive.event.hook_ref, reactive.earlier) == ("local/b", ())


def failed(error):
    future = Future()
    future.set_exception(error)
    return future


def raising(error):
    raise error


MISHAPS = [
    lambda: raising(ValueError(CALL.input["command"] * 3)),
    lambda: raising(SystemExit()),
    lambda: raising(asyncio.CancelledError()),
    lambda: True,
    lambda: None,
    lambda: Decision.fail("no", code=0),
    lambda: failed(KeyboardInterrupt()),
    lambda: (future := Future(), future.cancel())[0],
]


@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_mishap_gives_null_and_keeps_the_state(caplog, asynchronous):
    def decide(self, invocation):
        self.calls = getattr(self, "calls", 0) + 1
        return MISHAPS[self.calls - 1]() if self.calls <= len(MISHAPS) else Decision(code=self.calls)

    async def adecide(self, invocation):
        return decide(self, invocation)

    with engine_with(adecide if asynchronous else decide) as engine:
        session = engine.session(catalog(a=actor_hook(), b=hook()))
        outcomes = [session.evaluate(CALL) for _ in range(len(MISHAPS) + 1)]
    assert [codes(outcome) for outcome in outcomes] == [["error", 0]] * len(MISHAPS) + [[len(MISHAPS) + 1, 0]]
    assert "ValueError" in caplog.text
    assert "lslsls" not in caplog.text + outcomes[0].native.reason


def test_a_stuck_actor_times_out_and_its_queue_can_be_aborted():
    release = threading.Event()
    with engine_with(lambda self, _: release.wait() and Decision.ok()) as engine:
        session = engine.session(catalog(a=actor_hook(timeout=0.5)))
        assert codes(session.evaluate(CALL)) == ["timeout"]
        aborted, waiting = session.submit(CALL), session.submit(CALL)
        until(lambda: engine.stats().inboxes['actor "x"'] == 2)
        aborted.abort()
        assert (codes(aborted.result()), rows(aborted.result())) == (["aborted"], [])
        release.set()
        assert waiting.result().passed


@pytest.mark.parametrize("ending", ["timeout", "abort", "close"])
def test_a_deferred_decision_holds_up_nobody_and_is_cancelled(ending):
    asked = queue.SimpleQueue()

    def decide(self, invocation):
        asked.put(future := Future())
        return future

    with engine_with(decide) as engine:
        slow = engine.session(catalog(a=actor_hook(timeout=0.5 if ending == "timeout" else 60))).submit(CALL)
        unanswered = asked.get(timeout=20)
        quick = engine.session(catalog(a=actor_hook(timeout=60))).submit(CALL)
        asked.get(timeout=20).set_result(Decision.ok())
        assert quick.result().passed
        {"abort": slow.abort, "close": engine.close, "timeout": slow.result}[ending]()
        assert codes(slow.result()) == ["timeout" if ending == "timeout" else "aborted"]
        until(unanswered.cancelled)


def test_an_async_actor_lives_on_one_loop_of_the_engines():
    loops, cancelled = [], threading.Event()

    def note(self, *_):
        loops.append(asyncio.get_running_loop())

    async def decide(self, invocation):
        note(self)
        try:
            await asyncio.sleep(invocation.event.input["seconds"])
        except asyncio.CancelledError:
            cancelled.set()
            raise
        return Decision.ok()

    async def main():
        async with engine_with(decide, __init__=note, session_closed=note, close=note) as engine:
            session = engine.session(catalog(a=actor_hook(timeout=60)))
            slow = session.submit(ToolCall("t", {"seconds": 60}))
            assert await session.aevaluate(ToolCall("t", {"seconds": 0}))
            slow.abort()
            assert codes(await slow) == ["aborted"]
            assert cancelled.wait(20)
        return asyncio.get_running_loop()

    assert asyncio.run(main()) not in loops
    assert (len(loops), len(set(loops))) == (5, 1)


def test_a_plain_actor_lives_on_one_thread_and_hears_of_closed_sessions_in_order():
    calls = []

    def note(name):
        return lambda self, *_: (
            calls.append((name, threading.current_thread())) or (Decision.ok() if name == "d" else None)
        )

    with engine_with(note("d"), __init__=note("init"), session_closed=note("closed"), close=note("close")) as engine:
        for _ in range(50):
            with engine.session(catalog(a=actor_hook()), id="same") as session:
                session.evaluate(CALL)
    assert [name for name, _ in calls] == ["init", *["d", "closed"] * 50, "close"]
    assert len({thread for _, thread in calls} - {threading.current_thread()}) == 1


@pytest.mark.parametrize("blow", [SystemExit, KeyboardInterrupt, "stop"])
def test_a_sub_task_cannot_end_an_async_actors_loop(blow):
    async def check(is_bad):
        if is_bad and blow == "stop":
            asyncio.get_running_loop().stop()
        if is_bad:
            raise ValueError if blow == "stop" else blow
        return Decision.ok()

    async def decide(self, invocation):
        return await asyncio.wait_for(asyncio.create_task(check(invocation.event.input["bad"])), 20)

    with engine_with(decide) as engine:
        session = engine.session(catalog(a=actor_hook()))
        got = [codes(session.evaluate(ToolCall("t", {"bad": bad}))) for bad in (False, True, False)]
    assert got == [[0], ["error"], [0]]


@pytest.mark.parametrize("asynchronous", [False, True])
def test_closed_sessions_are_reported_between_decisions_and_before_close(asynchronous):
    calls, permits = [], threading.Semaphore(0)

    def session_closed(self, session_id):
        permits.acquire()
        calls.append("closed")

    async def asession_closed(self, session_id):
        await asyncio.to_thread(session_closed, self, session_id)

    def decide(self, invocation):
        calls.append("decide")
        return Decision.ok()

    async def adecide(self, invocation):
        return decide(self, invocation)

    methods = {"session_closed": asession_closed if asynchronous else session_closed}
    with engine_with(adecide if asynchronous else decide, close=lambda _: calls.append("close"), **methods) as engine:
        live = engine.session(catalog(a=actor_hook(timeout=0.5)))
        for _ in range(100):
            engine.session(catalog(a=actor_hook())).close()
        pending = live.submit(CALL)
        if not asynchronous:
            with pytest.raises(TimeoutError):  # it waits for the one call that has begun, for longer than its timeout
                pending.result(0.7)
            permits.release(2)
        assert codes(pending.result()) == [0]
        permits.release(200)
    assert calls.index("decide") <= 2
    assert (calls.count("closed"), calls[-1]) == (101, "close")


def test_the_hosts_own_values_reach_actors_and_observers_but_no_command(tmp_path):
    seen, observer, given = [], Gated(), {"user": {"id": 7}}
    observer.gate.set()
    actor = type("X", (HookActor,), {"decide": lambda _, each: seen.append(each.context.extra) or Decision.ok()})
    with Engine(actors={"x": actor}, observers=[lambda: observer], base_env={}) as engine:
        session = engine.session(catalog(a=actor_hook(), b=hook("export > env")), cwd=tmp_path)
        pending = session.submit(CALL, context={"extra": given})
        given["user"]["id"] = 8
        assert pending.result().passed
    assert seen == [observer.records[0].context.extra] == [{"user": {"id": 7}}]
    assert "user" not in (tmp_path / "env").read_text()
