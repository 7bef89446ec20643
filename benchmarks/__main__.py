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

_FIRST_RELEASE = "the first release"


def _missing() -> set[str]:
    installed = {
        "node": shutil.which("node"),
        "cc-safety-net": places.SAFETY_NET.exists(),
        "Pi": (places.PI / "version").exists(),
        "Ray": importlib.util.find_spec("ray"),
        _FIRST_RELEASE: (places.FIRST_RELEASE / "installed").exists(),
    }
    return {name for name, found in installed.items() if not found}


def _run(scenario: Scenario, *, left_out: set[str], tiny: bool) -> dict[str, Figures]:
    jobs = {}
    for label, job in scenario.all_jobs().items():
        needs = {*job.needs, _FIRST_RELEASE} if job.first_release else set(job.needs)
        if lacking := needs & left_out:
            click.echo(f"{label}: left out, without {' and '.join(sorted(lacking))}")
        else:
            jobs[label] = shrunk(job) if tiny else job
    return compete(jobs)


@click.command(epilog=f"The scenarios: {', '.join(SCENARIOS)}.")
@click.argument("names", nargs=-1, metavar="[SCENARIO]...", type=click.Choice(list(SCENARIOS)))
@click.option("--tiny", is_flag=True, help="Only show that everything runs; the figures mean nothing.")
@click.option("--no-first-release", is_flag=True, help="Leave out the comparisons with the first release.")
@click.option("--publish", is_flag=True, help="Run every scenario, and put the table in docs/performance.md.")
@click.option("--out", type=Path, default="benchmarks/results", show_default=True, help="Where results.json goes.")
def main(names: Sequence[str], tiny: bool, no_first_release: bool, publish: bool, out: Path) -> None:
    """Run the scenarios, print each one's figures, and end with a table of the targets.

    With no SCENARIO, all run but `backtest`, `checkpoints` and `ray`. Exits 1 if a contender fails; a missed target is
    only shown.
    """
    if publish and (names or tiny or no_first_release):
        raise click.UsageError("--publish needs the whole suite at its full size.")
    names = names or [name for name, scenario in SCENARIOS.items() if publish or not scenario.on_request]
    left_out = _missing()
    if no_first_release:
        left_out.add(_FIRST_RELEASE)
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
    summary = f"{publishing.conditions(machine, results)}\n\n{report.final_table(findings)}"
    click.echo(summary)
    out.mkdir(parents=True, exist_ok=True)
    document = {"machine": machine, "tiny": tiny, "results": results}
    (out / "results.json").write_text(json.dumps(document, indent=2) + "\n")
    if failures:
        raise click.ClickException(f"A contender failed in {', '.join(failures)}.")
    if publish:
        publishing.publish(summary)


main()
