"""Copilot CLI's hooks. It reads every file in a folder, so we have one of our own."""

from collections.abc import Iterator
from pathlib import Path

from hookit_actors.hosts.agents._client.answer import Json
from hookit_actors.hosts.agents._hosts import copilot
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
    host = copilot.HOST
    name = host.name
    title = host.title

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
        if is_strict_json(text):
            return None
        return "has comments, trailing commas or a byte-order mark, for which Copilot CLI skips the whole file"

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
