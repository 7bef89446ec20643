"""The host's side of searches that could run away.

A search first gets a moment in the quick lane. If that is not enough it starts over in the slow lane, where it has the
full second and holds up no quick one.
"""

import signal
import time
from collections.abc import Callable

from hookit_actors._model.faults import logger
from hookit_actors._model.filters import Search
from hookit_actors._model.runs import ABORTED, Ending
from hookit_actors._process.child import Backoff, Child
from hookit_actors._process.jobs import Job, JobOwner, Slots
from hookit_actors._process.loop import Loop

_QUICK_SECONDS = 0.02
_LIMIT_SECONDS = 1.0
_QUICK_CHARACTERS = 2**20
_WORKER_PATIENCE = 10.0
_TIMED_OUT = Ending.unstarted("timeout", f"its filter timed out after {_LIMIT_SECONDS:g} s")
_LOST = Ending.unstarted("error", "the process that matches its filter was lost")


class _Job(Job):
    grace = 0.3  # an abort fails the Hooks that match, so it is worth a moment to learn which do

    def __init__(self, owner: JobOwner, searches: tuple[Search, ...], done: Callable[[Ending, float], object]) -> None:
        super().__init__(owner, done)
        self.searches = searches


class _Worker:
    def __init__(self, loop: Loop, lane: "_Lane") -> None:
        self.job: _Job | None = None
        self.child = Child(loop, "searcher", lambda found: lane.answered(self, found), lambda: lane.lost(self))


class _Lane:
    def __init__(
        self, loop: Loop, workers: int, limit: tuple[int, float, int], unanswered: Callable[[_Job, Ending], object]
    ) -> None:
        self._loop, self._limit, self._unanswered = loop, limit, unanswered
        self.slots: Slots[_Job] = Slots(loop, workers, self._start)
        self.backoff = Backoff()
        self._workers: list[_Worker] = []

    def _start(self, job: _Job) -> None:
        worker = next((worker for worker in self._workers if worker.job is None), None)
        if worker is None:
            if delay := self.backoff.remaining():
                self.slots.postpone(job, delay)
                return
            self._workers.append(worker := _Worker(self._loop, self))
        job.started_at = time.monotonic()  # before the worker can start its own timer
        worker.child.send((job.searches, *self._limit))
        worker.job = job
        job.set_timer(self._loop.call_later(_WORKER_PATIENCE, lambda: self.lost(worker)))

        def abort() -> None:
            self._dismiss(worker)
            job.finish(ABORTED)
            self.slots.release(job)

        job.stop = abort

    def answered(self, worker: _Worker, found: bool) -> None:
        job, worker.job = worker.job, None
        self.backoff.worked()
        if job:
            job.finish(Ending(0 if found else 1))
            self.slots.release(job)

    def lost(self, worker: _Worker) -> None:
        # The time tells whether it was its timer, since a host that ignores SIGCHLD cannot read a status.
        self._dismiss(worker)
        job = worker.job
        overran = job and job.started_at and time.monotonic() - job.started_at >= self._limit[1]
        if not overran:
            logger.warning("A process that matches filters was lost.")
            self.backoff.died()
        if job:
            job.stop = None
            self._unanswered(job, _TIMED_OUT if overran else _LOST)
            self.slots.release(job)

    def _dismiss(self, worker: _Worker) -> None:
        self._workers.remove(worker)
        worker.child.end()

    def close(self) -> None:
        for worker in list(self._workers):
            self._dismiss(worker)


class Searches:
    """A Job ends with code 0 if all its searches succeed, and 1 if not."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        slow = _Lane(loop, 4, (int(signal.ITIMER_REAL), _LIMIT_SECONDS, 10), _Job.finish)
        # A timer of CPU time counts in ticks and can look early, so whatever ended a quick search, it starts over.
        quick = _Lane(loop, 2, (int(signal.ITIMER_PROF), _QUICK_SECONDS, -20), lambda job, _: slow.slots.add(job))
        self.lanes = (quick, slow)

    def run(self, owner: JobOwner, searches: tuple[Search, ...], done: Callable[[Ending, float], object]) -> None:
        """For any thread."""
        job = _Job(owner, searches, done)
        lane = self.lanes[sum(len(subject) for _, subject in searches) > _QUICK_CHARACTERS]
        self._loop.call_soon(lambda: lane.slots.add(job))

    def close(self) -> None:
        for lane in self.lanes:
            lane.close()
