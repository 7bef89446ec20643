"""Hook repositories: `hooks/**/*.json`, each a flat object of named entries with no Source key."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import attrs

from hookit_actors._catalog.documents import frozen_object
from hookit_actors._catalog.files import StrPath, read_text
from hookit_actors._catalog.lists import NamedLists
from hookit_actors._catalog.merging import Merger
from hookit_actors._catalog.parsing import duplicate_keys, parse
from hookit_actors._model.codec import kind_of
from hookit_actors._model.jsonvalue import thaw
from hookit_actors._model.scripts import path_problem
from hookit_actors._model.text import printable, quoted
from hookit_actors.errors import CatalogError

OLD_LAYOUT = "has rules/ and no hooks/, which is HooKit's older layout: rename rules/ to hooks/"


@attrs.frozen
class FlatFile:
    """One file of a Hook repository, on disk or in git. Both ways to read raise CatalogError."""

    origin: str
    """Its name in messages."""

    read: Callable[[], str]

    read_script: Callable[[str], str]
    """Reads a path that starts in this file's folder."""


class Offer:
    """What a repository offers. A fault spoils only the entry, or else the file, that has it."""

    def __init__(self, source: str, files: Iterable[FlatFile]) -> None:
        self.source = source
        self.entries: dict[str, dict[str, Any]] = {}  # the sound ones by name, as a Catalog file would have them
        self.origins: dict[str, str] = {}
        self.broken: dict[str, list[str]] = {}
        self.unreadable: list[str] = []
        for file in files:
            try:
                self._add_file(file)
            except CatalogError as error:
                self.unreadable += error.problems

    @property
    def problems(self) -> list[str]:
        return [*self.unreadable, *(problem for problems in self.broken.values() for problem in problems)]

    def merge_into(self, merger: Merger) -> None:
        merger.problems += self.problems
        for name, data in self.entries.items():
            merger.add_entry(self.source, name, data, self.origins[name])

    def _add_file(self, file: FlatFile) -> None:
        label = printable(file.origin)
        document = parse(file.read(), label)
        if not isinstance(document, Mapping):
            raise CatalogError(f"{label}: must be an object, not {kind_of(document)}")
        if duplicates := list(duplicate_keys(document, (self.source,))):
            raise CatalogError(f"{label}: {problem}" for problem in duplicates)
        if any(_is_source(key, value) for key, value in document.items()):
            raise CatalogError(f"{label}: has a Source key, so it is a Catalog file (--config), not a flat file")
        try:
            entries = dict(frozen_object(document))
        except ValueError as error:
            raise CatalogError(f"{label}: {error}") from error
        entries.pop("$schema", None)
        lists = NamedLists({} if is_entry(entries.get("lists")) else entries.pop("lists", {}))
        if lists.problems:
            raise CatalogError(f"{label}: {problem}" for problem in lists.problems)
        for name, data in entries.items():
            self._add_entry(name, data, lists, file)

    def _add_entry(self, name: str, data: Any, lists: NamedLists, file: FlatFile) -> None:
        place = printable(f"{file.origin}: {self.source}/{name}")
        merger = Merger()
        try:
            data = _with_script_lines(thaw(lists.in_entry(data)), file)
            merger.add_entry(self.source, name, data, file.origin)
        except CatalogError as error:
            merger.problems.append(f"{place}: scripts: {error}")
        except ValueError as error:
            merger.problems.append(f"{place}: {error}")
        if name in self.origins:
            merger.problems.append(f"{place}: is also in {printable(self.origins[name])}")
        self.origins[name] = file.origin
        if merger.problems:
            self.entries.pop(name, None)
            self.broken.setdefault(name, []).extend(merger.problems)
        else:
            self.entries[name] = data


def is_entry(value: Any) -> bool:
    """In a flat file, an entry may have the name of a top-level key, such as `lists`."""
    return isinstance(value, Mapping) and isinstance(value.get("description"), str)


def _is_source(key: str, value: Any) -> bool:
    return (key == "local" or "/" in key) and isinstance(value, Mapping) and "description" not in value


def _with_script_lines(entry: Any, file: FlatFile) -> Any:
    """The entry with the lines of each script, where the flat file lists their paths."""
    if not isinstance(entry, Mapping) or not isinstance(entry.get("scripts"), list):
        return entry
    scripts = {}
    for path in entry["scripts"]:
        if not isinstance(path, str):
            raise CatalogError(f"each must be a path, not {kind_of(path)}")
        if problem := path_problem(path):
            raise CatalogError(f"{quoted(path)} {problem}")
        lines = re.split(r"\r?\n", file.read_script(path))
        scripts[path] = lines if lines[-1] else lines[:-1]
    return {**entry, "scripts": scripts}


def _on_disk(path: Path) -> FlatFile:
    def read_script(relative: str) -> str:
        script = path.parent.resolve() / relative
        if script.resolve() != script:  # `install` follows no link, so the author should hear of it now
            raise CatalogError(f"{printable(script)}: is not a regular file")
        return read_text(script)

    return FlatFile(str(path), lambda: read_text(path), read_script)


def files_at(path: StrPath) -> list[FlatFile]:
    """The flat files of a working tree, of a directory within one, or just the one file."""
    root = Path(path)
    if (root / "hooks").is_dir():
        root /= "hooks"
    elif (root / "rules").is_dir() and "hooks" not in root.resolve().parts[-2:]:
        raise CatalogError(f"{printable(path)}: {OLD_LAYOUT}")
    found = sorted(each for each in root.rglob("*.json") if each.is_file()) if root.is_dir() else [root]
    if not found:
        raise CatalogError(f"{printable(path)}: has no hooks/**/*.json")
    return [_on_disk(each) for each in found]
