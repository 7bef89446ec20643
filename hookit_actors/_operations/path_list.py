"""A path list: the value of a path key in a `match`, or of an override's `except`."""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from hookit_actors._operations.case import folded, system_ignores_case
from hookit_actors._operations.disk import Disk
from hookit_actors._operations.globs import PathGlob, TextGlobs, has_wildcard
from hookit_actors._operations.operation import UNKNOWN, Access, Surroundings
from hookit_actors._operations.paths import normal

TMPDIR = "$TMPDIR"
_FOLDERS = (".", "..", "~", TMPDIR)


class _ListEntry(NamedTuple):
    """An entry of a list, or a run of entries with no slash that all select or all take out."""

    selects: bool
    start: str | None  # the names before its first wildcard; None for entries with no slash
    rest: PathGlob | TextGlobs | None  # matches what follows the start, or else the last name
    folded_rest: PathGlob | TextGlobs | None
    is_anywhere: bool = False  # it is `/**/…`, so it can match a path whose start is unknown
    follows_last_link: bool = True  # if its start is itself a symlink, it stands for the target too


class _PlacedEntry(NamedTuple):
    """An entry, and one folder where it starts, with a slash at its end."""

    folder: str | None
    selects: bool
    rest: PathGlob | TextGlobs | None
    is_anywhere: bool


class _Entries(NamedTuple):
    """A list's entries at their places, last first."""

    everything: tuple[_PlacedEntry, ...]
    folders: tuple[str, ...]  # where they start
    for_elsewhere: tuple[_PlacedEntry, ...]  # the few that can match a file in none of those folders

    @classmethod
    def of(cls, entries: Sequence[_PlacedEntry]) -> "_Entries":
        unplaced = tuple(entry for entry in entries if entry.folder is None or entry.is_anywhere)
        folders = {entry.folder for entry in entries if entry.folder and not entry.is_anywhere}
        return cls(tuple(entries), tuple(folders), unplaced)


class _Places(NamedTuple):
    """A list's entries as they are spelled, and for a volume that ignores case."""

    exact: _Entries
    folded: _Entries


class PathList:
    """Globs for paths. What a list that `exempts` selects is let through, as under `except`."""

    def __init__(self, entries: Sequence[str], *, exempts: bool = False) -> None:
        self.entries: list[_ListEntry] = []
        for (selects, is_name), group in itertools.groupby(entries, key=_sort_of):
            globs = [entry.removeprefix("!") for entry in group]
            if is_name:
                self.entries.append(_ListEntry(selects, None, TextGlobs(globs), TextGlobs(map(folded, globs))))
            else:
                self.entries += [_anchored(glob, selects, lets_through=selects == exempts) for glob in globs]


class PathSelector:
    """Applies path lists for one project and one Event."""

    def __init__(self, surroundings: Surroundings, disk: Disk | None) -> None:
        self._cwd = surroundings.cwd
        self._surroundings = surroundings._replace(cwd="/")  # No entry starts there, so calls share what is cached.
        self._disk = disk
        self._places: dict[PathList, _Places] = {}

    def selects(self, paths: PathList, access: Access) -> bool:
        if paths not in self._places:
            self._places[paths] = self._placed(paths)
        places = self._places[paths]
        path = access.path
        with_case = _selects(places.exact, path, is_recursive=access.recursive)
        without_case = _selects(places.folded, folded(path), is_recursive=access.recursive)
        # The two nearly always agree, and then the disk need not be asked.
        return without_case if with_case != without_case and self._ignores_case(path) else with_case

    def _ignores_case(self, path: str) -> bool:
        if self._disk is None:
            return system_ignores_case()
        return self._disk.ignores_case(path if path.startswith("/") else f"{self._cwd}/{path}")

    def _placed(self, paths: PathList) -> _Places:
        """An entry whose start is behind a symlink has two places."""
        written = _as_written(paths, self._surroundings)
        if self._disk is None:
            return written.places
        targets = tuple(map(self._disk.resolve, written.starts))
        if targets == written.starts:
            return written.places
        linked = {start: target for start, target in zip(written.starts, targets, strict=True) if start != target}
        links = tuple(
            _LinkedStart(start, target, self._disk.resolve_folders(start)) for start, target in linked.items()
        )
        return _through_links(paths, self._surroundings, links)


def _selects(entries: _Entries, path: str, *, is_recursive: bool) -> bool:
    as_folder = _as_folder(path)
    name = path.rpartition("/")[2]
    is_near = is_recursive or as_folder.startswith(entries.folders)
    for folder, selects, rest, is_anywhere in entries.everything if is_near else entries.for_elsewhere:
        if folder is None:
            matches = rest and rest.matches(name)
        elif is_recursive and selects and folder.startswith(as_folder):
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


class _Written(NamedTuple):
    """A list's entries at the places that they name, before the disk is asked."""

    last_first: tuple[tuple[str | None, _ListEntry], ...]  # each with the absolute path where it starts
    starts: tuple[str, ...]  # each once
    places: _Places


@functools.lru_cache(maxsize=4096)
def _as_written(paths: PathList, surroundings: Surroundings) -> _Written:
    placed: list[tuple[str | None, _ListEntry]] = []
    for entry in reversed(paths.entries):
        if entry.start is None:
            placed.append((None, entry))
        else:
            placed += [(start, entry) for start in _absolute(entry.start, surroundings)]
    starts = dict.fromkeys(start for start, _ in placed if start)
    return _Written(tuple(placed), tuple(starts), _places(placed))


class _LinkedStart(NamedTuple):
    """An entry's start that is a symlink, or lies behind one."""

    start: str
    target: str
    itself: str  # with only the links above its last name resolved


@functools.lru_cache(maxsize=4096)
def _through_links(paths: PathList, surroundings: Surroundings, links: tuple[_LinkedStart, ...]) -> _Places:
    by_start = {link.start: link for link in links}
    placed = []
    for start, entry in _as_written(paths, surroundings).last_first:
        placed.append((start, entry))
        if link := by_start.get(start or ""):
            resolved = link.target if entry.follows_last_link else link.itself
            placed += [(resolved, entry)] if resolved != start else []
    return _places(placed)


def _places(last_first: list[tuple[str | None, _ListEntry]]) -> _Places:
    exact = []
    caseless = []
    for start, entry in last_first:
        folder = start and _as_folder(start)
        exact.append(_PlacedEntry(folder, entry.selects, entry.rest, entry.is_anywhere))
        caseless.append(_PlacedEntry(folder and folded(folder), entry.selects, entry.folded_rest, entry.is_anywhere))
    return _Places(_Entries.of(exact), _Entries.of(caseless))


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


def _anchored(glob: str, selects: bool, *, lets_through: bool) -> _ListEntry:
    names = glob.split("/")
    fixed = list(itertools.takewhile(lambda name: not has_wildcard(name), names))
    rest = "/".join(name for name in names[len(fixed) :] if name not in ("", "."))
    start = "/".join(fixed) + "/" if fixed else "."
    if not rest:
        # Anyone can put a link to `.env` in the place of a project's file that is let through.
        is_below_project = names[0] not in ("", "~", TMPDIR) and any(name not in ("", ".", "..") for name in names)
        return _ListEntry(selects, start, None, None, follows_last_link=not (lets_through and is_below_project))
    return _ListEntry(selects, start, PathGlob(rest), PathGlob(folded(rest)), is_anywhere=glob.startswith("/**/"))
