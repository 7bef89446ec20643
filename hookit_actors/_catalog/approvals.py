"""The store of approved project files: one JSON file for each project, in the agent directory."""

import hashlib
import json
import os
from pathlib import Path

from hookit_actors._catalog.files import StrPath, agent_directory, is_missing, read_text, write_text
from hookit_actors._model.text import printable
from hookit_actors.errors import CatalogError

_FORMAT = 1


class Approval:
    def __init__(self, cwd: StrPath, agent_dir: StrPath | None) -> None:
        self.project = os.path.realpath(cwd)
        self.project_file = Path(self.project, ".pi", "hookit.json")
        self.global_file = agent_directory(agent_dir) / "hookit.json"
        name = hashlib.sha256(os.fsencode(self.project)).hexdigest()
        self._stored = self.global_file.parent / "hookit-approvals" / f"{name}.json"

    def current(self) -> str | None:
        """The project file as it is now."""
        if is_missing(self.project_file):
            return None
        if not os.path.isfile(self.project_file):  # opening a pipe would hang
            raise CatalogError(f"{printable(self.project_file)}: is not a regular file")
        return read_text(self.project_file)

    def approved(self) -> str | None:
        try:
            stored = json.loads(self._stored.read_bytes())
            if stored["version"] != _FORMAT or not isinstance(stored["content"], str):
                raise ValueError("unknown format")
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise CatalogError(
                f"{printable(self._stored)}: the approval of {printable(self.project_file)} cannot be read "
                f"({printable(error)}); run `hookit trust` again"
            ) from error
        return stored["content"]

    def store(self, content: str) -> None:
        record = {"version": _FORMAT, "project": self.project, "content": content}
        try:
            self._stored.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise CatalogError(f"{printable(self._stored)}: cannot be written: {error.strerror}") from error
        write_text(self._stored, json.dumps(record, indent=2) + "\n")

    def remove(self) -> bool:
        try:
            self._stored.unlink()
        except FileNotFoundError:
            return False
        except OSError as error:
            raise CatalogError(f"{printable(self._stored)}: cannot be removed: {error.strerror}") from error
        return True

    def notice(self, approved: str | None) -> str | None:
        """What to tell the user if the file on disk is not what is in force."""
        name = printable(self.project_file)
        try:
            current = self.current()
        except CatalogError as error:
            return f"{error}. " + ("It is ignored." if approved is None else "The approved version stays in force.")
        if current == approved:
            return None
        if approved is None:
            return f"{name} is not approved, so its Hooks do not run. Review it with `hookit trust`."
        if current is None:
            return f"{name} was deleted. The approved version stays in force until `hookit trust --revoke`."
        return f"{name} has changed. The approved version stays in force until you run `hookit trust`."
