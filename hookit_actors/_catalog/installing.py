"""Working out what an install, an update or a removal would change. Nothing is written here."""

import os
from collections.abc import Iterable

import attrs

from hookit_actors._catalog.editing import CatalogFile, Change, Written
from hookit_actors._catalog.entries import REPOSITORY
from hookit_actors._catalog.flat import Offer
from hookit_actors._catalog.receipts import Receipts, fingerprint
from hookit_actors._catalog.remotes import Remote, fetch
from hookit_actors._model.text import printable, quoted, suggestion
from hookit_actors.errors import CatalogError


def source_of(ref: str) -> str:
    return ref.rpartition("/")[0]


def name_of(ref: str) -> str:
    return ref.rpartition("/")[2]


def is_repository(source: str) -> bool:
    """Whether this is OWNER/REPO, and not `local` or a URL such as `git@host:owner/repo`."""
    return bool(REPOSITORY.fullmatch(source)) and ":" not in source


class Plan:
    """The changes to one file. Each Source is fetched once, when it is first needed. Methods raise CatalogError."""

    def __init__(self, file: CatalogFile) -> None:
        self.file = file
        self.installed = file.entries()
        self.replaced = file.beneath()
        self.replacements = file.replacements()
        self.changes: dict[str, Change] = {}
        self.notes: list[str] = []
        self.vanished: list[str] = []  # installed entries that their repository no longer offers
        self._receipts = Receipts(file.path)
        self._remotes: dict[str, Remote] = {}
        self._offers: dict[str, Offer] = {}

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
        return ref in self.installed and self._receipts.installed(ref) not in (None, fingerprint(self.installed[ref]))

    def install(self, source: str, names: Iterable[str]) -> None:
        """Take these entries, over any edits. A Preset brings the members that are not installed."""
        for name in names:
            ref = f"{source}/{name}"
            upstream = self._upstream(ref)
            if upstream is None:
                hint = suggestion(name, self.offer(source).entries)
                raise CatalogError(f"{printable(source)} offers no {quoted(name)}{hint}")
            self._take(ref, upstream)
            for member in upstream.get("preset", ()):
                self._bring_member(ref, member)

    def update(self, refs: Iterable[str]) -> None:
        """Take what is new in these installed entries, and in a Preset's members, unless the user has edited it."""
        wanted = list(refs)
        members = [member for ref in wanted for member in self.installed[ref].get("preset", ())]
        updatable = set(self.from_repositories)
        for ref in dict.fromkeys([*wanted, *members]):
            if ref in updatable:
                self._update(ref)

    def remove(self, refs: Iterable[str]) -> None:
        for ref in refs:
            self.changes[ref] = Change(ref, self.installed[ref], None)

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
            elif member not in self.installed and member not in self.changes:
                self.notes.append(f"{preset} lists {member}, which is not installed.")

    def _bring_member(self, preset: str, member: str) -> None:
        if member in self.installed or member in self.changes:
            return
        upstream = None if source_of(member) == "local" else self._upstream(member)
        if upstream is None:
            self.notes.append(f"{preset} lists {member}, which is not on offer.")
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
        self.changes[ref] = Change(ref, self.installed.get(ref), after, self.remote(source_of(ref)))
