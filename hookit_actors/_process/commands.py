"""The host's side of running commands: slots, and the spawners' lives."""

import contextlib
import os
import signal
import tempfile
import time
from collections.abc import Callable, Mapping
from typing import IO, Any

from hookit_actors._model.faults import logger
from hookit_actors._model.runs import Ending
from hookit_actors._process.batches import Batch, BatchJob, Endings, ending_of
from hookit_actors._process.child import Backoff, Child
from hookit_actors._process.jobs import JobOwner, Slots
from hookit_actors._process.loop import Loop
from hookit_actors._process.spawner import ROW, signal_group

_CHUNK = 64 * 1024
_SPAWNER_PATIENCE = 10.0  # a spawner that is this late with an answer is stuck
# A spawner stands still while a shell loads, so a busy Engine has one for each core.
_MAX_SPAWNERS = min(os.cpu_count() or 1, 8)
_BUSY = 8
_LOST = Ending(None, "error", "the process that runs commands was lost")


def _scratch_file() -> IO[bytes]:
    if hasattr(os, "memfd_create"):  # needs no writable directory
        return open(os.memfd_create("hookit"), "r+b", buffering=0)
    return tempfile.TemporaryFile()


class _Spawner:
    """One spawner process, and the Jobs that it holds. Raises OSError if it cannot be started."""

    def __init__(self, loop: Loop, ambient: Mapping[bytes, bytes], pool: "Commands") -> None:
        self._loop, self._pool = loop, pool
        self.ready = False
        self.running: dict[int, BatchJob] = {}
        self._free: list[int] = []
        with contextlib.ExitStack() as undo:
            self._table = undo.enter_context(_scratch_file())
            self._child = Child(loop, "spawner", self._receive, self._lost, stdout=self._table.fileno())
            undo.pop_all()
        self._child.send(("ambient", ambient))

    def start(self, job: BatchJob) -> None:
        slot, batch = self._free[-1] if self._free else len(self.running), job.batch
        self._child.send(("run", slot, job.owner.lane, (batch.cwd, batch.env, list(map(tuple, batch.commands)))))
        self.running[slot] = job
        del self._free[-1:]
        job.started_at = time.monotonic()
        longest = max([command.timeout for command in batch.commands])  # a slow one ends its Batch
        job.set_timer(self._loop.call_later(longest + _SPAWNER_PATIENCE, self._lost))

        def abort() -> None:
            self._child.send(("abort", slot))
            job.set_timer(self._loop.call_later(_SPAWNER_PATIENCE, self._lost))

        job.stop = abort

    def dismiss(self, grace: float) -> list[int]:
        """End it and its commands. Returns, by slot, how many commands may have started."""
        self._child.end(grace)
        with self._table as file:
            rows = list(ROW.iter_unpack(file.read()))
        for pid, _ in rows:
            if pid:
                signal_group(pid, signal.SIGKILL)
        return [started for _, started in rows]

    def _receive(self, message: Any) -> None:
        match message:
            case ("ended", slot, reports):
                job = self.running[slot]
                pairs = zip(job.batch.commands, reports, strict=False)
                endings = [(ending_of(command, *how), seconds) for command, (seconds, *how) in pairs]
                del self.running[slot]
                self._free.append(slot)
                self._pool.backoff.worked()
                job.finish_all(endings)
                self._pool.slots.release(job)
            case ("hungry", slot):
                job = self.running[slot]
                self._child.send(("feed", slot, job.batch.stdin[job.fed : job.fed + _CHUNK]))
                job.fed += _CHUNK
            case "ready":
                self.ready = True

    def _lost(self) -> None:
        logger.warning("A process that runs commands was lost; its %d commands fail closed.", len(self.running))
        self._pool.backoff.died()
        self._pool.spawners.remove(self)
        started = dict(enumerate(self.dismiss(grace=0)))
        for slot, job in self.running.items():
            # A row that is left from an earlier Batch can only fail too many.
            job.finish_all([(_LOST, 0.0) for _ in job.batch.commands[: started.get(slot) or 1]])
            self._pool.slots.release(job)


class Commands:
    def __init__(self, loop: Loop, ambient: Mapping[bytes, bytes], capacity: int) -> None:
        self._loop, self._ambient = loop, ambient
        self.slots: Slots[BatchJob] = Slots(loop, capacity, self._start)
        self.backoff = Backoff()
        self.spawners: list[_Spawner] = []
        self._hiring = False

    def run(self, owner: JobOwner, batch: Batch, done: Callable[[Endings], object]) -> None:
        """For any thread."""
        job = BatchJob(owner, batch, done)
        # Starting the first spawner takes a moment, which a stage does not have.
        (self._loop.call if self.spawners else self._loop.call_soon)(lambda: self.slots.add(job))

    def close(self) -> None:
        while self.spawners:
            self.spawners.pop().dismiss(grace=1)

    def _start(self, job: BatchJob) -> None:
        if not self.spawners:
            if delay := self.backoff.remaining():
                self.slots.postpone(job, delay)
                return
            self.spawners.append(_Spawner(self._loop, self._ambient, self))
        spawner = min(self.spawners, key=lambda each: (not each.ready, len(each.running)))
        spawner.start(job)
        if len(spawner.running) > _BUSY and len(self.spawners) < _MAX_SPAWNERS and not self._hiring:
            self._hiring = True
            self._loop.call_soon(self._reinforce)

    def _reinforce(self) -> None:
        self._hiring = False
        if self.spawners and self.spawners[-1].ready and not self.backoff.remaining():
            with contextlib.suppress(OSError):  # those that we have will do
                self.spawners.append(_Spawner(self._loop, self._ambient, self))
