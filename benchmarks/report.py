"""The figures as tables."""

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.referee import Figures
from benchmarks.scenario import Row, Scenario, on_last_release

NOISE = 1.05
"""Two runs of the same code differ a little, so "no worse than the last release" means at most this."""

_COLUMNS = ("p50_ms", "mean_ms", "p99_ms", "events_per_second", "cpu_ms_per_event", "peak_mib")


class Finding(NamedTuple):
    """One line of the final table."""

    scenario: str
    row: Row
    value: float | None
    """None if a contender was left out or has failed."""

    @property
    def met(self) -> bool | None:
        """None if there is no value or no target."""
        if self.value is None:
            return None
        if self.row.at_least is not None:
            return self.value >= self.row.at_least
        if self.row.at_most is not None:
            return self.value <= self.row.at_most
        return None


def findings(name: str, scenario: Scenario, results: dict[str, Figures]) -> Iterator[Finding]:
    for row in scenario.rows:
        yield Finding(name, row, _value(row, results))
    comparisons = [Finding(name, row, _value(row, results)) for row in _comparisons(scenario)]
    if comparisons:
        unmeasured = [each for each in comparisons if each.value is None]
        yield unmeasured[0] if unmeasured else max(comparisons, key=lambda each: each.value)


def _comparisons(scenario: Scenario) -> Iterator[Row]:
    """Rows in which above 1 is worse than the last release."""
    for label in scenario.compared:
        for figure in scenario.compared_by:
            work = scenario.work
            if len(scenario.compared) > 1:
                work += f" (worst: {label})"
            unit = "× the last release's memory" if figure == "bytes" else "× the last release's time"
            old = on_last_release(label)
            if figure == "events_per_second":
                yield Row(work, unit, job=old, per=label, figure=figure, at_most=NOISE)
            else:
                yield Row(work, unit, job=label, per=old, figure=figure, at_most=NOISE)


def _value(row: Row, results: dict[str, Figures]) -> float | None:
    try:
        value = results[row.job][row.figure]
        return value / results[row.per][row.figure] if row.per else value
    except KeyError:
        return None


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def job_table(results: dict[str, Figures]) -> str:
    """All that was measured in one scenario."""
    width = max(map(len, results), default=0)
    headings = ("p50 ms", "Mean ms", "p99 ms", "Events/s", "CPU ms", "Peak MiB", "Steal")
    lines = [" " * width + "".join(f"{heading:>10}" for heading in headings)]
    for label, figures in results.items():
        cells = [_number(figures[column]) for column in _COLUMNS]
        cells.append(f"{figures['steal']:.0%}")
        lines.append(label.ljust(width) + "".join(f"{cell:>10}" for cell in cells))
        others = [name for name in figures if name not in (*_COLUMNS, "steal", "events")]
        lines += [f"    {name}: {_number(figures[name])}" for name in others]
    return "\n".join(lines)


def final_table(all_findings: list[Finding]) -> str:
    """Each row with its target, in Markdown."""
    lines = [_line("Scenario", "Work", "Measured", "Target", "Met"), "|---|---|---|---|---|"]
    for finding in all_findings:
        row = finding.row
        met = {True: "yes", False: "**no**", None: ""}[finding.met]
        lines.append(_line(f"`{finding.scenario}`", row.work, _measured(finding), _target(row), met))
    return "\n".join(lines)


def published_table(all_findings: list[Finding]) -> str:
    """The rows that the manual shows, in Markdown."""
    lines = [_line(finding.row.work, _measured(finding)) for finding in all_findings if finding.row.published]
    return "\n".join([_line("Work", "Measured"), "|---|---|", *lines])


def _measured(finding: Finding) -> str:
    return "not measured" if finding.value is None else _number(finding.value) + finding.row.unit


def _target(row: Row) -> str:
    if row.at_least is not None:
        return f"≥ {_number(row.at_least)}"
    if row.at_most is not None:
        return f"≤ {_number(row.at_most)}"
    return ""
