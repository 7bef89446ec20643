"""Whatever breaks: one answer for each caller, no wrong pass, no command twice, and the others go on."""

import collections
import contextlib
import gc
import itertools
import os
import random
import resource
import signal
import threading

import psutil
import pytest

from hookit_actors import AgentEnd, Engine, Observer, ToolCall
from hookit_actors._actors.aggregator import Aggregator
from hookit_actors._actors.encoder import Encoder
from hookit_actors._actors.filter import Filter
from hookit_actors._actors.precondition import Precondition
from hookit_actors._actors.reaction import Reaction
from hookit_actors._actors.shell import Shell
from hookit_actors._evaluation import matching, state
from hookit_actors._evaluation import outcome as outcomes
from hookit_actors._process import commands
from tests.support import CALL, alive, catalog, children, codes, effects, hook, pid_in, suspend, until

STAGES = [Filter, Encoder, Precondition, Shell, Aggregator, Reaction]
ERRORS = [RuntimeError, MemoryError, SystemExit, KeyboardInterrupt]
MARK = 'echo "$PI_MODEL $PI_HOOK_REF {} $PI_EVENT_PAYLOAD" >> log'
BUSY = catalog(
    first=hook(MARK.format("shell"), when=MARK.format("when"), stdin=True),
    counted=hook(None, actor="budget", **{"with": {"max": 10**9}}),
    guard=hook(MARK.format("shell") + "; exit 3", filter={"x": "^(a+)+b$"}),
    reactive=hook(MARK.format("shell"), "hook_result", when=MARK.format("when")),
)
HARMLESS = ToolCall("t", {"x": "c"})
FORBIDDEN = ToolCall("t", {"x": "a" * 40 + "b", "padding": "x" * 101_000})  # needs a worker and the Encoder


def break_when(monkeypatch, owner, name, should_break):
    original = getattr(owner, name)

    def broken(*arguments, **options):
        if error := should_break(*arguments):
            raise error
        return original(*arguments, **options)

    monkeypatch.setattr(owner, name, broken)


def assert_nothing_ran_twice(tmp_path):
    lines = (tmp_path / "log").read_text().splitlines()
    assert lines
    assert [line for line, count in collections.Counter(lines).items() if count > 1] == []


@pytest.mark.parametrize("stage", STAGES)
def test_each_stage_crashes_at_each_step(engine, tmp_path, monkeypatch, stage):
    session = engine.session(BUSY, cwd=tmp_path)
    steps, target, frozen = itertools.count(), None, []

    def should_break(_, message, pending):
        if next(steps) == target:
            frozen.append(pending.verdict is not None)
            return ERRORS[target % len(ERRORS)]
        return None

    break_when(monkeypatch, stage, "handle", should_break)
    for target in itertools.count():
        steps = itertools.count()
        outcome = session.evaluate(FORBIDDEN, context={"model": str(target)})
        if len(frozen) == target:  # there are no more steps
            break
        assert outcome.native.outcome == "block"
        if frozen[-1]:
            assert (codes(outcome), "present" in effects(outcome)) == ([0, 0, 3], True)
        else:
            assert "internal error" in outcome.native.reason
            assert len(outcome.results) == (3 if stage in (Precondition, Shell) else 0)
    assert (target > 0, codes(outcome), effects(outcome)) == (True, [0, 0, 3], [])
    assert_nothing_ran_twice(tmp_path)


def test_a_fault_in_one_filter_fails_that_hook_alone(session_of, monkeypatch):
    break_when(monkeypatch, matching, "apply_filter", lambda hook, *_: hook.ref == "local/a" and SystemExit)
    assert codes(session_of(a=hook(), b=hook("exit 3")).evaluate(CALL)) == ["error", 3]


def test_a_fault_while_recovering_still_gives_an_answer(session_of, monkeypatch):
    session = session_of(a=hook())
    break_when(monkeypatch, outcomes, "assemble", lambda *_: RuntimeError)
    assert session.evaluate(CALL).passed  # frozen by then
    break_when(monkeypatch, state, "conclude", lambda *_: RuntimeError)
    assert not session.evaluate(CALL).passed


def test_a_fault_at_agent_end_asks_for_no_turn_and_starts_afresh(engine, session_of, monkeypatch):
    session = session_of(a=hook("false", "agent_end"))
    faults = iter([None, RuntimeError, None])
    break_when(monkeypatch, Aggregator, "handle", lambda *_: next(faults))
    turn = ["request-corrective-turn"]
    assert [effects(session.evaluate(AgentEnd())) for _ in range(3)] == [turn, ["present"], turn]
    assert engine.stats().faults == 1


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP])
def test_a_lost_spawner_fails_and_kills_its_commands_and_is_replaced(engine, session_of, tmp_path, monkeypatch, blow):
    monkeypatch.setattr(commands, "_SPAWNER_TIMEOUT_SECONDS", 2)
    pending = session_of(a=hook("echo $$ >> pid; exec sleep 60", timeout=60), b=hook("exit 3")).submit(CALL)
    pid = pid_in(tmp_path / "pid")
    spawner = psutil.Process(pid).ppid()
    if blow == signal.SIGSTOP:
        suspend(spawner)
        pending.abort()
    else:
        os.kill(spawner, blow)
    assert codes(pending.result()) == ["error", 3 if blow == signal.SIGKILL else "aborted"]
    until(lambda: not alive(pid))
    assert (pid_in(tmp_path / "pid"), engine.stats().restarts) == (pid, 1)


