"""OpenCode's plugin."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from hookit_actors import HookitError
from hookit_actors.hosts.agents._common.settings_files import folder_in
from hookit_actors.hosts.agents._opencode.host import HOST
from hookit_actors.hosts.agents._setup.changes import CannotEdit, FileChange, own_file, read_file
from hookit_actors.hosts.agents._setup.command import client_command, hook_command
from hookit_actors.hosts.agents._setup.probe import probe
from hookit_actors.hosts.agents._setup.registration import Finding, Registration, StartingPlace

_TEMPLATE = Path(__file__).with_name("plugin.js")
_MARK = "// Written by `hookit setup`"
# The SHA-256 of each earlier release's template. Those plugins still guard.
_EARLIER_TEMPLATES = ("bf0502c9b3a2da446b01f553471f3cce272ed71b5a49dfb125c0f4f39d0af0bb",)
_COMMANDS = re.compile(r"^const COMMANDS = (\{.*?^\});$", re.MULTILINE | re.DOTALL)


class OpenCode(Registration):
    host = HOST
    name = host.name
    protected_files = (
        "~/.config/opencode/plugins/hookit.js",
        "~/.config/opencode/opencode.json",
        "opencode.json",
        "opencode.jsonc",
        ".opencode/plugins/any.js",
    )

    def folder(self) -> Path:
        return folder_in("XDG_CONFIG_HOME", "~/.config") / "opencode"

    def change(self, *, managed: bool, remove: bool) -> FileChange:
        if managed:
            raise HookitError("OpenCode has no managed hooks. Each user runs `hookit setup opencode`.")
        commands = {
            event: hook_command(self.name, event, native_event=event, managed=False) for event in self.host.events
        }
        return own_file(self._file(), None if remove else _plugin(json.dumps(commands, indent=2)), mark=_MARK)

    def describe(self, *, managed: bool) -> list[str]:
        return [f"a plugin that runs: {client_command(self.name, 'EVENT')}"]

    def examine(self, place: StartingPlace) -> Iterator[Finding]:
        path = self._file()
        try:
            text = read_file(path)
        except CannotEdit:
            text = ""
        if text is None:
            yield self.unregistered(f"There is no {path}.")
            return
        # OpenCode goes on without a plugin that is broken.
        commands = _COMMANDS.search(text)
        is_current = commands and text == _plugin(commands[1])
        is_earlier = commands and _template_digest(text, commands[1]) in _EARLIER_TEMPLATES
        if not (commands and (is_current or is_earlier) and (command := _tool_call_command(commands[1]))):
            yield self.unregistered(f"{path} has been edited, or is from another version.")
            return
        yield Finding("registered", "ok", f"Registered in {path}")
        if is_earlier:
            yield Finding("registered", "note", "It is from an earlier release. `hookit setup opencode` renews it.")
        if os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
            yield Finding("enabled", "problem", "OPENCODE_PURE is set, so no plugin is loaded. Unset it.")
        yield self.missing_launcher(command) or probe(self.host, command, place.cwd)

    def _file(self) -> Path:
        return self.folder() / "plugins" / "hookit.js"


def _plugin(commands: str) -> str:
    return _TEMPLATE.read_text(encoding="utf-8").replace("__COMMANDS__", commands)


def _template_digest(plugin: str, commands: str) -> str:
    return hashlib.sha256(plugin.replace(commands, "__COMMANDS__").encode()).hexdigest()


def _tool_call_command(commands: str) -> str | None:
    try:
        return str(json.loads(commands)["tool_call"])
    except (ValueError, KeyError):
        return None


REGISTRATION = OpenCode()
