"""hookit-actors in process, through the public API with its defaults. Each Event is built inside the timing."""

import functools
import gc
import itertools
import threading
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import ExitStack

from benchmarks.contenders.catalogs import document, write_files
from benchmarks.contenders.timing import Play, Round, Timer
from benchmarks.job import Job, Json
from hookit_actors import Catalog, Engine, Pending, Session, ToolCall

_OPEN_LOOP_MAX_PENDING = 500


def _catalog(job: Job) -> Catalog:
    if job.default_hooks:
        write_files(job)
        return Catalog.discover()
    if job.starter_hooks:
        return Catalog.from_dict({"use": [f"hookit/starter/{name}" for name in job.starter_hooks]})
    return Catalog.from_dict(document(job.hooks))


def _sessions(engine: Engine, catalog: Catalog, count: int) -> list[Session]:
    return [engine.session(catalog) for _ in range(count)]


def _evaluate(session: Session, tool_input: Json) -> bool:
    return session.evaluate(ToolCall("bash", tool_input)).passed


async def _aevaluate(session: Session, tool_input: Json) -> bool:
    outcome = await session.aevaluate(ToolCall("bash", tool_input))
    return outcome.passed


def closed_loop(job: Job, stack: ExitStack) -> Play:
    """Each session sends its next Event when the last one has its Outcome."""
    engine = stack.enter_context(Engine())
    sleeping = Catalog.from_dict(document([{"shell": "sleep 3600", "timeout": 3600}]))
    for neighbour in _sessions(engine, sleeping, job.stuck_sessions):
        neighbour.submit(ToolCall("bash", job.inputs[0]))
    sessions = _sessions(engine, _catalog(job), job.sessions)
    evaluate = functools.partial(_evaluate, sessions[0])
    timer = Timer(job)
    timer.check_guard(evaluate)
    _wait_for_commands(engine, job.stuck_sessions)

    def play() -> Round:
        if job.sessions > 1:
            return Round(timer.as_tasks([functools.partial(_aevaluate, session) for session in sessions]))
        samples = timer.one_session(evaluate)
        _wait_for_commands(engine, job.stuck_sessions)
        return Round(samples)

    return play


def _wait_for_commands(engine: Engine, count: int) -> None:
    deadline = time.monotonic() + 30
    while engine.stats().running_commands < count:
        if time.monotonic() > deadline:
            raise SystemExit("the neighbours are not all stuck")
        time.sleep(0.01)


def open_loop(job: Job, stack: ExitStack) -> Play:
    """Events are sent on a schedule, by the load generator of `hookit bench`."""
    from hookit_actors._cli.benchmarking import load  # Here, since the last release lacks it.

    engine = stack.enter_context(Engine(max_pending=_OPEN_LOOP_MAX_PENDING))
    sessions = itertools.cycle(_sessions(engine, _catalog(job), job.sessions))

    def submit() -> Pending:
        return next(sessions).submit(ToolCall("bash", job.inputs[0]))

    def play() -> Round:
        samples = load.offer(submit, rate=job.rate, count=job.events)
        latencies = [sample.latency for sample in samples if not sample.fault]
        return Round(latencies, {"refused": 1 - len(latencies) / job.events})

    return play


def idle_sessions(job: Job, stack: ExitStack) -> Play:
    """What a session holds once it has had an Event."""
    engine = stack.enter_context(Engine())
    catalog = _catalog(job)

    sessions: list[Session] = []  # as a host must hold them to use them

    def open_and_use(tool_input: Json) -> bool:
        sessions.append(engine.session(catalog))
        return _evaluate(sessions[-1], tool_input)

    def play() -> Round:
        samples = Timer(job).one_session(open_and_use)
        threads_before = threading.active_count()
        tracemalloc.start()
        for _ in range(job.sessions):
            open_and_use(job.inputs[0])
        gc.collect()
        size, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return Round(samples, {"bytes": size / job.sessions, "threads": threading.active_count() - threads_before})

    return play


def _fresh_documents(job: Job) -> Iterator[Json]:
    """Their patterns are new each time, so that no cache helps."""
    for number in itertools.count():
        yield document([{**hook, "filter": {"command": f"{hook['filter']['command']}{number}"}} for hook in job.hooks])


def _time_loading(job: Job, engine: Engine | None) -> Play:
    documents = _fresh_documents(job)
    prepared = []
    timer = Timer(job)

    def load(tool_input: Json) -> bool:
        catalog = Catalog.from_dict(prepared.pop())
        if engine is None:
            return len(catalog.entries) == len(job.hooks)
        return _evaluate(engine.session(catalog), tool_input)

    return lambda: Round(timer.one_session(load, before_each=lambda: prepared.append(next(documents))))


def loading(job: Job, _: ExitStack) -> Play:
    return _time_loading(job, None)


def loading_and_first_event(job: Job, stack: ExitStack) -> Play:
    """It shows the work that loading puts off until the first Event."""
    return _time_loading(job, stack.enter_context(Engine()))
