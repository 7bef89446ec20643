"""The Catalog."""

import functools
import hashlib
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import attrs
from immutabledict import immutabledict

from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.files import StrPath, is_missing
from hookit_actors._catalog.merging import Merger
from hookit_actors._model.entries import Entry, Hook, Preset
from hookit_actors._model.jsonvalue import JsonObject, json_chunks, thaw
from hookit_actors._model.text import quoted, suggestion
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
    def discover(cls, cwd: StrPath = ".", *, agent_dir: StrPath | None = None, project: bool = True) -> "Catalog":
        """Merge the global file and, unless `project` is false, the approved version of the project file."""
        approval = Approval(cwd, agent_dir)
        approved = approval.approved() if project else None
        return discovered(approval, approved, approval.notice(approved) if project else None)

    def enabled_hooks(self, enabled: Iterable[str] | None = None) -> tuple[Hook, ...]:
        """The Hooks that these entries enable, in the order they run. None stands for the defaults."""
        return expand(self.entries, choose(self, enabled))

    def to_dict(self) -> dict[str, Any]:
        """The merged entries as one document. A document groups them by Source, which may change their order."""
        sources: dict[str, dict[str, Any]] = {}
        for ref, data in self._written.items():
            source, _, name = ref.rpartition("/")
            sources.setdefault(source, {})[name] = thaw(data)
        repos = [source for source in sources if source != "local"]
        return {"repos": repos, **sources} if repos else dict(sources)

    @functools.cached_property
    def digest(self) -> str:
        """SHA-256 of the merged entries. Comments, layout and file names do not count."""
        return hashlib.sha256(b"".join(json_chunks(self._written))).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Catalog) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __reduce__(self) -> tuple[object, ...]:
        return Catalog, (self.entries, self.origins, self.notices, self._written)

    def __repr__(self) -> str:
        return f"<Catalog of {len(self.entries)} entries>"


def merged(merger: Merger, notice: str | None = None) -> Catalog:
    merger.finish()
    notices = (notice,) if notice else ()
    return Catalog(immutabledict(merger.entries), immutabledict(merger.origins), notices, immutabledict(merger.written))


def discovered(approval: Approval, project_text: str | None, notice: str | None = None) -> Catalog:
    merger = Merger()
    if not is_missing(approval.global_file):
        merger.add_file(approval.global_file)
    if project_text is not None:
        merger.add_text(project_text, str(approval.project_file), project=True)
    return merged(merger, notice)


def choose(catalog: Catalog, enabled: Iterable[str] | None) -> Choice:
    if enabled is None:
        return None
    if isinstance(enabled, str):
        raise CatalogError(f"enabled: takes a list of Hook References, not one string: write [{quoted(enabled)}]")
    refs = list(enabled)
    if unknown := [str(ref) for ref in refs if ref not in catalog.entries]:
        raise CatalogError(f"{quoted(ref)} is not in the Catalog{suggestion(ref, catalog.entries)}" for ref in unknown)
    return frozenset(refs)


def expand(entries: Mapping[str, Entry], choice: Collection[str] | None) -> tuple[Hook, ...]:
    """The Hooks that a choice of entries enables, in order. None stands for the defaults."""
    hooks: dict[str, Hook] = {}
    for ref, entry in entries.items():
        if entry.default if choice is None else ref in choice:
            for member in map(entries.get, entry.preset) if isinstance(entry, Preset) else [entry]:
                if isinstance(member, Hook):
                    hooks.setdefault(member.ref, member)
    return tuple(hooks.values())
