"""Changing a Catalog file: locked, all or nothing, and with no loss."""

import contextlib
import copy
import fcntl
import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs

from hookit_actors._catalog import json_text, layers, starters
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.catalog import Catalog, merged, with_project_text
from hookit_actors._catalog.changes import Change, Edit, ListChange, Written, same
from hookit_actors._catalog.differences import describe_replacement
from hookit_actors._catalog.documents import HEADER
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
from hookit_actors._catalog.parsing import parse
from hookit_actors._catalog.receipts import Receipts
from hookit_actors._model.entries import STARTER
from hookit_actors._model.jsonvalue import freeze, thaw
from hookit_actors._model.text import printable
from hookit_actors.errors import CatalogError


@attrs.frozen(kw_only=True)
class Content:
    """What one file says by itself."""

    entries: dict[str, Written]
    """By Hook Reference, exactly as they are written."""

    use: tuple[str, ...]
    exclude: tuple[str, ...]

    @property
    def used(self) -> list[str]:
        """What `use` names, and the members of those Presets."""
        return list(dict.fromkeys(ref for used in self.use for ref in (used, *self.members_of(used))))

    @property
    def refs(self) -> list[str]:
        """All that the file brings."""
        return list(dict.fromkeys([*self.used, *self.entries]))

    def members_of(self, ref: str) -> Sequence[str]:
        return self.entries[ref].get("preset", ()) if ref in self.entries else starters.members_of(ref)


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

    def content(self) -> Content:
        """Raises CatalogError if the file is broken."""
        document = self._document(self._text())
        return Content(
            entries=_entries(document), use=tuple(document.get("use", ())), exclude=tuple(document.get("exclude", ()))
        )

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

    def preview(self, edits: Sequence[Edit]) -> Catalog:
        """The Catalog as it would be. Raises what `apply` would."""
        return self._catalog(self._edited(self._text(), edits))

    def apply(self, edits: Sequence[Edit], *, create: bool = False) -> str | None:
        """Make the edits, and return a notice if they are not in force. With `create`, the file must be new."""
        with self._locked():
            old = self._text()
            if create and old is not None:
                raise CatalogError(f"{printable(self.path)}: already exists, and is left as it is")
            new = self._edited(old, edits)
            catalog = self._catalog(new)
            # What we approve is what we made of an approved text, never what is on disk by then.
            approved = self._approval.in_force() if self._approval else None
            changes = [edit for edit in edits if isinstance(edit, Change)]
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
        merger.add_text(text, str(self.path), "global" if self.is_global else "named")
        return merged(merger)

    def _document(self, text: str | None) -> dict[str, Any]:
        if text is None:
            return {"local": {}}
        self._catalog(text)
        return dict(thaw(freeze(parse(text, printable(self.path)))))

    def _edited(self, text: str | None, edits: Sequence[Edit]) -> str:
        if text is None and self._approval:
            _refuse_to_displace(self._approval)
        old = self._document(text)
        document = copy.deepcopy(old)
        current = _entries(old)
        for edit in edits:
            if isinstance(edit, ListChange):
                _list(document, edit)
            elif edit.alters and not same(current.get(edit.ref), edit.after):
                if not same(current.get(edit.ref), edit.before):
                    raise CatalogError(f"{printable(self.path)}: {printable(edit.ref)} changed meanwhile; try again")
                _put(document, edit)
        if text is not None and same(document, old):
            return text
        if text is not None and not os.access(self.path, os.W_OK):
            raise CatalogError(f"{printable(self.path)}: is read-only")
        new = json_text.edited(text or "{}\n", document)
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
    sources = {source: entries for source, entries in document.items() if source not in HEADER}
    return {f"{source}/{name}": entry for source, entries in sources.items() for name, entry in entries.items()}


def _put(document: dict[str, Any], change: Change) -> None:
    source, _, name = change.ref.rpartition("/")
    if change.after is not None:
        if source not in ("local", *document.get("repos", ())) and change.remote:
            _top_level_list(document, "repos").append(source)
        document.setdefault(source, {})[name] = change.after
        return
    del document[source][name]
    if source != "local" and not document[source]:
        del document[source]
        if source in document.get("repos", ()):
            document["repos"].remove(source)
            if source == STARTER and not document["repos"]:  # `use` needs none
                del document["repos"]


def _list(document: dict[str, Any], listing: ListChange) -> None:
    was_listed = listing.ref in document.get(listing.key, ())
    if listing.is_listed and not was_listed:
        _top_level_list(document, listing.key).append(listing.ref)
    elif was_listed and not listing.is_listed:
        document[listing.key].remove(listing.ref)
        if not document[listing.key]:
            del document[listing.key]


def _top_level_list(document: dict[str, Any], key: str) -> list[str]:
    """The list, which is added ahead of the Sources if the document lacks it."""
    if key not in document:
        earlier_keys = HEADER[: HEADER.index(key)]
        later_keys = list(itertools.dropwhile(lambda each: each in earlier_keys, document))
        document[key] = []
        for later in later_keys:
            document[later] = document.pop(later)
    members: list[str] = document[key]
    return members
