"""Changing a Catalog file: locked, all or nothing, and with no loss."""

import contextlib
import fcntl
import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs

from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.catalog import Catalog, discovered, merged
from hookit_actors._catalog.files import StrPath, decode_text, has_comments, is_missing, parse, read_text, write_text
from hookit_actors._catalog.merging import Merger
from hookit_actors._catalog.receipts import Receipts
from hookit_actors._catalog.remotes import Remote
from hookit_actors._model.text import printable
from hookit_actors.errors import CatalogError

Written = dict[str, Any]  # an entry as a file has it
_INDENT = re.compile(r'^[ \t]+(?=")', re.MULTILINE)


@attrs.frozen
class Change:
    """One entry's part in an edit. None stands for no entry."""

    ref: str
    before: Written | None
    after: Written | None
    remote: Remote | None = None  # if `after` was fetched

    @property
    def alters(self) -> bool:
        return not same(self.before, self.after)


class CommentedFile(CatalogError):
    """The edit has to be made by hand, since ours would drop the comments."""

    def __init__(self, path: Path, changes: Sequence[Change]) -> None:
        super().__init__(f"{printable(path)}: has comments, which an edit would lose. Nothing has changed.")
        self.changes = changes


def same(one: Any, other: Any) -> bool:
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)  # in Python, True == 1


class CatalogFile:
    """A file to edit. It may not exist yet. With an Approval, it is that project's file."""

    def __init__(self, path: StrPath, approval: Approval | None = None) -> None:
        self.path, self._approval = Path(path), approval

    def is_at(self, path: StrPath) -> bool:
        return os.path.realpath(path) == os.path.realpath(self.path)

    def entries(self) -> dict[str, Written]:
        """By Hook Reference. Raises CatalogError if the file is broken."""
        return _entries(self._document(self._text()))

    def beneath(self) -> dict[str, Written]:
        """The entries that those of this file replace."""
        return CatalogFile(self._approval.global_file).entries() if self._approval else {}

    def preview(self, changes: Sequence[Change]) -> Catalog:
        """The Catalog as it would be. Raises what `apply` would."""
        return self._catalog(self._edited(self._text(), changes))

    def apply(self, changes: Sequence[Change], *, create: bool = False) -> str | None:
        """Make the changes, and return a notice if they are not in force. With `create`, the file must be new."""
        with self._locked():
            old = self._text()
            if create and old is not None:
                raise CatalogError(f"{printable(self.path)}: already exists, and is left as it is")
            new = self._edited(old, changes)
            self._catalog(new)
            # What we approve is what we made of an approved text, never what is on disk by then.
            approved = self._approval.approved() if self._approval else None
            with contextlib.ExitStack() as undo:
                if any(change.remote or change.after is None for change in changes):
                    undo.callback(Receipts(self.path).save)
                    self._record(changes)
                if new != old:
                    write_text(self.path, new)
                undo.pop_all()
            if self._approval is None:
                return None
            if approved == old:
                self._approval.store(new)
                return None
            return self._approval.notice(approved)

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        # The file itself gets replaced, and a lock file would litter the project: so its directory holds the lock.
        self.path.parent.mkdir(parents=True, exist_ok=True)
        directory = os.open(os.path.dirname(os.path.realpath(self.path)), os.O_RDONLY)
        try:
            fcntl.flock(directory, fcntl.LOCK_EX)
            yield
        finally:
            os.close(directory)

    def _text(self) -> str | None:
        if self._approval:
            return self._approval.current()
        return None if is_missing(self.path) else read_text(self.path)

    def _catalog(self, text: str) -> Catalog:
        if self._approval:
            return discovered(self._approval, text)
        merger = Merger()
        merger.add_text(text, str(self.path))
        return merged(merger)

    def _document(self, text: str | None) -> dict[str, Any]:
        if text is None:
            return {"repos": [], "local": {}}
        self._catalog(text)
        return dict(parse(text, printable(self.path)))

    def _edited(self, text: str | None, changes: Sequence[Change]) -> str:
        if text is None and self._approval and self._approval.approved() is not None and is_missing(self.path):
            raise CatalogError(f"{self._approval.notice('')} Restore the file, or revoke, before you edit it.")
        document = self._document(text)
        current = _entries(document)
        due = [change for change in changes if change.alters and not same(current.get(change.ref), change.after)]
        if text is not None and not due:
            return text
        if text is not None and has_comments(text):
            raise CommentedFile(self.path, due)
        if text is not None and not os.access(self.path, os.W_OK):
            raise CatalogError(f"{printable(self.path)}: is read-only")
        for change in due:
            if not same(current.get(change.ref), change.before):
                raise CatalogError(f"{printable(self.path)}: {printable(change.ref)} changed meanwhile; try again")
            _put(document, change)
        indent = _INDENT.search(text or "")
        new = json.dumps(document, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
        new = new.replace("\n", "\r\n") if "\r\n" in (text or "") else new
        return decode_text(new.encode(errors="backslashreplace"), self.path)  # as it will be read, limit included

    def _record(self, changes: Sequence[Change]) -> None:
        receipts = Receipts(self.path)
        for change in changes:
            if change.after is None:
                receipts.forget(change.ref)
            elif change.remote:
                receipts.note(change.remote, change.ref.rpartition("/")[2], change.after)
        receipts.save()


def _entries(document: dict[str, Any]) -> dict[str, Written]:
    sources = {source: entries for source, entries in document.items() if isinstance(entries, dict)}
    return {f"{source}/{name}": entry for source, entries in sources.items() for name, entry in entries.items()}


def _put(document: dict[str, Any], change: Change) -> None:
    source, _, name = change.ref.rpartition("/")
    if change.after is not None:
        if source not in ("local", *document.get("repos", ())) and change.remote:
            document.setdefault("repos", []).append(source)
        document.setdefault(source, {})[name] = change.after
        return
    del document[source][name]
    if source != "local" and not document[source]:
        del document[source]
        if source in document.get("repos", ()):
            document["repos"].remove(source)
