"""A path list: the value of a path key in a `match`, or of an override's `except`."""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from hookit_actors._operations.disk import Disk
from hookit_actors._operations.globs import PathGlob, TextGlobs, has_wildcard
from hookit_actors._operations.operation import UNKNOWN, Access, Surroundings
from hookit_actors._operations.paths import normal

TMPDIR = "$TMPDIR"
_FOLDERS = (".", "..", "~", TMPDIR)


class _Entry(NamedTuple):
    """An entry of a list, or a run of entries with no slash that all select or all take out."""

    selects: bool
    start: str | None  # the names before its first wildcard; None for entries with no slash
    rest: PathGlob | TextGlobs | None  # matches what follows the start, or else the last name
    is_anywhere: bool = False  # it is `/**/…`, so it can match a path whose start is unknown


class _PlacedEntry(NamedTuple):
    """An entry, and one folder where it starts, with a slash at its end."""

    folder: str | None
    entry: _Entry


class PathList:
    def __init__(self, entries: Sequence[str]) -> None:
        self.entries: list[_Entry] = []
        for (selects, is_name), group in itertools.groupby(entries, key=_sort_of):
            globs = [entry.removeprefix("!") for entry in group]
            if is_name:
                self.entries.append(_Entry(selects, None, TextGlobs(globs)))
            else:
                self.entries += [_anchored(glob, selects) for glob in globs]


class PathSelector:
    """Applies path lists for one project and one Event."""

    def __init__(self, surroundings: Surroundings, disk: Disk | None) -> None:
        self._surroundings = surroundings._replace(cwd="/")  # No entry starts there, so calls share what is cached.
        self._disk = disk
        self._last_first: dict[PathList, Sequence[_PlacedEntry]] = {}

    def selects(self, paths: PathList, access: Access) -> bool:
        if paths not in self._last_first:
            self._last_first[paths] = self._placed(paths)
        path = access.path
        as_folder = _as_folder(path)
        name = path.rpartition("/")[2]
        for folder, (selects, _, rest, is_anywhere) in self._last_first[paths]:
            if folder is None:
                matches = rest and rest.matches(name)
            elif access.recursive and selects and folder.startswith(as_folder):
                matches = True
            elif folder == as_folder:
                matches = rest is None
            elif path.startswith(folder):
                matches = rest and rest.matches(path[len(folder) :])
            else:
                matches = is_anywhere and rest and rest.matches(path)
            if matches:
                return selects
        return False

    def _placed(self, paths: PathList) -> Sequence[_PlacedEntry]:
        """Last first. An entry whose start is behind a symlink has two places."""
        written = _as_written(paths, self._surroundings)
        if self._disk is None or tuple(map(self._disk.resolve, written.starts)) == written.starts:
            return written.last_first
        placed = []
        for each in written.last_first:
            placed.append(each)
            if each.folder:
                resolved = _as_folder(self._disk.resolve(each.folder[:-1] or "/"))
                if resolved != each.folder:
                    placed.append(_PlacedEntry(resolved, each.entry))
        return placed


class _Written(NamedTuple):
    """A list's entries at the places that they name, before the disk is asked."""

    last_first: tuple[_PlacedEntry, ...]
    starts: tuple[str, ...]  # each once


@functools.lru_cache(maxsize=4096)
def _as_written(paths: PathList, surroundings: Surroundings) -> _Written:
    placed = []
    starts: dict[str, None] = {}
    for entry in reversed(paths.entries):
        if entry.start is None:
            placed.append(_PlacedEntry(None, entry))
            continue
        for start in _absolute(entry.start, surroundings):
            starts[start] = None
            placed.append(_PlacedEntry(_as_folder(start), entry))
    return _Written(tuple(placed), tuple(starts))


def _as_folder(path: str) -> str:
    return path.rstrip("/") + "/"


def _absolute(start: str, surroundings: Surroundings) -> list[str]:
    """Return the paths that an entry's start stands for. One that starts at the project has one in each root too."""
    first, _, rest = start.partition("/")
    if first == "~":
        return [normal(f"{surroundings.home or UNKNOWN}/{rest}")]
    if first == TMPDIR:
        return [normal(f"{surroundings.tmpdir}/{rest}")]
    if not first:
        return [normal(start)]
    return [normal(f"{folder}/{start}") for folder in (surroundings.project, *surroundings.roots)]


def _sort_of(entry: str) -> tuple[bool, bool]:
    """Whether an entry selects, and whether it is only a name."""
    glob = entry.removeprefix("!")
    return glob == entry, "/" not in glob and glob not in _FOLDERS


def _anchored(glob: str, selects: bool) -> _Entry:
    names = glob.split("/")
    fixed = list(itertools.takewhile(lambda name: not has_wildcard(name), names))
    rest = "/".join(name for name in names[len(fixed) :] if name not in ("", "."))
    start = "/".join(fixed) + "/" if fixed else "."
    return _Entry(selects, start, PathGlob(rest) if rest else None, is_anywhere=glob.startswith("/**/"))
