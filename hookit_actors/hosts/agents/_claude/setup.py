"""Claude Code's settings."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from hookit_actors import HookitError
from hookit_actors.hosts.agents._claude.host import HOST
from hookit_actors.hosts.agents._claude.loading import why_not_loaded
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._setup.changes import FileChange
from hookit_actors.hosts.agents._setup.registration import Finding, Place, folder_in, system_path
from hookit_actors.hosts.agents._setup.settings import (
    JsonSettings,
    deciding_file,
    is_strict_json,
    setting,
    strict_handler,
    switched_off,
)

_REDIRECTING_VARIABLES = ("HOME", "PI_CODING_AGENT_DIR")
_VARIABLES_WITHOUT_HOOKS = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")
_MANAGED_ONLY_SETTINGS = ("allowManagedHooksOnly", "strictPluginOnlyCustomization")


class Claude(JsonSettings):
    host = HOST
    name = host.name
    protected_files = (
        "~/.claude/settings.json",
        ".claude/settings.json",
        ".claude/settings.local.json",
        "/etc/claude-code/managed-settings.json",
        "/etc/claude-code/managed-settings.d/any.json",
        "/Library/Application Support/ClaudeCode/managed-settings.json",
    )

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

    def apply(self, change: FileChange, *, managed: bool, remove: bool) -> Sequence[str]:
        remarks = super().apply(change, managed=managed, remove=remove)
        finding = None if managed or remove else self._loading()
        if finding and finding.status == "problem":
            raise HookitError(finding.message)
        return remarks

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
        for variable in _REDIRECTING_VARIABLES:
            path = deciding_file(own_files, "env", variable)
            if path and setting(path, "env", variable) != os.environ.get(variable):
                message = f"{path} sets {variable}, which puts other files in the place of your own. Take that out."
                yield Finding("enabled", "problem", message)
        if not managed:
            yield from self._obstacles_to_a_users_hooks(managed_files)

    def _obstacles_to_a_users_hooks(self, managed_files: list[Path]) -> Iterator[Finding]:
        if finding := self._loading():
            yield finding
        for name in _MANAGED_ONLY_SETTINGS:
            path = deciding_file(managed_files, name)
            if path and _covers_hooks(setting(path, name)):
                message = f"{path} allows only managed hooks. An administrator can run `hookit setup --managed`."
                yield Finding("enabled", "problem", message)
        for variable in _VARIABLES_WITHOUT_HOOKS:
            # Claude Code does not take these from a project's settings.
            path = deciding_file([self.file(managed=False), *managed_files], "env", variable)
            if path and _is_on(setting(path, "env", variable)):
                yield switched_off(path, f'{variable} under "env"')
            elif _is_on(os.environ.get(variable)):
                yield Finding("enabled", "problem", f"{variable} is set, so no Hook runs. Unset it.")

    def _loading(self) -> Finding | None:
        """None if Claude Code loads the user's file. Of a managed one, it only leaves out what is wrong."""
        path = self.file(managed=False)
        try:
            why = why_not_loaded(path)
        except HookitError as error:
            message = f"Claude Code cannot be asked whether it loads that file: {error}."
            return Finding("registered", "note", f"{message} One value of the wrong type would make it skip all.")
        if why is None:
            return None
        return Finding("registered", "problem", f"Claude Code skips all of {path}, so no Hook runs ({why}). Mend that.")


def _covers_hooks(restriction: object) -> bool:
    return "hooks" in restriction if isinstance(restriction, list) else bool(restriction)


def _is_on(variable: object) -> bool:
    return str(variable).lower() in ("1", "true", "yes", "on")


REGISTRATION = Claude()
