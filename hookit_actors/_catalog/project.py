"""Reviewing and approving a project file."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from hookit_actors._catalog import layers
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.catalog import with_project_text
from hookit_actors._catalog.files import StrPath
from hookit_actors._catalog.merging import Merger
from hookit_actors._model.jsonvalue import JsonObject, thaw
from hookit_actors._model.text import printable
from hookit_actors.errors import CatalogError


def describe_entry(ref: str, written: JsonObject, remark: str = "") -> Iterator[str]:
    """Every field in full, one line each, with nothing that could hide or rewrite a line."""
    yield printable(ref) + (f"  ({remark})" if remark else "")
    for key, value in written.items():
        if key == "scripts":
            yield from _describe_scripts(value)
            continue
        shown = value if isinstance(value, str) else json.dumps(thaw(value), ensure_ascii=False)
        yield f"  {key + ':':<13}{printable(shown)}"


def _describe_scripts(scripts: JsonObject) -> Iterator[str]:
    for path, lines in scripts.items():
        yield f"  {'script:':<13}{printable(path)}"
        yield from (f"    | {printable(line.expandtabs())}" for line in lines)


def describe_replacement(earlier_file: str, global_file: Path) -> str:
    if earlier_file == str(global_file):
        return "replaces your global entry"
    return f"replaces the entry of {printable(earlier_file)}"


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
        catalog = with_project_text(self._approval, self._content())
        running = {hook.ref for hook in catalog.enabled_hooks()}
        beneath = layers.merge_beneath(self._approval)
        previous_text = self._text_in_force()
        new = self._read_alone(self._text)
        old = self._read_alone(previous_text)
        lines: list[str] = []
        for ref, written in new.written.items():
            if ref in new.excluded:
                remarks = ["excluded"]
            elif ref in running or catalog.entries[ref].default:
                remarks = ["enabled"]
            else:
                remarks = ["not enabled by default"]
            if previous_text is not None and old.written.get(ref) != written:
                remarks.append("changed" if ref in old.written else "new")
            if ref in beneath.origins:
                remarks.append(describe_replacement(beneath.origins[ref], self._approval.global_file))
            lines += describe_entry(ref, written, ", ".join(remarks))
        lines += (f"{printable(ref)}  (removed)" for ref in old.written if ref not in new.written)
        for ref in new.excluded:
            if ref in beneath.origins and ref not in new.written:
                lines.append(printable(f"exclude: {ref}  (switches off this entry of {beneath.origins[ref]})"))
            else:
                lines.append(f"exclude: {printable(ref)}")
        lines += (f"{printable(ref)}  (no longer excluded)" for ref in old.excluded if ref not in new.excluded)
        lines = lines or ["The file has no entries."]
        return "\n".join([*lines, *layers.in_force_from_elsewhere(self._approval)])

    def approve(self) -> None:
        """Put this content in force. Raises CatalogError, and changes nothing, if it is broken."""
        content = self._content()
        with_project_text(self._approval, content)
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

    def _text_in_force(self) -> str | None:
        """What approving would replace. In a linked worktree, that may be the main work tree's file."""
        if self._approved is not None:
            return self._approved
        with contextlib.suppress(CatalogError):
            return self._approval.in_force()
        return None

    def _read_alone(self, text: str | None) -> Merger:
        merger = Merger()
        merger.add_text(text or "{}", str(self.path))
        return merger
