"""`hookit enable` and `hookit disable`."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from hookit_actors._catalog import starters
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.catalog import Catalog, exclusions
from hookit_actors._catalog.editing import CatalogFile
from hookit_actors._catalog.switching import switch
from hookit_actors._cli import candidates, edits
from hookit_actors._cli.listing import enabled_by
from hookit_actors._cli.terminal import complain, say
from hookit_actors._model.entries import STARTER, Preset
from hookit_actors._model.text import printable
from hookit_actors.errors import CatalogError


def _switch(words: Sequence[str], files: Sequence[CatalogFile], on: bool) -> None:
    managed = Catalog.managed()
    places = _locate(words, files, managed, on=on)
    planned = {file: [edit for ref in refs for edit in switch(file, ref, on=on)] for file, refs in places.items()}
    for file, catalog in edits.commit(planned).items():
        refs = places[file]
        switched = list(dict.fromkeys(edit.ref for edit in planned[file]))
        for ref in refs:
            say(f"{ref} is {'now' if ref in switched else 'already'} {'on' if on else 'off'} in {file.path}")
        is_beneath_project = file is not files[0]  # It is the global file, and the user did not name it.
        if is_beneath_project:
            catalog = Catalog.discover(_folder_of(files[0]))
        complain("notice", *(_still_off(refs, catalog) if on else _still_on(refs, catalog, managed)))
        if switched and not on and is_beneath_project:
            complain("notice", _acts_everywhere(switched, _folder_of(files[0])))


def _locate(words: Sequence[str], files: Sequence[CatalogFile], managed: Catalog, *, on: bool) -> edits.Places:
    holders = edits.holders_in(files)
    if on:
        holders |= dict.fromkeys(files[0].content().exclude, files[0])
        # A starter Hook that no file has yet can be enabled too.
        for word in words:
            ref = word if "/" in word else f"{STARTER}/{word}"
            if ref in starters.written_entries() and not edits.named(word, [*holders, *managed.entries]):
                holders[ref] = files[0]
    try:
        return edits.locate(words, holders, files)
    except edits.UnknownEntry as unknown:
        refs = edits.named(unknown.word, managed.entries)
        if not refs:
            raise
        place = printable(f"{refs[0]} is managed in {managed.origins[refs[0]]}")
        raise CatalogError(f"{place}, so only whoever keeps that file can switch it. Nothing has changed.") from None


def _hooks_behind(refs: Sequence[str], catalog: Catalog) -> list[str]:
    """These references, with each Preset's members in its place."""
    hooks: list[str] = []
    for ref in refs:
        entry = catalog.entries.get(ref)
        hooks += entry.preset if isinstance(entry, Preset) else [ref]
    return list(dict.fromkeys(hooks))


def _still_off(refs: Sequence[str], catalog: Catalog) -> Iterator[str]:
    excluded = exclusions(catalog)
    reasons = enabled_by(catalog)
    for ref in dict.fromkeys([*refs, *_hooks_behind(refs, catalog)]):
        if ref in excluded:
            yield f'{ref} stays off: it is under "exclude" in {excluded[ref]}.'
        elif ref in refs and ref in reasons and not reasons[ref]:
            yield f"{ref} stays off: {catalog.origins[ref]} replaces it."


def _still_on(refs: Sequence[str], catalog: Catalog, managed: Catalog) -> Iterator[str]:
    required = {hook.ref for hook in managed.enabled_hooks()}
    reasons = enabled_by(catalog)
    for ref in _hooks_behind(refs, catalog):
        if ref in required:
            yield f"{ref} still runs: {managed.origins[ref]} requires it."
        elif reasons.get(ref):
            yield f"{ref} still runs: it is enabled by {' and '.join(reasons[ref])}."


def _folder_of(project_file: CatalogFile) -> Path:
    return project_file.path.parents[1]


def _acts_everywhere(refs: Sequence[str], folder: Path) -> str:
    here = Approval(folder, None)
    nearest = next((each for each in (here, *reversed(here.above())) if each.has_file()), here)
    return (
        "That is the global file, so this acts everywhere, in every project. For this project alone, enable it again "
        f'and put "exclude": {json.dumps(refs, ensure_ascii=False)} at the top of {nearest.project_file}.'
    )


@click.command()
@click.argument("refs", nargs=-1, required=True, metavar="REF...", shell_complete=candidates.editable_refs)
@edits.editor
def enable(refs: Sequence[str], files: Sequence[CatalogFile]) -> None:
    """Turn Hooks or Presets on by default.

    Sets "default": true in the file that has the entry, and takes it out of "exclude". A starter Hook is added to
    "use". A name alone will do if only one entry has it.

    \b
    Examples:
      hookit enable local/no-drop-table
      hookit enable no-force-push --global
    """
    _switch(refs, files, True)


@click.command()
@click.argument("refs", nargs=-1, required=True, metavar="REF...", shell_complete=candidates.editable_refs)
@edits.editor
def disable(refs: Sequence[str], files: Sequence[CatalogFile]) -> None:
    """Turn Hooks or Presets off by default.

    A starter Hook or Preset that the file uses is added to "exclude". Any other entry gets "default": false, and an
    enabled Preset that lists it still enables it.

    A global Hook goes off in every project; "exclude" in the project file keeps it off in that one alone.

    \b
    Examples:
      hookit disable no-force-push
    """
    _switch(refs, files, False)
