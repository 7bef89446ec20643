"""Claude Code's settings."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from hookit_actors import HookitError
from hookit_actors.hosts.agents._claude.host import HOST, project_settings
from hookit_actors.hosts.agents._claude.loading import why_not_loaded
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.settings_files import deciding_file, folder_in, mdm_profile, setting
from hookit_actors.hosts.agents._common.variables import is_on
from hookit_actors.hosts.agents._setup.changes import FileChange
from hookit_actors.hosts.agents._setup.doctor import restrictions_to_managed_hooks
from hookit_actors.hosts.agents._setup.registration import Finding, StartingPlace, system_path
from hookit_actors.hosts.agents._setup.settings import JsonSettings, is_strict_json, strict_handler, switched_off

_VARIABLES_WITHOUT_HOOKS = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")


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

    def source(self, *, managed: bool) -> Path:
        """Under device management, Claude Code ignores its managed file."""
        profile = mdm_profile("com.anthropic.claudecode") if managed else None
        return profile or self.file(managed=managed)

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

    def obstacles(self, place: StartingPlace, *, managed: bool) -> Iterator[Finding]:
        source = self.source(managed=True)
        drop_ins = sorted(self.file(managed=True).with_suffix(".d").glob("*.json"))
        managed_files = [source, *drop_ins] if source == self.file(managed=True) else [source]
        users_file = self.file(managed=False)
        own_files = [users_file, *project_settings(place.cwd)]
        files = managed_files if managed else [*own_files, *managed_files]
        if (path := deciding_file(files, "disableAllHooks")) and setting(path, "disableAllHooks"):
            yield switched_off(path, '"disableAllHooks": true')
        for variable in ("HOME", "PI_CODING_AGENT_DIR"):  # `doctor` itself examines a project's variables.
            if setting(users_file, "env", variable) not in (None, os.environ.get(variable)):
                message = f"{users_file} sets {variable}, which puts other files in the place of your own."
                yield Finding("enabled", "problem", f"{message} Take that out.")
        if not managed:
            yield from self._obstacles_to_a_users_hooks(managed_files)

    def _obstacles_to_a_users_hooks(self, managed_files: list[Path]) -> Iterator[Finding]:
        if finding := self._loading():
            yield finding
        yield from restrictions_to_managed_hooks(managed_files)
        path = deciding_file([self.file(managed=False), *managed_files], "env", "HOME")
        if path and setting(path, "env", "HOME") != os.environ.get("HOME"):
            yield switched_off(path, 'another HOME under "env", where our launcher is not found')
        for variable in _VARIABLES_WITHOUT_HOOKS:
            # Claude Code does not take these from a project's settings.
            path = deciding_file([self.file(managed=False), *managed_files], "env", variable)
            if path and is_on(setting(path, "env", variable)):
                yield switched_off(path, f'{variable} under "env"')
            elif is_on(os.environ.get(variable)):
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


REGISTRATION = Claude()
