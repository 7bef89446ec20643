"""The host's side of running commands: slots, and the spawner's life."""

import os
import signal
import tempfile
import time
from collections.abc import Callable, Mapping
from typing import IO, Any

import attrs

from hookit_actors._model.faults import logger
from hookit_actors._model.runs import ABORTED, Ending
from hookit_actors._process.child import Backoff, Child
from hookit_actors._process.jobs import Account, Job, Slots
from hookit_actors._process.loop import Loop
from hookit_actors._process.spawner import PID_BYTES, signal_group

_CHUNK = 64 * 1024
_SPAWNER_PATIENCE = 10.0  # a spawner that is this late with an answer is stuck


@attrs.frozen
class Command:
    text: bytes
    cwd: bytes
    env: Mapping[bytes, bytes]  # on top of the ambient environment
    timeout: float
    stdin: bytes | None
    keep_output: bool


class _Job(Job):
    def __init__(self, account: Account, command: Command, done: Callable[[Ending, float], object]) -> None:
        super().__init__(account, done)
        self.command = command
        self.fed = 0


def _ending(command: Command, how: str, detail: Any, output: str) -> Ending:
    match how:
        case "exit":
            return Ending(detail, output=output)
        case "signal":
            return Ending(None, "signal", f"was killed by signal {detail}, {signal.strsignal(detail)}", output=output)
        case "timeout":
            return Ending(None, "timeout", f"timed out after {command.timeout:g} s", output=output)
        case "aborted":
            return attrs.evolve(ABORTED, started=True, output=output)
        case "withdrawn":
            return ABORTED
    return Ending.unstarted("not-started", f"could not start: {detail}")


def _scratch_file() -> IO[bytes]:
    if hasattr(os, "memfd_create"):  # needs no writable directory
        return open(os.memfd_create("hookit"), "r+b", buffering=0)
    return tempfile.TemporaryFile()


class Commands:
    def __init__(self, loop: Loop, ambient: Mapping[bytes, bytes], capacity: int) -> None:
        self._loop, self._ambient = loop, ambient
        self.slots: Slots[_Job] = Slots(loop, capacity, self._start)
        self.backoff = Backoff()
        self._spawner: Child | None = None
        self._groups: IO[bytes] | None = None  # the spawner's table of process groups
        self._running: dict[int, _Job] = {}
        self._free: list[int] = []

    def run(self, account: Account, command: Command, done: Callable[[Ending, float], object]) -> None:
        """For any thread."""
        job = _Job(account, command, done)
        # Starting the spawner takes a moment, which a stage does not have.
        (self._loop.call if self._spawner else self._loop.call_soon)(lambda: self.slots.add(job))

    def close(self) -> None:
        self._dismiss(grace=1)

    def _start(self, job: _Job) -> None:
        if self._spawner is None and (delay := self.backoff.remaining()):
            self.slots.postpone(job, delay)
            return
        spawner = self._spawner or self._hire()
        slot, command = self._free[-1] if self._free else len(self._running), job.command
        order = (
            command.text,
            command.cwd,
            command.env,
            command.timeout,
            command.stdin is not None,
            command.keep_output,
        )
        spawner.send(("run", slot, job.account.lane, order))
        self._running[slot] = job
        del self._free[-1:]
        job.started_at = time.monotonic()
        job.set_timer(self._loop.call_later(command.timeout + _SPAWNER_PATIENCE, self._lost))

        def abort() -> None:
            spawner.send(("abort", slot))
            job.set_timer(self._loop.call_later(_SPAWNER_PATIENCE, self._lost))

        job.stop = abort

    def _hire(self) -> Child:
        self._groups = self._groups or _scratch_file()
        self._spawner = Child(self._loop, "spawner", self._receive, self._lost, stdout=self._groups.fileno())
        self._spawner.send(("ambient", self._ambient))
        return self._spawner

    def _receive(self, message: Any) -> None:
        kind, slot, *rest = message
        job = self._running[slot]
        if kind == "hungry":
            assert self._spawner
            self._spawner.send(("feed", slot, (job.command.stdin or b"")[job.fed : job.fed + _CHUNK]))
            job.fed += _CHUNK
            return
        ending = _ending(job.command, *rest)
        del self._running[slot]
        self._free.append(slot)
        self.backoff.worked()
        job.finish(ending)
        self.slots.release(job)

    def _lost(self) -> None:
        logger.warning("The process that runs commands was lost; its %d commands fail closed.", len(self._running))
        self.backoff.died()
        self._dismiss(grace=0)
        jobs, self._running, self._free = self._running.values(), {}, []
        for job in jobs:
            job.finish(Ending(None, "error", "the process that runs commands was lost"))
            self.slots.release(job)

    def _dismiss(self, grace: float) -> None:
        if self._spawner:
            self._spawner.end(grace)
        if self._groups:
            with self._groups as file:
                table = file.read()
            for start in range(0, len(table), PID_BYTES):
                if pid := int.from_bytes(table[start : start + PID_BYTES]):
                    signal_group(pid, signal.SIGKILL)
        self._spawner = self._groups = None
