"""The host's side of tasks that could run away, such as a search or the parsing of a script.

A task first gets a moment in the quick pool. If that is not enough it starts over in the slow pool, where it has a
second of CPU time and holds up no quick one. That costs a quick worker, so for a while its group skips the quick pool.
"""

import math
import pickle
import time
from collections.abc import Callable, Hashable
from typing import Any, Generic, NamedTuple, TypeVar

import attrs

from hookit_actors._model.faults import logger
from hookit_actors._model.runs import ABORTED, Ending
from hookit_actors._process.child import Backoff, Child
from hookit_actors._process.jobs import Job, JobOwner, Slots
from hookit_actors._process.loop import Loop, Timer
from hookit_actors._process.tasks import Prepared, Raised, Returned, Task, TimeLimit, WorkerSettings

T = TypeVar("T")

_RUN_CPU_SECONDS = 1.0
_RUN_SECONDS = 30.0  # by the clock, for a hung disk. It is long, since a busy machine gives a worker little CPU.
_SLOW_NICENESS = 5
_PREPARE_SECONDS = 30.0
_MAX_QUICK_SIZE = 2**20
# A worker's own timer ends it, unless it hangs in the kernel or is stopped. So the host keeps a later one.
_HOST_TIMER_DELAY = 0.5
_TRANSFER_SECONDS = 10.0
_CLOSING_SECONDS = 0.5
_SLOWED_SECONDS = 5.0
_IDLE_SECONDS = 30.0  # A worker that has had no task for this long gives its memory back.

# A detail goes on from the name of the task, as in "its filter timed out after 1 s".
_TIMED_OUT = Ending.unstarted("timeout", f"timed out after {_RUN_CPU_SECONDS:g} s")
_STALLED = Ending.unstarted("timeout", f"timed out after waiting {_RUN_SECONDS:g} s for the disk or the processor")
_NOT_PREPARED = Ending.unstarted("timeout", f"timed out after {_PREPARE_SECONDS:g} s of preparation")
_LOST = Ending.unstarted("error", "was lost with the process that worked on it")
_RETURNED = Ending(0)


@attrs.frozen
class TaskResult(Generic[T]):
    """What a task's `run` returned."""

    value: T


class _PoolSettings(NamedTuple):
    workers: int
    worker: WorkerSettings
    reply_timeout: float  # how long the host waits for the worker's first word on a task


class _TaskJob(Job):
    grace = 0.3  # An abort fails the Hooks that match, so it is worth a moment to learn which do.

    def __init__(self, owner: JobOwner, task: Task[T], done: Callable[[TaskResult[T] | Ending], object]) -> None:
        results: list[TaskResult[Any]] = []
        super().__init__(owner, lambda ending, _: done(results[0] if results else ending))
        self.task = task
        self._results = results

    def finish_with(self, value: object) -> None:
        self._results.append(TaskResult(value))
        self.finish(_RETURNED)


class _Worker:
    """One worker process, and the Job that it is on. Raises OSError if it cannot be started."""

    def __init__(self, loop: Loop, pool: "_WorkerPool") -> None:
        self.job: _TaskJob | None = None
        self.prepared_at: float | None = None
        self.idle_since = time.monotonic()
        self.idle_timer = Timer()
        self.child = Child(loop, "worker_process", lambda data: pool.receive(self, data), lambda: pool.lose(self))


