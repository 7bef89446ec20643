"""Gemini CLI's settings."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.settings_files import deciding_file, folder_in, member, setting
from hookit_actors.hosts.agents._gemini.host import HOST
from hookit_actors.hosts.agents._gemini.variables import project_variables
from hookit_actors.hosts.agents._setup.command import TIMEOUT_SECONDS
from hookit_actors.hosts.agents._setup.pinning import PinningSettings
from hookit_actors.hosts.agents._setup.registration import Finding, StartingPlace, system_path
from hookit_actors.hosts.agents._setup.settings import switched_off

_HOOK_NAME = "hookit"
# In GitHub Actions, Gemini CLI keeps most of its variables from hooks, unless their settings ask for them.
_NEEDED_VARIABLES = ("PI_CODING_AGENT_DIR", "HOOKIT_MANAGED_DIR", "HOOKIT_DEPTH")


class Gemini(PinningSettings):
    host = HOST
    name = host.name
    pinned_keys = ("hooksConfig", "enabled")
    pinned_value = True
    protected_files = (
        "~/.gemini/settings.json",
        "~/.gemini/trustedFolders.json",
        ".gemini/settings.json",
        "/etc/gemini-cli/settings.json",
        "/Library/Application Support/GeminiCli/settings.json",
    )

    def folder(self) -> Path:
        return folder_in("GEMINI_CLI_HOME", "~") / ".gemini"

    def file(self, *, managed: bool) -> Path:
        if not managed:
            return self.folder() / "settings.json"
        default = system_path("gemini-cli", on_macos="/Library/Application Support/GeminiCli") / "settings.json"
        return folder_in("GEMINI_CLI_SYSTEM_SETTINGS_PATH", str(default))

    def handler(self, command: str, event: str) -> Json:
        return {
            "name": _HOOK_NAME,
            "type": "command",
            "command": command,
            "timeout": TIMEOUT_SECONDS * 1000,
            "env": {name: f"${{{name}:-}}" for name in _NEEDED_VARIABLES},
        }

    def obstacles(self, place: StartingPlace, *, managed: bool) -> Iterator[Finding]:
        files = [self.file(managed=False), place.cwd / ".gemini/settings.json", self.file(managed=True)]
        if (path := deciding_file(files, "hooksConfig", "enabled")) and not setting(path, "hooksConfig", "enabled"):
            yield switched_off(path, '"hooksConfig": {"enabled": false}')
        for path in files:
            disabled = setting(path, "hooksConfig", "disabled")
            if isinstance(disabled, list) and _HOOK_NAME in disabled:
                yield switched_off(path, f'"{_HOOK_NAME}" in hooksConfig.disabled')
        if source := _container_sandbox(files, place.cwd):
            message = f"{source} puts Gemini CLI in a container, where it drops your hooks. Switch that off."
            yield Finding("enabled", "problem", message)
        if self._trusts(place.cwd):
            yield Finding("trusted", "ok", "Gemini CLI trusts this folder")
        else:
            message = (
                "Gemini CLI runs no hooks in a folder that it does not trust. Start it here, and trust the folder."
            )
            yield Finding("trusted", "problem", message)

    def _trusts(self, cwd: Path) -> bool:
        verdict = os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")
        if verdict in ("true", "false"):
            return verdict == "true"
        keys = ("security", "folderTrust", "enabled")
        path = deciding_file([self.file(managed=False), self.file(managed=True)], *keys)
        if path and not setting(path, *keys):
            return True
        rules = setting(folder_in("GEMINI_CLI_TRUSTED_FOLDERS_PATH", str(self.folder() / "trustedFolders.json"))) or {}
        for folder in sorted(rules, key=len, reverse=True):
            covered = Path(folder).parent if rules[folder] == "TRUST_PARENT" else Path(folder)
            if cwd.is_relative_to(os.path.realpath(covered)):
                return rules[folder] in ("TRUST_FOLDER", "TRUST_PARENT")
        return False


def _container_sandbox(files: list[Path], cwd: Path) -> str | None:
    """Return the variable or the setting that asks for one. On a Mac, the usual sandbox is no container."""
    in_project = {each.name: each.value for each in project_variables(cwd, os.environ)}
    source = "GEMINI_SANDBOX"
    choice = os.environ.get(source, in_project.get(source))
    if not choice and (path := deciding_file(files, "tools", "sandbox")):
        source = f"tools.sandbox in {path}"
        choice = setting(path, "tools", "sandbox")
    if isinstance(choice, dict):
        choice = member(choice, "enabled") and (member(choice, "command") or True)
    no_container = ["", "0", "false", "sandbox-exec", *(["1", "true"] if sys.platform == "darwin" else [])]
    return None if str(choice or "").strip().lower() in no_container else source


REGISTRATION = Gemini()
