"""Validating what one Catalog file holds, apart from any other file. Every problem is found, not just the first."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from hookit_actors._catalog import roots, starters
from hookit_actors._catalog.entries import REFERENCE, REPOSITORY, read_entry
from hookit_actors._catalog.lists import NamedLists
from hookit_actors._catalog.overrides import Override, read_override
from hookit_actors._catalog.parsing import MAX_VALUES, TOO_MANY_VALUES
from hookit_actors._model.codec import kind_of
from hookit_actors._model.entries import Entry
from hookit_actors._model.jsonvalue import Freezer, JsonObject
from hookit_actors._model.text import quoted, shortened, suggestion

HEADER = ("$schema", "repos", "use", "exclude", "roots", "overrides", "lists")  # every other key is a Source
MOST_PROBLEMS = 1000  # for one document
_LONGEST_NAME = 512  # of a Source, which each of its references repeats, and in the top-level lists
_TOO_LONG = f"is longer than the limit of {_LONGEST_NAME} characters"
_STRAY_ENTRY = (
    '; an entry goes inside one: {"local": {…}}. '
    "If this is a flat file of a Hook repository, pass it as --source OWNER/REPO=PATH"
)
_OLDER_LAYOUT = '"hook": is from HooKit\'s older layout; rename it to "event"'


class Document:
    """The sound parts of a file's content, and the problems of the others."""

    def __init__(self, data: Any, *, is_project_file: bool = False) -> None:
        self.repos: dict[str, None] = {}
        self.use: dict[str, None] = {}
        self.exclude: dict[str, None] = {}
        self.roots: dict[str, None] = {}
        self.overrides: dict[str, Override] = {}
        self.entries: dict[str, Entry] = {}
        self.written: dict[str, JsonObject] = {}  # each entry as the file has it, with its named lists written out
        self._is_project_file = is_project_file
        self.problems = list(itertools.islice(self._read(data), MOST_PROBLEMS + 1))

    def _read(self, data: Any) -> Iterator[str]:
        try:
            document = frozen_object(data)
        except ValueError as error:
            yield str(error)
            return
        if not isinstance(document.get("$schema", ""), str):
            yield f"$schema: must be a string, not {kind_of(document['$schema'])}"
        yield from _read_names(document, "repos", _repository_problem, into=self.repos)
        yield from _read_names(document, "use", starters.use_problem, into=self.use)
        yield from _read_names(document, "exclude", _reference_problem, into=self.exclude)
        yield from _read_names(document, "roots", roots.spelling_problem, into=self.roots)
        if len(self.roots) > roots.MAX_ROOTS:
            self.roots.clear()
            yield f"roots: has more than the limit of {roots.MAX_ROOTS} folders"
        lists = NamedLists(document.get("lists", {}))
        yield from lists.problems
        yield from self._read_overrides(document.get("overrides", {}), lists)
        for source, entries in document.items():
            if source not in HEADER:
                yield from self._read_source(source, entries, lists)

    def _read_overrides(self, overrides: Any, lists: NamedLists) -> Iterator[str]:
        if not isinstance(overrides, Mapping):
            yield f"overrides: must be an object with a Hook Reference for each key, not {kind_of(overrides)}"
            return
        for ref, data in overrides.items():
            if problem := _name_problem(ref, _reference_problem):
                yield f"overrides: {problem}"
                continue
            override = read_override(data, lists)
            if isinstance(override, list):
                yield from (f"overrides: {shortened(ref)}: {problem}" for problem in override)
            else:
                self.overrides[ref] = override

    def _read_source(self, source: str, entries: Any, lists: NamedLists) -> Iterator[str]:
        if len(source) > _LONGEST_NAME:
            yield f"{quoted(source)}: {_TOO_LONG}"
        elif source != "local" and not REPOSITORY.fullmatch(source):
            is_entry = isinstance(entries, Mapping) and "description" in entries
            hint = _STRAY_ENTRY if is_entry else suggestion(source, (*HEADER, "local"))
            yield f"{quoted(source)}: is not a Source (local or owner/repo){hint}"
        elif not isinstance(entries, Mapping):
            yield f"{shortened(source)}: must be an object, not {kind_of(entries)}"
        else:
            if self._is_project_file and source != "local" and source not in self.repos:
                yield f'{shortened(source)}: a project file must list this Source in "repos"'
            for name, data in entries.items():
                yield from self._read_entry(source, name, data, lists)

    def _read_entry(self, source: str, name: str, data: Any, lists: NamedLists) -> Iterator[str]:
        ref = f"{source}/{name}"
        if not name or "/" in name or "\0" in name:
            yield f"{shortened(source)}: {quoted(name)}: a name is not empty, and has no / or NUL"
        if _is_in_older_layout(data):
            yield f"{shortened(ref)}: {_OLDER_LAYOUT}"
            data = {"event" if key == "hook" else key: value for key, value in data.items()}
        try:
            data = lists.in_entry(data)
        except ValueError as error:
            yield f"{shortened(ref)}: {error}"
            return
        entry = read_entry(ref, data)
        if isinstance(entry, list):
            place = shortened(ref)
            yield from (f"{place}: {problem}" for problem in entry)
        else:
            self.entries[ref] = entry
            self.written[ref] = data


def frozen_object(data: Any) -> JsonObject:
    """Raises ValueError unless this is a JSON object within a file's limits."""
    if not isinstance(data, Mapping):
        raise ValueError(f"must be an object, not {kind_of(data)}")
    freezer = Freezer()
    document: JsonObject = freezer.freeze(data)
    if freezer.values > MAX_VALUES:
        raise ValueError(TOO_MANY_VALUES)
    return document


def _read_names(
    document: JsonObject, key: str, find_problem: Callable[[str], str | None], *, into: dict[str, None]
) -> Iterator[str]:
    """Read a top-level list of unique strings, and yield the problems of those that are not sound."""
    members = document.get(key, ())
    if not isinstance(members, tuple):
        yield f"{key}: must be a list, not {kind_of(members)}"
        return
    for member in members:
        if problem := _name_problem(member, find_problem):
            yield f"{key}: {problem}"
        elif member in into:
            yield f"{key}: {quoted(member)} is listed more than once"
        else:
            into[member] = None


def _name_problem(name: Any, find_problem: Callable[[str], str | None]) -> str | None:
    if not isinstance(name, str):
        return f"holds only strings, not {kind_of(name)}"
    problem = _TOO_LONG if len(name) > _LONGEST_NAME else find_problem(name)
    return problem and f"{quoted(name)} {problem}"


def _repository_problem(name: str) -> str | None:
    return None if REPOSITORY.fullmatch(name) else "is not of the form owner/repo"


def _reference_problem(name: str) -> str | None:
    return None if REFERENCE.fullmatch(name) else "is not a Hook Reference: write local/name or owner/repo/name"


def _is_in_older_layout(data: Any) -> bool:
    return isinstance(data, Mapping) and "hook" in data and "event" not in data and "preset" not in data
