"""The store of approved project files, in the agent directory: one JSON file for each project.

A project whose approval was revoked has an empty file in its place, with the suffix `.revoked`.
"""

import hashlib
import json
import os
import shlex
from pathlib import Path

from hookit_actors._catalog.files import StrPath, agent_directory, is_missing, read_regular_file, write_text
from hookit_actors._catalog.stamps import Stamps
from hookit_actors._catalog.worktrees import in_main_work_tree
from hookit_actors._model.text import printable
from hookit_actors.errors import CatalogError

_FORMAT = 1


class Approval:
    """One folder's project file and its approval. Either may be missing.

    Every path that is read is added to `stamps`. `from_below` says that the user is in a folder below this one, so
    that the commands which messages suggest must name it.
    """

    def __init__(
        self, cwd: StrPath, agent_dir: StrPath | None, *, stamps: Stamps | None = None, from_below: bool = False
    ) -> None:
        self.project = os.path.realpath(cwd)
        self.project_file = Path(self.project, ".pi", "hookit.json")
        self.agent_dir = agent_directory(agent_dir)
        self.global_file = self.agent_dir / "hookit.json"
        name = hashlib.sha256(os.fsencode(self.project)).hexdigest()
        self._stored = self.agent_dir / "hookit-approvals" / f"{name}.json"
        self._revoked = self._stored.with_suffix(".revoked")
        self._stamps = stamps or Stamps()
        self.quoted_folder = printable(shlex.quote(self.project))
        self.trust_command = f"hookit trust --cwd {self.quoted_folder}" if from_below else "hookit trust"

    def above(self) -> list["Approval"]:
        """Those of the folders above this one, outermost first."""
        return [self._elsewhere(folder) for folder in reversed(Path(self.project).parents)]

    @property
    def inherited(self) -> "Approval | None":
        """In a linked worktree with no approval of its own, the main work tree's, if that has one."""
        if self._is_stored():
            return None
        folder = in_main_work_tree(Path(self.project), self._stamps)
        if folder is None:
            return None
        main = self._elsewhere(folder)
        return main if main._is_stored() else None

    @property
    def origin(self) -> str:
        """The file whose approved content is in force here."""
        return str((self.inherited or self).project_file)

    def exists(self) -> bool:
        """Whether some approved content is in force for this folder."""
        return self._is_stored() or self.inherited is not None

    def has_file(self) -> bool:
        self._stamps.add(self.project_file)
        is_global_file = self.project_file == self.global_file  # The agent directory may be some folder's `.pi`.
        return not is_global_file and not is_missing(self.project_file)

    def is_awaited(self) -> bool:
        """Whether there is a file that could be approved, and is not what is in force."""
        try:
            return self.has_file() and self.current() != self.in_force()
        except CatalogError:
            return False

    def is_revoked(self) -> bool:
        self._stamps.add(self._revoked)
        return not is_missing(self._revoked)

    def may_refuse_unapproved(self) -> bool:
        """Whether the file's Hooks that only refuse count without approval.

        They do not once the user has revoked it, nor if another user may have put it there, as in /tmp.
        """
        main = in_main_work_tree(Path(self.project), self._stamps)
        if not self._is_stored() and (self.is_revoked() or (main and self._elsewhere(main).is_revoked())):
            return False
        return self._is_users_or_roots()

    def _is_users_or_roots(self) -> bool:
        try:
            statuses = [os.lstat(self.project_file.parent), os.lstat(self.project_file), os.stat(self.project_file)]
        except OSError:
            return False
        return all(status.st_uid in (os.geteuid(), 0) for status in statuses)

    def current(self) -> str | None:
        """The project file as it is now."""
        self._stamps.add(self.project_file)
        return None if is_missing(self.project_file) else read_regular_file(self.project_file)

    def in_force(self) -> str | None:
        """The content that counts here: what was approved in this folder, or else in the main work tree."""
        return (self.inherited or self).approved()

    def approved(self) -> str | None:
        """The content that was approved in this very folder."""
        if not self._is_stored():
            return None
        try:
            stored = json.loads(self._stored.read_bytes())
            if stored["version"] != _FORMAT or not isinstance(stored["content"], str):
                raise ValueError("unknown format")
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise CatalogError(
                f"{printable(self._stored)}: the approval of {printable(self.project_file)} cannot be read "
                f"({printable(error)}); run `{self.trust_command}` again"
            ) from error
        return stored["content"]

    def store(self, content: str) -> None:
        record = {"version": _FORMAT, "project": self.project, "content": content}
        _write(self._stored, json.dumps(record, indent=2) + "\n")
        _remove(self._revoked)

    def revoke(self) -> bool:
        """Put all of the file's Hooks out of force until it is approved. False if it had no approval."""
        if self.has_file() or self._is_stored():
            _write(self._revoked, "")
        return _remove(self._stored)

    def unapproved_notice(self, consequence: str) -> str:
        return f"{printable(self.project_file)} is not approved, {consequence}. Review it with `{self.trust_command}`."

    def notice(self, in_force: str | None) -> str | None:
        """What to tell the user if the file on disk is not what is approved."""
        if in_force is None and not self.has_file():
            return None
        name = printable(self.project_file)
        trust = self.trust_command
        try:
            current = self.current()
        except CatalogError as error:
            return f"{error}. " + ("It is ignored." if in_force is None else "The approved version stays in force.")
        if current == in_force:
            return None
        if in_force is None:
            if self.may_refuse_unapproved():
                return self.unapproved_notice("so its Hooks do not run, except any that only refuse")
            if not self._is_users_or_roots():
                return self.unapproved_notice("and belongs to another user, so its Hooks do not run")
            return self.unapproved_notice("so its Hooks do not run")
        if self.inherited and current is None:
            return None  # A file that is not committed is in no linked worktree.
        if self.inherited:
            main_file = printable(self.origin)
            return f"{name} differs from the approved {main_file}, which is in force until you run `{trust}`."
        if current is None:
            return f"{name} was deleted. The approved version stays in force until `{trust} --revoke`."
        return f"{name} has changed. The approved version stays in force until you run `{trust}`."

    def _is_stored(self) -> bool:
        self._stamps.add(self._stored)
        return not is_missing(self._stored)

    def _elsewhere(self, folder: Path) -> "Approval":
        return Approval(folder, self.agent_dir, stamps=self._stamps, from_below=True)


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise CatalogError(f"{printable(path)}: cannot be written: {error.strerror}") from error
    write_text(path, text)


def _remove(path: Path) -> bool:
    try:
        path.unlink()
    except FileNotFoundError:
        return False
    except OSError as error:
        raise CatalogError(f"{printable(path)}: cannot be removed: {error.strerror}") from error
    return True
