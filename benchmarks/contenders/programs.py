"""Contenders that start Python for each Event, or for a whole benchmark of its own."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack

from benchmarks import places
from benchmarks.contenders.catalogs import write_files
from benchmarks.contenders.timing import Play, Round, Timer
from benchmarks.job import Job, Json


def python(job: Job, _: ExitStack) -> Play:
    """Python with the Job's arguments, and the Event on its stdin. The call may run if it exits with 0."""
    write_files(job)

    def evaluate(tool_input: Json) -> bool:
        event = json.dumps({"event": "tool_call", "toolName": "bash", "input": tool_input})
        done = subprocess.run([sys.executable, *job.arguments], input=event.encode(), stdout=subprocess.DEVNULL)
        return done.returncode == 0

    timer = Timer(job)
    timer.check_guard(evaluate)
    return lambda: Round(timer.one_session(evaluate))


def benchmark(job: Job, _: ExitStack) -> Play:
    """A benchmark that prints its figures as JSON."""
    return lambda: _run_benchmark(job, _json_figures)


def backtest(job: Job, _: ExitStack) -> Play:
    return lambda: _run_benchmark(job, _backtest_figures)


def _run_benchmark(job: Job, read_figures: Callable[[str], dict[str, float]]) -> Round:
    command = [sys.executable, *job.arguments]
    if job.tiny:
        command.append("--tiny")
    started = time.perf_counter()
    printed = subprocess.check_output(command, cwd=places.ROOT, stdin=subprocess.DEVNULL, text=True)
    seconds = time.perf_counter() - started
    return Round([seconds], read_figures(printed))


def _backtest_figures(printed: str) -> dict[str, float]:
    """Each figure of its table, under the mix and the number of calls."""
    figures = {}
    for line in printed.replace(",", "").splitlines()[1:]:
        mix, calls, _blocked, calls_per_second, _calls_per_cpu_second, mib = line.split()
        figures[f"{mix}.{calls}.calls_per_second"] = float(calls_per_second)
        figures[f"{mix}.{calls}.mib"] = float(mib)
    return figures


def _json_figures(printed: str) -> dict[str, float]:
    document = json.loads(printed)
    if "skipped" in document:
        print(document["skipped"], file=sys.stderr)
    return _numbers(document)


def _numbers(printed: Json, prefix: str = "") -> dict[str, float]:
    """Every number in nested objects, under its dotted path."""
    numbers = {}
    for key, value in printed.items():
        if isinstance(value, dict):
            numbers |= _numbers(value, f"{prefix}{key}.")
        elif isinstance(value, int | float):
            numbers[prefix + key] = value
    return numbers
