"""What a person reads before they approve a project file: all of it the first time, and later only what differs."""

from collections.abc import Callable, Collection, Iterator

from hookit_actors._catalog import layers
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.catalog import Catalog
from hookit_actors._catalog.differences import (
    ADDED,
    REMOVED,
    describe_differences,
    describe_entry,
    describe_replacement,
    describe_used,
)
from hookit_actors._catalog.documents import Document
from hookit_actors._catalog.merging import Merger
from hookit_actors._model.jsonvalue import freeze
from hookit_actors._model.text import printable


class Review:
    """`catalog` is what the folder would have with this `text`. `previous` is the approved text, if there is one."""

    def __init__(self, approval: Approval, catalog: Catalog, text: str, previous: str | None) -> None:
        self._catalog = catalog
        self._earlier_files = layers.merge_beneath(approval).origins
        self._replacements = {
            ref: describe_replacement(file, approval.global_file) for ref, file in self._earlier_files.items()
        }
        self._running = {hook.ref for hook in catalog.enabled_hooks()}
        self._new = _document(text)
        self._old = _document(previous or "{}")
        self._is_first = previous is None

    def lines(self) -> list[str]:
        lines = [
            *self._listed("use", self._old.use, self._new.use, self._about_used),
            *self._entries(),
            *self._overrides(),
            *self._listed("roots", self._old.roots, self._new.roots, self._about_root),
            *self._listed("exclude", self._old.exclude, self._new.exclude, self._about_excluded),
        ]
        if self._is_first:
            return lines or ["The file has no entries."]
        if _order(self._old, self._new) != _order(self._new, self._old):
            lines.append("The entries are in another order.")
        return lines or ["No Hook differs from the approved version: only comments, layout or unused lists do."]

    def _listed(
        self, key: str, old: Collection[str], new: Collection[str], describe: Callable[[str], Iterator[str]]
    ) -> Iterator[str]:
        yield from (f"{REMOVED} {key}: {printable(name)}" for name in old if name not in new)
        for name in new:
            if name not in old:
                first, *rest = describe(name)
                yield f"{key}: {first}" if self._is_first else f"{ADDED} {key}: {first}"
                yield from rest

    def _about_used(self, ref: str) -> Iterator[str]:
        yield ref
        yield from describe_used(ref, self._replacements)

    def _about_root(self, root: str) -> Iterator[str]:
        yield f"{printable(root)}  (counts as inside the project)"

    def _about_excluded(self, ref: str) -> Iterator[str]:
        if ref in self._earlier_files and ref not in self._new.entries:
            yield printable(f"{ref}  (switches off this entry of {self._earlier_files[ref]})")
        else:
            yield printable(ref)

    def _entries(self) -> Iterator[str]:
        for ref, written in self._new.written.items():
            if ref not in self._old.written:
                yield from describe_entry(ref, written, self._remark(ref, "" if self._is_first else "new"))
            elif differences := list(describe_differences(self._old.written[ref], written)):
                yield from describe_entry(ref, {}, self._remark(ref, "changed"))
                yield from differences
        yield from (f"{printable(ref)}  (removed)" for ref in self._old.written if ref not in self._new.written)

    def _remark(self, ref: str, change: str) -> str:
        if ref in self._new.exclude:
            state = "excluded"
        elif ref in self._running or self._catalog.entries[ref].default:
            state = "enabled"
        else:
            state = "not enabled by default"
        return ", ".join(filter(None, [state, change, self._replacements.get(ref)]))

    def _overrides(self) -> Iterator[str]:
        for ref in {**self._new.overrides, **self._old.overrides}:
            old, new = (
                freeze(document.overrides[ref].to_dict() if ref in document.overrides else {})
                for document in (self._old, self._new)
            )
            if self._is_first:
                yield from describe_entry(f"overrides: {ref}", new)
            elif old != new:
                yield f"overrides: {printable(ref)}"
                yield from describe_differences(old, new)


def _document(text: str) -> Document:
    merger = Merger()
    merger.add_text(text, "")
    return merger.documents[0][1] if merger.documents else Document({})


def _order(document: Document, other: Document) -> list[str]:
    """Those of its entries that the other has too."""
    return [ref for ref in document.entries if ref in other.entries]
