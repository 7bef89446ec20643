"""Options that several commands share."""

import functools
import os
import pkgutil
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from hookit_actors._catalog.catalog import Catalog, default_choice
from hookit_actors._catalog.entries import REPOSITORY
from hookit_actors._catalog.flat import Offer, files_at
from hookit_actors._catalog.in_force import InForce, load_in_force, load_named, merge_as_saved, merger_under, project_of
from hookit_actors._catalog.merging import Merger
from hookit_actors._catalog.roots import Site
from hookit_actors._cli import candidates
from hookit_actors._cli.terminal import complain
from hookit_actors._model.extensions import Decision, HookActor, Invocation
from hookit_actors._model.text import printable, quoted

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


def _add_named(configs: Sequence[str], sources: Sources, merger: Merger) -> None:
    for config in configs:
        merger.add_file(config)
    for source, path in sources:
        Offer(source, files_at(path)).merge_into(merger)


def open_in_force(configs: Sequence[str], cwd: str, sources: Sources = ()) -> InForce:
    """The managed files, with the named files or else those that count in `cwd`. Prints the notices."""
    if configs or sources:
        in_force = load_named(cwd, functools.partial(_add_named, configs, sources))
    else:
        in_force = load_in_force(cwd)
    complain("notice", *in_force.notices)
    return in_force


def merge_for_checking(configs: Sequence[str], cwd: str, sources: Sources, required: Catalog) -> Merger:
    """The same files as they are on disk, approved or not. Problems and notices are left in the Merger."""
    merger = merger_under(required, Site(project=project_of(cwd)))
    if configs or sources:
        _add_named(configs, sources, merger)
    else:
        merge_as_saved(merger, cwd)
    return merger


def choice(
    catalog: Catalog, enable: Sequence[str], sources: Sources = (), required: Catalog | None = None
) -> Sequence[str] | None:
    """The entries to enable, or None for the defaults. An author means to try all of a repository's."""
    required_refs = {hook.ref for hook in required.enabled_hooks()} if required else set()
    tried = {source for source, _ in sources}
    chosen = None
    if enable:
        chosen = [ref for ref in enable if ref not in required_refs]
    elif tried:
        defaults = default_choice(catalog)
        chosen = [ref for ref in catalog.entries if ref in defaults or ref.rpartition("/")[0] in tried]
    if not catalog.enabled_hooks(chosen) and not required_refs:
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


class _NoCheckpoint(HookActor):
    """Stands in for the `checkpoint` actor, since these commands only judge calls and run none."""

    runs_last = True

    def check_options(self, options: Mapping[str, Any]) -> None:
        from hookit_actors.stock import Checkpoints  # Most commands need no stock actor.

        Checkpoints().check_options(options)

    def decide(self, invocation: Invocation) -> Decision:
        return Decision.ok()


def _actors(context: click.Context, _option: click.Parameter, values: Sequence[str]) -> dict[str, Callable[[], Any]]:
    if context.resilient_parsing:  # The user only pressed Tab, and an import would run the module.
        return {}
    actors = {}
    for value in values:
        name, _, target = value.partition("=")
        if not name or not target or name in actors:
            raise click.BadParameter(f"{quoted(value)} is not of the form NAME=module:Class, with a name of its own")
        actors[name] = _factory(target)
    return actors


def _actors_for_a_trial(
    context: click.Context, option: click.Parameter, values: Sequence[str]
) -> dict[str, Callable[[], Any]]:
    return {"checkpoint": _NoCheckpoint, **_actors(context, option, values)}


def _observers(context: click.Context, _option: click.Parameter, values: Sequence[str]) -> list[Callable[[], Any]]:
    return [] if context.resilient_parsing else [_factory(value) for value in values]


_actor_option = functools.partial(
    click.option, "--actor", "actors", multiple=True, metavar="NAME=module:Class", help="Add a HookActor."
)
actor_option = _actor_option(callback=_actors_for_a_trial)
live_actor_option = _actor_option(callback=_actors)  # for a command whose host does run the calls
observer_option = click.option(
    "--observer",
    "observers",
    multiple=True,
    metavar="module:Class",
    callback=_observers,
    help="Add an Observer.",
)
audit_option = click.option(
    "--audit", metavar="FILE", callback=not_empty, help="Append a record of each Evaluation to this file."
)


def audit_observers(path: str | None) -> list[Callable[[], Any]]:
    """The Observer that `--audit` asks for, if it does."""
    if path is None:
        return []
    from hookit_actors.stock import AuditLog

    audit_log = AuditLog(path)  # here, so that a bad path is reported as that
    return [lambda: audit_log]
