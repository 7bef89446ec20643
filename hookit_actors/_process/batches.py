"""What the stages ask the spawner to run, and what they learn of it."""

import signal
from collections.abc import Callable
from typing import Any, NamedTuple

import attrs

from hookit_actors._model.runs import ABORTED, Ending
from hookit_actors._process.jobs import Job, JobOwner

Endings = list[tuple[Ending, float]]  # each with its seconds
_PASSED = Ending(0)


class Command(NamedTuple):
    text: bytes
    env: dict[bytes, bytes]  # on top of its Batch's
    timeout: float
    fed: bool
    keep_output: bool


class Batch(NamedTuple):
    """Commands to run one after the other, in one slot and with no round trip in between.

    It may end after any of them, and those without an Ending have not started. Only the first may be fed.
    """

    cwd: bytes
    env: dict[bytes, bytes]  # on top of the ambient environment
    stdin: bytes
    commands: list[Command]


class BatchJob(Job):
    def __init__(self, owner: JobOwner, batch: Batch, done: Callable[[Endings], object]) -> None:
        endings: Endings = []  # stays empty if the Job ends before it reaches a spawner
        super().__init__(owner, lambda ending, seconds: done(endings or [(ending, seconds)]))
        self.batch, self._endings = batch, endings
        self.fed = 0

    def finish_all(self, endings: Endings) -> None:
        self._endings += endings
        self.finish(endings[0][0])


def ending_of(command: Command, how: str, detail: Any, output: str) -> Ending:
    """From the spawner's report."""
    match how:
        case "exit":
            return Ending(detail, output=output) if detail or output else _PASSED
        case "signal":
            return Ending(None, "signal", f"was killed by signal {detail}, {signal.strsignal(detail)}", output=output)
        case "timeout":
            return Ending(None, "timeout", f"timed out after {command.timeout:g} s", output=output)
        case "aborted":
            return attrs.evolve(ABORTED, started=True, output=output)
        case "withdrawn":
            return ABORTED
    return Ending.unstarted("not-started", f"could not start: {detail}")
