"""Codex's hooks, and its trust in them."""

import base64
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

from hookit_actors import CatalogError, HookitError
from hookit_actors._catalog.files import is_missing, read_regular_file
from hookit_actors.hosts.agents._codex import requirements
from hookit_actors.hosts.agents._codex.app_server import CodexServer, codex_server
from hookit_actors.hosts.agents._codex.host import HOST
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.host import OPTIONAL_EVENTS
from hookit_actors.hosts.agents._common.settings_files import folder_in, mdm_profile, member, setting
from hookit_actors.hosts.agents._setup.changes import FileChange, keeping_owner
from hookit_actors.hosts.agents._setup.command import event_of
from hookit_actors.hosts.agents._setup.doctor import only_managed_hooks
from hookit_actors.hosts.agents._setup.registration import Finding, StartingPlace, system_path
from hookit_actors.hosts.agents._setup.settings import JsonSettings, strict_handler, switched_off

_BY_HAND = "Start Codex, open /hooks and trust the hookit entries."


class Codex(JsonSettings):
    host = HOST
    name = host.name
    protected_files = (
        "~/.codex/hooks.json",
        "~/.codex/config.toml",
        ".codex/hooks.json",
        ".codex/config.toml",
        "/etc/codex/requirements.toml",
    )

    def folder(self) -> Path:
        return folder_in("CODEX_HOME", "~/.codex")

    def file(self, *, managed: bool) -> Path:
        return system_path("codex/requirements.toml") if managed else self.folder() / "hooks.json"

    def handler(self, command: str, event: str) -> Json:
        whole_context = {"additionalContextLimit": 0} if event == "tool_result" else {}  # It carries a long result.
        return strict_handler(command, event) | whole_context

    def source(self, *, managed: bool) -> Path:
        """Device management can hand Codex the text of its managed file."""
        profile = _profile() if managed else None
        return profile if profile and "hooks" in _read_toml(profile) else self.file(managed=managed)

    def read(self, *, managed: bool) -> Json:
        return _read_toml(self.source(managed=True)) if managed else super().read(managed=False)

    def change(self, *, managed: bool, remove: bool) -> FileChange:
        if not managed:
            return super().change(managed=False, remove=remove)
        entries = None if remove else {event: self.entry(event, managed=True) for event in self.host.events}
        return requirements.change(self.file(managed=True), entries)

    def describe(self, *, managed: bool) -> list[str]:
        trust = f"Codex's trust in them, in {self.folder() / 'config.toml'}"
        return [*super().describe(managed=managed), "features.hooks, unless the file has its own" if managed else trust]

    def apply(self, change: FileChange, *, managed: bool, remove: bool) -> Sequence[str]:
        if managed or (remove and not change.alters):  # Managed hooks need no trust.
            return super().apply(change, managed=managed, remove=remove)
        before = self._users_hooks_before(change)
        super().apply(change, managed=managed, remove=remove)
        try:
            with keeping_owner(self.folder() / "config.toml"), codex_server() as server:
                states = self._states_after(before, server)
                server.write_states(states)
                problems = (
                    [] if remove else [each for each in self._trust(server, self.folder()) if each.status != "ok"]
                )
        except HookitError as error:
            if remove:
                return [f"Codex may ask you to trust your other hooks again, since {error}."]
            raise HookitError(f"Codex will skip the hooks until it trusts them, and {error}. {_BY_HAND}") from None
        if problems:
            raise HookitError(problems[0].message)
        return ["Codex trusts the hooks."] if states and not remove else []

    def obstacles(self, place: StartingPlace, *, managed: bool) -> Iterator[Finding]:
        try:
            with codex_server() as server:
                findings = list(self._trust(server, place.cwd))
        except HookitError as error:
            findings = [Finding("trusted", "problem", f"Codex cannot be asked whether it trusts the hooks: {error}.")]
        yield from findings

    def _is_ours(self, hook: Json) -> bool:
        return event_of(hook.get("command"), self.name) is not None

    def _users_hooks(self, server: CodexServer) -> list[Json]:
        return [hook for hook in server.hooks(self.folder()) if hook["source"] == "user"]

    def _users_hooks_before(self, change: FileChange) -> list[Json]:
        if change.before is None or not change.alters:
            return []
        try:
            with codex_server() as server:
                return self._users_hooks(server)
        except HookitError:
            return []  # It is reported when the trust is granted.

    def _states_after(self, before: list[Json], server: CodexServer) -> dict[str, Json | None]:
        """A hook's key is its place in the file, so the user's own hooks lose their trust if ours are taken out."""
        kept = member(_read_toml(self.folder() / "config.toml"), "hooks", "state") or {}
        by_hash = {hook["currentHash"]: kept.get(hook["key"]) for hook in before}
        states: dict[str, Json | None] = {hook["key"]: None for hook in before}
        for hook in self._users_hooks(server):
            if self._is_ours(hook):
                states[hook["key"]] = {"trusted_hash": hook["currentHash"]}
            elif hook["currentHash"] in by_hash:
                states[hook["key"]] = by_hash[hook["currentHash"]]
        return {key: state for key, state in states.items() if state != kept.get(key)}

    def _trust(self, server: CodexServer, cwd: Path) -> Iterator[Finding]:
        ours = [hook for hook in server.hooks(cwd) if self._is_ours(hook)]
        running = {
            event_of(hook["command"], self.name)
            for hook in ours
            if hook["enabled"] and hook["trustStatus"] in ("trusted", "managed")
        }
        if running >= set(self.host.events.values()) - OPTIONAL_EVENTS:
            yield Finding("trusted", "ok", "Codex trusts the hooks")
        elif ours:
            message = "Codex skips hooks that it does not trust, or that are disabled. Run `hookit setup codex`."
            yield Finding("trusted", "problem", message)
        else:
            yield self._why_none_run(cwd)

    def _why_none_run(self, cwd: Path) -> Finding:
        files = [folder / ".codex/config.toml" for folder in (cwd, *cwd.parents)]
        for path in filter(None, (*files, self.folder() / "config.toml", self.file(managed=True), _profile())):
            if _read_toml(path).get("allow_managed_hooks_only"):
                return only_managed_hooks(path)
            if member(_read_toml(path), "features", "hooks") is False:
                return switched_off(path, "`hooks = false` under [features]")
        message = f"Codex does not load {self.file(managed=False)}. Start Codex, and see what it says of that file."
        return Finding("enabled", "problem", message)


def _profile() -> Path | None:
    return mdm_profile("com.openai.codex")


def _read_toml(path: Path) -> Json:
    try:
        if path.suffix == ".plist":
            return tomllib.loads(base64.b64decode(setting(path, "requirements_toml_base64") or "").decode())
        return {} if is_missing(path) else tomllib.loads(read_regular_file(path))
    except (ValueError, TypeError) as error:
        raise CatalogError(f"{path}: {error}") from None


REGISTRATION = Codex()
