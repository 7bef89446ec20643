"""Writing for people."""

import json
from collections.abc import Sequence

import click

from hookit_actors._model.text import printable


def complain(level: str, *lines: str, err: bool = True) -> None:
    label = click.style(f"{level}:", fg="red" if level == "error" else "yellow", bold=True)
    for line in lines:
        click.echo(f"{label} {printable(line)}", err=err)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def say(text: str = "") -> None:
    """One line, which may hold other people's text."""
    click.echo(printable(text))


def say_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2))  # all ASCII, so it is safe in a terminal too


def say_entries(rows: Sequence[tuple[bool, str, str, str]]) -> None:
    """Each row has whether the entry is on, its name, a remark and its description."""
    width = min(40, max((len(printable(name)) for _, name, _, _ in rows), default=0))
    for on, name, remark, description in rows:
        mark = click.style("●", fg="green") if on else click.style("○", dim=True)
        click.echo(f"{mark} {click.style(printable(name).ljust(width), bold=on)}  {printable(remark)}")
        if description:
            click.echo("    " + click.style(printable(description), dim=True))
