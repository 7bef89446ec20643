"""Working out what an install, an update or a removal would change. Nothing is written here."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Literal

import attrs

from hookit_actors._catalog import starter_copies, starters
from hookit_actors._catalog.changes import Change, Edit, ListChange, Written, default_of
from hookit_actors._catalog.editing import CatalogFile
from hookit_actors._catalog.entries import REPOSITORY, name_of, source_of
from hookit_actors._catalog.flat import Offer
from hookit_actors._catalog.receipts import Receipts, fingerprint
from hookit_actors._catalog.remotes import Remote, fetch
from hookit_actors._model.entries import STARTER
from hookit_actors._model.text import printable, quoted, suggestion
from hookit_actors.errors import CatalogError


def is_repository(source: str) -> bool:
    """Whether this is OWNER/REPO, and not `local` or a URL such as `git@host:owner/repo`."""
    return bool(REPOSITORY.fullmatch(source)) and ":" not in source


class InstallPlan:
    """The changes to one file. Each Source is fetched once, when it is first needed. Methods raise CatalogError."""

    def __init__(self, file: CatalogFile) -> None:
        self.file = file
        self.content = file.content()
        self.installed = self.content.entries
        self.replaced = file.beneath()
        self.replacements = file.replacements()
        self.changes: dict[str, Change] = {}
        self.listings: list[ListChange] = []
        self.superseded: list[str] = []  # unedited copies of starter entries, which `use` takes over from
        self.stale_cases: list[Path] = []  # their unedited files of cases
        self.notes: list[str] = []
        self.vanished: list[str] = []  # installed entries that their repository no longer offers
        self._receipts = Receipts(file.path)
        self._remotes: dict[str, Remote] = {}
        self._offers: dict[str, Offer] = {}

    @property
    def edits(self) -> list[Edit]:
        return [*self.changes.values(), *self.listings]

    @property
    def due(self) -> list[Change]:
        """The changes that alter an entry. The others only renew its receipt."""
        return [change for change in self.changes.values() if change.alters]

    @property
    def from_repositories(self) -> list[str]:
        """The entries of the file that `update` can look up."""
        return [ref for ref in self.installed if source_of(ref) != "local"]

    def remote(self, source: str) -> Remote:
        return self._remotes.get(source) or self._receipts.remote(source)

    def redirect(self, source: str, *, url: str | None = None, ref: str | None = None) -> None:
        """Fetch the Source from elsewhere than last time. `url` may be a path. A new URL forgets the old ref."""
        remote = self.remote(source)
        if url is not None:
            path = os.path.expanduser(url)
            address = os.path.abspath(path) if os.path.exists(path) else url
            if address != remote.url:
                remote = Remote(source, address)
        self._remotes[source] = remote if ref is None else attrs.evolve(remote, ref=ref)

    def offer(self, source: str) -> Offer:
        if source not in self._offers:
            fetched = fetch(self.remote(source))
            self._offers[source] = fetched.offer
            self._remotes[source] = fetched.remote
        return self._offers[source]

    def edited(self, ref: str) -> bool:
        """Whether the user is known to have changed the entry since it was installed."""
        if ref not in self.installed:
            return False
        if self._is_in_package(ref):
            return not starter_copies.is_unedited(ref, self.installed[ref])
        return self._receipts.installed(ref) not in (None, fingerprint(self.installed[ref]))

    def install(self, source: str, names: Iterable[str]) -> None:
        """Take these entries, over any edits. A Preset brings the members that are not installed."""
        for name in names:
            ref = f"{source}/{name}"
            upstream = self._upstream(ref)
            if upstream is None:
                hint = suggestion(name, self.offer(source).entries)
                raise CatalogError(f"{printable(source)} offers no {quoted(name)}{hint}")
            if self._is_in_package(ref):
                self._use(ref)
                continue
            self._take(ref, upstream)
            for member in upstream.get("preset", ()):
                self._bring_member(ref, member)

    def update(self, refs: Iterable[str]) -> None:
        """Take what is new in these installed entries, and in a Preset's members, unless the user has edited it."""
        wanted = [ref for ref in refs if ref in self.installed]  # What `use` names is always up to date.
        members = [member for ref in wanted for member in self.installed[ref].get("preset", ())]
        updatable = set(self.from_repositories)
        due = [ref for ref in dict.fromkeys([*wanted, *members]) if ref in updatable]
        self._convert([ref for ref in due if self._is_in_package(ref)])
        for ref in due:
            if not self._is_in_package(ref):
                self._update(ref)

    def remove(self, refs: Iterable[str]) -> None:
        """Delete the file's own entries, and stop using the others. A used Preset's member is excluded."""
        wanted = list(refs)
        remaining = attrs.evolve(self.content, use=tuple(ref for ref in self.content.use if ref not in wanted))
        for ref in wanted:
            if ref in self.content.use:
                self._list("use", ref, is_listed=False)
            if ref in self.installed:
                self._delete(ref)
            elif ref in remaining.used:
                self._list("exclude", ref, is_listed=True)
        for ref in self.content.used:
            if ref not in remaining.refs and ref not in self.replaced:
                self._list("exclude", ref, is_listed=False)  # It would exclude nothing.

    def _is_in_package(self, ref: str) -> bool:
        return source_of(ref) == STARTER and self.remote(STARTER).built_in and ref in starters.written_entries()

    def _list(self, key: Literal["use", "exclude"], ref: str, *, is_listed: bool) -> None:
        listing = ListChange(key, ref, is_listed)
        if (ref in getattr(self.content, key)) != is_listed and listing not in self.listings:
            self.listings.append(listing)

    def _delete(self, ref: str) -> None:
        self.changes[ref] = Change(ref, self.installed[ref], None)

    def _use(self, ref: str) -> None:
        self._list("use", ref, is_listed=True)
        self._list("exclude", ref, is_listed=False)
        if ref in self.installed:
            self._delete(ref)
            if not self.edited(ref):
                self.superseded.append(ref)
        for member in starters.members_of(ref):
            if member in self.installed and not default_of(self.installed[member]):
                self._list("exclude", member, is_listed=True)  # The user has switched their copy off.

    def _convert(self, refs: Collection[str]) -> None:
        conversion = starter_copies.convert(self.file, refs)
        for ref in conversion.superseded:
            self._delete(ref)
        self.superseded += conversion.superseded
        self.listings += conversion.listings
        self.stale_cases += conversion.cases
        for ref in filter(self.edited, refs):
            replace = f"hookit install {STARTER} {name_of(ref)}"
            self.notes.append(f"{ref} stays as it is, since your edits are kept. `{replace}` replaces them.")

    def _update(self, ref: str) -> None:
        upstream = self._upstream(ref)
        if upstream is None:
            self.vanished.append(ref)
            self.notes.append(f"{ref} has vanished upstream. It stays here until you run `hookit remove {ref}`.")
        elif not self.edited(ref) or fingerprint(upstream) == fingerprint(self.installed[ref]):
            self._take(ref, upstream)
            self._bring_gained_members(ref, upstream)
        elif fingerprint(upstream) != self._receipts.installed(ref):
            replace = f"hookit install {source_of(ref)} {name_of(ref)}"
            self.notes.append(f"{ref} has changed upstream, but your edits are kept. `{replace}` replaces them.")

    def _bring_gained_members(self, preset: str, upstream: Written) -> None:
        """A member that the Preset had before stays away, since the user may have removed it."""
        earlier_members = self.installed[preset].get("preset", ())
        for member in upstream.get("preset", ()):
            if member not in earlier_members:
                self._bring_member(preset, member)
            elif member not in self.content.refs and member not in self.changes:
                self.notes.append(f"{preset} lists {member}, which is not installed.")

    def _bring_member(self, preset: str, member: str) -> None:
        if member in self.content.refs or member in self.changes:
            return
        upstream = None if source_of(member) == "local" else self._upstream(member)
        if upstream is None:
            self.notes.append(f"{preset} lists {member}, which is not on offer.")
        elif self._is_in_package(member):
            self._use(member)
        else:
            self._take(member, upstream)

    def _upstream(self, ref: str) -> Written | None:
        offer = self.offer(source_of(ref))
        name = name_of(ref)
        if name in offer.entries:
            return offer.entries[name]
        if problems := offer.broken.get(name) or offer.unreadable:  # it may well be in a file that cannot be read
            raise CatalogError(problems)
        return None

    def _take(self, ref: str, upstream: Written) -> None:
        """Plan to write the entry, with the `default` that the user has for it."""
        after = dict(upstream)
        current = self.installed.get(ref) or self.replaced.get(ref)
        if current and "default" in current:
            after["default"] = current["default"]
        elif current:
            after.pop("default", None)
        if current and default_of(after) != default_of(current):  # One of them has `then`, which is on by default.
            after["default"] = default_of(current)
        self.changes[ref] = Change(ref, self.installed.get(ref), after, self.remote(source_of(ref)))
