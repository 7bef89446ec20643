"""Working out what an install or an update would change. Nothing is written here."""

from collections.abc import Iterable

import attrs

from hookit_actors._catalog.editing import CatalogFile, Change, Written
from hookit_actors._catalog.flat import Offer
from hookit_actors._catalog.receipts import Receipts, fingerprint
from hookit_actors._catalog.remotes import Remote
from hookit_actors._model.text import printable, quoted, suggestion
from hookit_actors.errors import CatalogError


class Plan:
    def __init__(self, file: CatalogFile) -> None:
        self.file = file
        self.installed = file.entries()
        self.replaced = file.beneath()
        self.changes: dict[str, Change] = {}
        self.notes: list[str] = []
        self._receipts = Receipts(file.path)
        self._remotes: dict[str, Remote] = {}
        self._offers: dict[str, Offer] = {}

    def remote(self, source: str) -> Remote:
        return self._remotes.get(source) or self._receipts.remote(source)

    def redirect(self, source: str, *, url: str | None = None, ref: str | None = None) -> None:
        """Fetch the Source from elsewhere than last time. A new URL forgets the old ref."""
        remote = self.remote(source)
        if url is not None and url != remote.url:
            remote = Remote(source, url)
        self._remotes[source] = remote if ref is None else attrs.evolve(remote, ref=ref)

    def offer(self, source: str) -> Offer:
        if source not in self._offers:
            self._offers[source] = self.remote(source).fetch()
        return self._offers[source]

    def edited(self, ref: str) -> bool:
        """Whether the user is known to have changed the entry since it was installed."""
        return ref in self.installed and self._receipts.installed(ref) not in (None, fingerprint(self.installed[ref]))

    def install(self, source: str, names: Iterable[str]) -> None:
        for name in names:
            upstream = self._upstream(ref := f"{source}/{name}")
            if upstream is None:
                hint = suggestion(name, self.offer(source).entries)
                raise CatalogError(f"{printable(source)} offers no {quoted(name)}{hint}")
            self._take(ref, upstream)

    def update(self, refs: Iterable[str]) -> None:
        for ref in refs:
            upstream = self._upstream(ref)
            if upstream is None:
                self.notes.append(f"{ref} has vanished upstream. It stays here until you run `hookit remove {ref}`.")
            elif not self.edited(ref) or fingerprint(upstream) == fingerprint(self.installed[ref]):
                self._take(ref, upstream)
            elif fingerprint(upstream) != self._receipts.installed(ref):
                replace = f"hookit install {' '.join(ref.rsplit('/', 1))}"
                self.notes.append(f"{ref} has changed upstream, but your edits are kept. `{replace}` replaces them.")

    def _upstream(self, ref: str) -> Written | None:
        source, _, name = ref.rpartition("/")
        offer = self.offer(source)
        if name not in offer.entries and (problems := offer.broken.get(name) or offer.unreadable):
            raise CatalogError(problems)  # it may well be in a file that cannot be read
        return offer.entries.get(name)

    def _take(self, ref: str, upstream: Written) -> None:
        after, local = dict(upstream), self.installed.get(ref) or self.replaced.get(ref)
        if local and "default" in local:
            after["default"] = local["default"]
        elif local:
            after.pop("default", None)
        self.changes[ref] = Change(ref, self.installed.get(ref), after, self.remote(ref.rpartition("/")[0]))
        known = self.installed.get(ref, {}).get("preset", ())
        for member in upstream.get("preset", ()):
            if member in self.installed or member in self.changes:
                continue
            if member in known:
                self.notes.append(f"{ref} lists {member}, which is not installed.")
            elif found := None if member.rpartition("/")[0] == "local" else self._upstream(member):
                self._take(member, found)
            else:
                self.notes.append(f"{ref} lists {member}, which is not on offer.")
