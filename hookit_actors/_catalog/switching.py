"""Turning an entry of a file on or off by default. The `hookit` command and Pi's panel both come this way."""

from hookit_actors._catalog import starters
from hookit_actors._catalog.changes import Edit, ListChange, set_default
from hookit_actors._catalog.editing import CatalogFile


def switch(file: CatalogFile, ref: str, *, on: bool) -> list[Edit]:
    """The edits that it takes, which are none if the file says so already.

    An entry of the file has its `default` set. A starter Hook or Preset is switched by `use` and `exclude`.
    """
    content = file.content()
    edits: list[Edit] = []
    if ref in content.entries and (change := set_default(ref, content.entries[ref], on)).alters:
        edits.append(change)
    if not on:
        if ref in content.used and ref not in content.exclude:
            edits.append(ListChange("exclude", ref, is_listed=True))
        return edits
    if ref in content.exclude:
        edits.append(ListChange("exclude", ref, is_listed=False))
        if ref not in content.used and ref in file.beneath():
            return edits  # The exclusion was all that this file said of an earlier file's Hook.
    presets = [used for used in content.use if used not in content.exclude]
    is_used = ref in content.use or any(ref in content.members_of(preset) for preset in presets)
    if ref in starters.written_entries() and ref not in content.entries and not is_used:
        edits.append(ListChange("use", ref, is_listed=True))
    return edits
