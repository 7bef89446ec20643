"""`hookit enable` and `hookit disable`."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from hookit_actors import Catalog, CatalogError, Preset
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.catalog import exclusions
from hookit_actors._catalog.editing import CatalogFile, set_default
from hookit_actors._cli import candidates, edits
from hookit_actors._cli.listing import enabled_by
from hookit_actors._cli.terminal import complain, say
from hookit_actors._model.text import printable


def _switch(words: Sequence[str], files: Sequence[CatalogFile], on: bool) -> None:
    managed = Catalog.managed()
    planned = {}
    for file, refs in _locate(words, files, managed).items():
        entries = file.entries()
        planned[file] = [set_default(ref, entries[ref], on) for ref in refs]
    for file, catalog in edits.commit(planned).items():
        for change in planned[file]:
            say(f"{change.ref} is {'now' if change.alters else 'already'} {'on' if on else 'off'} in {file.path}")
        refs = [change.ref for change in planned[file]]
        is_beneath_project = file is not files[0]  # It is the global file, and the user did not name it.
        if is_beneath_project:
            catalog = Catalog.discover(_folder_of(files[0]), parents=True)
        complain("notice", *(_still_off(refs, catalog) if on else _still_on(refs, catalog, managed)))
        switched = [change.ref for change in planned[file] if change.alters]
        if switched and not on and is_beneath_project:
            complain("notice", _acts_everywhere(switched, _folder_of(files[0])))


def _locate(words: Sequence[str], files: Sequence[CatalogFile], managed: Catalog) -> dict[CatalogFile, list[str]]:
    try:
        return edits.locate(words, files)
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
        entry = catalog.entries[ref]
        hooks += entry.preset if isinstance(entry, Preset) else [ref]
    return list(dict.fromkeys(hooks))


def _still_off(refs: Sequence[str], catalog: Catalog) -> Iterator[str]:
    excluded = exclusions(catalog)
    reasons = enabled_by(catalog)
    for ref in dict.fromkeys([*refs, *_hooks_behind(refs, catalog)]):
        if ref in excluded:
            yield f'{ref} stays off: it is under "exclude" in {excluded[ref]}.'
        elif ref in refs and not reasons[ref]:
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

    Sets "default": true in the file that has the entry. A name alone will do if only one entry has it.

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

    Sets "default": false in the file that has the entry. An enabled Preset that lists a Hook still enables it.
    A global Hook goes off in every project; "exclude" in the project file keeps it off in that one alone.

    \b
    Examples:
      hookit disable no-force-push
    """
    _switch(refs, files, False)
