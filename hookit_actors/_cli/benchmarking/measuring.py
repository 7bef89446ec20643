"""Measuring a Catalog: what each Hook costs on an idle Engine, and which loads an Engine holds."""

import itertools
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import attrs

from hookit_actors import Catalog, Context, Engine, Event, Hook, Observer, Pending, Record, Session
from hookit_actors._cli.benchmarking.load import LoadStep, offer, summarize

_FIRST_RATE = 50.0
_BISECTIONS = 3
_MOST_TRIED_ALONE = 1000
_TIMED_SESSION = "timed"

Progress = Callable[[str], AbstractContextManager[Callable[[float], object]]]
"""Takes the label of a piece of work, and gives a function that takes the share of it that is done."""


class SampleCall(NamedTuple):
    event: Event
    context: Context | None = None


@attrs.frozen(kw_only=True)
class Workload:
    """The Hooks, and the Events that the sessions send in turn."""

    catalog: Catalog
    required: Catalog | None
    hooks: Sequence[Hook]
    session_options: Mapping[str, Any]
    actors: Mapping[str, Callable[[], Any]]
    calls: Sequence[SampleCall]
    sessions: int
    seconds: float  # for each step

    def open_session(self, engine: Engine, id: str | None = None) -> Session:
        return engine.session(self.catalog, required=self.required, id=id, **self.session_options)


class HookCost(NamedTuple):
    ref: str
    seconds: float  # the mean over all Events, whether or not the Hook applied


class _HookTimes(Observer):
    """Adds up the time of each Hook in the timed session, which leaves out the warm-up."""

    def __init__(self) -> None:
        self.events = 0
        self.seconds: defaultdict[str, float] = defaultdict(float)

    def observe(self, record: Record) -> None:
        if record.session_id == _TIMED_SESSION:
            self.events += 1
            for ref, seconds in record.hook_times.items():
                self.seconds[ref] += seconds


def measure_hooks(workload: Workload, progress: Progress) -> list[HookCost]:
    """The dearest first. Under load a Hook's time would include its waits for the others, so this has no load."""
    times = _HookTimes()
    with Engine(actors=workload.actors, observers=[lambda: times]) as engine:
        _warm_up(engine, workload, progress)
        session = workload.open_session(engine, _TIMED_SESSION)
        with progress("Timing each Hook") as advance:
            _try_one_by_one(session, workload.calls, 5 * workload.seconds, advance)
    costs = [HookCost(hook.ref, times.seconds[hook.ref] / times.events) for hook in workload.hooks]
    return sorted(costs, key=lambda cost: cost.seconds, reverse=True)


def measure_load(workload: Workload, rates: Sequence[float], progress: Progress) -> list[LoadStep]:
    """A LoadStep for each rate, the lowest first. With no rates it climbs until the Engine falls behind."""
    with Engine(actors=workload.actors) as engine:
        _warm_up(engine, workload, progress)
        sessions = itertools.cycle([workload.open_session(engine) for _ in range(workload.sessions)])
        calls = itertools.cycle(workload.calls)

        def submit() -> Pending:
            call = next(calls)
            return next(sessions).submit(call.event, context=call.context)

        def run_step(rate: float) -> LoadStep:
            count = max(2, round(rate * workload.seconds))
            with progress(f"Offering {rate:,g} Events a second") as advance:
                return summarize(offer(submit, rate=rate, count=count, on_progress=advance), rate)

        steps = map(run_step, sorted(set(rates))) if rates else climb(run_step)
        return sorted(steps, key=lambda step: step.offered)


def climb(run_step: Callable[[float], LoadStep]) -> Iterator[LoadStep]:
    """Double the rate until it is not held, and then close in on the highest one that is."""
    held = 0.0
    too_high = _FIRST_RATE
    while (step := run_step(too_high)).is_held:
        yield step
        held = too_high
        too_high *= 2
    yield step
    for _ in range(_BISECTIONS):
        step = run_step(round((held + too_high) / 2))
        yield step
        if step.is_held:
            held = step.offered
        else:
            too_high = step.offered


def _warm_up(engine: Engine, workload: Workload, progress: Progress) -> None:
    """The first Events compile patterns and start helper processes."""
    with workload.open_session(engine) as session, progress("Warming up") as advance:
        _try_one_by_one(session, workload.calls, workload.seconds, advance)


def _try_one_by_one(
    session: Session, calls: Sequence[SampleCall], seconds: float, advance: Callable[[float], object]
) -> None:
    """A fair sample of the calls, or as much of it as fits in the time."""
    sample = random.Random(0).sample(calls, min(len(calls), _MOST_TRIED_ALONE))
    start = time.monotonic()
    for number, call in enumerate(sample, start=1):
        session.evaluate(call.event, context=call.context)
        time_used = (time.monotonic() - start) / seconds
        advance(max(number / len(sample), time_used))
        if time_used >= 1:
            return
