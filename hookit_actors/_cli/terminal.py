"""Writing for people."""

import json
import os
import shutil
import sys
from collections.abc import Sequence
from typing import NamedTuple

import click

from hookit_actors._model.text import printable

_MAX_NAME_WIDTH = 40
_LEAST_FITTED_WIDTH = 30


class EntryRow(NamedTuple):
    """A Hook or Preset in a list."""

    on: bool
    name: str
    remark: str
    description: str


def complain(level: str, *lines: str, err: bool = True) -> None:
    """An error, warning or notice on each line. Any thread may call this."""
    label = click.style(f"{level}:", fg="red" if level == "error" else "yellow", bold=True)
    colour = False if os.environ.get("NO_COLOR") else None  # click keeps that setting for the main thread alone
    for line in lines:
        click.echo(f"{label} {printable(line)}", err=err, color=colour)


def require_consent(question: str, *, yes: bool, otherwise: str = "Nothing has changed.") -> None:
    """End the command unless the person agrees, or has done so beforehand with `--yes`."""
    if not (yes or click.confirm(printable(question))):
        raise click.ClickException(otherwise)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def line_width() -> int:
    """The terminal's width. In a pipe or a file, a line may be of any length."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize


def fitted(text: str, room: int) -> str:
    """Other people's text, cut to the room that is left on its line. Some of it is shown however little that is."""
    width = max(room, _LEAST_FITTED_WIDTH)
    shown = printable(text[: width + 1])
    return shown if len(shown) <= width else f"{shown[: width - 1]}…"


def say(text: str = "") -> None:
    """One line, which may hold other people's text."""
    click.echo(printable(text))


def say_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2))  # all ASCII, so it is safe in a terminal too


def say_entries(rows: Sequence[tuple[bool, str, str, str]]) -> None:
    """Each row has the fields of an EntryRow."""
    longest = max((len(printable(name)) for _, name, _, _ in rows), default=0)
    width = min(longest, _MAX_NAME_WIDTH)
    for on, name, remark, description in rows:
        mark = click.style("●", fg="green") if on else click.style("○", dim=True)
        click.echo(f"{mark} {click.style(printable(name).ljust(width), bold=on)}  {printable(remark)}")
        if description:
            click.echo("    " + click.style(printable(description), dim=True))
