"""A path list: the value of `reads`, `writes` or `deletes` in a `match`."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from hookit_actors._operations.disk import Disk
from hookit_actors._operations.globs import PathGlob, TextGlobs, has_wildcard
from hookit_actors._operations.operation import UNKNOWN, Access, Surroundings
from hookit_actors._operations.paths import normal

TMPDIR = "$TMPDIR"
_FOLDERS = (".", "..", "~", TMPDIR)


class Starts:
    """Says where entries start, for one project and one Event."""

    def __init__(self, surroundings: Surroundings, disk: Disk | None) -> None:
        self._surroundings = surroundings
        self._disk = disk
        self._known: dict[str, tuple[str, ...]] = {}

    def of(self, start: str) -> tuple[str, ...]:
        """The start as written and as resolved, each with one slash at its end."""
        if start not in self._known:
            path = self._absolute(start)
            paths = {path, self._disk.resolve(path)} if self._disk else {path}
            self._known[start] = tuple(path.rstrip("/") + "/" for path in paths)
        return self._known[start]

    def _absolute(self, start: str) -> str:
        first, _, rest = start.partition("/")
        if first == "~":
            return normal(f"{self._surroundings.home or UNKNOWN}/{rest}")
        if first == TMPDIR:
            return normal(f"{self._surroundings.tmpdir}/{rest}")
        return normal(f"{self._surroundings.project}/{start}" if first else start)


class _Names(NamedTuple):
    """Consecutive entries with no slash, which all select or all take out."""

    selects: bool
    globs: TextGlobs

    def matches(self, access: Access, starts: Starts) -> bool:
        return self.globs.matches(access.path.rpartition("/")[2])


class _Anchored(NamedTuple):
    """An entry that starts at a folder: the names before its first wildcard, and a glob for the rest."""

    selects: bool
    start: str
    rest: PathGlob | None
    is_anywhere: bool  # it is `/**/…`, so it can match a path whose start is unknown

    def matches(self, access: Access, starts: Starts) -> bool:
        path = access.path
        as_folder = path.rstrip("/") + "/"
        for start in starts.of(self.start):
            if access.recursive and self.selects and start.startswith(as_folder):
                return True
            if start == as_folder:
                if self.rest is None:
                    return True
            elif self.rest and path.startswith(start) and self.rest.matches(path[len(start) :]):
                return True
        return self.is_anywhere and self.rest is not None and not path.startswith("/") and self.rest.matches(path)


class PathList:
    def __init__(self, entries: Sequence[str]) -> None:
        rules: list[_Names | _Anchored] = []
        for (selects, is_name), group in itertools.groupby(entries, key=_sort_of):
            globs = [entry.removeprefix("!") for entry in group]
            rules += [_Names(selects, TextGlobs(globs))] if is_name else [_anchored(glob, selects) for glob in globs]
        self._last_first = rules[::-1]

    def selects(self, access: Access, starts: Starts) -> bool:
        for rule in self._last_first:
            if rule.matches(access, starts):
                return rule.selects
        return False


def _sort_of(entry: str) -> tuple[bool, bool]:
    """Whether an entry selects, and whether it is only a name."""
    glob = entry.removeprefix("!")
    return glob == entry, "/" not in glob and glob not in _FOLDERS


def _anchored(glob: str, selects: bool) -> _Anchored:
    names = glob.split("/")
    fixed = list(itertools.takewhile(lambda name: not has_wildcard(name), names))
    rest = "/".join(name for name in names[len(fixed) :] if name not in ("", "."))
    start = "/".join(fixed) + "/" if fixed else "."
    return _Anchored(selects, start, PathGlob(rest) if rest else None, is_anywhere=glob.startswith("/**/"))
