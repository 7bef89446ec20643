"""Qwen Code's settings."""

import os
from collections.abc import Iterator
from pathlib import Path

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.settings_files import deciding_file, folder_in, setting
from hookit_actors.hosts.agents._common.variables import is_on
from hookit_actors.hosts.agents._qwen.host import HOST
from hookit_actors.hosts.agents._setup.command import TIMEOUT_SECONDS
from hookit_actors.hosts.agents._setup.pinning import PinningSettings
from hookit_actors.hosts.agents._setup.registration import Finding, StartingPlace, system_path
from hookit_actors.hosts.agents._setup.settings import switched_off

_VARIABLES_WITHOUT_HOOKS = ("QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE")


class Qwen(PinningSettings):
    host = HOST
    name = host.name
    pinned_keys = ("disableAllHooks",)
    pinned_value = False
    protected_files = (
        "~/.qwen/settings.json",
        ".qwen/settings.json",
        "/etc/qwen-code/settings.json",
        "/Library/Application Support/QwenCode/settings.json",
    )

    def folder(self) -> Path:
        return folder_in("QWEN_HOME", "~/.qwen")

    def file(self, *, managed: bool) -> Path:
        if not managed:
            return self.folder() / "settings.json"
        default = system_path("qwen-code", on_macos="/Library/Application Support/QwenCode") / "settings.json"
        return folder_in("QWEN_CODE_SYSTEM_SETTINGS_PATH", str(default))

    def handler(self, command: str, event: str) -> Json:
        """A timeout of 1000 or more is in milliseconds."""
        return {"name": "hookit", "type": "command", "command": command, "timeout": TIMEOUT_SECONDS * 1000}

    def obstacles(self, place: StartingPlace, *, managed: bool) -> Iterator[Finding]:
        files = [self.file(managed=False), place.cwd / ".qwen/settings.json", self.file(managed=True)]
        if (path := deciding_file(files, "disableAllHooks")) and setting(path, "disableAllHooks"):
            yield switched_off(path, '"disableAllHooks": true')
        if path := deciding_file(files, "tools", "executionSandbox"):
            yield switched_off(path, "tools.executionSandbox")
        in_project = {each.name: each.value for each in self.host.project_variables(place.cwd, os.environ)}
        for variable in _VARIABLES_WITHOUT_HOOKS:
            if is_on(os.environ.get(variable, in_project.get(variable))):
                yield Finding("enabled", "problem", f"{variable} is set, so no Hook runs. Unset it.")


REGISTRATION = Qwen()
