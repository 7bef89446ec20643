"""Absolute, normal paths as strings, which is much quicker than `Path` for thousands of files."""

import os
import unicodedata
from collections.abc import Collection, Container, Iterator

from hookit_actors.stock import _disk

UNKNOWN_PART = "…"
"""In an Operation's path, a part that cannot be known without running something."""

_MOST_NAMED = 3


def is_inside(path: str, folder: str) -> bool:
    """The folder itself counts."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def with_parents(path: str) -> Iterator[str]:
    """The path, and then each folder above it."""
    while path not in ("", "/"):
        yield path
        path = path.rpartition("/")[0]
    yield "/"


def is_inside_any(path: str, folders: Container[str]) -> bool:
    return any(each in folders for each in with_parents(path))


def known_folder_of(path: str) -> str:
    """The folder that holds a path's first unknown part. Empty if the path starts with that part."""
    return os.path.dirname(path.partition(UNKNOWN_PART)[0])


def is_real_folder(path: str) -> bool:
    return _disk.is_folder(path, follow_symlinks=False)


def is_reached_through_no_link(folder: str) -> bool:
    return all(map(is_real_folder, with_parents(folder)))


def git_directory_around(path: str) -> str | None:
    """The `.git` that this path is, or is in."""
    before, found, _ = f"{path}/".partition("/.git/")
    return f"{before}/.git" if found else None


def real_location(path: str) -> str:
    """The path as the disk and git spell it. The links above it are resolved, but it may be a link itself."""
    folder, name = os.path.split(path)
    return _spelled_as_on_disk(os.path.normpath(os.path.join(os.path.realpath(folder), name)))


def _spelled_as_on_disk(path: str) -> str:
    """Where a volume ignores case, `README.MD` opens a file that git would not find by that name."""
    folder, name = os.path.split(path)
    if not name:
        return path
    folder = _spelled_as_on_disk(folder)
    if name.swapcase() != name and _disk.exists(path) and _disk.exists(os.path.join(folder, name.swapcase())):
        names = os.listdir(folder) if os.access(folder, os.R_OK) else []
        if name not in names:
            name = next((each for each in names if _folded(each) == _folded(name)), name)
    return os.path.join(folder, name)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def shown_path(path: str, folder: str) -> str:
    """For the user: relative if it is inside the folder, and with escapes for what a terminal would act on."""
    name = os.path.relpath(path, folder) if is_inside(path, folder) and path != folder else path
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in name)


def listed_paths(paths: Collection[str], folder: str) -> str:
    """For the user: the first few, and how many more there are."""
    names = ", ".join(shown_path(path, folder) for path in sorted(paths)[:_MOST_NAMED])
    return names if len(paths) <= _MOST_NAMED else f"{names} and {len(paths) - _MOST_NAMED:,} more"
