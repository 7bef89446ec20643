"""Writing for people."""

import click

from hookit_actors._model.text import printable


def complain(level: str, *lines: str) -> None:
    label = click.style(f"{level}:", fg="red" if level == "error" else "yellow", bold=True)
    for line in lines:
        click.echo(f"{label} {printable(line)}", err=True)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
