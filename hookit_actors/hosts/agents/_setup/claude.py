"""Claude Code's settings."""

from collections.abc import Iterator
from pathlib import Path

from hookit_actors.hosts.agents._client.answer import Json
from hookit_actors.hosts.agents._hosts import claude
from hookit_actors.hosts.agents._setup.command import TIMEOUT_SECONDS
from hookit_actors.hosts.agents._setup.registration import Finding, Place, folder_in, system_path
from hookit_actors.hosts.agents._setup.settings import JsonSettings, deciding_file, setting, switched_off

_REDIRECTING_VARIABLES = ("HOME", "PI_CODING_AGENT_DIR")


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

    def obstacles(self, place: Place, *, managed: bool) -> Iterator[Finding]:
        managed_file = self.file(managed=True)
        in_project = [
            place.cwd / ".claude/settings.json",
            place.project / ".claude/settings.local.json",
            place.cwd / ".claude/settings.local.json",
        ]
        files = [managed_file] if managed else [self.file(managed=False), *in_project, managed_file]
        if (path := deciding_file(files, "disableAllHooks")) and setting(path, "disableAllHooks"):
            yield switched_off(path, '"disableAllHooks": true')
        if not managed and setting(managed_file, "allowManagedHooksOnly"):
            message = f"{managed_file} allows only managed hooks. An administrator can run `hookit setup --managed`."
            yield Finding("enabled", "problem", message)
        for variable in _REDIRECTING_VARIABLES:
            if path := deciding_file(in_project, "env", variable):
                message = f"{path} sets {variable}, which puts other files in the place of your own. Take that out."
                yield Finding("enabled", "problem", message)
