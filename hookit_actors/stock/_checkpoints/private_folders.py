"""The permissions of private folders, without which undo would put a file back where others can read it."""

import stat
from collections.abc import Collection, Iterable, Mapping

from hookit_actors.stock import _disk
from hookit_actors.stock._paths import with_parents

_OPEN_TO_ALL = stat.S_IRGRP | stat.S_IXGRP | stat.S_IROTH | stat.S_IXOTH


def private_folders(scope: Collection[str], files: Iterable[str]) -> dict[str, int]:
    """The permissions of each folder at or above these paths that some user cannot read."""
    innermost = {*scope, *map(_parent_of, files)}
    folders = {folder for each in innermost for folder in with_parents(each)}
    permissions = {folder: _permissions_of(folder) for folder in folders}
    private = {}
    for folder, mode in permissions.items():
        if mode is None or mode & _OPEN_TO_ALL == _OPEN_TO_ALL:
            continue
        # A parent that is just as private keeps others out of both. Under a strict umask, that is every folder.
        if folder in scope or mode != permissions.get(_parent_of(folder)):
            private[folder] = mode
    return private


def no_longer_kept_out(path: str, private_then: Mapping[str, int]) -> int:
    """The permission bits of those whom a folder above this path kept out at the checkpoint, but lets in now."""
    bits = 0
    for folder in filter(private_then.__contains__, with_parents(_parent_of(path))):
        gained = (_permissions_of(folder) or 0) & ~private_then[folder]
        if gained & stat.S_IXGRP:
            bits |= stat.S_IRWXG
        if gained & stat.S_IXOTH:
            bits |= stat.S_IRWXO
    return bits


def _parent_of(path: str) -> str:
    """It runs for every untracked file, where `os.path.dirname` is slower."""
    return path.rpartition("/")[0]


def _permissions_of(folder: str) -> int | None:
    status = _disk.status_at(folder, follow_symlinks=False)
    return status.st_mode & 0o777 if status and stat.S_ISDIR(status.st_mode) else None
