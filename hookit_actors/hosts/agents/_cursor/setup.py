"""Cursor's hook file."""

from collections.abc import Iterator
from pathlib import Path

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._cursor.host import HOST
from hookit_actors.hosts.agents._setup.command import TIMEOUT_SECONDS
from hookit_actors.hosts.agents._setup.flat_settings import FlatSettings
from hookit_actors.hosts.agents._setup.registration import Finding, StartingPlace, system_path


class Cursor(FlatSettings):
    host = HOST
    name = host.name
    protected_files = (
        "~/.cursor/hooks.json",
        ".cursor/hooks.json",
        "/etc/cursor/hooks.json",
        "/Library/Application Support/Cursor/hooks.json",
    )

    def folder(self) -> Path:
        return Path("~/.cursor").expanduser()

    def file(self, *, managed: bool) -> Path:
        system = system_path("cursor", on_macos="/Library/Application Support/Cursor")
        return (system if managed else self.folder()) / "hooks.json"

    def handler(self, command: str, event: str) -> Json:
        """With `failClosed`, Cursor would take the silence of a pass for a failure. The command fails closed itself."""
        return {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}

    def obstacles(self, place: StartingPlace, *, managed: bool) -> Iterator[Finding]:
        yield Finding("catalog", "note", "Cursor lets no hook redact or withhold a result, except an MCP tool's.")


REGISTRATION = Cursor()
