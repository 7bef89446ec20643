"""Managed files: an administrator's Hooks, which no other file can replace or switch off."""

import os
from pathlib import Path

from hookit_actors._catalog.files import expand_home, is_missing
from hookit_actors._catalog.merging import Merger
from hookit_actors._catalog.stamps import Stamps
from hookit_actors._model.text import printable
from hookit_actors.errors import CatalogError

SYSTEM_FOLDER = Path("/etc/hookit")
FOLDER_VARIABLE = "HOOKIT_MANAGED_DIR"


class BrokenManagedFiles(CatalogError):
    """The managed files cannot be used. A host must fail Events, and not go on with an earlier Catalog."""


def merge_managed(named_folder: Path | None, stamps: Stamps) -> Merger:
    """The files of the system's folder, then those of the one that `HOOKIT_MANAGED_DIR` names."""
    merger = Merger(is_managed=True)
    stamps.add(SYSTEM_FOLDER, with_listing=True)
    if not is_missing(SYSTEM_FOLDER):
        _add_folder(merger, SYSTEM_FOLDER, stamps)
    if named_folder is not None:
        stamps.add(named_folder, with_listing=True)
        if is_missing(named_folder):
            merger.problems.append(
                f"{printable(named_folder)}: there is no such folder, yet {FOLDER_VARIABLE} names it"
            )
        elif os.path.realpath(named_folder) != os.path.realpath(SYSTEM_FOLDER):
            merger.reserved = dict(merger.origins)  # Any user can set the variable, so its files can only add.
            _add_folder(merger, named_folder, stamps)
    try:
        merger.finish()
    except CatalogError as error:
        raise BrokenManagedFiles(error.problems) from None
    return merger


def merge_managed_here() -> Merger:
    """The managed files under this process's own environment."""
    named = os.environ.get(FOLDER_VARIABLE)
    named_folder = expand_home(named, os.environ).absolute() if named else None
    return merge_managed(named_folder, Stamps())


def _add_folder(merger: Merger, folder: Path, stamps: Stamps) -> None:
    try:
        names = sorted(os.listdir(folder))  # `glob` would take a folder that cannot be read for an empty one
    except OSError as error:
        merger.problems.append(f"{printable(folder)}: the folder of managed files cannot be read: {error.strerror}")
        return
    for name in names:
        if name.endswith(".json") and not name.startswith("."):
            stamps.add(folder / name)
            merger.add_found_file(folder / name)