class _WorkerPool:
    """Workers with the same limits. `on_unanswered` gets each Job whose worker ran out of time or was lost."""

    def __init__(
        self, loop: Loop, settings: _PoolSettings, on_unanswered: Callable[[_TaskJob, Ending], object]
    ) -> None:
        self._loop = loop
        self._settings = settings
        self._first_message = pickle.dumps(settings.worker)
        self._on_unanswered = on_unanswered
        self.slots: Slots[_TaskJob] = Slots(loop, settings.workers, self._start)
        self.backoff = Backoff()
        self._workers: list[_Worker] = []
        self._dying: list[Child] = []

    def close(self) -> None:
        for worker in list(self._workers):
            self._kill(worker)
        deadline = time.monotonic() + _CLOSING_SECONDS
        for child in self._dying:
            child.wait(deadline - time.monotonic())

    def receive(self, worker: _Worker, data: bytearray) -> None:
        job = worker.job
        assert job
        match pickle.loads(data):
            case Prepared(at):
                worker.prepared_at = at
                self._expect_reply(worker, job, self._settings.worker.run_limit.seconds + _HOST_TIMER_DELAY)
                return
            case Returned(value):
                job.finish_with(value)
            case Raised(type_name):
                logger.error("%s in a %s", type_name, type(job.task).__name__)
                if type_name == "MemoryError":  # Its caches may be what is full.
                    self._kill(worker)
                job.finish(Ending.unstarted("error", f"met an internal error: {type_name}"))
        worker.job = None
        worker.idle_since = time.monotonic()
        self.backoff.worked()
        self.slots.release(job)

    def lose(self, worker: _Worker) -> None:
        self._kill(worker)
        ending = self._ending_of_lost(worker)
        if ending is _LOST:
            logger.warning("A worker process was lost.")
            self.backoff.died()
        if job := worker.job:
            job.stop = None
            job.timer.cancel()
            self._on_unanswered(job, ending)
            self.slots.release(job)

    def _ending_of_lost(self, worker: _Worker) -> Ending:
        """The time tells whether a timer ended it, since a host that ignores SIGCHLD cannot read a status."""
        if worker.job is None or worker.job.started_at is None:
            return _LOST
        limits = self._settings.worker
        seconds = time.monotonic() - (worker.prepared_at or worker.job.started_at)
        if limits.reports_prepared and worker.prepared_at is None:
            return _NOT_PREPARED if seconds >= limits.prepare_limit.seconds else _LOST
        if seconds >= limits.run_limit.seconds:
            return _STALLED
        return _TIMED_OUT if seconds >= limits.run_limit.cpu_seconds else _LOST

    def _start(self, job: _TaskJob) -> None:
        worker = next((each for each in self._workers if each.job is None), None)
        if worker is None:
            if delay := self.backoff.remaining():
                self.slots.postpone(job, delay)
                return
            worker = _Worker(self._loop, self)
            self._workers.append(worker)
            self._end_when_idle(worker)
            worker.child.channel.send(self._first_message)
        job.started_at = time.monotonic()  # before the worker can start its own timer
        worker.child.channel.send(pickle.dumps(job.task))
        worker.job = job
        worker.prepared_at = None
        self._expect_reply(worker, job, self._settings.reply_timeout)

        def abort() -> None:
            self._kill(worker)
            job.finish(ABORTED)
            self.slots.release(job)

        job.stop = abort

    def _end_when_idle(self, worker: _Worker) -> None:
        idle_seconds = 0.0 if worker.job else time.monotonic() - worker.idle_since
        if idle_seconds >= _IDLE_SECONDS:
            self._kill(worker)
        else:
            worker.idle_timer = self._loop.call_later(_IDLE_SECONDS - idle_seconds, lambda: self._end_when_idle(worker))

    def _expect_reply(self, worker: _Worker, job: _TaskJob, seconds: float) -> None:
        def time_is_up() -> None:
            if worker.child.channel.is_receiving:
                job.set_timer(self._loop.call_later(_TRANSFER_SECONDS, lambda: self.lose(worker)))
            else:
                self.lose(worker)

        job.set_timer(self._loop.call_later(seconds, time_is_up))

    def _kill(self, worker: _Worker) -> None:
        self._workers.remove(worker)
        worker.idle_timer.cancel()
        worker.child.kill()
        self._dying = [child for child in (*self._dying, worker.child) if not child.has_ended()]


class Workers:
    """Runs Tasks in worker processes, under a time limit."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        slow_worker = WorkerSettings(
            prepare_limit=TimeLimit(_PREPARE_SECONDS),
            run_limit=TimeLimit(_RUN_SECONDS, _RUN_CPU_SECONDS),
            niceness=_SLOW_NICENESS,
            reports_prepared=True,
        )
        quick_worker = WorkerSettings(
            prepare_limit=TimeLimit(seconds=1.0, cpu_seconds=0.25),
            run_limit=TimeLimit(seconds=0.25, cpu_seconds=0.02),
            niceness=-20,  # which keeps the host's
            reports_prepared=False,
        )
        slow_settings = _PoolSettings(workers=4, worker=slow_worker, reply_timeout=_PREPARE_SECONDS + _TRANSFER_SECONDS)
        quick_settings = _PoolSettings(workers=2, worker=quick_worker, reply_timeout=2.0)
        self._slow = _WorkerPool(loop, slow_settings, _TaskJob.finish)
        self._quick = _WorkerPool(loop, quick_settings, self._start_over)
        self._slowed_groups: set[Hashable] = set()
        self.pools = (self._quick, self._slow)
        self._last_answer_at = -math.inf

    def run(self, owner: JobOwner, task: Task[T], done: Callable[[TaskResult[T] | Ending], object]) -> None:
        """Any thread may call this. `done` is called once, on the Loop, with an Ending if the task gave no result."""

        def answer(result: TaskResult[T] | Ending) -> None:
            self._last_answer_at = time.monotonic()
            done(result)

        job = _TaskJob(owner, task, answer)
        self._loop.call_soon(lambda: self._add(job))

    def were_busy_in_last(self, seconds: float) -> bool:
        """Any thread may call this."""
        is_busy = any(pool.slots.shares.held for pool in self.pools)
        return is_busy or time.monotonic() - self._last_answer_at < seconds

    def close(self) -> None:
        for pool in self.pools:
            pool.close()

    def _add(self, job: _TaskJob) -> None:
        group, _ = job.owner.lane
        is_slow = job.task.size > _MAX_QUICK_SIZE or group in self._slowed_groups
        pool = self._slow if is_slow else self._quick
        pool.slots.add(job)

    def _start_over(self, job: _TaskJob, ending: Ending) -> None:
        """A timer of CPU time counts in ticks and can look early, so a task starts over whatever ended it."""
        group, _ = job.owner.lane
        if ending is not _LOST and group not in self._slowed_groups:
            self._slowed_groups.add(group)
            self._loop.call_later(_SLOWED_SECONDS, lambda: self._slowed_groups.remove(group))
        self._slow.slots.add(job)
