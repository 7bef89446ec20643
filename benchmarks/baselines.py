"""What a Python host would write by itself, and the floors."""

import json
import os
import subprocess
import uuid
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack

from benchmarks.contender import Round, timed, timed_tasks
from benchmarks.work import Job

_AMBIENT = dict(os.environ)
_QUIET = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)


def _commands(job: Job) -> Iterator[tuple[str, dict[str, str]]]:
    shared = {"PI_EVENT": "tool_call", "PI_TOOL_NAME": "bash", "PI_TOOL_INPUT": json.dumps(job.input)}
    for hook in job.hooks:
        yield hook["shell"], {**_AMBIENT, **shared, "PI_HOOK_INVOCATION_ID": str(uuid.uuid4())}


def thread_pool(job: Job, stack: ExitStack) -> Round:
    pool = stack.enter_context(ThreadPoolExecutor(job.sessions))

    # No timeout: with one, `subprocess.run` polls and sleeps, which would flatter us.
    def evaluate() -> bool:
        return not sum(subprocess.run(text, shell=True, env=env, **_QUIET).returncode for text, env in _commands(job))

    return lambda: {
        "samples": [s for each in pool.map(lambda _: timed(job, evaluate), range(job.sessions)) for s in each]
    }


def asyncio_shells(job: Job, _: ExitStack) -> Round:
    import asyncio

    async def evaluate() -> bool:
        failures = 0
        for text, env in _commands(job):
            process = await asyncio.create_subprocess_shell(text, env=env, **_QUIET)
            failures += await asyncio.wait_for(process.wait(), 5)
        return not failures

    return lambda: {"samples": timed_tasks(job, [evaluate] * job.sessions)}


def _spawn_loop(job: Job) -> list[float]:
    commands = list(_commands(job))

    def evaluate() -> bool:
        return not sum(os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", text], env), 0)[1] for text, env in commands)

    return timed(job, evaluate)


def bare_spawn(job: Job, stack: ExitStack) -> Round:
    """One loop for each core, with no sessions: its latencies leave out the queue."""
    if job.sessions == 1:
        return lambda: {"samples": _spawn_loop(job)}
    cores = os.cpu_count() or 1
    pool = stack.enter_context(ProcessPoolExecutor(cores))
    share = job._replace(events=max(1, job.events * job.sessions // cores))
    return lambda: {"samples": [sample for each in pool.map(_spawn_loop, [share] * cores) for sample in each]}


def pykka_ask(job: Job, stack: ExitStack) -> Round:
    import pykka

    class Echo(pykka.ThreadingActor):
        def on_receive(self, message: bool) -> bool:
            return message

    echo = Echo.start()
    stack.callback(echo.stop)
    return lambda: {"samples": timed(job, lambda: echo.ask(True))}
