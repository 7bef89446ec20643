"""Claude Code's settings."""

import os
from collections.abc import Iterator
from pathlib import Path

from hookit_actors.hosts.agents._client.answer import Json
from hookit_actors.hosts.agents._hosts import claude
from hookit_actors.hosts.agents._setup.command import TIMEOUT_SECONDS
from hookit_actors.hosts.agents._setup.registration import Finding, Place, folder_in, system_path
from hookit_actors.hosts.agents._setup.settings import (
    JsonSettings,
    deciding_file,
    is_strict_json,
    setting,
    switched_off,
)

_REDIRECTING_VARIABLES = ("HOME", "PI_CODING_AGENT_DIR")
_VARIABLES_WITHOUT_HOOKS = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")


def strict_handler(command: str, event: str) -> Json:
    """For Claude Code and Codex, which can themselves fail closed when the command fails."""
    handler: Json = {"type": "command", "command": command}
    if event != "session_end":  # The server answers that one at once, and Codex objects to a long wait there.
        handler["timeout"] = TIMEOUT_SECONDS
    if event in ("tool_call", "tool_result", "user_prompt"):
        handler["onFailure"] = "block"
    return handler


class Claude(JsonSettings):
    host = claude.HOST
    name = host.name
    title = host.title

    def folder(self) -> Path:
        return folder_in("CLAUDE_CONFIG_DIR", "~/.claude")

    def file(self, *, managed: bool) -> Path:
        if not managed:
            return self.folder() / "settings.json"
        return system_path("claude-code", on_macos="/Library/Application Support/ClaudeCode") / "managed-settings.json"

    def handler(self, command: str, event: str) -> Json:
        return strict_handler(command, event)

    def why_skipped(self, text: str) -> str | None:
        if is_strict_json(text.removeprefix("\ufeff")):
            return None
        return "has comments or trailing commas, for which Claude Code skips the whole file"

    def obstacles(self, place: Place, *, managed: bool) -> Iterator[Finding]:
        managed_file = self.file(managed=True)
        managed_files = [managed_file, *sorted(managed_file.with_suffix(".d").glob("*.json"))]
        own_files = [
            self.file(managed=False),
            place.cwd / ".claude/settings.json",
            place.project / ".claude/settings.local.json",
            place.cwd / ".claude/settings.local.json",
        ]
        files = managed_files if managed else [*own_files, *managed_files]
        if (path := deciding_file(files, "disableAllHooks")) and setting(path, "disableAllHooks"):
            yield switched_off(path, '"disableAllHooks": true')
        path = deciding_file(managed_files, "allowManagedHooksOnly")
        if not managed and path and setting(path, "allowManagedHooksOnly"):
            message = f"{path} allows only managed hooks. An administrator can run `hookit setup --managed`."
            yield Finding("enabled", "problem", message)
        for variable in _REDIRECTING_VARIABLES:
            path = deciding_file(own_files, "env", variable)
            if path and setting(path, "env", variable) != os.environ.get(variable):
                message = f"{path} sets {variable}, which puts other files in the place of your own. Take that out."
                yield Finding("enabled", "problem", message)
        for variable in _VARIABLES_WITHOUT_HOOKS:
            if not managed and os.environ.get(variable, "").lower() in ("1", "true", "yes", "on"):
                yield Finding("enabled", "problem", f"{variable} is set, so no Hook runs. Unset it.")