def test_children_that_cannot_start_fail_closed(session_of, monkeypatch):
    session = session_of(a=hook(":"), b=hook(filter={"x": "^(a+)+b$"}))
    with monkeypatch.context() as patched:
        for python in ("/no/such/python", "/bin/false"):
            patched.setattr("sys.executable", python)
            assert [[result.code for result in session.evaluate(FORBIDDEN).results] for _ in range(3)] == [
                [None] * 2
            ] * 3
    assert codes(session.evaluate(FORBIDDEN)) == [0, 0]


@contextlib.contextmanager
def no_descriptors():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def one_storm(rng, tmp_path, monkeypatch, numbers):
    answers = collections.Counter()

    class Counting(Observer):
        def observe(self, record):
            answers[id(record.outcome)] += 1

    for stage in STAGES:
        dice = random.Random(rng.random())
        break_when(monkeypatch, stage, "handle", lambda *_, dice=dice: dice.random() < 0.01 and dice.choice(ERRORS))
    submitted = []
    with Engine(observers=[Counting], max_commands=rng.choice([2, 64])) as engine:
        sessions = [engine.session(BUSY, cwd=tmp_path, group=rng.choice([None, "g"])) for _ in range(8)]
        closer = threading.Thread(target=engine.close, kwargs={"grace": rng.choice([0, 0.02, 20])})
        for step in range(80):
            event = rng.choice([HARMLESS, FORBIDDEN])
            submitted.append((event, rng.choice(sessions).submit(event, context={"model": str(next(numbers))})))
            victim, roll = rng.choice(submitted[-8:])[1], rng.random()
            if roll < 0.15:
                victim.abort()
            elif roll < 0.35:
                victim.result()
            elif roll < 0.41:
                for pid in children(os.getpid(), "hookit_actors._process"):
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
                with no_descriptors() if roll < 0.38 else contextlib.nullcontext():
                    victim.result()
            elif roll < 0.42:
                rng.choice(sessions).close()
            if step == 77:
                closer.start()
                early = list(submitted)
        closer.join()
    for event, pending in submitted:
        outcome = pending.result(0)
        assert not outcome.passed or (event is HARMLESS and codes(outcome) == [0, 0])
    assert {answers[id(pending.result())] for _, pending in early} == {1}
    return sum(pending.result().passed for _, pending in submitted)


@pytest.mark.slow
def test_seeded_storms(tmp_path, monkeypatch, seed, long):
    before, passed, numbers = footprint(), 0, itertools.count()
    for storm in range(seed, seed + (60 if long else 3)):
        with monkeypatch.context() as patched:
            passed += one_storm(random.Random(storm), tmp_path, patched, numbers)
    assert passed
    assert_nothing_ran_twice(tmp_path)
    assert_nothing_leaked(before)


def footprint():
    process = psutil.Process()
    return process.num_fds(), threading.active_count(), {child.pid for child in process.children(recursive=True)}


def assert_nothing_leaked(before):
    """There may be fewer, since what earlier tests left behind can end meanwhile."""
    assert all(now <= then for now, then in zip(footprint(), before, strict=True)), (footprint(), before)


@pytest.mark.slow
def test_a_long_run_leaks_nothing(tmp_path, seed, long):
    rng = random.Random(seed)
    entries = catalog(
        miss=hook("false", filter={"toolName": "^other$"}),
        instant=hook("false", filter={"n": [0, 1, 2]}, action={"type": "interrupt", "outcome": "block"}),
        actor=hook(None, actor="loop-guard", filter={"n": [3, 4, 5]}),
        command=hook("exit 0", filter={"n": 6}),
        piped=hook("cat; exit 1", filter={"n": 7}, stdin=True, showOutput=True),
        late=hook("sleep 9", filter={"n": 8}, timeout=0.001),
        risky=hook(filter={"n": 9, "x": "^(a+)+$"}),
        reactive=hook("true", "hook_result", filter={"code": 1}),
    )
    before = footprint()
    with Engine() as engine:

        def load(batches):
            for _ in range(batches):
                with engine.session(entries, cwd=tmp_path) as session:
                    events = [ToolCall(str(rng.random()), {"n": rng.randrange(30), "x": "a" * 40}) for _ in range(200)]
                    submitted = [session.submit(event) for event in events]
                    rng.choice(submitted).abort()
                    assert all("error" not in codes(pending.result()) for pending in submitted)
            gc.collect()
            spawners = [psutil.Process(pid) for pid in children(os.getpid(), " spawner ")]
            until(lambda: all(child.status() != "zombie" for each in spawners for child in each.children()))
            until(lambda: all(each.num_fds() < 20 for each in spawners))
            largest = max(each.memory_info().rss for each in spawners)
            return len(gc.get_objects()), psutil.Process().memory_info().rss + largest

        warm, later = load(50 if long else 5), load(450 if long else 20)
        assert later[0] - warm[0] < 2000
        assert later[1] - warm[1] < 8 * 2**20
        assert (engine.stats().pending, engine.stats().sessions, engine.stats().restarts) == (0, 0, 0)
    assert_nothing_leaked(before)
