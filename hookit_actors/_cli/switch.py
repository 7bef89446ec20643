"""`hookit enable` and `hookit disable`."""

from collections.abc import Sequence

import click

from hookit_actors import Preset
from hookit_actors._catalog.editing import CatalogFile, Change, Written
from hookit_actors._cli import edits
from hookit_actors._cli.listing import enabled_by
from hookit_actors._cli.terminal import complain, say


def _switched(ref: str, old: Written, on: bool) -> Change:
    return Change(ref, old, old if old.get("default", False) == on else {**old, "default": on})


def _switch(words: Sequence[str], files: Sequence[CatalogFile], on: bool) -> None:
    planned: dict[CatalogFile, list[Change]] = {}
    for file, refs in edits.locate(words, files).items():
        entries = file.entries()
        planned[file] = [_switched(ref, entries[ref], on) for ref in refs]
    for file, catalog in edits.commit(planned).items():
        reasons = enabled_by(catalog)
        for change in planned[file]:
            say(f"{change.ref} is {'now' if change.alters else 'already'} {'on' if on else 'off'} in {file.path}")
            entry = catalog.entries[change.ref]
            for ref in () if on else entry.preset if isinstance(entry, Preset) else [change.ref]:
                if reasons.get(ref):
                    complain("notice", f"{ref} still runs: it is enabled by {' and '.join(reasons[ref])}.")


@click.command()
@click.argument("refs", nargs=-1, required=True, metavar="REF...")
@edits.editor
def enable(refs: Sequence[str], files: Sequence[CatalogFile]) -> None:
    """Turn Hooks or Presets on by default.

    Sets "default": true in the file that has the entry. A name alone will do if only one entry has it.

    \b
    Examples:
      hookit enable local/no-drop-table
      hookit enable no-force-push --global
    """
    _switch(refs, files, True)


@click.command()
@click.argument("refs", nargs=-1, required=True, metavar="REF...")
@edits.editor
def disable(refs: Sequence[str], files: Sequence[CatalogFile]) -> None:
    """Turn Hooks or Presets off by default.

    Sets "default": false in the file that has the entry. An enabled Preset that lists a Hook still enables it.

    \b
    Examples:
      hookit disable no-force-push
    """
    _switch(refs, files, False)
