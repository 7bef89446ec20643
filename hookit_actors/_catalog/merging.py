"""Validating whole documents, and merging them in order."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import attrs

from hookit_actors._catalog.enabling import expand
from hookit_actors._catalog.entries import REFERENCE, REPOSITORY, read_entry
from hookit_actors._catalog.files import StrPath, read_regular_file, read_text
from hookit_actors._catalog.parsing import MAX_VALUES, TOO_MANY_VALUES, duplicate_keys, parse
from hookit_actors._model.codec import kind_of
from hookit_actors._model.entries import Entry, Hook, Placement, Preset
from hookit_actors._model.jsonvalue import Freezer, JsonObject
from hookit_actors._model.text import Suggester, printable, quoted, shortened, suggestion
from hookit_actors.errors import CatalogError

_MOST_PROBLEMS = 1000  # for one document
_LONGEST_NAME = 512  # of a Source, which each of its references repeats, and in the top-level lists
_TOO_LONG = f"is longer than the limit of {_LONGEST_NAME} characters"
_HEADER = ("$schema", "repos", "exclude")
_STRAY_ENTRY = (
    '; an entry goes inside one: {"local": {…}}. '
    "If this is a flat file of a Hook repository, pass it as --source OWNER/REPO=PATH"
)
_OLDER_LAYOUT = '"hook": is from HooKit\'s older layout; rename it to "event"'


@attrs.frozen
class _File:
    """The document that is being added."""

    origin: str
    is_project_file: bool
    folder: str | None  # where its Hooks' commands run, if not in the session's directory


class Merger:
    """Collects entries, problems and notices from one document after another."""

    def __init__(self, *, may_exclude: bool = True) -> None:
        self.entries: dict[str, Entry] = {}
        self.written: dict[str, JsonObject] = {}  # each entry as its file has it
        self.origins: dict[str, str] = {}
        self.replaced: dict[str, str] = {}  # the earlier file, for each entry that replaces another's
        self.excluded: dict[str, str] = {}  # the file that excludes each reference
        self.reserved: dict[str, str] = {}  # the managed file, for each reference that later files cannot take
        self.seen: list[tuple[str, str, JsonObject]] = []  # each sound entry with its origin, replaced ones too
        self.problems: list[str] = []
        self.notices: list[str] = []
        self.overruled: list[str] = []  # those of the notices that are about reserved references
        self._may_exclude = may_exclude

    def add_file(self, path: StrPath) -> None:
        """A file that the user named. It may be a pipe."""
        self._add_read(read_text, path)

    def add_found_file(self, path: StrPath) -> None:
        self._add_read(read_regular_file, path)

    def add_text(self, text: str, origin: str, *, project: bool = False, folder: str | None = None) -> None:
        try:
            document = _frozen_document(self._parse(text, origin), origin)
        except CatalogError as error:
            self.problems += error.problems
            return
        self._report(origin, self._take(document, _File(origin, project, folder)))

    def add(self, data: Any, origin: str) -> None:
        """Add what a file would hold."""
        try:
            document = _frozen_document(data, origin)
        except CatalogError as error:
            self.problems += error.problems
            return
        self._report(origin, self._take(document, _File(origin, is_project_file=False, folder=None)))

    def add_entry(self, source: str, name: str, data: Any, origin: str) -> None:
        self.add({source: {name: data}}, origin)

    def enabled_refs(self) -> set[str]:
        """The Hooks that the documents so far enable by default."""
        return {hook.ref for hook in expand(self.entries, None, self.excluded)}

    def finish(self) -> None:
        """Raises CatalogError with every problem that was found."""
        for ref, entry in self.entries.items():
            for member in entry.preset if isinstance(entry, Preset) else ():
                if isinstance(self.entries.get(member), Preset):
                    place = f"{printable(self.origins[ref])}: {shortened(ref)}"
                    self.problems.append(f"{place}: preset: {quoted(member)} is a Preset, and Presets do not nest")
        if self.problems:
            raise CatalogError(self.problems)

    def _report(self, origin: str, problems: Iterator[str]) -> None:
        for count, problem in enumerate(problems):
            if count == _MOST_PROBLEMS:
                self.problems.append(f"{printable(origin)}: has more problems; mend these {count:,} first")
                return
            self.problems.append(f"{printable(origin)}: {problem}")

    def _add_read(self, read: Callable[[StrPath], str], path: StrPath) -> None:
        try:
            self.add_text(read(path), str(path))
        except CatalogError as error:
            self.problems += error.problems

    def _parse(self, text: str, origin: str) -> Any:
        data = parse(text, printable(origin))
        self._report(origin, duplicate_keys(data))
        return data

    def _take(self, document: JsonObject, file: _File) -> Iterator[str]:
        """Merge what is sound in a document, and yield its problems."""
        if not isinstance(document.get("$schema", ""), str):
            yield f"$schema: must be a string, not {kind_of(document['$schema'])}"
        repos = _NameList(document, "repos", REPOSITORY.fullmatch, "is not of the form owner/repo")
        exclude = _NameList(
            document, "exclude", REFERENCE.fullmatch, "is not a Hook Reference: write local/name or owner/repo/name"
        )
        yield from repos.problems
        yield from exclude.problems
        for source, entries in document.items():
            if source in _HEADER:
                continue
            if len(source) > _LONGEST_NAME:
                yield f"{quoted(source)}: {_TOO_LONG}"
            elif source != "local" and not REPOSITORY.fullmatch(source):
                is_entry = isinstance(entries, Mapping) and "description" in entries
                hint = _STRAY_ENTRY if is_entry else suggestion(source, (*_HEADER, "local"))
                yield f"{quoted(source)}: is not a Source (local or owner/repo){hint}"
            elif not isinstance(entries, Mapping):
                yield f"{shortened(source)}: must be an object, not {kind_of(entries)}"
            else:
                if file.is_project_file and source != "local" and source not in repos.names:
                    yield f'{shortened(source)}: a project file must list this Source in "repos"'
                yield from self._take_source(source, entries, file)
        self._exclude(exclude.names, file)

    def _take_source(self, source: str, entries: JsonObject, file: _File) -> Iterator[str]:
        for name, data in entries.items():
            ref = f"{source}/{name}"
            if not name or "/" in name or "\0" in name:
                yield f"{shortened(source)}: {quoted(name)}: a name is not empty, and has no / or NUL"
            if _is_in_older_layout(data):
                yield f"{shortened(ref)}: {_OLDER_LAYOUT}"
                data = {"event" if key == "hook" else key: value for key, value in data.items()}
            entry = read_entry(ref, data)
            if isinstance(entry, list):
                place = shortened(ref)
                yield from (f"{place}: {problem}" for problem in entry)
            else:
                self._put(entry, data, file)

    def _put(self, entry: Entry, data: JsonObject, file: _File) -> None:
        ref = entry.ref
        self.seen.append((file.origin, ref, data))
        if ref in self.reserved:
            self._overrule(file, f"{shortened(ref)} is ignored, since {printable(self.reserved[ref])} manages it.")
            return
        if file.folder is not None and isinstance(entry, Hook):
            entry = attrs.evolve(entry, placement=Placement(project=file.folder))
        if self.origins.get(ref, file.origin) != file.origin:
            self.replaced[ref] = self.origins[ref]
        self.entries[ref] = entry
        self.written[ref] = data
        self.origins[ref] = file.origin
        self.excluded.pop(ref, None)  # An exclusion does not reach the Hooks of later files.

    def _exclude(self, refs: Mapping[str, None], file: _File) -> None:
        suggester = Suggester(self.entries)
        for ref in refs:
            if not self._may_exclude:
                self._tell(file, f"exclude: {quoted(ref)} is ignored, since a managed file excludes nothing.")
            elif ref in self.reserved:
                self._overrule(file, f"exclude: {quoted(ref)} still runs: {printable(self.reserved[ref])} requires it.")
            else:
                self.excluded[ref] = file.origin
                if ref not in self.entries:
                    hint = suggester.suggestion(ref) or "."
                    self._tell(file, f"exclude: {quoted(ref)} is not in this file or an earlier one{hint}")

    def _overrule(self, file: _File, notice: str) -> None:
        self._tell(file, notice)
        self.overruled.append(self.notices[-1])

    def _tell(self, file: _File, notice: str) -> None:
        self.notices.append(f"{printable(file.origin)}: {notice}")


class _NameList:
    """A top-level list of unique strings: the sound ones in order, and the problems of the others."""

    def __init__(self, document: JsonObject, key: str, is_sound: Callable[[str], object], complaint: str) -> None:
        self.names: dict[str, None] = {}
        self.problems: list[str] = []
        members = document.get(key, ())
        if not isinstance(members, tuple):
            self.problems.append(f"{key}: must be a list, not {kind_of(members)}")
            return
        for member in members:
            if not isinstance(member, str):
                self.problems.append(f"{key}: {kind_of(member)} {complaint}")
            elif len(member) > _LONGEST_NAME:
                self.problems.append(f"{key}: {quoted(member)} {_TOO_LONG}")
            elif not is_sound(member):
                self.problems.append(f"{key}: {quoted(member)} {complaint}")
            elif member in self.names:
                self.problems.append(f"{key}: {quoted(member)} is listed more than once")
            else:
                self.names[member] = None


def _frozen_document(data: Any, origin: str) -> JsonObject:
    if not isinstance(data, Mapping):
        raise CatalogError(f"{printable(origin)}: must be an object, not {kind_of(data)}")
    freezer = Freezer()
    try:
        document: JsonObject = freezer.freeze(data)
    except ValueError as error:
        raise CatalogError(f"{printable(origin)}: {error}") from error
    if freezer.values > MAX_VALUES:
        raise CatalogError(f"{printable(origin)}: {TOO_MANY_VALUES}")
    return document


def _is_in_older_layout(data: Any) -> bool:
    return isinstance(data, Mapping) and "hook" in data and "event" not in data and "preset" not in data
