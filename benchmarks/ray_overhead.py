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
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from benchmarks.measuring import cpu_seconds, percentiles
from docs.examples import ray_loopback
from hookit_actors import Catalog, Engine, ToolCall
from hookit_actors.stock import Budget

_BUSY_SESSIONS = 64
_PAUSE = 0.01  # between Events, as an agent is never back to back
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
_CASES = {  # the Event, and how many Hooks must have run
    "filter_miss": (ToolCall("bash", {"command": "git status"}), 0),
    "one_command": (ToolCall("bash", {"command": "deploy-3 now"}), 1),
}


def _check(outcome, case):
    if not outcome.passed or len(outcome.results) != _CASES[case][1]:
        raise SystemExit(f"{case} did not go as planned: {outcome.to_dict()}")


def _percentiles(seconds):
    return {f"p{rank}": round(1000 * value, 3) for rank, value in percentiles(seconds).items()}


def _latency(sessions, case, events):
    samples = {name: [] for name in sessions}
    warm_up = events // 10
    for _ in range(warm_up + events):
        for name, session in sessions.items():
            time.sleep(_PAUSE)
            start = time.perf_counter()
            outcome = session.evaluate(_CASES[case][0])
            samples[name].append(time.perf_counter() - start)
            _check(outcome, case)
    samples["added"] = [ray - local for ray, local in zip(samples["ray"], samples["local"], strict=True)]
    return {name: _percentiles(seconds[warm_up:]) for name, seconds in samples.items()}


def _throughput(sessions, engine_process, case, seconds):
    async def keep_busy(session):
        events = 0
        while not events or time.perf_counter() < start + seconds:
            _check(await session.aevaluate(_CASES[case][0]), case)
            events += 1
        return events

    async def all_busy():
        return sum(await asyncio.gather(*map(keep_busy, sessions)))

    node, driver, start = cpu_seconds(engine_process.pid), time.process_time(), time.perf_counter()
    events = asyncio.run(all_busy())
    elapsed, driver = time.perf_counter() - start, time.process_time() - driver
    return {
        "events": events,
        "events_per_second": round(events / elapsed),
        "driver_cpu_ms_each": round(1000 * driver / events, 3),
        "node_cpu_ms_each": round(1000 * (cpu_seconds(engine_process.pid) - node) / events, 3),
    }


def _idle(open_session, engine_process, count):
    def used(_):
        session = open_session()
        _check(session.evaluate(_CASES["filter_miss"][0]), "filter_miss")
        return session

    def resident():
        return psutil.Process().memory_info().rss, engine_process.memory_info().rss

    sessions = []
    with ThreadPoolExecutor(16) as pool:

        def grow(by):
            for done in range(0, by, 500):  # in batches, so that the pool's own queue is not weighed
                sessions.extend(pool.map(used, range(min(500, by - done))))

        grow(count // 10)
        before = resident()
        grow(count)
        driver, node = (round((now - then) / count) for now, then in zip(resident(), before, strict=True))
    return {"sessions": count, "driver_bytes_each": driver, "node_bytes_each": node, "node_base_bytes": before[1]}


def _measure(cluster, cwd, tiny):
    import ray

    from hookit_actors.hosts.ray import RayEngine

    (worker,) = cluster.worker_nodes

    def note_pid():
        """A factory runs in the engine process. No Hook names this actor."""
        Path(cwd, "pid").write_text(str(os.getpid()))
        return Budget()

    with Engine() as local, RayEngine(actors={"unused": note_pid}) as fleet:

        def open_session():
            return fleet.session(_CATALOG, cwd=cwd, node=worker.node_id)

        pair = {"local": local.session(_CATALOG, cwd=cwd), "ray": open_session()}
        engine_process = psutil.Process(int(Path(cwd, "pid").read_text()))
        latency = {case: _latency(pair, case, 10 if tiny else 1000) for case in _CASES}
        # Before the busy sessions, whose freed memory the idle ones would reuse.
        idle = _idle(open_session, engine_process, 50 if tiny else 20_000)
        busy = [open_session() for _ in range(_BUSY_SESSIONS)]
        one_node = {case: _throughput(busy, engine_process, case, 0.1 if tiny else 10) for case in _CASES}
    return {
        "ray": ray.__version__,
        "cores": len(os.sched_getaffinity(0)),
        "latency_ms": latency,
        "one_node": one_node,
        "idle_sessions": idle,
    }


def main():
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
