"""What the stages ask a spawner to run, and what they learn of it."""

import codecs
import signal
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import attrs

from hookit_actors._model.runs import ABORTED, Ending, TimedEnding
from hookit_actors._model.text import printable
from hookit_actors._process.jobs import Job, JobOwner
from hookit_actors._process.messages import CHUNK_BYTES, Environment, Report
from hookit_actors._process.messages import Command as Command

_PASSED = Ending(0)


class Batch(NamedTuple):
    """Commands to run one after the other, in one slot and with no round trip in between.

    It may end after any of them, and the later ones have then not started. Only the first may have stdin.
    """

    cwd: bytes
    env: Environment  # on top of the ambient environment
    stdin: bytes
    commands: list[Command]
    prefix: tuple[bytes, ...] = ()  # a program and its arguments, put before `/bin/sh -c ...`


Endings = tuple[TimedEnding, ...]  # never empty


class _StdoutText:
    """A command's stdout. It is decoded as it arrives, since decoding all of it at once would hold the GIL."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._parts: list[str] = []

    def add(self, data: bytes) -> None:
        self._parts.append(self._decoder.decode(data))

    def finish(self) -> str:
        self._parts.append(self._decoder.decode(b"", final=True))
        return "".join(self._parts)


class BatchJob(Job):
    """A Batch that waits for a slot or runs in a spawner."""

    def __init__(self, owner: JobOwner, batch: Batch, done: Callable[[Endings], object]) -> None:
        results: list[TimedEnding] = []  # stays empty if the Job ends before it reaches a spawner
        super().__init__(owner, lambda ending, seconds: done(tuple(results) or (TimedEnding(ending, seconds),)))
        self.batch = batch
        self.stdout: defaultdict[int, _StdoutText] = defaultdict(_StdoutText)  # by position in the Batch
        self._results = results
        self._stdin_sent = 0

    def next_stdin_chunk(self) -> bytes:
        start = self._stdin_sent
        self._stdin_sent += CHUNK_BYTES
        return self.batch.stdin[start : self._stdin_sent]

    def result_of(self, position: int, report: Report) -> TimedEnding:
        command = self.batch.commands[position]
        ending = _ending_of(command, report)
        if report.output:
            output = report.output.decode(errors="replace")
            ending = attrs.evolve(ending, output=output, output_is_cut=report.output_is_cut)
        if position in self.stdout:
            stdout = self.stdout.pop(position).finish()
            ending = attrs.evolve(ending, stdout=stdout, stdout_is_cut=report.stdout_is_cut)
        return TimedEnding(ending, report.seconds)

    def finish_all(self, results: list[TimedEnding]) -> None:
        self._results += results
        self.finish(results[0].ending)


def _ending_of(command: Command, report: Report) -> Ending:
    match report.kind:
        case "exit":
            return Ending(report.number) if report.number else _PASSED
        case "signal":
            return Ending(None, "signal", f"was killed by signal {report.number}, {signal.strsignal(report.number)}")
        case "timeout":
            return Ending(None, "timeout", f"timed out after {command.timeout:g} s")
        case "aborted":
            return attrs.evolve(ABORTED, started=True)
        case "withdrawn":
            return ABORTED
        case "not-started":
            return Ending.unstarted("not-started", f"could not start: {printable(report.reason)}")
