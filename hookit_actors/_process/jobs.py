"""Work that an Evaluation waits for, and the queue for a limited number of slots. All of it runs on the Loop."""

import time
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from hookit_actors._model.faults import internal_error
from hookit_actors._model.runs import ABORTED, Ending
from hookit_actors._process.fairness import FairQueue, Lane, Shares
from hookit_actors._process.loop import Callback, Loop, Timer

QUEUED_TOO_LONG = Ending.unstarted("not-started", "could not start: the engine is overloaded (max_queue_time)")


class JobOwner:
    """Whose work it is, how long that Evaluation has queued so far, and whether it was aborted."""

    __slots__ = ("job", "lane", "max_queued", "queued", "stopped_at")

    def __init__(self, lane: Lane, max_queued: float) -> None:
        self.lane = lane
        self.max_queued = max_queued
        self.queued = 0.0
        self.job: Job | None = None  # the latest; an Evaluation waits for one at a time
        self.stopped_at: float | None = None

    @property
    def stopped(self) -> bool:
        return self.stopped_at is not None


class Job:
    """Ends exactly once, whichever of its answer, its timer and an abort comes first."""

    grace = 0.0  # how long after an abort it may still end by itself

    def __init__(self, owner: JobOwner, done: Callable[[Ending, float], object]) -> None:
        self.owner = owner
        self.timer = Timer()
        self.stop: Callback | None = None  # set by whoever holds the Job and needs a say in aborting it
        self.started_at: float | None = None
        self.finished = False
        self._done = done
        owner.job = self

    def heed_abort(self, loop: Loop) -> None:
        if self.owner.stopped and self.owner.stopped_at is not None:
            remaining = self.owner.stopped_at + self.grace - time.monotonic()
            if remaining > 0:
                loop.call_later(remaining, self._abort)
            else:
                self._abort()

    def _abort(self) -> None:
        if self.stop:
            self.stop()
        else:
            self.finish(ABORTED)

    def set_timer(self, timer: Timer) -> None:
        self.timer.cancel()
        self.timer = timer

    def finish(self, ending: Ending) -> None:
        if not self.finished:
            self.finished = True
            self.stop = None
            self.timer.cancel()
            self.owner.job = None
            self._done(ending, time.monotonic() - self.started_at if self.started_at else 0.0)


J = TypeVar("J", bound=Job)


class _Waiting(NamedTuple, Generic[J]):
    job: J
    since: float


class Slots(Generic[J]):
    """Starts Jobs as slots allow. A started Job holds its slot until `release`, or until `start` raises."""

    def __init__(self, loop: Loop, capacity: int, start: Callable[[J], object]) -> None:
        self._loop = loop
        self._start = start
        self.shares = Shares(capacity)
        self.waiting: FairQueue[_Waiting[J]] = FairQueue()
        self._draining = False

    def add(self, job: J) -> None:
        owner = job.owner
        job.heed_abort(self._loop)
        if job.finished:
            return
        if self.shares.may_take(owner.lane):
            self._run(job)
            return
        entry = _Waiting(job, time.monotonic())

        def leave(ending: Ending) -> None:
            self.waiting.remove(owner.lane, entry)
            owner.queued += time.monotonic() - entry.since
            job.finish(ending)

        self.waiting.put(owner.lane, entry)
        job.stop = lambda: leave(ABORTED)
        job.set_timer(self._loop.call_later(owner.max_queued - owner.queued, lambda: leave(QUEUED_TOO_LONG)))

    def release(self, job: J) -> None:
        self.shares.change(job.owner.lane, -1)
        if self._draining:
            return
        self._draining = True
        try:
            while self.shares.held < self.shares.capacity and (entry := self.waiting.take(self.shares)):
                entry.job.owner.queued += time.monotonic() - entry.since
                self._run(entry.job)
        finally:
            self._draining = False

    def postpone(self, job: J, delay: float) -> None:
        """Start the Job again later. It keeps its slot meanwhile."""

        def retry() -> None:
            self.shares.change(job.owner.lane, -1)
            self._run(job)

        def leave() -> None:
            job.finish(ABORTED)
            self.release(job)

        job.stop = leave
        job.set_timer(self._loop.call_later(delay, retry))

    def _run(self, job: J) -> None:
        job.stop = None
        job.timer.cancel()
        self.shares.change(job.owner.lane, +1)
        try:
            self._start(job)
        except Exception as error:
            if isinstance(error, OSError):
                job.finish(Ending.unstarted("not-started", f"could not start: {error.strerror}"))
            else:
                job.finish(Ending.unstarted("error", internal_error(error, "starting a job")))
            self.release(job)
