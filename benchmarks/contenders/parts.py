"""One part of our work alone, without the Engine around it. Each shows how near to a target the whole could come."""

import math
import os
import queue
from contextlib import ExitStack

from benchmarks.contenders.timing import Play, Round, Timer
from benchmarks.job import Job, Json
from hookit_actors._model.lane import Lane
from hookit_actors._operations.operation import Surroundings
from hookit_actors._operations.reading import read_operations
from hookit_actors._process.batches import Batch, Command
from hookit_actors._process.jobs import JobOwner
from hookit_actors._process.runner import Runner


def reading(job: Job, _: ExitStack) -> Play:
    """Reading a command as Operations: no disk, no Hook and no thread."""
    folder = os.getcwd()
    surroundings = Surroundings(cwd=folder, home=os.environ["HOME"], tmpdir="/tmp", project=folder)
    timer = Timer(job)

    def read(tool_input: Json) -> bool:
        return bool(read_operations("bash", tool_input, surroundings))

    return lambda: Round(timer.one_session(read))


def commands(job: Job, stack: ExitStack) -> Play:
    """The Hooks' commands, handed straight to the spawner: no Event, no stage and no Outcome."""
    runner = Runner(dict(os.environb), max_commands=8)
    stack.callback(runner.close)
    batch = Batch(
        cwd=os.getcwdb(),
        env={b"PI_TOOL_NAME": b"bash", b"PI_TOOL_INPUT": b"{}"},
        stdin=b"",
        commands=[Command(hook["shell"].encode(), env={}, timeout=5) for hook in job.hooks],
    )
    answers = queue.SimpleQueue()
    timer = Timer(job)

    def run(_: Json) -> bool:
        remaining = batch.commands
        while remaining:  # A Batch that is slow ends early.
            runner.commands.run(JobOwner(Lane(1, 1), math.inf), batch._replace(commands=remaining), answers.put)
            finished = answers.get()
            if any(each.ending.code != 0 for each in finished):
                return False
            remaining = remaining[len(finished) :]
        return True

    return lambda: Round(timer.one_session(run))
