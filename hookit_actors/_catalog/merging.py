"""Validating whole documents, and merging them in order."""

from collections.abc import Iterator, Mapping
from typing import Any

from hookit_actors._catalog.entries import NAME, REPOSITORY, read_entry
from hookit_actors._catalog.files import StrPath, duplicate_keys, parse, read_text
from hookit_actors._model.codec import kind_of
from hookit_actors._model.entries import Entry, Preset
from hookit_actors._model.jsonvalue import JsonObject, freeze
from hookit_actors._model.text import printable, quoted, suggestion
from hookit_actors.errors import CatalogError

_TOP_LEVEL = ("$schema", "repos", "local")
_STRAY_ENTRY = (
    '; an entry goes inside one: {"local": {…}}. '
    "If this is a flat file of a Hook repository, pass it as --source OWNER/REPO=PATH"
)


def _header_problems(document: JsonObject) -> Iterator[str]:
    if not isinstance(document.get("$schema", ""), str):
        yield f"$schema: must be a string, not {kind_of(document['$schema'])}"
    repos = document.get("repos", ())
    if not isinstance(repos, tuple):
        yield f"repos: must be a list, not {kind_of(repos)}"
        return
    seen = set()
    for repo in repos:
        if not isinstance(repo, str) or not REPOSITORY.fullmatch(repo):
            yield f"repos: {quoted(repo) if isinstance(repo, str) else kind_of(repo)} is not of the form owner/repo"
        elif repo in seen:
            yield f"repos: {quoted(repo)} is listed more than once"
        seen.add(repo)


class Merger:
    """Collects entries and problems from one document after another."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.written: dict[str, JsonObject] = {}  # each entry as its file has it
        self.origins: dict[str, str] = {}
        self.seen: list[tuple[str, str, JsonObject]] = []  # each sound entry with its origin, replaced ones too
        self.problems: list[str] = []

    def add_file(self, path: StrPath) -> None:
        try:
            self.add_text(read_text(path), str(path))
        except CatalogError as error:
            self.problems += error.problems

    def add_text(self, text: str, origin: str, *, project: bool = False) -> None:
        try:
            document = parse(text, printable(origin))
        except CatalogError as error:
            self.problems += error.problems
            return
        self.problems += (f"{printable(origin)}: {problem}" for problem in duplicate_keys(document))
        self.add(document, origin, project=project)

    def add(self, document: Any, origin: str, *, project: bool = False) -> None:
        self.problems += (f"{printable(origin)}: {problem}" for problem in self._take(document, origin, project))

    def add_entry(self, source: str, name: str, data: Any, origin: str) -> None:
        self.add({source: {name: data}}, origin)

    def _take(self, document: Any, origin: str, project: bool) -> Iterator[str]:
        if not isinstance(document, Mapping):
            yield f"must be an object, not {kind_of(document)}"
            return
        try:
            document = freeze(document)
        except ValueError as error:
            yield str(error)
            return
        yield from _header_problems(document)
        listed = document["repos"] if isinstance(document.get("repos"), tuple) else ()
        for source, entries in document.items():
            if source in ("$schema", "repos"):
                continue
            if source != "local" and not REPOSITORY.fullmatch(source):
                stray = isinstance(entries, Mapping) and "description" in entries
                hint = _STRAY_ENTRY if stray else suggestion(source, _TOP_LEVEL)
                yield f"{quoted(source)}: is not a Source (local or owner/repo){hint}"
            elif not isinstance(entries, Mapping):
                yield f"{printable(source)}: must be an object, not {kind_of(entries)}"
            else:
                if project and source != "local" and source not in listed:
                    yield f'{printable(source)}: a project file must list this Source in "repos"'
                yield from self._take_source(source, entries, origin)

    def _take_source(self, source: str, entries: JsonObject, origin: str) -> Iterator[str]:
        for name, data in entries.items():
            ref = f"{source}/{name}"
            if not NAME.fullmatch(name):
                yield f"{printable(source)}: {quoted(name)}: a name is not empty, and has no / or NUL"
            entry = read_entry(ref, data)
            if isinstance(entry, list):
                yield from (f"{printable(ref)}: {problem}" for problem in entry)
            else:
                self.entries[ref], self.written[ref], self.origins[ref] = entry, data, origin
                self.seen.append((origin, ref, data))

    def finish(self) -> None:
        for ref, entry in self.entries.items():
            for member in entry.preset if isinstance(entry, Preset) else ():
                if isinstance(self.entries.get(member), Preset):
                    place = printable(f"{self.origins[ref]}: {ref}")
                    self.problems.append(f"{place}: preset: {quoted(member)} is a Preset, and Presets do not nest")
        if self.problems:
            raise CatalogError(self.problems)
