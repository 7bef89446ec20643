"""Agents whose hooks are listed in a JSON file, under `hooks` and the Event's name."""

import abc
import copy
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from hookit_actors import CatalogError, HookitError
from hookit_actors._catalog import json_text
from hookit_actors._catalog.parsing import duplicate_keys, parse
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.host import OPTIONAL_EVENTS, Host
from hookit_actors.hosts.agents._common.settings_files import member, read_settings
from hookit_actors.hosts.agents._setup.changes import CannotEdit, FileChange, read_file
from hookit_actors.hosts.agents._setup.command import TIMEOUT_SECONDS, client_command, event_of, hook_command
from hookit_actors.hosts.agents._setup.probe import probe
from hookit_actors.hosts.agents._setup.registration import Finding, Registration, StartingPlace

_BYTE_ORDER_MARK = "\ufeff"
_NO_FILE = "{}\n\n"  # By the blank line, `--remove` tells a file that we made from an empty one of the user's.
_IN_A_BLANK_FILE = "{}\n\n\n"  # Likewise for a file that held no JSON at all.
_TIMEOUTS = ("timeout", "timeoutSec")
_NARROWING = ("if", "once", "async", "asyncRewake")


class JsonSettings(Registration):
    host: ClassVar[Host]
    has_managed_settings = True

    @abc.abstractmethod
    def file(self, *, managed: bool) -> Path: ...

    @abc.abstractmethod
    def handler(self, command: str, event: str) -> Json:
        """The agent's description of a command that it is to run."""

    @abc.abstractmethod
    def obstacles(self, place: StartingPlace, *, managed: bool) -> Iterator[Finding]:
        """What would keep the agent from running the registered commands there."""

    def source(self, *, managed: bool) -> Path:
        """The file that the agent really reads. Device management may put another in the place of `file`."""
        return self.file(managed=managed)

    def why_skipped(self, text: str) -> str | None:
        """Why the agent would go on without a file of ours that has this text, though we can read it."""
        return None

    def entry(self, native_event: str, *, managed: bool) -> Json:
        """What goes in the list of this Event."""
        event = self.host.events[native_event]
        command = hook_command(self.name, event, native_event=native_event, managed=managed)
        return {"hooks": [self.handler(command, event)]}

    def added(self, settings: Json, *, managed: bool) -> Json:
        """The settings with our entries. An entry keeps its place in its list, which an agent's trust may go by."""
        new = copy.deepcopy(settings)
        hooks = new.setdefault("hooks", {})
        for native_event in self.host.events:
            entries = hooks.get(native_event, [])
            places = (index for index, entry in enumerate(entries) if self._without_ours(entry) is None)
            place = next(places, len(entries))
            hooks[native_event] = self._others(entries)
            hooks[native_event].insert(place, self.entry(native_event, managed=managed))
        return new

    def removed(self, settings: Json, *, managed: bool) -> Json:
        """The settings without our entries, and without the lists and objects that only held those."""
        new = copy.deepcopy(settings)
        hooks = new.get("hooks", {})
        for native_event in self.host.events:
            if hooks.get(native_event):
                hooks[native_event] = self._others(hooks[native_event])
                if not hooks[native_event]:
                    del hooks[native_event]
        if not hooks and settings.get("hooks"):
            del new["hooks"]
        return new

    def change(self, *, managed: bool, remove: bool) -> FileChange:
        if managed and not self.has_managed_settings:
            raise HookitError(f"there is no managed set-up for it. Each user runs `hookit setup {self.name}`.")
        path = self.file(managed=managed)
        by_hand = None if remove else json.dumps(self.added({}, managed=managed), indent=2)
        try:
            before = read_file(path)
            change = FileChange(path, before, self._edited(path, before, managed=managed, remove=remove))
            change.check_writable()
        except CannotEdit as error:
            error.by_hand = by_hand
            raise
        return change

    def describe(self, *, managed: bool) -> list[str]:
        return [f"a hook at {', '.join(self.host.events)}", f"each of which runs: {client_command(self.name, 'EVENT')}"]

    def examine(self, place: StartingPlace) -> Iterator[Finding]:
        for managed in (True, False) if self.has_managed_settings else (False,):
            path = self.source(managed=managed)
            try:
                commands = self.registered(managed=managed)
            except CatalogError as error:
                yield Finding("registered", "problem", f"{error}. Mend that file.")
                return
            if commands:
                break
        else:
            yield self.unregistered(f"Not registered in {path}.")
            if (profile := self.source(managed=True)) != self.file(managed=True):
                message = f"{profile} takes the place of {self.file(managed=True)}, so managed entries belong in it."
                yield Finding("registered", "note", message)
            return
        missing = {native: event for native, event in self.host.events.items() if native not in commands}
        remedy = f"Run `hookit setup {self.name}{' --managed' if managed else ''}`."
        if set(missing.values()) - OPTIONAL_EVENTS:
            message = f"{path} has no sound entry of ours for {', '.join(missing)}."
            yield Finding("registered", "problem", f"{message} {remedy}")
            return
        is_our_file = path == self.file(managed=managed)
        if is_our_file and (why := self.why_skipped(path.read_bytes().decode(errors="replace"))):
            yield Finding("registered", "problem", f"{path} {why}. Mend that file.")
            return
        yield Finding("registered", "ok", f"Registered in {path}")
        if missing:
            yield Finding("registered", "note", f"Hooks on {', '.join(missing.values())} do not run yet. {remedy}")
        if managed and self._is_registered_by_user():
            message = f"Also in {self.file(managed=False)}, so a call may be judged twice."
            yield Finding("registered", "note", f"{message} Run `hookit setup {self.name} --remove`.")
        obstacles = list(self.obstacles(place, managed=managed))
        yield from obstacles
        if not any(finding.check == "enabled" for finding in obstacles):
            yield Finding("enabled", "ok", "No setting switches hooks off here")
        before_tool = next(native for native, event in self.host.events.items() if event == "tool_call")
        yield self.missing_launcher(commands[before_tool]) or probe(self.host, commands[before_tool], place.cwd)

    def read(self, *, managed: bool) -> Json:
        return read_settings(self.source(managed=managed))

    def registered(self, *, managed: bool) -> dict[str, str]:
        """Our command for each Event that has one for every tool. Raises CatalogError if the file is broken."""
        hooks = self.read(managed=managed).get("hooks")
        commands = {}
        for native_event, event in self.host.events.items():
            entries = member(hooks, native_event)
            for entry in entries if isinstance(entries, list) else []:
                for handler in _handlers(entry) if member(entry, "matcher") in (None, "", "*") else []:
                    if event_of(_command(handler), self.name) == event and self._is_sound(handler, event):
                        commands[native_event] = _command(handler)
        return commands

    def _is_sound(self, handler: Json, event: str) -> bool:
        """Whether the agent runs it for every call, and waits. Some let a call pass when its hook times out."""
        wanted = self.handler("", event)
        timeouts = [(handler.get(name), wanted[name]) for name in _TIMEOUTS if name in wanted]
        waits = all(isinstance(given, int | float) and given >= least for given, least in timeouts)
        return waits and handler.get("type") == wanted["type"] and not any(map(handler.get, _NARROWING))

    def _is_registered_by_user(self) -> bool:
        try:
            return bool(self.registered(managed=False))
        except CatalogError:
            return False

    def _edited(self, path: Path, text: str | None, *, managed: bool, remove: bool) -> str | None:
        source = _NO_FILE if text is None else text
        if _is_blank(source):
            source += _IN_A_BLANK_FILE
        settings = self._editable(path, source)
        new = self.removed(settings, managed=managed) if remove else self.added(settings, managed=managed)
        if not remove and (why := self.why_skipped(source)):
            raise CannotEdit(path, why)
        if new == settings:
            return text
        if not is_strict_json(source.removeprefix(_BYTE_ORDER_MARK)):
            raise CannotEdit(path, "has comments or trailing commas, which an edit could spoil")
        if remove:
            new = json_text.with_empty_ones(source, new)
        edited = json_text.edited(source, new, mark_filled=True)
        if _is_blank(blank := edited.removesuffix(_IN_A_BLANK_FILE)):
            return blank
        return None if edited == _NO_FILE and not path.is_symlink() else edited

    def _editable(self, path: Path, text: str) -> Json:
        try:
            settings = parse(text.removeprefix(_BYTE_ORDER_MARK), "is not valid JSON")
        except CatalogError as error:
            raise CannotEdit(path, str(error).rstrip(".")) from None
        if duplicate := next(duplicate_keys(settings), None):
            raise CannotEdit(path, f"is ambiguous ({duplicate})")
        hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
        if not isinstance(hooks, dict) or not all(isinstance(hooks.get(name, []), list) for name in self.host.events):
            raise CannotEdit(path, f"does not have the shape of {self.title}'s settings")
        plain: Json = json.loads(json.dumps(settings))
        return plain

    def _others(self, entries: list[Any]) -> list[Any]:
        remains = map(self._without_ours, entries)
        return [entry for entry in remains if entry is not None]

    def _without_ours(self, entry: Any) -> Any:
        """None if nothing is left. The user may have put a command of their own beside ours."""
        handlers = _handlers(entry)
        others = [handler for handler in handlers if not event_of(_command(handler), self.name)]
        if len(others) == len(handlers):
            return entry
        return {**entry, "hooks": others} if others else None


def strict_handler(command: str, event: str) -> Json:
    """Return a handler for an agent that can itself fail closed when the command fails."""
    handler: Json = {"type": "command", "command": command}
    if event != "session_end":  # The server answers that one at once, and an agent may object to a long wait there.
        handler["timeout"] = TIMEOUT_SECONDS
    if event in ("tool_call", "tool_result", "user_prompt"):
        handler["onFailure"] = "block"
    return handler


def _is_blank(text: str) -> bool:
    return not text.removeprefix(_BYTE_ORDER_MARK).strip()


def _handlers(entry: Any) -> list[Any]:
    """Some agents list handlers as they are, and others in groups."""
    group = member(entry, "hooks")
    return group if isinstance(group, list) else [entry]


def _command(handler: Any) -> Any:
    return member(handler, "command") or member(handler, "bash")


def is_strict_json(text: str) -> bool:
    """False if it has comments, trailing commas or a byte-order mark."""
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def switched_off(path: Path, what: str) -> Finding:
    return Finding("enabled", "problem", f"{path} has {what}, so no Hook runs. Take that out.")
