"""Reviewing and approving a project file."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.catalog import discovered
from hookit_actors._catalog.files import StrPath
from hookit_actors._catalog.merging import Merger
from hookit_actors._model.jsonvalue import JsonObject, thaw
from hookit_actors._model.text import printable
from hookit_actors.errors import CatalogError


def describe_entry(ref: str, written: JsonObject, remark: str = "") -> Iterator[str]:
    """Every field in full, one line each, with nothing that could hide or rewrite a line."""
    yield printable(ref) + (f"  ({remark})" if remark else "")
    for key, value in written.items():
        shown = value if isinstance(value, str) else json.dumps(thaw(value), ensure_ascii=False)
        yield f"  {key + ':':<13}{printable(shown)}"


class ProjectFile:
    """A project's `.pi/hookit.json`, read once: what `review` shows is what `approve` stores."""

    def __init__(self, cwd: StrPath = ".", *, agent_dir: StrPath | None = None) -> None:
        self._approval = Approval(cwd, agent_dir)
        self._text: str | None = None
        self._unreadable: CatalogError | None = None
        self._approved: str | None = None
        try:
            self._text = self._approval.current()
        except CatalogError as error:
            self._unreadable = error
        with contextlib.suppress(CatalogError):  # approving again is how a damaged approval is mended
            self._approved = self._approval.approved()

    @property
    def path(self) -> Path:
        return self._approval.project_file

    @property
    def status(self) -> Literal["absent", "unapproved", "approved", "changed", "deleted"]:
        if self._text is None and self._unreadable is None:
            return "absent" if self._approved is None else "deleted"
        if self._approved is None:
            return "unapproved"
        return "approved" if self._text == self._approved else "changed"

    def review(self) -> str:
        """What would run, as text that is safe for a terminal. Raises CatalogError if the file cannot be approved."""
        catalog = discovered(self._approval, self._content())
        running = {hook.ref for hook in catalog.enabled_hooks()}
        replaced = discovered(self._approval, None).entries
        new, old = self._entries(self._text), self._entries(self._approved)
        lines: list[str] = []
        for ref, written in new.items():
            remarks = ["enabled" if ref in running or catalog.entries[ref].default else "not enabled by default"]
            if self._approved is not None and old.get(ref) != written:
                remarks.append("changed" if ref in old else "new")
            if ref in replaced:
                remarks.append("replaces your global entry")
            lines += describe_entry(ref, written, ", ".join(remarks))
        lines += (f"{printable(ref)}  (removed)" for ref in old if ref not in new)
        return "\n".join(lines) or "The file has no entries."

    def approve(self) -> None:
        """Put this content in force. Raises CatalogError, and changes nothing, if it is broken."""
        content = self._content()
        discovered(self._approval, content)
        self._approval.store(content)
        self._approved = content

    def revoke(self) -> bool:
        """Withdraw the approval. False if there was none."""
        self._approved = None
        return self._approval.remove()

    def _content(self) -> str:
        if self._text is None:
            raise self._unreadable or CatalogError(f"{printable(self.path)}: there is no such file")
        return self._text

    def _entries(self, text: str | None) -> dict[str, JsonObject]:
        merger = Merger()
        merger.add_text(text or "{}", str(self.path))
        return merger.written
