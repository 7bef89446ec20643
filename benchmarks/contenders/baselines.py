"""What a Python host would write by itself, and the floors."""

import itertools
import json
import os
import subprocess
import uuid
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from typing import NamedTuple

from benchmarks.contenders.timing import Play, Round, Timer
from benchmarks.job import Job, Json

_AMBIENT = dict(os.environ)
_QUIET = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)


class _Command(NamedTuple):
    text: str
    environment: dict[str, str]


def _commands(job: Job, tool_input: Json) -> Iterator[_Command]:
    shared = {"PI_EVENT": "tool_call", "PI_TOOL_NAME": "bash", "PI_TOOL_INPUT": json.dumps(tool_input)}
    for hook in job.hooks:
        environment = {**_AMBIENT, **shared, "PI_HOOK_INVOCATION_ID": str(uuid.uuid4())}
        yield _Command(hook["shell"], environment)


def thread_pool(job: Job, stack: ExitStack) -> Play:
    pool = stack.enter_context(ThreadPoolExecutor(job.sessions))
    timer = Timer(job)

    def evaluate(tool_input: Json) -> bool:
        failures = 0
        for command in _commands(job, tool_input):
            # No timeout: with one, `subprocess.run` polls and sleeps, which would flatter us.
            failures += subprocess.run(command.text, shell=True, env=command.environment, **_QUIET).returncode
        return not failures

    return lambda: Round(timer.on_threads(pool, [evaluate] * job.sessions))


def asyncio_shells(job: Job, _: ExitStack) -> Play:
    import asyncio

    timer = Timer(job)

    async def evaluate(tool_input: Json) -> bool:
        failures = 0
        for command in _commands(job, tool_input):
            process = await asyncio.create_subprocess_shell(command.text, env=command.environment, **_QUIET)
            failures += await asyncio.wait_for(process.wait(), 5)
        return not failures

    return lambda: Round(timer.as_tasks([evaluate] * job.sessions))


def _spawn_loop(job: Job) -> list[float]:
    commands = list(_commands(job, job.inputs[0]))

    def evaluate(_: Json) -> bool:
        failures = 0
        for command in commands:
            pid = os.posix_spawn("/bin/sh", ["sh", "-c", command.text], command.environment)
            _, status = os.waitpid(pid, 0)
            failures += status
        return not failures

    return Timer(job).one_session(evaluate)


def bare_spawn(job: Job, stack: ExitStack) -> Play:
    """One loop for each core, with no sessions, so its latencies leave out the queue."""
    if job.sessions == 1:
        return lambda: Round(_spawn_loop(job))
    cores = os.cpu_count() or 1
    pool = stack.enter_context(ProcessPoolExecutor(cores))
    share = job._replace(events=max(1, job.events * job.sessions // cores))

    def play() -> Round:
        samples_by_core = pool.map(_spawn_loop, [share] * cores)
        return Round(list(itertools.chain.from_iterable(samples_by_core)))

    return play
