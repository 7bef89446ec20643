"""Drawing latency against load. It needs the extra `plot`."""

from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from hookit_actors._cli.benchmarking.report import Benchmark, capacity


def formats() -> list[str]:
    return sorted(FigureCanvasBase.get_supported_filetypes())


def draw(benchmark: Benchmark, path: str) -> None:
    """The file's suffix chooses the format."""
    figure = Figure(figsize=(7, 4.2), dpi=150, layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log")
    rates = [step.offered for step in benchmark.steps]
    axes.plot(rates, [step.p99 * 1000 for step in benchmark.steps], "s--", color="tab:orange", label="99th percentile")
    axes.plot(rates, [step.p50 * 1000 for step in benchmark.steps], "o-", color="tab:blue", label="Median")
    if too_high := benchmark.first_too_high:
        left, right = axes.get_xlim()
        axes.axvspan(too_high.offered, right, color="0.9", zorder=0, label="Falls behind")
        axes.set_xlim(left, right)

    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axis.set_minor_formatter(NullFormatter())
    axes.set_title(capacity(benchmark), fontsize="medium")
    axes.set_xlabel("Offered load (Events a second)")
    axes.set_ylabel("Latency from the planned time (ms)")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left")
    figure.savefig(path)
