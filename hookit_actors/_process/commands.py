"""The host's side of running commands: the slots, and starting and replacing spawners."""

import contextlib
import os
import signal
import time
from collections.abc import Callable, Mapping
from typing import IO

from hookit_actors._model.faults import logger
from hookit_actors._model.runs import Ending, TimedEnding
from hookit_actors._process import messages
from hookit_actors._process.batches import Batch, BatchJob, Endings
from hookit_actors._process.child import Backoff, Child
from hookit_actors._process.jobs import JobOwner, Slots
from hookit_actors._process.loop import Loop

_SPAWNER_TIMEOUT_SECONDS = 10.0  # A spawner that is this late with an answer is stuck.
_CLOSING_SECONDS = 1.0
_DYING_SECONDS = 0.05
# `posix_spawn` blocks until the shell has loaded, so one spawner starts one command at a time.
_MAX_SPAWNERS = min(os.cpu_count() or 1, 8)
_BUSY_BATCHES = 8
_IDLE_SECONDS = 30.0
_LOST = TimedEnding(Ending(None, "error", "the process that runs commands was lost"), seconds=0.0)


def _scratch_file() -> IO[bytes]:
    if hasattr(os, "memfd_create"):  # This needs no writable directory.
        return open(os.memfd_create("hookit"), "r+b", buffering=0)
    import tempfile  # slow to import, and Linux needs none

    return tempfile.TemporaryFile()


def _kill_group_if_ours(row: messages.SlotRow) -> None:
    """With the spawner gone, nothing keeps the group's number from going to a stranger once its shell has ended."""
    if row.process_group <= 1:  # as a signal's target, these mean our own group and every process
        return
    with contextlib.suppress(Exception):  # without proof, nothing is signalled
        import psutil  # slow to import, and rarely needed

        if psutil.Process(row.process_group).create_time() <= row.recorded_at:
            os.killpg(row.process_group, signal.SIGKILL)


class _SpawnerHandle:
    """One spawner process, and the Jobs that it holds. Raises OSError if it cannot be started."""

    def __init__(self, loop: Loop, ambient: Mapping[bytes, bytes], pool: "Commands") -> None:
        self._loop = loop
        self._pool = pool
        self.is_ready = False
        self.running: dict[int, BatchJob] = {}
        self._free_slots: list[int] = []
        with contextlib.ExitStack() as undo:
            self._slot_table = undo.enter_context(_scratch_file())
            self._child = Child(loop, "spawner", self._receive, self._lose, stdout=self._slot_table.fileno())
            undo.pop_all()
        self._send(messages.Configure(dict(ambient)))

    def start(self, job: BatchJob) -> None:
        batch = job.batch
        slot = self._free_slots[-1] if self._free_slots else len(self.running)
        self._send(messages.RunBatch(slot, job.owner.lane, batch.cwd, batch.env, batch.prefix, batch.commands))
        del self._free_slots[-1:]  # only now, in case sending raised
        self.running[slot] = job
        job.started_at = time.monotonic()
        longest = max([command.timeout for command in batch.commands])  # A slow command ends its Batch.
        job.set_timer(self._loop.call_later(longest + _SPAWNER_TIMEOUT_SECONDS, self._lose))

        def abort() -> None:
            self._send(messages.AbortBatch(slot))
            job.set_timer(self._loop.call_later(_SPAWNER_TIMEOUT_SECONDS, self._lose))

        job.stop = abort

    def close(self) -> None:
        """Let the process stop its commands and exit."""
        self._child.channel.close()
        self._child.wait(_CLOSING_SECONDS)
        self._kill()

    def _kill(self) -> dict[int, int]:
        """Kill the process and its commands. Returns, by slot, how many commands may have started."""
        self._child.kill()
        self._child.wait(_DYING_SECONDS)  # so that the table no longer changes
        with self._slot_table as table:
            rows = [messages.SlotRow(*fields) for fields in messages.SLOT_ROW.iter_unpack(table.read())]
        for row in rows:
            _kill_group_if_ours(row)
        return {slot: row.started_count for slot, row in enumerate(rows)}

    def _send(self, message: messages.Message) -> None:
        self._child.channel.send(messages.encode(message))

    def _receive(self, data: bytearray) -> None:
        match messages.decode(data):
            case messages.BatchEnded(slot, reports):
                self._finish(slot, reports)
            case messages.StdinWanted(slot):
                self._send(messages.StdinChunk(slot, self.running[slot].next_stdin_chunk()))
            case messages.StdoutChunk(slot, position, chunk):
                self.running[slot].stdout[position].add(chunk)
                self._send(messages.StdoutWanted(slot))
            case messages.Ready():
                self.is_ready = True

    def _finish(self, slot: int, reports: list[messages.Report]) -> None:
        job = self.running[slot]
        results = [job.result_of(position, report) for position, report in enumerate(reports)]
        del self.running[slot]
        self._free_slots.append(slot)
        self._pool.backoff.worked()
        job.finish_all(results)
        self._pool.slots.release(job)

    def _lose(self) -> None:
        logger.warning("A process that runs commands was lost; its %d commands fail closed.", len(self.running))
        self._pool.backoff.died()
        self._pool.spawners.remove(self)
        started_counts = self._kill()
        for slot, job in self.running.items():
            # A row that is left from an earlier Batch can only fail too many.
            started = job.batch.commands[: started_counts.get(slot) or 1]
            job.finish_all([_LOST for _ in started])
            self._pool.slots.release(job)


class Commands:
    """Runs Batches, at most `capacity` at a time."""

    def __init__(self, loop: Loop, ambient: Mapping[bytes, bytes], capacity: int) -> None:
        self._loop = loop
        self._ambient = ambient
        self.slots: Slots[BatchJob] = Slots(loop, capacity, self._start)
        self.backoff = Backoff()
        self.spawners: list[_SpawnerHandle] = []
        self._is_adding_spawner = False

    def run(self, owner: JobOwner, batch: Batch, done: Callable[[Endings], object]) -> None:
        """Any thread may call this. `done` is called once, on the Loop."""
        job = BatchJob(owner, batch, done)
        self._loop.call_soon(lambda: self.slots.add(job))

    def close(self) -> None:
        while self.spawners:
            self.spawners.pop().close()

    def _start(self, job: BatchJob) -> None:
        if not self.spawners:
            if delay := self.backoff.remaining():
                self.slots.postpone(job, delay)
                return
            self.spawners.append(_SpawnerHandle(self._loop, self._ambient, self))
        spawner = self.spawners[0]
        if spawner.running:
            spawner = min(self.spawners, key=lambda each: (not each.is_ready, len(each.running)))
        spawner.start(job)
        is_busy = len(spawner.running) > _BUSY_BATCHES
        if is_busy and len(self.spawners) < _MAX_SPAWNERS and not self._is_adding_spawner:
            self._is_adding_spawner = True
            self._loop.call_soon(self._add_spawner)

    def _add_spawner(self) -> None:
        self._is_adding_spawner = False
        if self.spawners and self.spawners[-1].is_ready and not self.backoff.remaining():
            with contextlib.suppress(OSError):  # Those that we have will do.
                self.spawners.append(_SpawnerHandle(self._loop, self._ambient, self))
                self._loop.call_later(_IDLE_SECONDS, self._end_an_extra_spawner)

    def _end_an_extra_spawner(self) -> None:
        """The spawners that a busy time added give their memory back after it."""
        if self.slots.shares.held:
            self._loop.call_later(_IDLE_SECONDS, self._end_an_extra_spawner)
        elif len(self.spawners) > 1:
            self.spawners.pop().close()
