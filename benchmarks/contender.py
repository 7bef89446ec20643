"""One contender in a process of its own. It reads its Job, then plays a round for each further line."""

import contextlib
import json
import pkgutil
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Iterator

from benchmarks.work import Job, Json

Round = Callable[[], Json]
CONTENDERS = {
    "hookit": "benchmarks.ours:closed_loop",
    "open": "benchmarks.ours:open_loop",
    "idle": "benchmarks.ours:idle_sessions",
    "load": "benchmarks.ours:loading",
    "threads": "benchmarks.baselines:thread_pool",
    "asyncio": "benchmarks.baselines:asyncio_shells",
    "spawn": "benchmarks.baselines:bare_spawn",
    "ask": "benchmarks.baselines:pykka_ask",
    **dict.fromkeys(("python", "import", "hookit run"), "benchmarks.ours:start_up"),
}


def _expect(job: Job, passed: bool) -> None:
    if passed != job.passes:
        raise SystemExit(f"{job.contender} came to the wrong result")


def timed(job: Job, evaluate: Callable[[], bool]) -> list[float]:
    """One session's Events, one after the other."""
    samples = []
    for _ in range(job.events):
        if job.gap:
            time.sleep(job.gap)
        sent = time.perf_counter()
        _expect(job, evaluate())
        samples.append(time.perf_counter() - sent)
    return samples


def timed_tasks(job: Job, sessions: list[Callable[[], Awaitable[bool]]]) -> list[float]:
    import asyncio

    samples = []

    async def session(evaluate: Callable[[], Awaitable[bool]]) -> None:
        for _ in range(job.events):
            await asyncio.sleep(job.gap)
            sent = time.perf_counter()
            _expect(job, await evaluate())
            samples.append(time.perf_counter() - sent)

    async def everyone() -> None:
        await asyncio.gather(*map(session, sessions))

    asyncio.run(everyone())
    return samples


@contextlib.contextmanager
def _hogging() -> Iterator[None]:
    done = threading.Event()

    def spin() -> None:
        while not done.is_set():
            pass

    threading.Thread(target=spin, daemon=True).start()
    yield
    done.set()


def main() -> None:
    job = Job(**json.loads(sys.stdin.readline()))
    with contextlib.ExitStack() as stack:
        play: Round = pkgutil.resolve_name(CONTENDERS[job.contender])(job, stack)
        print("{}", flush=True)
        for _ in sys.stdin:
            with _hogging() if job.hog else contextlib.nullcontext():
                started = time.perf_counter()
                result = play()
                result["seconds"] = time.perf_counter() - started
            print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
