"""The Catalog that a command works on, and its enabled entries, by `--config`, `--source` and `--enable`."""

import functools
from collections.abc import Sequence

from hookit_actors._catalog.catalog import Catalog, default_choice
from hookit_actors._catalog.flat import Offer, files_at
from hookit_actors._catalog.in_force import InForce, load_in_force, load_named, merge_as_saved, merger_under, project_of
from hookit_actors._catalog.merging import Merger
from hookit_actors._catalog.roots import Site
from hookit_actors._cli.options import Sources
from hookit_actors._cli.terminal import complain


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


def chosen_entries(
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
