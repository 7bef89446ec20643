"""The load generator: it offers Events on a schedule, whatever came of the earlier ones.

A generator that waits for each Outcome slows down with the Engine, and so hides the queues that it should measure.
This one counts latency from the time at which an Event was planned. `benchmarks/` uses it too.
"""

import functools
import statistics
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from queue import SimpleQueue
from typing import NamedTuple

from hookit_actors import Outcome, Pending

_HELD_SHARE = 0.95  # of the offered rate
_PROGRESS_SECONDS = 0.1


class Sample(NamedTuple):
    """One Event. Times are in seconds."""

    planned: float  # since the start of the step
    latency: float
    fault: str | None


class LoadStep(NamedTuple):
    """What came of offering one rate. Rates are in Events a second, and latencies in seconds."""

    offered: float
    achieved: float
    p50: float
    p99: float
    faults: Mapping[str, int]  # how many Events met each

    @property
    def is_held(self) -> bool:
        return self.achieved >= _HELD_SHARE * self.offered


def fault_in(outcome: Outcome) -> str | None:
    """Why the Event failed closed, if it did. A Hook that says no is no fault."""
    for result in outcome.results:
        if result.cause:
            return f"{result.hook_ref} gave no answer ({result.cause})"
    if not outcome.passed and not outcome.results:
        return "the Engine could not evaluate them"
    return None


def offer(
    submit: Callable[[], Pending], *, rate: float, count: int, on_progress: Callable[[float], object] = lambda _: None
) -> list[Sample]:
    """Submit `count` Events at this rate, and wait for their Outcomes. `on_progress` gets the share that is sent.

    If submitting alone takes twice the planned time, the rest is not sent.
    """
    finished: SimpleQueue[Sample] = SimpleQueue()
    start = time.perf_counter()

    def finish(planned: float, outcome: Outcome) -> None:
        finished.put(Sample(planned, time.perf_counter() - start - planned, fault_in(outcome)))

    progress_every = max(1, round(rate * _PROGRESS_SECONDS))
    sent = 0
    while sent < count:
        planned = sent / rate
        now = time.perf_counter() - start
        if sent > 1 and now > 2 * count / rate:
            break
        if now < planned:
            time.sleep(planned - now)
        submit().add_done_callback(functools.partial(finish, planned))
        sent += 1
        if sent % progress_every == 0:
            on_progress(sent / count)
    return [finished.get() for _ in range(sent)]


def summarize(samples: Sequence[Sample], rate: float) -> LoadStep:
    """It needs two samples or more."""
    latencies = [sample.latency for sample in samples]
    faults = Counter(sample.fault for sample in samples if sample.fault)
    # An Engine that falls behind shows as latency that grows: by a second each second at half the offered rate.
    # Dividing the count by the time would instead take a Hook that is merely slow for overload.
    growth = statistics.linear_regression([sample.planned for sample in samples], latencies).slope
    judged_share = 1 - faults.total() / len(samples)
    percentiles = statistics.quantiles(latencies, n=100, method="inclusive")
    achieved = rate * judged_share / (1 + max(growth, 0))
    return LoadStep(offered=rate, achieved=achieved, p50=percentiles[49], p99=percentiles[98], faults=faults)
