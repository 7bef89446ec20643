"""VS Code's hooks. It reads Copilot CLI's folder, so our file there has the form that both take."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.settings_files import deciding_file, folder_in, member, setting
from hookit_actors.hosts.agents._setup.changes import FileChange
from hookit_actors.hosts.agents._setup.command import TIMEOUT_SECONDS
from hookit_actors.hosts.agents._setup.flat_settings import FlatSettings
from hookit_actors.hosts.agents._setup.registration import Finding, StartingPlace
from hookit_actors.hosts.agents._setup.settings import switched_off
from hookit_actors.hosts.agents._vscode.host import HOST

_HOOKS_FOLDER = "~/.copilot/hooks"


class VsCode(FlatSettings):
    host = HOST
    name = host.name
    has_managed_settings = False
    # Its settings.json can switch hooks off too, but agents are often asked to edit that. `doctor` looks there.
    protected_files = (f"{_HOOKS_FOLDER}/hookit-vscode.json", ".github/hooks/any.json")

    def folder(self) -> Path:
        if sys.platform == "darwin":
            return Path("~/Library/Application Support/Code/User").expanduser()
        return folder_in("XDG_CONFIG_HOME", "~/.config") / "Code/User"

    def is_installed(self) -> bool:
        return bool(shutil.which("code")) or self.folder().is_dir() or Path("~/.vscode-server").expanduser().is_dir()

    def file(self, *, managed: bool) -> Path:
        return Path(_HOOKS_FOLDER).expanduser() / "hookit-vscode.json"

    def skill(self, *, remove: bool) -> FileChange | None:
        """It reads the skills of other agents, whose set-up owns those files."""
        return None

    def handler(self, command: str, event: str) -> Json:
        return {"type": "command", "bash": command, "timeoutSec": TIMEOUT_SECONDS}

    def obstacles(self, place: StartingPlace, *, managed: bool) -> Iterator[Finding]:
        files = [self.folder() / "settings.json", place.cwd / ".vscode/settings.json"]
        if (path := deciding_file(files, "chat.useHooks")) and not setting(path, "chat.useHooks"):
            yield switched_off(path, '"chat.useHooks": false')
        for path in files:
            if member(setting(path, "chat.hookFilesLocations"), _HOOKS_FOLDER) is False:
                yield switched_off(path, f'"{_HOOKS_FOLDER}": false in "chat.hookFilesLocations"')
        yield Finding("catalog", "note", "VS Code lets no hook redact or withhold a result, so that stops the run.")


REGISTRATION = VsCode()
