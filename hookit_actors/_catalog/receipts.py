"""Where installed entries came from, and how they looked then.

A Catalog has no room for that, so `hookit.json` gets a `hookit-sources.json` beside it. Only `install`, `update` and
`remove` read it.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

import attrs

from hookit_actors._catalog.files import is_missing, read_text, write_text
from hookit_actors._catalog.remotes import Remote, without_credentials
from hookit_actors._model.codec import converter
from hookit_actors._model.text import printable
from hookit_actors.errors import CatalogError

_FORMAT = 1


def fingerprint(entry: dict[str, Any]) -> str:
    """A hash of the entry, its scripts included. `default` is left out, since it is the user's to set."""
    rest = {key: value for key, value in entry.items() if key != "default"}
    return hashlib.sha256(json.dumps(rest, sort_keys=True).encode()).hexdigest()[:16]


@attrs.define
class _Receipt:
    """What was installed from one Source."""

    entries: dict[str, str]  # fingerprints by name
    url: str | None = None
    ref: str | None = None


class Receipts:
    """The receipts of one Catalog file. Changes last once they are saved."""

    def __init__(self, catalog_file: Path) -> None:
        self.path = catalog_file.with_name(f"{catalog_file.stem}-sources.json")
        try:
            stored = {"version": _FORMAT, "sources": {}} if is_missing(self.path) else json.loads(read_text(self.path))
            if stored["version"] != _FORMAT:
                raise ValueError("unknown format")
            self._by_source = converter.structure(stored["sources"], dict[str, _Receipt])
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise CatalogError(f"{printable(self.path)}: cannot be read ({printable(error)}); restore it") from error

    def remote(self, source: str) -> Remote:
        receipt = self._by_source.get(source)
        return Remote(source, receipt.url, receipt.ref) if receipt else Remote(source)

    def installed(self, ref: str) -> str | None:
        """The entry's fingerprint when it was installed."""
        source, _, name = ref.rpartition("/")
        return self._by_source[source].entries.get(name) if source in self._by_source else None

    def note(self, remote: Remote, name: str, entry: dict[str, Any]) -> None:
        receipt = self._by_source.setdefault(remote.source, _Receipt({}))
        receipt.url = without_credentials(remote.url) if remote.url else None
        receipt.ref = remote.ref
        receipt.entries[name] = fingerprint(entry)

    def forget(self, ref: str) -> None:
        source, _, name = ref.rpartition("/")
        if self.installed(ref):
            del self._by_source[source].entries[name]
            if not self._by_source[source].entries:
                del self._by_source[source]

    def save(self) -> None:
        if self._by_source:
            sources = {source: converter.unstructure(receipt) for source, receipt in self._by_source.items()}
            write_text(self.path, json.dumps({"version": _FORMAT, "sources": sources}, indent=2) + "\n")
        else:
            self.path.unlink(missing_ok=True)
