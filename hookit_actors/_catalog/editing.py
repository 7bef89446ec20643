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

from hookit_actors._catalog import layers
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.catalog import Catalog, merged, with_project_text
from hookit_actors._catalog.files import (
    StrPath,
    agent_directory,
    decode_text,
    is_missing,
    read_text,
    write_text,
)
from hookit_actors._catalog.lost_hooks import GlobalHooksRecord
from hookit_actors._catalog.merging import Merger
from hookit_actors._catalog.parsing import has_comments, parse
from hookit_actors._catalog.project import describe_replacement
from hookit_actors._catalog.receipts import Receipts
from hookit_actors._catalog.remotes import Remote
from hookit_actors._model.jsonvalue import thaw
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


def set_default(ref: str, entry: Written, on: bool) -> Change:
    """The Change that turns an entry on or off by default."""
    if entry.get("default", False) == on:
        return Change(ref, before=entry, after=entry)
    return Change(ref, before=entry, after={**entry, "default": on})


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
        self.path = Path(path)
        self._approval = approval

    @property
    def is_global(self) -> bool:
        return self.is_at(agent_directory() / "hookit.json")

    def is_at(self, path: StrPath) -> bool:
        return os.path.realpath(path) == os.path.realpath(self.path)

    def entries(self) -> dict[str, Written]:
        """By Hook Reference. Raises CatalogError if the file is broken."""
        return _entries(self._document(self._text()))

    def beneath(self) -> dict[str, Written]:
        """The entries that those of this file replace."""
        if self._approval is None:
            return {}
        merger = layers.merge_beneath(self._approval)
        merger.finish()
        return {ref: thaw(written) for ref, written in merger.written.items()}

    def replacements(self) -> dict[str, str]:
        """For each entry `beneath`, the words that tell a person whose entry would be replaced."""
        if self._approval is None:
            return {}
        origins = layers.merge_beneath(self._approval).origins
        return {ref: describe_replacement(origin, self._approval.global_file) for ref, origin in origins.items()}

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
            catalog = self._catalog(new)
            # What we approve is what we made of an approved text, never what is on disk by then.
            approved = self._approval.in_force() if self._approval else None
            with contextlib.ExitStack() as undo:
                if any(change.remote or change.after is None for change in changes):
                    undo.callback(Receipts(self.path).save)
                    self._record(changes)
                if new != old:
                    write_text(self.path, new)
                undo.pop_all()
            if self._approval is None:
                if self.is_global:
                    self._remember_enabled(self._catalog(old or "{}"), catalog)
                return None
            if approved == old:
                self._approval.store(new)
                return None
            return self._approval.notice(approved)

    def _remember_enabled(self, before: Catalog, after: Catalog) -> None:
        record = GlobalHooksRecord(agent_directory() / "hookit.json")
        record.save_edit(
            before={hook.ref for hook in before.enabled_hooks()}, after={hook.ref for hook in after.enabled_hooks()}
        )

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
            return with_project_text(self._approval, text)
        merger = Merger()
        merger.add_text(text, str(self.path))
        return merged(merger)

    def _document(self, text: str | None) -> dict[str, Any]:
        if text is None:
            return {"repos": [], "local": {}}
        self._catalog(text)
        return dict(parse(text, printable(self.path)))

    def _edited(self, text: str | None, changes: Sequence[Change]) -> str:
        if text is None and self._approval:
            _refuse_to_displace(self._approval)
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
        if text is not None and "\r\n" in text:
            new = new.replace("\n", "\r\n")
        return decode_text(new.encode(errors="backslashreplace"), self.path)  # as it will be read, limit included

    def _record(self, changes: Sequence[Change]) -> None:
        receipts = Receipts(self.path)
        for change in changes:
            if change.after is None:
                receipts.forget(change.ref)
            elif change.remote:
                receipts.note(change.remote, change.ref.rpartition("/")[2], change.after)
        receipts.save()


def _refuse_to_displace(approval: Approval) -> None:
    """A new project file is approved as it is written, which must not put an approved one out of force."""
    if main := approval.inherited:
        raise CatalogError(
            f"{printable(approval.project_file)}: a new file would take the place of {printable(main.project_file)} "
            f"in this linked worktree. Copy that one here first, or edit it with --cwd {main.quoted_folder}."
        )
    if approval.exists():
        raise CatalogError(f"{approval.notice(approval.approved())} Restore the file, or revoke, before you edit it.")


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
