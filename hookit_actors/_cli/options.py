"""Options that several commands share."""

import functools
import os
import pkgutil
import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from hookit_actors import Catalog
from hookit_actors._catalog.catalog import merged
from hookit_actors._catalog.entries import REPOSITORY
from hookit_actors._catalog.flat import Offer, files_at
from hookit_actors._catalog.merging import Merger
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
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Go ahead without asking.")
Sources = Sequence[tuple[str, str]]  # each Source with the path of its flat files


def _sources(_context: click.Context, _option: click.Parameter, values: Sequence[str]) -> Sources:
    pairs = [value.partition("=")[::2] for value in values]
    for value, (source, path) in zip(values, pairs, strict=True):
        if not path or not REPOSITORY.fullmatch(source):
            raise click.BadParameter(f"{quoted(value)} is not of the form OWNER/REPO=PATH")
    return [(source, os.path.expanduser(path)) for source, path in pairs]


source_option = click.option(
    "--source",
    "sources",
    multiple=True,
    metavar="OWNER/REPO=PATH",
    callback=_sources,
    help="Use the flat files of a Hook repository, in place.",
)


def merge_named(configs: Sequence[str], sources: Sources) -> Merger:
    merger = Merger()
    for config in configs:
        merger.add_file(config)
    for source, path in sources:
        Offer(source, files_at(path)).merge_into(merger)
    return merger


def open_catalog(configs: Sequence[str], cwd: str, sources: Sources = ()) -> Catalog:
    catalog = merged(merge_named(configs, sources)) if configs or sources else Catalog.discover(cwd)
    complain("notice", *catalog.notices)
    return catalog


def choice(catalog: Catalog, enable: Sequence[str], sources: Sources = ()) -> Sequence[str] | None:
    """The entries to enable, or None for the defaults. An author means to try all of a repository's."""
    tried = {source for source, _ in sources}
    chosen = enable or None
    if tried and not enable:
        chosen = [ref for ref, entry in catalog.entries.items() if entry.default or ref.rpartition("/")[0] in tried]
    if not catalog.enabled_hooks(chosen):
        advice = (
            f'Give one "default": true, or pass --enable {next(iter(catalog.entries))}.'
            if catalog.entries
            else "Run `hookit init`, pass --config FILE, or write .pi/hookit.json and approve it with `hookit trust`."
        )
        complain("notice", f"No Hook is enabled. {advice}")
    return chosen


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
