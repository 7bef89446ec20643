"""Run the suite, print its tables, and write results.json and chart.png."""

import json
import os
import platform
import shutil
import subprocess
from pathlib import Path

import click

from benchmarks import report
from benchmarks.referee import compete
from benchmarks.work import scenarios


@click.command(help=__doc__)
@click.option("--tiny", is_flag=True, help="Only show that everything runs; the figures mean nothing.")
@click.option("--only", multiple=True, type=click.Choice(list(scenarios(tiny=True))), help="Run just this scenario.")
@click.option("--out", type=Path, default="benchmarks/results", show_default=True, help="Where the files go.")
def main(tiny: bool, only: tuple[str, ...], out: Path) -> None:
    node = subprocess.check_output(["node", "--version"], text=True).strip() if shutil.which("node") else None
    if node is None:
        click.echo("Node is not installed, so its baseline is left out.", err=True)
    results = {}
    for name, jobs in scenarios(tiny).items():
        if name in only or not only:
            click.echo(f"{name} ", nl=False, err=True)
            runnable = {label: job for label, job in jobs.items() if node or job.contender != "node"}
            results[name] = compete(runnable, lambda: click.echo(".", nl=False, err=True))
            click.echo(err=True)
    machine = {"system": platform.system(), "cpu": platform.machine(), "cores": os.cpu_count()}
    machine |= {"python": platform.python_version(), "node": node, "sh": os.path.realpath("/bin/sh")}
    out.mkdir(parents=True, exist_ok=True)
    document = {"machine": machine, "tiny": tiny, "results": results, "targets": report.targets(results)}
    (out / "results.json").write_text(json.dumps(document, indent=2) + "\n")
    report.draw(results, out / "chart.png")
    click.echo("\n".join(report.tables(results)))
    click.echo(f"\nWrote results.json and chart.png to {out}", err=True)


main()
