"""What a benchmark found, for people and for programs."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from hookit_actors._cli.benchmarking.load import LoadStep
from hookit_actors._cli.benchmarking.measuring import HookCost

_MOST_HOOKS_NAMED = 3
_HEADINGS = ("Offered/s", "Achieved/s", "p50 ms", "p99 ms", "Faults")


class Benchmark(NamedTuple):
    steps: Sequence[LoadStep]  # the lowest rate first
    hooks: Sequence[HookCost]  # the dearest first

    @property
    def highest_held(self) -> float:
        return max((step.offered for step in self.steps if step.is_held), default=0)

    @property
    def first_too_high(self) -> LoadStep | None:
        return next((step for step in self.steps if step.offered > self.highest_held), None)

    @property
    def saturation(self) -> float | None:
        """The highest rate that was held, or None if no higher one was tried."""
        return self.highest_held if self.first_too_high else None


def as_json(benchmark: Benchmark) -> dict[str, Any]:
    return {
        "steps": [
            {
                "offered": step.offered,
                "achieved": round(step.achieved, 1),
                "p50Ms": round(step.p50 * 1000, 3),
                "p99Ms": round(step.p99 * 1000, 3),
                "faults": sum(step.faults.values()),
            }
            for step in benchmark.steps
        ],
        "saturation": benchmark.saturation,
        "hooks": [{"hookRef": hook.ref, "meanMs": round(hook.seconds * 1000, 4)} for hook in benchmark.hooks],
    }


def table(benchmark: Benchmark) -> list[str]:
    lines = [_row(*_HEADINGS)]
    for step in benchmark.steps:
        rates = (f"{step.offered:,g}", _number(step.achieved))
        latencies = (_number(step.p50 * 1000), _number(step.p99 * 1000))
        row = _row(*rates, *latencies, f"{sum(step.faults.values()):,}")
        lines.append(row if step.is_held else f"{row}  behind")
    return lines


def faults(benchmark: Benchmark) -> list[str]:
    counts: Counter[str] = Counter()
    for step in benchmark.steps:
        counts.update(step.faults)
    return [f"{count:,} of the Events met a fault: {fault}" for fault, count in counts.most_common()]


def sentence(benchmark: Benchmark) -> str:
    dearest = [hook for hook in benchmark.hooks[:_MOST_HOOKS_NAMED] if hook.seconds]
    costs = ", ".join(f"{hook.ref} ({_number(hook.seconds * 1000)} ms)" for hook in dearest)
    about_hooks = f"the Hooks that cost most for each Event: {costs}" if costs else "no Hook applied"
    return f"{capacity(benchmark)}; {about_hooks}."


def capacity(benchmark: Benchmark) -> str:
    held = benchmark.highest_held
    too_high = benchmark.first_too_high
    if too_high is None:
        return f"This machine holds at least {held:,g} Events a second"
    if not held and too_high.faults:
        return f"These Hooks meet faults at {too_high.offered:,g} Events a second, so no rate is held"
    if not held:
        return f"This machine does not hold {too_high.offered:,g} Events a second"
    return f"This machine holds {held:,g} Events a second, and falls behind at {too_high.offered:,g}"


def _row(*cells: str) -> str:
    return "".join(cell.rjust(12) for cell in cells)


def _number(value: float) -> str:
    """With about two significant digits, and all the whole ones."""
    if value >= 10:
        return f"{value:,.0f}"
    return f"{value:.1f}" if value >= 1 else f"{value:.3f}".rstrip("0").rstrip(".")
