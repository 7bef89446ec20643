"""Grok CLI's hooks. It reads every file in a folder, so we have one of our own."""

import contextlib
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.settings_files import folder_in
from hookit_actors.hosts.agents._grok.host import HOST
from hookit_actors.hosts.agents._setup.command import TIMEOUT_SECONDS
from hookit_actors.hosts.agents._setup.registration import Finding, StartingPlace, system_path
from hookit_actors.hosts.agents._setup.settings import JsonSettings, is_strict_json, switched_off

_POLICY_FILES = ("requirements.toml", "managed_config.toml")
_ONLY_MANAGED = ("allow_managed_hooks_only", "allowManagedHooksOnly")
_OUR_HOOK = re.compile(r"^\s*global/hookit:", re.MULTILINE)


class Grok(JsonSettings):
    host = HOST
    name = host.name
    has_managed_settings = False
    protected_files = (
        "~/.grok/hooks/hookit.json",
        "~/.grok/disabled-hooks",
        "~/.grok/config.toml",
        "~/.grok/managed_config.toml",
        "~/.grok/requirements.toml",
        ".grok/hooks/any.json",
        "/etc/grok/requirements.toml",
    )

    def folder(self) -> Path:
        return folder_in("GROK_HOME", "~/.grok")

    def file(self, *, managed: bool) -> Path:
        return self.folder() / "hooks/hookit.json"

    def handler(self, command: str, event: str) -> Json:
        return {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}

    def why_skipped(self, text: str) -> str | None:
        if is_strict_json(text):
            return None
        return "has comments, trailing commas or a byte-order mark, for which Grok CLI skips the whole file"

    def obstacles(self, place: StartingPlace, *, managed: bool) -> Iterator[Finding]:
        disabled = self.folder() / "disabled-hooks"
        if _OUR_HOOK.search(_text(disabled)):
            yield switched_off(disabled, "entries of ours")
        for path in (folder / name for folder in (self.folder(), system_path("grok")) for name in _POLICY_FILES):
            with contextlib.suppress(tomllib.TOMLDecodeError):
                policy = tomllib.loads(_text(path))
                if any(policy.get(name, False) is not False for name in _ONLY_MANAGED):
                    yield Finding("enabled", "problem", f"{path} allows only managed hooks, so no Hook runs.")


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


REGISTRATION = Grok()
