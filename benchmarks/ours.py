"""hookit-actors as a contender, through the public API with its defaults. Each Event is built inside the timing."""

import asyncio
import functools
import gc
import itertools
import json
import subprocess
import sys
import tempfile
import threading
import time
import tracemalloc
from contextlib import ExitStack
from pathlib import Path

from benchmarks.contender import Round, timed, timed_tasks
from benchmarks.work import Job, Json
from hookit_actors import Catalog, Engine, Session, ToolCall

OPEN_LOOP_CAP = 500


def _document(hooks: list[Json]) -> Json:
    common = {"description": "", "event": "tool_call", "default": True}
    return {"local": {f"hook{n}": common | hook for n, hook in enumerate(hooks)}}


def _sessions(engine: Engine, hooks: list[Json], count: int) -> list[Session]:
    catalog = Catalog.from_dict(_document(hooks))
    return [engine.session(catalog) for _ in range(count)]


def closed_loop(job: Job, stack: ExitStack) -> Round:
    engine = stack.enter_context(Engine())
    for neighbour in _sessions(engine, [{"shell": "sleep 3600", "timeout": 3600}], job.stuck):
        neighbour.submit(ToolCall("bash", job.input))
    sessions = _sessions(engine, job.hooks, job.sessions)

    async def evaluate(session: Session) -> bool:
        return (await session.aevaluate(ToolCall("bash", job.input))).passed

    def play() -> Json:
        if job.sessions > 1:
            return {"samples": timed_tasks(job, [functools.partial(evaluate, session) for session in sessions])}
        samples = timed(job, lambda: sessions[0].evaluate(ToolCall("bash", job.input)).passed)
        if engine.stats().running_commands < job.stuck:
            raise SystemExit("the neighbours are not all stuck")
        return {"samples": samples}

    return play


def open_loop(job: Job, stack: ExitStack) -> Round:
    """Events are sent on a schedule, whatever came of earlier ones. Latency counts from the planned time."""
    sessions = _sessions(stack.enter_context(Engine(max_pending=OPEN_LOOP_CAP)), job.hooks, job.sessions)

    async def send(session: Session, planned: float) -> float | None:
        outcome = await session.aevaluate(ToolCall("bash", job.input))
        return time.perf_counter() - planned if outcome.passed else None

    async def play() -> Json:
        start, tasks = time.perf_counter(), []
        for number, session in zip(range(job.events), itertools.cycle(sessions)):
            planned = start + number / job.rate
            await asyncio.sleep(planned - time.perf_counter())
            tasks.append(asyncio.create_task(send(session, planned)))
        results = await asyncio.gather(*tasks)
        return {"samples": list(filter(None, results)), "refused": results.count(None) / len(results)}

    return lambda: asyncio.run(play())


def idle_sessions(job: Job, stack: ExitStack) -> Round:
    engine = stack.enter_context(Engine())
    catalog = Catalog.from_dict(_document([{"shell": "true"}]))

    def open_and_use() -> bool:
        return engine.session(catalog).evaluate(ToolCall("bash", job.input)).passed

    def play() -> Json:
        samples, threads = timed(job, open_and_use), threading.active_count()
        tracemalloc.start()
        for _ in range(job.sessions):
            open_and_use()
        gc.collect()
        size, _ = tracemalloc.get_traced_memory()
        return {"samples": samples, "bytes": size / job.sessions, "threads": threading.active_count() - threads}

    return play


def loading(job: Job, _: ExitStack) -> Round:
    def fresh(number: int) -> Json:  # patterns that are new each time, so that no cache helps
        return _document(
            [{**hook, "filter": {"command": f"{hook['filter']['command']}{number}"}} for hook in job.hooks]
        )

    documents = map(fresh, itertools.count())
    return lambda: {"samples": timed(job, lambda: bool(Catalog.from_dict(next(documents)).entries))}


def start_up(job: Job, stack: ExitStack) -> Round:
    config = Path(stack.enter_context(tempfile.TemporaryDirectory()), "hookit.json")
    config.write_text(json.dumps(_document(job.hooks)))
    event = json.dumps(ToolCall("bash", job.input).to_dict()).encode()
    arguments = {
        "python": ["-c", "pass"],
        "import": ["-c", "from hookit_actors import Engine"],
        "hookit run": ["-m", "hookit_actors", "run", "--json", "--config", str(config)],
    }[job.contender]
    run = functools.partial(subprocess.run, [sys.executable, *arguments], input=event, stdout=subprocess.DEVNULL)
    return lambda: {"samples": timed(job, lambda: run().returncode == 0)}
