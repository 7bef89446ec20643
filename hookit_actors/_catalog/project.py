"""Reviewing and approving a project file."""

import contextlib
from pathlib import Path
from typing import Literal

from hookit_actors._catalog import layers
from hookit_actors._catalog.approvals import Approval
from hookit_actors._catalog.catalog import with_project_text
from hookit_actors._catalog.files import StrPath
from hookit_actors._catalog.review import Review
from hookit_actors._model.text import printable
from hookit_actors.errors import CatalogError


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
        """What would run, or what differs from the approved version, as text that is safe for a terminal.

        Raises CatalogError if the file cannot be approved.
        """
        content = self._content()
        catalog = with_project_text(self._approval, content)
        previous = None if self.status == "approved" else self._text_in_force()
        lines = Review(self._approval, catalog, content, previous).lines()
        return "\n".join([*lines, *layers.in_force_from_elsewhere(self._approval)])

    def approve(self) -> None:
        """Put this content in force. Raises CatalogError, and changes nothing, if it is broken."""
        content = self._content()
        with_project_text(self._approval, content)
        self._approval.store(content)
        self._approved = content

    def revoke(self) -> bool:
        """Put all the file's Hooks out of force, even those that only refuse. False if it had no approval."""
        self._approved = None
        return self._approval.revoke()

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
