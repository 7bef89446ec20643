"""The Catalog."""

import functools
import hashlib
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import attrs
from immutabledict import immutabledict

from hookit_actors._catalog import layers
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.enabling import expand
from hookit_actors._catalog.files import StrPath
from hookit_actors._catalog.managed import merge_managed_here
from hookit_actors._catalog.merging import Merger
from hookit_actors._catalog.roots import Site
from hookit_actors._model.entries import Entry, Hook, Placement, placement
from hookit_actors._model.jsonvalue import JsonObject, json_chunks, thaw
from hookit_actors._model.text import Suggester, quoted
from hookit_actors.errors import CatalogError

Choice = frozenset[str] | None


@attrs.frozen(repr=False, eq=False)
class Catalog:
    """Validated Hooks and Presets, immutable and safe to share. Make one with `load`, `discover` or `from_dict`."""

    entries: Mapping[str, Entry]
    """By Hook Reference, in order."""

    origins: Mapping[str, str]
    """The file that each entry came from."""

    notices: tuple[str, ...]
    """What the user should be told, such as that the project file awaits approval."""

    _written: Mapping[str, JsonObject]
    _excluded: Mapping[str, str] = immutabledict()
    _roots: tuple[str, ...] = ()
    _whole: "Catalog | None" = None  # the one that `without` made it from

    @classmethod
    def load(cls, path: StrPath, /, *more: StrPath) -> "Catalog":
        """Read and merge files that must exist. They need no approval."""
        merger = Merger()
        for each in (path, *more):
            merger.add_file(each)
        return merged(merger)

    @classmethod
    def from_dict(cls, data: JsonObject) -> "Catalog":
        """Read what a `hookit.json` would hold."""
        merger = Merger()
        merger.add(data, "<dict>")
        return merged(merger)

    @classmethod
    def discover(
        cls, cwd: StrPath = ".", *, agent_dir: StrPath | None = None, project: bool = True, parents: bool = True
    ) -> "Catalog":
        """Merge the global file and, unless `project` is false, what is in force of the project files.

        Those are the files of `cwd` and the folders above it, and each file's Hooks run in its folder. With
        `parents=False` only the file of `cwd` counts, and its Hooks run in the session's directory.
        """
        approval = Approval(cwd, agent_dir)
        merger = Merger(Site(project=approval.project, agent_dir=approval.agent_dir))
        layers.add_global_file(merger, approval)
        if project:
            projects = (*approval.above(), approval) if parents else (approval,)
            # A session refuses an entry with a required Hook's reference, which no unapproved file may bring about.
            required = _managed_hooks() if any(each.is_awaited() for each in projects) else ()
            layers.add_projects(merger, projects, required, tie_to_folder=parents)
        return merged(merger)

    @classmethod
    def managed(cls) -> "Catalog":
        """Merge the managed files, for a session's `required`. It is empty if there are none."""
        return merged(merge_managed_here())

    def enabled_hooks(self, enabled: Iterable[str] | None = None) -> tuple[Hook, ...]:
        """The Hooks that these entries enable, in the order they run. None stands for the defaults."""
        return expand(self.entries, choose(self, enabled), self._excluded)

    def to_dict(self) -> dict[str, Any]:
        """The merged entries as one document. A document groups them by Source, which may change their order."""
        sources: dict[str, dict[str, Any]] = {}
        for ref, data in self._written.items():
            source, _, name = ref.rpartition("/")
            sources.setdefault(source, {})[name] = thaw(data)
        header: dict[str, Any] = {}
        if repos := [source for source in sources if source != "local"]:
            header["repos"] = repos
        if self._excluded:
            header["exclude"] = list(self._excluded)
        if self._roots:
            header["roots"] = list(self._roots)
        if excepted := {ref: placed.excepted for ref, placed in self._placements().items() if placed.excepted}:
            header["overrides"] = {ref: {"except": list(paths)} for ref, paths in excepted.items()}
        return {**header, **sources}

    @functools.cached_property
    def digest(self) -> str:
        """SHA-256 of the merged entries, `exclude` and each Hook's Placement. Layout and file names do not count."""
        parts: list[object] = [self._written]
        if self._excluded:
            parts.append({"exclude": tuple(sorted(self._excluded))})
        for field in attrs.fields_dict(Placement):
            values = {ref: getattr(placed, field) for ref, placed in self._placements().items()}
            if given := {ref: value for ref, value in values.items() if value}:
                parts.append({field: given})
        digest = hashlib.sha256()
        for part in parts:
            for chunk in json_chunks(part):
                digest.update(chunk)
        return digest.hexdigest()

    def _placements(self) -> dict[str, Placement]:
        return {ref: placement(entry) for ref, entry in self.entries.items() if isinstance(entry, Hook)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Catalog) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __reduce__(self) -> tuple[object, ...]:
        return Catalog, (self.entries, self.origins, self.notices, self._written, self._excluded, self._roots)

    def __repr__(self) -> str:
        return f"<Catalog of {len(self.entries)} entries>"


