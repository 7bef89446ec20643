"""Timing Events, and checking what they come to."""

import itertools
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Executor
from typing import NamedTuple

from benchmarks.job import Job, Json

Evaluate = Callable[[Json], bool]
"""Takes the input of a bash call, and says whether the call may run."""

AsyncEvaluate = Callable[[Json], Awaitable[bool]]


class Round(NamedTuple):
    samples: Sequence[float]
    """The seconds that each Event took."""

    figures: Mapping[str, float] | None = None
    """Whatever else the contender measured."""

    server_pid: int | None = None
    """A process that works for the contender without being its child."""


Play = Callable[[], Round]


class Timer:
    """Sends a Job's inputs. Each round goes on where the last one ended."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._inputs = itertools.cycle(job.inputs)

    def check_guard(self, evaluate: Evaluate) -> None:
        if self._job.forbidden and evaluate(self._job.forbidden):
            raise SystemExit(f"{self._job.contender} let {self._job.forbidden} pass")

    def one_session(self, evaluate: Evaluate, *, before_each: Callable[[], object] | None = None) -> list[float]:
        samples = []
        for _ in range(self._job.events):
            if before_each:
                before_each()
            if self._job.pause:
                time.sleep(self._job.pause)
            tool_input = next(self._inputs)
            sent = time.perf_counter()
            passed = evaluate(tool_input)
            samples.append(time.perf_counter() - sent)
            self._check(tool_input, passed)
        return samples

    def on_threads(self, pool: Executor, sessions: Sequence[Evaluate]) -> list[float]:
        return list(itertools.chain.from_iterable(pool.map(self.one_session, sessions)))

    def as_tasks(self, sessions: Sequence[AsyncEvaluate]) -> list[float]:
        import asyncio  # Here, so that it is not in the memory of the contenders that do without it.

        samples = []

        async def one_session(evaluate: AsyncEvaluate) -> None:
            for _ in range(self._job.events):
                await asyncio.sleep(self._job.pause)
                tool_input = next(self._inputs)
                sent = time.perf_counter()
                passed = await evaluate(tool_input)
                samples.append(time.perf_counter() - sent)
                self._check(tool_input, passed)

        async def all_sessions() -> None:
            await asyncio.gather(*map(one_session, sessions))

        asyncio.run(all_sessions())
        return samples

    def _check(self, tool_input: Json, passed: bool) -> None:
        if passed != self._job.passes:
            raise SystemExit(f"{self._job.contender} came to the wrong result for {tool_input}")
