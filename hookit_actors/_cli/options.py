"""Options that several commands share."""

import functools
import os
import pkgutil
import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from hookit_actors import Catalog
from hookit_actors._cli.terminal import complain
from hookit_actors._model.text import printable, quoted

config_option = click.option(
    "--config", "configs", multiple=True, metavar="FILE", help="Use this Catalog file; repeat to merge several."
)
cwd_option = click.option(
    "--cwd", default=".", type=click.Path(exists=True, file_okay=False), help="The project directory."
)
enable_option = click.option(
    "--enable", multiple=True, metavar="REF", help="Enable this Hook or Preset, in place of the defaults."
)


def open_catalog(configs: Sequence[str], cwd: str) -> Catalog:
    catalog = Catalog.load(*configs) if configs else Catalog.discover(cwd)
    complain("notice", *catalog.notices)
    return catalog


@functools.cache
def _look_here_too() -> None:
    sys.path.append(os.getcwd())  # last, so that a project cannot shadow an installed module


def _factory(target: str) -> Callable[[], Any]:
    if ":" not in target:
        raise click.BadParameter(f"{quoted(target)} is not of the form module:Class")
    _look_here_too()
    try:
        factory: Callable[[], Any] = pkgutil.resolve_name(target)
    except Exception as error:
        raise click.BadParameter(f"{quoted(target)} cannot be imported: {printable(error)}") from error
    return factory


def _actors(_context: click.Context, _option: click.Parameter, values: Sequence[str]) -> dict[str, Callable[[], Any]]:
    actors = {}
    for value in values:
        name, _, target = value.partition("=")
        if not name or not target or name in actors:
            raise click.BadParameter(f"{quoted(value)} is not of the form NAME=module:Class, with a name of its own")
        actors[name] = _factory(target)
    return actors


actor_option = click.option(
    "--actor", "actors", multiple=True, metavar="NAME=module:Class", callback=_actors, help="Add a HookActor."
)
observer_option = click.option(
    "--observer",
    "observers",
    multiple=True,
    metavar="module:Class",
    callback=lambda _context, _option, values: [_factory(value) for value in values],
    help="Add an Observer.",
)
