"""Pi's extension, as `hookit pi install` writes it."""

import contextlib
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from hookit_actors import CatalogError, HookitError
from hookit_actors._catalog.files import agent_directory
from hookit_actors._catalog.in_force import load_in_force
from hookit_actors._model.text import quoted
from hookit_actors.hosts.agents._pi import settings as pi_settings
from hookit_actors.hosts.agents._setup.changes import FileChange, read_file
from hookit_actors.hosts.agents._setup.registration import Finding, Registration, StartingPlace
from hookit_actors.hosts.agents._setup.settings import switched_off
from hookit_actors.hosts.pi import _launcher

_SECONDS = 60


class Pi(Registration):
    name = "pi"
    protected_files = (
        "~/.pi/agent/extensions/hookit-actors.js",
        "~/.pi/agent/settings.json",
        "~/.pi/agent/trust.json",
        ".pi/settings.json",
        ".pi/extensions/any.js",
    )

    def folder(self) -> Path:
        return agent_directory()

    def is_installed(self) -> bool:
        """The folder says nothing, since our own files are kept there too."""
        signs = [self.folder() / "settings.json", self.folder() / "extensions"]
        return shutil.which(self.name) is not None or any(sign.exists() for sign in signs)

    def change(self, *, managed: bool, remove: bool) -> FileChange:
        if managed:
            raise HookitError("Pi has no managed settings. Each user runs `hookit setup pi`.")
        path = _launcher.installed_path(self.folder())
        return FileChange(path, read_file(path), None if remove else _launcher.source())

    def launcher_text(self) -> str:
        return f"{_launcher.places()}\n"

    def describe(self, *, managed: bool) -> list[str]:
        return ["an extension that hands Pi's events to hookit"]

    def skill(self, *, remove: bool) -> None:
        """The extension offers it by itself."""

    def examine(self, place: StartingPlace) -> Iterator[Finding]:
        try:
            change = self.change(managed=False, remove=False)
            launcher = self.launcher_change(change.path, remove=False)
        except HookitError as error:
            yield self.unregistered(f"{error}.")
            return
        if change.before is None:
            yield self.unregistered(f"There is no {change.path}.")
        elif change.alters and _launcher.places() not in change.before:  # It may name this install by itself.
            yield self.unregistered(f"{change.path} is from another install or version.")
        elif not change.alters and self.launcher_text() not in (launcher.before or ""):
            yield self.unregistered(f"{launcher.path} is missing, or names another install.")
        else:
            yield Finding("registered", "ok", f"Registered in {change.path}")
            yield from self._obstacles(change.path, place.cwd)
            yield _ping(place.cwd)

    def _obstacles(self, extension: Path, cwd: Path) -> Iterator[Finding]:
        if entry := pi_settings.exclusion(self.folder(), extension):
            yield switched_off(self.folder() / "settings.json", f'{quoted(entry)} under "extensions"')
        with contextlib.suppress(CatalogError):  # The check of the Catalog tells of that.
            if load_in_force(cwd, remember=False).project_folders and not pi_settings.trusts(self.folder(), cwd):
                message = "Pi ignores project files until it trusts this folder. Start it here, and use /trust."
                yield Finding("trusted", "problem", message)


def _ping(cwd: Path) -> Finding:
    command = [sys.executable, "-E", "-P", "-m", "hookit_actors.hosts.pi"]
    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
    try:
        done = subprocess.run(command, cwd=cwd, input=ping, capture_output=True, text=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        said = "nothing"
    else:
        replies = [json.loads(line) for line in done.stdout.splitlines()]
        if any(reply.get("id") == 1 and "error" not in reply for reply in replies):
            return Finding("answers", "ok", "The engine process answers")
        said = quoted(done.stderr.strip().rpartition("\n")[2], limit=300)
    return Finding("answers", "problem", f"The engine process says {said}. Install hookit-actors again.")


REGISTRATION = Pi()
