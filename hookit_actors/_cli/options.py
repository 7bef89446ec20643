"""Options that several commands share."""

import os
import re
from collections.abc import Sequence
from typing import Any

import click

from hookit_actors._catalog.entries import REPOSITORY
from hookit_actors._cli import candidates
from hookit_actors._model.text import quoted

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_SPAN = re.compile(r"(\d+(?:\.\d+)?) *(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)")


def span_seconds(text: str) -> float | None:
    """The length of a span such as `30m` or `2 days`, or None if the text is no span."""
    span = _SPAN.fullmatch(text.strip().lower())
    return float(span[1]) * _SECONDS[span[2][0]] if span else None


def not_empty(_context: click.Context, _option: click.Parameter, given: Any) -> Any:
    """An empty value is what a script's unset variable leaves, and must not pass for the option's default."""
    values = given if isinstance(given, tuple) else (given,)
    if "" in values:
        raise click.BadParameter("is empty")
    return given


config_option = click.option(
    "--config",
    "configs",
    multiple=True,
    metavar="FILE",
    shell_complete=candidates.files,
    help="Use this Catalog file; repeat to merge several.",
)
cwd_option = click.option(
    "--cwd", default=".", type=click.Path(exists=True, file_okay=False), help="The project directory."
)
enable_option = click.option(
    "--enable",
    multiple=True,
    metavar="REF",
    shell_complete=candidates.refs_in_force,
    help="Enable this Hook or Preset, in place of the defaults.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Go ahead without asking.")
Sources = Sequence[tuple[str, str]]  # each Source with the path of its flat files


def _sources(_context: click.Context, _option: click.Parameter, values: Sequence[str]) -> Sources:
    sources = []
    for value in values:
        source, _, path = value.partition("=")
        if not path or not REPOSITORY.fullmatch(source):
            raise click.BadParameter(f"{quoted(value)} is not of the form OWNER/REPO=PATH")
        sources.append((source, os.path.expanduser(path)))
    return sources


source_option = click.option(
    "--source",
    "sources",
    multiple=True,
    metavar="OWNER/REPO=PATH",
    callback=_sources,
    help="Use the flat files of a Hook repository, in place.",
)
