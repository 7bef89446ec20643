"""Copilot CLI's hooks. It reads every file in a folder, so we have one of our own."""

import json
from collections.abc import Iterator
from pathlib import Path

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._copilot.host import HOST
from hookit_actors.hosts.agents._setup.command import TIMEOUT_SECONDS
from hookit_actors.hosts.agents._setup.registration import Finding, Place, folder_in, system_path
from hookit_actors.hosts.agents._setup.settings import JsonSettings, is_strict_json, setting, switched_off

_FORMAT = {"version": 1}
_IN_PROJECT = (
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
)


class Copilot(JsonSettings):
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

    def entry(self, native_event: str) -> Json:
        handler: Json = super().entry(native_event)["hooks"][0]
        return handler

    def why_skipped(self, text: str) -> str | None:
        if not is_strict_json(text):
            return "has comments, trailing commas or a byte-order mark, for which Copilot CLI skips the whole file"
        if not _has_right_types(json.loads(text)):
            return "has a wrong version, or a value of the wrong type, for which Copilot CLI skips the whole file"
        return None

    def added(self, settings: Json, *, managed: bool) -> Json:
        return super().added(_FORMAT | settings, managed=managed)

    def removed(self, settings: Json, *, managed: bool) -> Json:
        new = super().removed(settings, managed=managed)
        return {} if new == _FORMAT else new

    def obstacles(self, place: Place, *, managed: bool) -> Iterator[Finding]:
        files = [self.file(managed=managed)]
        if not managed:
            files += [self.folder() / "settings.json", self.folder() / "config.json"]
            files += [place.project / name for name in _IN_PROJECT]
        for path in files:
            if setting(path, "disableAllHooks"):
                yield switched_off(path, '"disableAllHooks": true')


def _has_right_types(settings: Json) -> bool:
    is_known_version = settings.get("version", _FORMAT["version"]) == _FORMAT["version"]
    has_only_lists = all(isinstance(entries, list) for entries in settings.get("hooks", {}).values())
    return is_known_version and has_only_lists and isinstance(settings.get("disableAllHooks", False), bool)


REGISTRATION = Copilot()