def _managed_hooks() -> tuple[Hook, ...]:
    try:
        return Catalog.managed().enabled_hooks()
    except CatalogError:
        return ()  # Whoever requires them gets the error from `Catalog.managed`.


def merged(merger: Merger) -> Catalog:
    """Raises CatalogError if any document had a problem."""
    merger.finish()
    return sound_part(merger)


def sound_part(merger: Merger) -> Catalog:
    """The Catalog of the entries that have no problem."""
    return Catalog(
        entries=immutabledict(merger.placed_entries()),
        origins=immutabledict(merger.origins),
        notices=tuple(merger.notices),
        written=immutabledict(merger.written),
        excluded=immutabledict(merger.excluded),
        roots=merger.root_paths(),
    )


def with_project_text(approval: Approval, text: str) -> Catalog:
    """The Catalog that a folder would have if this were its approved project file."""
    merger = layers.merge_beneath(approval)
    merger.add_text(text, str(approval.project_file), "project", folder=approval.project)
    return merged(merger)


def without(catalog: Catalog, refs: Collection[str]) -> Catalog:
    """The Catalog less these entries."""
    entries = immutabledict({ref: entry for ref, entry in catalog.entries.items() if ref not in refs})
    written = immutabledict({ref: catalog._written[ref] for ref in entries})
    origins = immutabledict({ref: catalog.origins[ref] for ref in entries})
    return attrs.evolve(catalog, entries=entries, written=written, origins=origins, whole=whole(catalog))


def whole(catalog: Catalog) -> Catalog:
    """The Catalog with all that `without` has taken from it."""
    return catalog._whole or catalog


def written_entries(catalog: Catalog) -> Mapping[str, JsonObject]:
    """Each entry as a file would write what is in force, but for `except` and `roots`."""
    return catalog._written


def exclusions(catalog: Catalog) -> Mapping[str, str]:
    """Each excluded reference, with the file that excludes it."""
    return catalog._excluded


def default_choice(catalog: Catalog) -> frozenset[str]:
    """The direct choice that enables what the defaults do. It leaves out the excluded, since a choice would win."""
    return frozenset(ref for ref, entry in catalog.entries.items() if entry.default and ref not in catalog._excluded)


def choose(catalog: Catalog, enabled: Iterable[str] | None) -> Choice:
    """A session's direct choice. Raises CatalogError if it names an entry that the Catalog lacks."""
    if enabled is None:
        return None
    if isinstance(enabled, str):
        raise CatalogError(f"enabled: takes a list of Hook References, not one string: write [{quoted(enabled)}]")
    refs = list(enabled)
    if unknown := [str(ref) for ref in refs if ref not in catalog.entries]:
        suggester = Suggester(catalog.entries)
        raise CatalogError(f"{quoted(ref)} is not in the Catalog{suggester.suggestion(ref)}" for ref in unknown)
    return frozenset(refs)
