"""Copilot CLI's hooks. It reads every file in a folder, so we have one of our own."""

import json
from collections.abc import Iterator
from pathlib import Path

from hookit_actors import HookitError
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.settings_files import deciding_file, folder_in, mdm_profile, setting
from hookit_actors.hosts.agents._copilot.discovery import discover_hooks
from hookit_actors.hosts.agents._copilot.host import HOST
from hookit_actors.hosts.agents._setup.command import TIMEOUT_SECONDS
from hookit_actors.hosts.agents._setup.doctor import restrictions_to_managed_hooks
from hookit_actors.hosts.agents._setup.flat_settings import FORMAT, FlatSettings
from hookit_actors.hosts.agents._setup.registration import Finding, StartingPlace, system_path
from hookit_actors.hosts.agents._setup.settings import is_strict_json, switched_off

_IN_PROJECT = (
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
)


class Copilot(FlatSettings):
    host = HOST
    name = host.name
    protected_files = (
        "~/.copilot/hooks/hookit.json",
        "~/.copilot/config.json",
        "~/.copilot/settings.json",
        ".github/hooks/any.json",
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
        "/etc/github-copilot/policy.d/hookit.json",
    )

    def folder(self) -> Path:
        return folder_in("COPILOT_HOME", "~/.copilot")

    def file(self, *, managed: bool) -> Path:
        return (system_path("github-copilot/policy.d") if managed else self.folder() / "hooks") / "hookit.json"

    def handler(self, command: str, event: str) -> Json:
        return {"type": "command", "bash": command, "timeoutSec": TIMEOUT_SECONDS}

    def why_skipped(self, text: str) -> str | None:
        if not is_strict_json(text):
            return "has comments, trailing commas or a byte-order mark, for which Copilot CLI skips the whole file"
        if not _has_right_types(json.loads(text)):
            return "has a wrong version, or a value of the wrong type, for which Copilot CLI skips the whole file"
        return None

    def obstacles(self, place: StartingPlace, *, managed: bool) -> Iterator[Finding]:
        files = [self.file(managed=managed)]
        if not managed:
            files += [self.folder() / "settings.json", self.folder() / "config.json"]
            files += [place.project / name for name in _IN_PROJECT]
        for path in files:
            if setting(path, "disableAllHooks"):
                yield switched_off(path, '"disableAllHooks": true')
        if not managed:
            yield from self._disabled_entries()
            for path in filter(None, (self._managed_settings(), mdm_profile("com.github.copilot"))):
                yield from restrictions_to_managed_hooks([path])

    def _managed_settings(self) -> Path:
        folder = system_path("github-copilot", on_macos="/Library/Application Support/GitHubCopilot")
        return folder / "managed-settings.json"

    def _disabled_entries(self) -> Iterator[Finding]:
        """The setting lists hashes that only Copilot can work out, so it is asked."""
        path = deciding_file([self.folder() / "config.json", self.folder() / "settings.json"], "disabledHooks")
        if not (path and setting(path, "disabledHooks")):
            return
        try:
            ours = [hook for hook in discover_hooks() if str(hook.get("source")).endswith("hooks/hookit.json")]
        except HookitError as error:
            yield Finding("enabled", "problem", f'{path} has "disabledHooks", and {error}, so they may be ours.')
            return
        if keys := [hook["disableKey"] for hook in ours if "disableKey" in hook and not hook["enabled"]]:
            message = f'{path} switches our entries off. Take these out of "disabledHooks": {", ".join(keys)}.'
            yield Finding("enabled", "problem", message)


def _has_right_types(settings: Json) -> bool:
    is_known_version = settings.get("version", FORMAT["version"]) == FORMAT["version"]
    has_only_lists = all(isinstance(entries, list) for entries in settings.get("hooks", {}).values())
    return is_known_version and has_only_lists and isinstance(settings.get("disableAllHooks", False), bool)


REGISTRATION = Copilot()
