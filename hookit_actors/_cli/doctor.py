"""`hookit doctor`."""

from collections.abc import Sequence

import attrs
import click

from hookit_actors._cli import options
from hookit_actors._cli.setup import AGENTS_EPILOG, agents_argument, chosen_agents
from hookit_actors._cli.terminal import say_json
from hookit_actors._model.text import printable
from hookit_actors.hosts.agents._setup.doctor import examine
from hookit_actors.hosts.agents._setup.registration import Finding

_MARKS = {
    "ok": click.style("✓", fg="green"),
    "note": click.style("!", fg="yellow"),
    "problem": click.style("✗", fg="red"),
}


@click.command(epilog=AGENTS_EPILOG)
@agents_argument
@options.cwd_option
@options.json_option
def doctor(agents: Sequence[str], cwd: str, as_json: bool) -> None:
    """Say whether each agent is really guarded in this folder.

    With no AGENT, those that are installed are examined. No Hook is run. Exits 1 if an agent is not guarded.

    \b
    Examples:
      hookit doctor
      hookit doctor pi --json
    """
    reports = []
    for registration in chosen_agents(agents):
        findings = examine(registration, cwd)
        guarded = not any(finding.status == "problem" for finding in findings)
        reports.append({"agent": registration.name, "guarded": guarded, "findings": list(map(attrs.asdict, findings))})
        if not as_json:
            _show(registration.title, findings, guarded=guarded)
    all_guarded = all(report["guarded"] for report in reports)
    if as_json:
        say_json({"guarded": all_guarded, "agents": reports})
    if not all_guarded:
        raise click.exceptions.Exit(1)


def _show(title: str, findings: list[Finding], *, guarded: bool) -> None:
    verdict = click.style("guarded", fg="green") if guarded else click.style("NOT guarded", fg="red", bold=True)
    click.echo(f"{click.style(title, bold=True)}: {verdict}")
    for finding in findings:
        click.echo(f"  {_MARKS[finding.status]} {printable(finding.message)}")
