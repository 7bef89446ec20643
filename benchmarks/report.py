"""The results as targets, tables and a chart."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.work import Json

NAMES = {
    "hookit": "hookit-actors",
    "node": "Node exec (HooKit's method)",
    "threads": "subprocess.run on threads",
    "asyncio": "asyncio subprocess",
    "spawn": "bare posix_spawn (floor)",
}
_RATE = "events_per_second"
# What, its unit, the scenario, the ratio's two jobs and their figure, and the bound.
_TARGETS = [
    ("Three Hooks of builtins", "× faster than Node", "builtins", "node", "hookit", "p50_ms", "≥", 3),
    ("Three Hooks with grep", "× faster than Node", "grep", "node", "hookit", "p50_ms", "≥", 1.5),
    ("64 busy sessions", "× Node's shells a second", "throughput", "hookit", "node", _RATE, "≥", 2.5),
    ("64 busy sessions", "× subprocess.run's", "throughput", "hookit", "threads", _RATE, "≥", 1),
    ("64 busy sessions", "× asyncio's", "throughput", "hookit", "asyncio", _RATE, "≥", 1),
    ("200 Hooks miss", " pykka asks", "no process", "200 Hooks miss", "one pykka ask", "p50_ms", "≤", 5),
    ("2,000 Hooks miss", "× 200 Hooks", "no process", "2,000 Hooks miss", "200 Hooks miss", "p50_ms", "≤", 1.5),
    ("Beside 200 stuck sessions", "× alone", "stuck neighbours", "beside 200", "alone", "p50_ms", "≤", 2),
    ("`.*\\.env` on 100 KB", "× faster than Node", "100 KB filter", "node", "hookit", "p50_ms", "≥", 100),
]


def targets(results: Json) -> list[Json]:
    """Those whose jobs were run."""
    measured = [
        (work, unit, results[name][over][figure] / results[name][under][figure], sign, bound)
        for work, unit, name, over, under, figure, sign, bound in _TARGETS
        if {over, under} <= results.get(name, {}).keys()
    ]
    for idle in results.get("idle sessions", {}).values():
        measured.append(("An idle session", " bytes", idle["bytes"], "≤", 2000))
        measured.append(("10,000 idle sessions", " threads", idle["threads"], "≤", 0))
    return [
        {"work": work, "value": value, "unit": unit, "target": f"{sign} {bound}"}
        | {"holds": value >= bound if sign == "≥" else value <= bound}
        for work, unit, value, sign, bound in measured
    ]


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def tables(results: Json) -> Iterator[str]:
    yield "| Scenario | Job | p50 ms | p99 ms | Events/s | CPU ms/Event | Peak MiB | Steal |"
    yield "|---|---|--:|--:|--:|--:|--:|--:|"
    for name, jobs in results.items():
        for label, job in jobs.items():
            figures = (_figure(job[key]) for key in ("p50_ms", "p99_ms", _RATE, "cpu_ms_per_event", "peak_mib"))
            refused = f", {job['refused']:.0%} refused" if job.get("refused") else ""
            yield f"| {name} | {NAMES.get(label, label)}{refused} | {' | '.join(figures)} | {job['steal']:.0%} |"
    yield "\n| Work | Measured | Target | Holds |\n|---|---|---|---|"
    for each in targets(results):
        measured = _figure(each["value"]) + each["unit"]
        yield f"| {each['work']} | {measured} | {each['target']} | {'yes' if each['holds'] else '**no**'} |"


def draw(results: Json, path: Path) -> None:
    from matplotlib.figure import Figure

    panels = [
        ("builtins", "Three Hooks of builtins\nmedian ms per Event, lower is better", "p50_ms", 1),
        ("grep", "Three Hooks with echo | grep\nmedian ms per Event, lower is better", "p50_ms", 1),
        ("throughput", "64 busy sessions\nshells a second, higher is better", _RATE, 3),
    ]
    figure = Figure(figsize=(11, 2.6), layout="constrained")
    for axes, (name, title, key, scale) in zip(figure.subplots(1, 3, sharey=True), panels, strict=True):
        jobs = dict(reversed(results.get(name, {}).items()))
        colours = [{"hookit": "#1f6feb", "spawn": "#d0d7de"}.get(label, "#8c959f") for label in jobs]
        bars = axes.barh([NAMES[label] for label in jobs], [job[key] * scale for job in jobs.values()], color=colours)
        axes.bar_label(bars, fmt=_figure, padding=3)
        axes.set_title(title, loc="left", fontsize=10)
        axes.margins(x=0.15)
        axes.set_xticks([])
        axes.tick_params(left=False)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(path, dpi=110)
