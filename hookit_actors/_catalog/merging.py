"""Merging Catalog files in order.

Within one file the order is: what it `use`s, its own entries, its `overrides`, its `exclude`. Each of these acts on
that file and the earlier ones. `roots` are collected from all the files, and given to every Hook at the end.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple

import attrs

from hookit_actors._catalog import starters
from hookit_actors._catalog.documents import MOST_PROBLEMS, Document
from hookit_actors._catalog.enabling import expand
from hookit_actors._catalog.files import StrPath, read_regular_file, read_text
from hookit_actors._catalog.overrides import Override, on_fail_problems, starting_at, with_on_fail
from hookit_actors._catalog.parsing import duplicate_keys, parse
from hookit_actors._catalog.roots import Site, anchored
from hookit_actors._model.entries import Entry, Hook, Preset, looks_at_paths, own_project, placement, with_placement
from hookit_actors._model.jsonvalue import JsonObject, freeze
from hookit_actors._model.text import Suggester, printable, quoted, shortened
from hookit_actors.errors import CatalogError

Role = Literal["named", "global", "project"]
NoticeKind = Literal["managed", "exclude", "overrides", "roots", "unapproved"]


@attrs.frozen
class _File:
    """The file that is being added."""

    origin: str
    role: Role = "named"
    folder: str | None = None  # its Hooks' project, if that is not the session's


class Root(NamedTuple):
    path: str
    origin: str  # the file that names it


class Merger:
    """Collects entries, problems and notices from one file after another."""

    def __init__(self, site: Site | None = None, *, is_managed: bool = False) -> None:
        self.site = site or Site()
        self.entries: dict[str, Entry] = {}  # without the roots: see `placed_entries`
        self.written: dict[str, JsonObject] = {}  # each entry as a file would write what is in force
        self.origins: dict[str, str] = {}
        self.replaced: dict[str, str] = {}  # the earlier file, for each entry that replaces another's
        self.excluded: dict[str, str] = {}  # the file that excludes each reference
        self.used: set[str] = set()  # the entries that are the package's own
        self.roots: list[Root] = []
        self.reserved: dict[str, str] = {}  # the managed file, for each reference that later files cannot take
        self.documents: list[tuple[str, Document]] = []  # each with its origin
        self.problems: list[str] = []
        self.notices: dict[str, NoticeKind] = {}
        self._is_managed = is_managed

    def add_file(self, path: StrPath) -> None:
        """A file that the user named. It may be a pipe."""
        self._add_read(read_text, path, "named")

    def add_found_file(self, path: StrPath, role: Role = "named") -> None:
        self._add_read(read_regular_file, path, role)

    def add_text(self, text: str, origin: str, role: Role = "named", *, folder: str | None = None) -> None:
        try:
            data = parse(text, printable(origin))
        except CatalogError as error:
            self.problems += error.problems
            return
        self._report(origin, duplicate_keys(data))
        self._take(Document(data, is_project_file=role == "project"), _File(origin, role, folder))

    def add(self, data: Any, origin: str) -> None:
        """Add what a file would hold."""
        self._take(Document(data), _File(origin))

    def add_entry(self, source: str, name: str, data: Any, origin: str) -> None:
        self.add({source: {name: data}}, origin)

    def enabled_hooks(self) -> tuple[Hook, ...]:
        """The Hooks that the files so far enable by default."""
        return expand(self.placed_entries(), None, self.excluded)

    def root_paths(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(root.path for root in self.roots))

    def placed_entries(self) -> dict[str, Entry]:
        """The entries, with the roots given to each Hook. An unapproved Hook has its own already."""
        roots = self.root_paths()
        entries = dict(self.entries)
        for ref, entry in self.entries.items():
            if roots and isinstance(entry, Hook) and not placement(entry).is_unapproved:
                entries[ref] = with_placement(entry, roots=roots)
        return entries

    def overruled(self) -> list[str]:
        """The notices of what the files say in vain about required Hooks."""
        return [notice for notice, kind in self.notices.items() if kind == "managed"]

    def finish(self) -> None:
        """Raises CatalogError with every problem that was found."""
        for ref, entry in self.entries.items():
            for member in entry.preset if isinstance(entry, Preset) else ():
                if isinstance(self.entries.get(member), Preset):
                    place = f"{printable(self.origins[ref])}: {shortened(ref)}"
                    self.problems.append(f"{place}: preset: {quoted(member)} is a Preset, and Presets do not nest")
        if self.problems:
            raise CatalogError(self.problems)

    def put(self, entry: Entry, written: JsonObject, origin: str) -> None:
        """Add one entry, in the place of any with its reference."""
        ref = entry.ref
        if self.origins.get(ref, origin) != origin:
            self.replaced[ref] = self.origins[ref]
        self.entries[ref] = entry
        self.written[ref] = written
        self.used.discard(ref)
        self.origins[ref] = origin
        self.excluded.pop(ref, None)  # An exclusion does not reach the Hooks of later files.

    def _add_read(self, read: Callable[[StrPath], str], path: StrPath, role: Role) -> None:
        try:
            self.add_text(read(path), str(path), role)
        except CatalogError as error:
            self.problems += error.problems

    def _take(self, document: Document, file: _File) -> None:
        self.documents.append((file.origin, document))
        self._report(file.origin, document.problems)
        self._take_used(document, file)
        self._take_own(document, file)
        if self._is_managed:
            self._ignore_exceptions(document, file)
            return
        self._report(file.origin, list(self._take_overrides(document, file)))
        self._report(file.origin, list(self._take_roots(document, file)))
        self._take_exclusions(document, file)

    def _take_used(self, document: Document, file: _File) -> None:
        for used in document.use:
            own = document.entries.get(used)
            members = own.preset if isinstance(own, Preset) else starters.members_of(used)
            for ref in (used, *members):
                if ref in self.reserved or ref not in starters.written_entries():
                    continue  # A required Hook is in use already, which needs no notice.
                # A member is on through its Preset alone, so that switching the Preset off switches it off.
                was_on = ref in self.entries and self.entries[ref].default and ref not in self.excluded
                entry, written = starters.starter_entry(ref, default=ref in document.use or was_on)
                self._place(entry, written, file)
                self.used.add(ref)

    def _take_own(self, document: Document, file: _File) -> None:
        for ref, entry in document.entries.items():
            written = document.written[ref]
            if ref in self.reserved:
                manager = printable(self.reserved[ref])
                self._tell(file, "managed", f"{shortened(ref)} is ignored, since {manager} manages it.")
            elif ref in document.use and "default" not in written:
                self._place(attrs.evolve(entry, default=True), freeze({**written, "default": True}), file)
            else:
                self._place(entry, written, file)

    def _place(self, entry: Entry, written: JsonObject, file: _File) -> None:
        if file.folder is not None and isinstance(entry, Hook):
            entry = with_placement(entry, project=file.folder)
        self.put(entry, written, file.origin)

    def _take_overrides(self, document: Document, file: _File) -> Iterator[str]:
        suggester = Suggester(self.entries)
        # What is said of one Hook wins over what is said of its Preset, in whichever order they are written.
        presets_first = sorted(document.overrides, key=lambda ref: not isinstance(self.entries.get(ref), Preset))
        for ref in presets_first:
            override = document.overrides[ref]
            entry = self.entries.get(ref)
            refs = entry.preset if isinstance(entry, Preset) else (ref,)
            if required := [each for each in refs if each in self.reserved]:
                names = shortened(", ".join(required))
                manager = printable(self.reserved[required[0]])
                self._tell(file, "managed", f"overrides: does not change {names}, which {manager} requires.")
            elif entry is None:
                hint = suggester.suggestion(ref) or "."
                self._tell(file, "overrides", f"overrides: {quoted(ref)} is not in this file or an earlier one{hint}")
            if isinstance(entry, Hook) and override.on_fail:
                problems = on_fail_problems(entry, override.on_fail)
                yield from (f"overrides: {shortened(ref)}: onFail: {problem}" for problem in problems)
            if isinstance(entry, Hook) and override.excepted and not looks_at_paths(entry):
                self._tell(
                    file, "overrides", f"overrides: {shortened(ref)}: except: does nothing, since it matches no path."
                )
            for each in refs:
                self._override(each, override, file)

    def _override(self, ref: str, override: Override, file: _File) -> None:
        hook = self.entries.get(ref)
        if not isinstance(hook, Hook):
            return
        if override.on_fail and not any(on_fail_problems(hook, override.on_fail)):
            hook, self.written[ref] = with_on_fail(hook, self.written[ref], override.on_fail)
        if override.excepted and looks_at_paths(hook):
            paths = override.excepted
            if file.folder not in (None, own_project(hook) or self.site.project):
                paths = starting_at(file.folder, paths)
            hook = with_placement(hook, excepted=placement(hook).excepted + paths)
        self.entries[ref] = hook

    def _take_roots(self, document: Document, file: _File) -> Iterator[str]:
        project = file.folder or self.site.project
        for root in document.roots:
            if self.site.holds_agent_dir(root, project):
                problem = f"roots: {quoted(root)} holds the agent directory, which no root may"
            elif self.site.holds_project(root, project):
                problem = f"roots: {quoted(root)} holds the project, which no root may"
            else:
                self.roots.append(Root(anchored(root, file.folder), file.origin))
                continue
            if file.role == "global":  # It may suit the user's other projects, and must not break this one.
                self._tell(file, "roots", f"{problem}, so it is left out here.")
            else:
                yield problem

    def _take_exclusions(self, document: Document, file: _File) -> None:
        suggester = Suggester(self.entries)
        for ref in document.exclude:
            if ref in self.reserved:
                manager = printable(self.reserved[ref])
                self._tell(file, "managed", f"exclude: {quoted(ref)} still runs: {manager} requires it.")
                continue
            self.excluded[ref] = file.origin
            if ref not in self.entries:
                hint = suggester.suggestion(ref) or "."
                self._tell(file, "exclude", f"exclude: {quoted(ref)} is not in this file or an earlier one{hint}")

    def _ignore_exceptions(self, document: Document, file: _File) -> None:
        """Nothing weakens a required Hook, not even a managed file."""
        for ref in document.exclude:
            self._tell(file, "exclude", f"exclude: {quoted(ref)} is ignored, since a managed file excludes nothing.")
        if document.overrides:
            self._tell(file, "overrides", "overrides: is ignored, since a required Hook takes none.")
        if document.roots:
            self._tell(file, "roots", "roots: is ignored, since a required Hook takes none.")

    def _report(self, origin: str, problems: Iterable[str]) -> None:
        for count, problem in enumerate(itertools.islice(problems, MOST_PROBLEMS + 1)):
            if count == MOST_PROBLEMS:
                problem = f"has more problems; mend these {count:,} first"
            self.problems.append(f"{printable(origin)}: {problem}")

    def _tell(self, file: _File, kind: NoticeKind, notice: str) -> None:
        self.notices[f"{printable(file.origin)}: {notice}"] = kind
