"""The one thread that watches every child process and timer of an Engine."""

import math
from collections.abc import Mapping
from queue import Empty, SimpleQueue
from typing import TypeVar

from hookit_actors._model.faults import log_fault
from hookit_actors._model.lane import Lane
from hookit_actors._model.runs import Ending
from hookit_actors._process.commands import Commands
from hookit_actors._process.jobs import JobOwner
from hookit_actors._process.loop import Loop
from hookit_actors._process.tasks import Task
from hookit_actors._process.threads import start_thread
from hookit_actors._process.workers import TaskResult, Workers

T = TypeVar("T")
_TASK_TIMEOUT_SECONDS = 90.0
_MAX_COMMANDS = 512
_DESCRIPTORS_PER_COMMAND = 3
_SPARE_COMMANDS = 16  # their descriptors are the spawner's own
_CLOSE_TIMEOUT_SECONDS = 5.0


def default_max_commands() -> int:
    """As many as a spawner has descriptors for."""
    import resource  # which Windows lacks, and there the Engine must get as far as saying so

    descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if descriptors == resource.RLIM_INFINITY:
        return _MAX_COMMANDS
    return max(1, min(_MAX_COMMANDS, descriptors // _DESCRIPTORS_PER_COMMAND - _SPARE_COMMANDS))


class Runner:
    """A Loop on a thread of its own, with the commands and the worker processes that it watches."""

    def __init__(self, ambient: Mapping[bytes, bytes], max_commands: int) -> None:
        self.loop = Loop(on_error=lambda error: log_fault(error, "the process runner"))
        try:
            self.commands = Commands(self.loop, ambient, max_commands)
            self.workers = Workers(self.loop)
            self._thread = start_thread("Runner", self.loop.run)
        except BaseException:
            self.loop.close()
            raise

    def close(self) -> None:
        for step in (self.commands.close, self.workers.close, self.loop.stop):
            self.loop.call_soon(step)
        self._thread.join(_CLOSE_TIMEOUT_SECONDS)


def wait_for_task(workers: Workers, task: Task[T], lane: Lane) -> TaskResult[T] | Ending:
    """Have a worker do this for a thread that may block, which no stage may."""
    results: SimpleQueue[TaskResult[T] | Ending] = SimpleQueue()
    workers.run(JobOwner(lane, math.inf), task, results.put)
    try:
        return results.get(timeout=_TASK_TIMEOUT_SECONDS)
    except Empty:  # the Engine has closed meanwhile
        return Ending.unstarted("timeout", "got no answer")
