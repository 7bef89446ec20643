"""Hook repositories: `hooks/**/*.json`, each a flat object of named entries with no Source key."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from hookit_actors._catalog.files import StrPath, duplicate_keys, parse, read_text
from hookit_actors._catalog.merging import Merger
from hookit_actors._model.codec import kind_of
from hookit_actors._model.text import printable
from hookit_actors.errors import CatalogError

FlatFile = tuple[str, Callable[[], str]]  # its name in messages, and how to read it


class Offer:
    """What a repository offers. A fault spoils only the entry, or else the file, that has it."""

    def __init__(self, source: str, files: Iterable[FlatFile]) -> None:
        self.source = source
        self.entries: dict[str, dict[str, Any]] = {}  # the sound ones, by name
        self.origins: dict[str, str] = {}
        self.broken: dict[str, list[str]] = {}
        self.unreadable: list[str] = []
        for origin, read in files:
            try:
                self._take(origin, read())
            except CatalogError as error:
                self.unreadable += error.problems

    @property
    def problems(self) -> list[str]:
        return [*self.unreadable, *(problem for problems in self.broken.values() for problem in problems)]

    def merge_into(self, merger: Merger) -> None:
        merger.problems += self.problems
        for name, data in self.entries.items():
            merger.add_entry(self.source, name, data, self.origins[name])

    def _take(self, origin: str, text: str) -> None:
        label = printable(origin)
        document = parse(text, label)
        if not isinstance(document, Mapping):
            raise CatalogError(f"{label}: must be an object, not {kind_of(document)}")
        if duplicates := list(duplicate_keys(document, (self.source,))):
            raise CatalogError(f"{label}: {problem}" for problem in duplicates)
        if any(_is_source(key, value) for key, value in document.items()):
            raise CatalogError(f"{label}: has a Source key, so it is a Catalog file (--config), not a flat file")
        for name, data in document.items():
            if name == "$schema":
                continue
            merger = Merger()
            merger.add_entry(self.source, name, data, origin)
            if name in self.origins:
                merger.problems.append(printable(f"{origin}: {self.source}/{name}: is also in {self.origins[name]}"))
            self.origins[name], self.entries[name] = origin, data
            if merger.problems:
                del self.entries[name]
                self.broken.setdefault(name, []).extend(merger.problems)


def _is_source(key: str, value: Any) -> bool:
    return (key == "local" or "/" in key) and isinstance(value, Mapping) and "description" not in value


def files_at(path: StrPath) -> list[FlatFile]:
    """The flat files of a working tree, of a directory within one, or just the one file."""
    root = Path(path, "hooks") if Path(path, "hooks").is_dir() else Path(path)
    found = sorted(each for each in root.rglob("*.json") if each.is_file()) if root.is_dir() else [root]
    if not found:
        raise CatalogError(f"{printable(path)}: has no hooks/**/*.json")
    return [(str(each), partial(read_text, each)) for each in found]
