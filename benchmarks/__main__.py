"""The suite's command."""

import importlib.util
import json
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks import places, publishing, report
from benchmarks.referee import ContenderFailed, Figures, compete
from benchmarks.scenario import Scenario, shrunk
from benchmarks.scenarios import SCENARIOS

_LAST_RELEASE = "the last release"


def _missing() -> set[str]:
    installed = {
        "node": shutil.which("node"),
        "cc-safety-net": places.SAFETY_NET.exists(),
        "Pi": (places.PI / "version").exists(),
        "Ray": importlib.util.find_spec("ray"),
        "free-threaded Python": (places.FREE_THREADED / "installed").exists(),
        _LAST_RELEASE: (places.LAST_RELEASE / "installed").exists(),
    }
    return {name for name, found in installed.items() if not found}


def _run(scenario: Scenario, *, left_out: set[str], tiny: bool) -> dict[str, Figures]:
    jobs = {}
    for label, job in scenario.all_jobs().items():
        needs = {*job.needs, _LAST_RELEASE} if job.last_release else set(job.needs)
        if lacking := needs & left_out:
            click.echo(f"{label}: left out, without {' and '.join(sorted(lacking))}")
        else:
            jobs[label] = shrunk(job) if tiny else job
    return compete(jobs)


@click.command(epilog=f"The scenarios: {', '.join(SCENARIOS)}.")
@click.argument("names", nargs=-1, metavar="[SCENARIO]...", type=click.Choice(list(SCENARIOS)))
@click.option("--tiny", is_flag=True, help="Only show that everything runs; the figures mean nothing.")
@click.option("--no-last-release", is_flag=True, help="Leave out the comparisons with the last release.")
@click.option("--publish", is_flag=True, help="Run the scenarios that docs/performance.md shows, and renew it.")
@click.option("--out", type=Path, default="benchmarks/results", show_default=True, help="Where results.json goes.")
def main(names: Sequence[str], tiny: bool, no_last_release: bool, publish: bool, out: Path) -> None:
    """Run the scenarios, print each one's figures, and end with a table of the targets.

    With no SCENARIO, all run but `backtest`, `checkpoints` and `ray`. Exits 1 if a contender fails; a missed target is
    only shown.
    """
    if publish and (names or tiny or no_last_release):
        raise click.UsageError("--publish chooses the scenarios, and runs them at their full size.")
    if publish:
        names = [name for name, scenario in SCENARIOS.items() if any(row.published for row in scenario.rows)]
    names = names or [name for name, scenario in SCENARIOS.items() if not scenario.on_request]
    left_out = _missing()
    if no_last_release:
        left_out.add(_LAST_RELEASE)
    results = {}
    findings = []
    failures = []
    for name in names:
        click.secho(name, bold=True)
        started = time.monotonic()
        try:
            results[name] = _run(SCENARIOS[name], left_out=left_out, tiny=tiny)
        except ContenderFailed as label:
            results[name] = {}
            failures.append(f"{name} ({label})")
        click.echo(report.job_table(results[name]))
        click.echo(f"It took {time.monotonic() - started:.0f} s.\n")
        findings += report.findings(name, SCENARIOS[name], results[name])
    machine = publishing.machine()
    conditions = publishing.conditions(machine, results)
    click.echo(f"{conditions}\n\n{report.final_table(findings)}")
    out.mkdir(parents=True, exist_ok=True)
    document = {"machine": machine, "tiny": tiny, "results": results}
    (out / "results.json").write_text(json.dumps(document, indent=2) + "\n")
    if failures:
        raise click.ClickException(f"A contender failed in {', '.join(failures)}.")
    if publish:
        publishing.publish(f"{report.published_table(findings)}\n\n{conditions}")


main()
