"""`hookit bench`."""

import contextlib
import logging
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from hookit_actors import Catalog, EventError, Hook, HookResultEvent, ToolResult
from hookit_actors._catalog.catalog import without
from hookit_actors._cli import actor_options, candidates, options
from hookit_actors._cli.benchmarking import report
from hookit_actors._cli.benchmarking.calls import ordinary_events
from hookit_actors._cli.benchmarking.measuring import SampleCall, Workload, measure_hooks, measure_load
from hookit_actors._cli.catalogs import chosen_entries, open_in_force
from hookit_actors._cli.lines import BadLine, open_events, read_lines
from hookit_actors._cli.terminal import complain, counted, say, say_json
from hookit_actors._engine.options import session_policy
from hookit_actors._model.entries import runs_commands
from hookit_actors._model.faults import logger
from hookit_actors._model.text import printable, shortened

_PROGRESS_STEPS = 100


class _Positive(click.FloatRange):
    def __init__(self) -> None:
        super().__init__(min=0, min_open=True, max=1e6)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = float(super().convert(value, param, ctx))
        if math.isnan(number):
            self.fail("is not a number", param, ctx)
        return number


def _checked_plot_file(context: click.Context, _option: click.Parameter, path: str | None) -> str | None:
    """Before the measuring, which would be in vain."""
    if path is None or context.resilient_parsing:
        return None
    try:
        from hookit_actors._cli.benchmarking.plot import formats
    except ModuleNotFoundError as error:
        raise click.BadParameter(f"needs {error.name}: install hookit-actors with its extra `plot`") from error
    if Path(path).suffix.removeprefix(".").lower() not in formats():
        raise click.BadParameter("needs the suffix of an image format, such as .png, .svg or .pdf")
    if not Path(path).parent.is_dir():
        raise click.BadParameter(f"there is no folder {printable(Path(path).parent)}")
    return path


def _read_calls(path: str) -> list[SampleCall]:
    calls = []
    with open_events(path) as stream:
        for line in read_lines(stream):
            if isinstance(line, BadLine):
                raise EventError(f"{path}: line {line.number}: {line.message}")
            calls.append(SampleCall(line.event, line.context))
    if not calls:
        raise EventError(f"{path}: has no Events")
    return calls


def _without_reactive(catalog: Catalog) -> Catalog:
    """They notify people, and would do so thousands of times."""
    hooks = [entry for entry in catalog.entries.values() if isinstance(entry, Hook)]
    return without(catalog, {hook.ref for hook in hooks if hook.event == HookResultEvent.name})


def _confirm_commands(hooks: Sequence[Hook]) -> None:
    with_commands = [hook for hook in hooks if runs_commands(hook)]
    if not with_commands:
        return
    click.echo("These Hooks' commands may run thousands of times, many at once:", err=True)
    for hook in with_commands:
        commands = " and then ".join(command for command in (hook.when, hook.shell) if command)
        click.echo(f"  {printable(hook.ref)}: {shortened(commands)}", err=True)
    with contextlib.suppress(click.Abort), contextlib.redirect_stdout(sys.stderr):  # Stdout may be for JSON.
        if click.confirm("Go ahead?", err=True):
            return
    raise click.ClickException("Nothing was run. Pass --yes to go ahead without asking.")


@contextlib.contextmanager
def _progress(label: str) -> Iterator[Callable[[float], object]]:
    """A bar that is wiped when the work is done. Where stderr is no terminal, click prints the label alone."""
    with click.progressbar(length=_PROGRESS_STEPS, label=label.ljust(34), show_eta=False, file=sys.stderr) as bar:
        yield lambda share: bar.update(round(share * _PROGRESS_STEPS) - bar.pos)
    if sys.stderr.isatty():
        click.echo("\x1b[A\x1b[K", nl=False, err=True)


@contextlib.contextmanager
def _each_warning_once() -> Iterator[None]:
    """An actor that raises would otherwise be reported for each of thousands of Events."""
    seen: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        was_seen = record.getMessage() in seen
        seen.add(record.getMessage())
        return not was_seen

    logger.addFilter(is_new)
    try:
        yield
    finally:
        logger.removeFilter(is_new)


@click.command()
@options.config_option
@options.enable_option
@options.cwd_option
@actor_options.actor_option
@click.option("--sessions", default=100, show_default=True, type=click.IntRange(min=1), help="How many send Events.")
@click.option("--rate", "rates", multiple=True, type=_Positive(), help="Offer this many Events a second; repeatable.")
@click.option("--seconds", default=2.0, show_default=True, type=_Positive(), help="How long to offer each rate.")
@click.option(
    "--plot",
    "plot_file",
    type=click.Path(dir_okay=False, writable=True),
    callback=_checked_plot_file,
    help="Draw latency against load in this image. It needs the extra `plot`.",
)
@options.json_option
@options.yes_option
@click.argument("events", required=False, callback=options.not_empty, shell_complete=candidates.files)
def bench(
    configs: Sequence[str],
    enable: Sequence[str],
    cwd: str,
    actors: dict[str, Callable[[], Any]],
    sessions: int,
    rates: Sequence[float],
    seconds: float,
    plot_file: str | None,
    as_json: bool,
    yes: bool,
    events: str | None,
) -> None:
    """Measure how much load your Hooks hold.

    It offers Events on a schedule, at rising rates until the Engine falls behind, and names the Hooks that cost most.
    EVENTS is a JSON Lines file, or - for stdin; without it, a mix of ordinary tool calls is used. No call is run, but
    the Hooks' own commands are, so it asks first if there are any. Reactive Hooks are left out.

    \b
    Examples:
      hookit bench
      hookit bench --config hookit.json events.jsonl --rate 500 --rate 2000 --plot load.svg
    """
    in_force = open_in_force(configs, cwd)
    catalog = _without_reactive(in_force.catalog)
    required = in_force.required and _without_reactive(in_force.required)
    enabled = chosen_entries(catalog, enable, required=required)
    hooks = session_policy(catalog, enabled, required).enabled.hooks
    if events:
        calls = _read_calls(events)
    else:
        judges_results = any(hook.event == ToolResult.name for hook in hooks)
        calls = [SampleCall(event) for event in ordinary_events(with_results=judges_results)]
    event_names = {call.event.name for call in calls}
    workload = Workload(
        catalog=catalog,
        required=required,
        hooks=[hook for hook in hooks if hook.event in event_names],
        session_options={"cwd": cwd, "project": in_force.project, "enabled": enabled},
        actors=actors,
        calls=calls,
        sessions=sessions,
        seconds=seconds,
    )
    if not yes:
        _confirm_commands(workload.hooks)

    with _each_warning_once():
        costs = measure_hooks(workload, _progress)
        benchmark = report.Benchmark(steps=measure_load(workload, rates, _progress), hooks=costs)
    complain("warning", *report.faults(benchmark))
    if as_json:
        say_json(report.as_json(benchmark))
    else:
        _say_report(workload, benchmark)
    if plot_file:
        from hookit_actors._cli.benchmarking.plot import draw

        draw(benchmark, plot_file)


def _say_report(workload: Workload, benchmark: report.Benchmark) -> None:
    event_names = " and ".join(sorted({call.event.name for call in workload.calls}))
    say(f"{counted(len(workload.hooks), 'Hook')} on {event_names}, {counted(workload.sessions, 'session')}")
    for line in ("", *report.table(benchmark), "", report.sentence(benchmark)):
        say(line)
