"""Contenders that start Python for each Event, or for a whole benchmark of its own."""

import json
import subprocess
import sys
import time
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
    """A benchmark that prints its figures as JSON. The first release runs its own copy."""
    checkout = places.FIRST_RELEASE if job.first_release else places.ROOT
    command = [sys.executable, *job.arguments]
    if job.tiny:
        command.append("--tiny")

    def play() -> Round:
        started = time.perf_counter()
        printed = json.loads(subprocess.check_output(command, cwd=checkout, stdin=subprocess.DEVNULL))
        seconds = time.perf_counter() - started
        if "skipped" in printed:
            print(printed["skipped"], file=sys.stderr)
        return Round([seconds], _numbers(printed))

    return play


def _numbers(printed: Json, prefix: str = "") -> dict[str, float]:
    """Every number in nested objects, under its dotted path."""
    numbers = {}
    for key, value in printed.items():
        if isinstance(value, dict):
            numbers |= _numbers(value, f"{prefix}{key}.")
        elif isinstance(value, int | float):
            numbers[prefix + key] = value
    return numbers
