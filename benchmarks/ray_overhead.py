"""What Ray adds to an Event, and what a session and a node can carry.

    python -m benchmarks.ray_overhead [--tiny]

It starts two nodes on this machine, in a network namespace that has only loopback, so no network's delay is in these
figures. The sessions are on the node that the driver is not connected to. The Catalog has ten Hooks:

- `filter_miss`: they all admit the tool, and their patterns miss its input.
- `one_command`: one of them matches, and runs a shell builtin.

`latency_ms` sends each Event to a local Engine and to the node in turn; `added` is over the differences of those pairs.
`one_node` keeps 64 sessions busy, and charges each process's CPU time to the Events; commands count for the node.
`idle_sessions` is the growth of resident memory over sessions that share the Catalog and have had one Event each.
"""

import argparse
import asyncio
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from benchmarks.job import Json
from benchmarks.measuring import cpu_seconds, percentiles
from docs.examples import ray_loopback
from hookit_actors import Catalog, Engine, Outcome, Session, ToolCall
from hookit_actors.stock import Budget

_BUSY_SESSIONS = 64
_PAUSE = 0.01  # An agent's Events are never back to back.
_BATCH = 500  # Idle sessions are opened in batches, so that the pool's own queue is not weighed.
_CATALOG = Catalog.from_dict(
    {
        "local": {
            f"guard-{number}": {
                "description": "A guard",
                "event": "tool_call",
                "filter": {"toolName": "^bash$", "command": f"^deploy-{number} "},
                "shell": 'test -n "$PI_TOOL_INPUT"',
                "default": True,
            }
            for number in range(10)
        }
    }
)


class _Case(NamedTuple):
    name: str
    event: ToolCall
    hooks_run: int

    def check(self, outcome: Outcome) -> None:
        if not outcome.passed or len(outcome.results) != self.hooks_run:
            raise SystemExit(f"{self.name} did not go as planned: {outcome.to_dict()}")


_FILTER_MISS = _Case("filter_miss", ToolCall("bash", {"command": "git status"}), hooks_run=0)
_ONE_COMMAND = _Case("one_command", ToolCall("bash", {"command": "deploy-3 now"}), hooks_run=1)
_CASES = (_FILTER_MISS, _ONE_COMMAND)


def _percentiles(seconds: Iterable[float]) -> dict[str, float]:
    return {f"p{rank}": round(1000 * value, 3) for rank, value in percentiles(seconds).items()}


def _latency(sessions: dict[str, Session], case: _Case, events: int) -> Json:
    samples = {name: [] for name in sessions}
    warm_up = events // 10
    for _ in range(warm_up + events):
        for name, session in sessions.items():
            time.sleep(_PAUSE)
            start = time.perf_counter()
            outcome = session.evaluate(case.event)
            samples[name].append(time.perf_counter() - start)
            case.check(outcome)
    samples["added"] = [ray - local for ray, local in zip(samples["ray"], samples["local"], strict=True)]
    return {name: _percentiles(seconds[warm_up:]) for name, seconds in samples.items()}


def _throughput(sessions: list[Session], engine_process: psutil.Process, case: _Case, seconds: float) -> Json:
    async def keep_busy(session: Session) -> int:
        events = 0
        while not events or time.perf_counter() < start + seconds:
            case.check(await session.aevaluate(case.event))
            events += 1
        return events

    async def all_busy() -> int:
        return sum(await asyncio.gather(*map(keep_busy, sessions)))

    node_before = cpu_seconds(engine_process.pid)
    driver_before = time.process_time()
    start = time.perf_counter()
    events = asyncio.run(all_busy())
    elapsed = time.perf_counter() - start
    driver_seconds = time.process_time() - driver_before
    node_seconds = cpu_seconds(engine_process.pid) - node_before
    return {
        "events": events,
        "events_per_second": round(events / elapsed),
        "driver_cpu_ms_each": round(1000 * driver_seconds / events, 3),
        "node_cpu_ms_each": round(1000 * node_seconds / events, 3),
    }


def _idle(open_session: Callable[[], Session], engine_process: psutil.Process, count: int) -> Json:
    def open_and_use(_: int) -> Session:
        session = open_session()
        _FILTER_MISS.check(session.evaluate(_FILTER_MISS.event))
        return session

    driver_process = psutil.Process()
    sessions = []
    with ThreadPoolExecutor(16) as pool:

        def grow(by: int) -> None:
            for done in range(0, by, _BATCH):
                sessions.extend(pool.map(open_and_use, range(min(_BATCH, by - done))))

        grow(count // 10)
        driver_before = driver_process.memory_info().rss
        node_before = engine_process.memory_info().rss
        grow(count)
        driver_growth = driver_process.memory_info().rss - driver_before
        node_growth = engine_process.memory_info().rss - node_before
    return {
        "sessions": count,
        "driver_bytes_each": round(driver_growth / count),
        "node_bytes_each": round(node_growth / count),
        "node_base_bytes": node_before,
    }


def _measure(cluster: Any, cwd: str, tiny: bool) -> Json:
    import ray

    from hookit_actors.hosts.ray import RayEngine

    (worker,) = cluster.worker_nodes

    def note_pid() -> Budget:
        """A factory runs in the engine process. No Hook names this actor."""
        Path(cwd, "pid").write_text(str(os.getpid()))
        return Budget()

    with Engine() as local, RayEngine(actors={"unused": note_pid}) as fleet:

        def open_session() -> Session:
            return fleet.session(_CATALOG, cwd=cwd, node=worker.node_id)

        pair = {"local": local.session(_CATALOG, cwd=cwd), "ray": open_session()}
        engine_process = psutil.Process(int(Path(cwd, "pid").read_text()))
        latency = {case.name: _latency(pair, case, 10 if tiny else 1000) for case in _CASES}
        # Before the busy sessions, whose freed memory the idle ones would reuse.
        idle = _idle(open_session, engine_process, 50 if tiny else 20_000)
        busy = [open_session() for _ in range(_BUSY_SESSIONS)]
        one_node = {case.name: _throughput(busy, engine_process, case, 0.1 if tiny else 10) for case in _CASES}
    return {
        "ray": ray.__version__,
        "cores": len(os.sched_getaffinity(0)),
        "latency_ms": latency,
        "one_node": one_node,
        "idle_sessions": idle,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tiny", action="store_true", help="only check that it runs")
    tiny = parser.parse_args().tiny
    try:
        ray_loopback.enter()
    except ray_loopback.NoNamespace as reason:
        print(json.dumps({"skipped": str(reason)}))
        return
    with ray_loopback.cluster() as cluster, tempfile.TemporaryDirectory() as cwd:
        print(json.dumps(_measure(cluster, cwd, tiny), indent=2))


if __name__ == "__main__":
    main()
