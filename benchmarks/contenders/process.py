"""A contender's process. It reads its Job from the first line, then plays a round for each further line."""

import contextlib
import importlib.util
import json
import pkgutil
import sys
import threading
import time
from collections.abc import Iterator

from benchmarks.job import Job


@contextlib.contextmanager
def _busy_thread() -> Iterator[None]:
    done = threading.Event()

    def spin() -> None:
        while not done.is_set():
            pass

    threading.Thread(target=spin, daemon=True).start()
    yield
    done.set()


def main() -> None:
    job = Job(**json.loads(sys.stdin.readline()))
    package = importlib.util.find_spec("hookit_actors").origin
    if job.last_release and not package.startswith(sys.prefix):
        raise SystemExit(f"{package} is not the last release")
    prepare = pkgutil.resolve_name(f"benchmarks.contenders.{job.contender}")
    with contextlib.ExitStack() as stack:
        play = prepare(job, stack)
        print("{}", flush=True)
        for _ in sys.stdin:
            with _busy_thread() if job.busy_thread else contextlib.nullcontext():
                started = time.perf_counter()
                result = play()
                seconds = time.perf_counter() - started
            print(json.dumps({**result._asdict(), "seconds": seconds}), flush=True)
