"""The command hooks and the permission rules of one Claude Code settings file, as entries."""

import json
import re
import shlex
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from hookit_actors import CatalogError
from hookit_actors._catalog.entries import read_entry
from hookit_actors._catalog.files import read_regular_file
from hookit_actors._catalog.parsing import duplicate_keys, parse
from hookit_actors._cli.checks.bashisms import bashisms, parsed
from hookit_actors._cli.checks.protocol import with_named_files
from hookit_actors._cli.importing.rules import (
    CannotImport,
    Fields,
    rule_fields,
    selected,
    tool_patterns,
    tools_left_out,
)
from hookit_actors._model import claude_names as names
from hookit_actors._model.codec import kind_of
from hookit_actors._model.jsonvalue import freeze
from hookit_actors._model.text import cut, printable
from hookit_actors.hosts.agents._setup.command import event_of

_ELSEWHERE = {"host": "^(?!claude$)"}  # Claude Code goes on running its own hooks.
_DEFAULT_TIMEOUT_SECONDS = 600  # Claude Code's
_MAX_TIMEOUT_SECONDS = 3600
_TOOL_EVENTS = ("tool_call", "tool_result")
_THEN = {"deny": "block", "ask": "ask"}
_CHANGES = {"tool_call": ("input", "updatedInput"), "tool_result": ("result", "updated(MCP)?ToolOutput")}
_SCRIPT = re.compile(r"([\w-]+)\.(?:sh|bash|py|[cm]?js|ts|rb|pl)\b")
_OTHER_SETTINGS = {
    ("permissions", "allow"): "Hooks never skip an agent's own prompts",
    ("permissions", "additionalDirectories"): 'list them under "roots" in hookit.json',
    ("env",): "a Hook's commands get the environment of the agent that runs",
}
_NAME_WORDS = 6
_CHECKSUM_DIGITS = 6
_SHOWN_CHARACTERS = 60


class Import:
    """Reads the file. Raises CatalogError if it is broken, or its hooks and rules are not where they belong."""

    def __init__(self, file: Path, project: Path) -> None:
        self.entries: dict[str, Fields] = {}
        self.left_out: list[str] = []
        """A line for each thing that was not carried over, with the reason."""

        self._file = file
        self._project = project
        settings = parse(read_regular_file(file).rstrip() or "{}", str(file))
        if duplicate := next(duplicate_keys(settings), None):
            raise CatalogError(f"{printable(file)}: {duplicate}")
        self._settings = self._expect(settings, dict, "the file")
        self._add_hooks()
        self._add_rules()
        for keys, reason in _OTHER_SETTINGS.items():
            if self._setting(*keys):
                self.left_out.append(f"{'.'.join(keys)}: {reason}")

    def _add_hooks(self) -> None:
        for event, matcher, handler in self._handlers():
            command = str(handler.get("command", handler.get("type")))
            if event_of(command, "claude"):  # `hookit setup` wrote it.
                continue
            script = _SCRIPT.search(command)
            name = f"{re.sub('(?<=[a-z])(?=[A-Z])', '-', event)} {script[1] if script else command}"
            title = f"{event} hook {_short(command)}"
            is_added = self._add(name, title, partial(self._hook, event, matcher, handler))
            if is_added and names.EVENTS[event] in _TOOL_EVENTS and (tools := tools_left_out(matcher)):
                self.left_out.append(f"{title}, for {', '.join(tools)}: only Claude Code has that")

    def _add_rules(self) -> None:
        for kind in _THEN:
            for rule in self._expect(self._setting("permissions", kind) or [], list, f"permissions.{kind}"):
                self._expect(rule, str, f"a rule of permissions.{kind}")
                self._add(f"{kind} {rule}", f"{kind} rule {rule}", partial(self._rule, kind, rule))

    def _add(self, name: str, title: str, make_fields: Callable[[], Fields]) -> bool:
        """Return whether it could be carried over."""
        try:
            entry = {"description": f"Claude Code's {title}", **make_fields()}
            problems = read_entry("local/imported", freeze(entry))
            if isinstance(problems, list):
                raise CannotImport("; ".join(problems))
        except CannotImport as error:
            self.left_out.append(f"{title}: {error}")
            return False
        words = re.findall(r"[a-z0-9]+", name.lower())[:_NAME_WORDS]
        # An entry replaces any other of its name, even in the global file, so only equal ones may share a name.
        checksum = f"{zlib.crc32(json.dumps(entry).encode()):08x}"[:_CHECKSUM_DIGITS]
        self.entries["-".join([*words, checksum])] = entry
        return True

    def _rule(self, kind: str, rule: str) -> Fields:
        return {**rule_fields(rule, self._root()), "then": _THEN[kind]}

    def _hook(self, claude_event: str, matcher: str, handler: Fields) -> Fields:
        if self._settings.get("disableAllHooks"):
            raise CannotImport("disableAllHooks switches it off")
        event = names.EVENTS[claude_event]
        shell = _shell(handler)
        fields: Fields = {"event": event, "where": _ELSEWHERE}
        if "if" in handler:
            fields |= rule_fields(str(handler["if"]), self._root())
        if narrowing := _matcher_filter(event, matcher):
            fields["filter"] = narrowing | fields.get("filter", {})
        if event == "tool_result":
            fields["when"] = f'test "$PI_TOOL_IS_ERROR" = {json.dumps(claude_event == names.FAILED_RESULT)}'
        fields |= {"protocol": "claude", "shell": shell, "timeout": _timeout(handler)}
        output, key = _CHANGES.get(event, ("", ""))
        if output and re.search(key, with_named_files(shell, str(self._project))):
            fields["output"] = output
        elif event == "tool_result":  # In Claude Code such a hook adds its words to the result, and withholds nothing.
            fields["onFail"] = "warn"
        return fields | {"default": True}

    def _handlers(self) -> Iterator[tuple[str, str, Fields]]:
        for event, groups in self._expect(self._setting("hooks") or {}, dict, "hooks").items():
            if event not in names.EVENTS:
                self.left_out.append(f"hooks.{event}: hookit has no such Event")
                continue
            for group in self._expect(groups, list, f"hooks.{event}"):
                self._expect(group, dict, f"an entry of hooks.{event}")
                matcher = self._expect(group.get("matcher") or "", str, f"a matcher of hooks.{event}")
                for handler in self._expect(group.get("hooks"), list, f'"hooks" in an entry of hooks.{event}'):
                    yield event, matcher, self._expect(handler, dict, f"a hook of hooks.{event}")

    def _root(self) -> str:
        """Where a rule's `/path` starts: at the project, or beside any other settings file."""
        folder = self._file.absolute().parent
        if folder == Path.home() / ".claude":
            return "~/.claude"
        return "." if folder.name == ".claude" else str(folder)

    def _setting(self, *keys: str) -> Any:
        value = self._settings
        for parent in keys[:-1]:
            value = self._expect(value.get(parent) or {}, dict, parent)
        return value.get(keys[-1])

    def _expect(self, value: Any, kind: type, what: str) -> Any:
        if not isinstance(value, kind):
            raise CatalogError(printable(f"{self._file}: {what} must be {kind_of(kind())}, not {kind_of(value)}"))
        return value


def _shell(handler: Fields) -> str:
    command = handler.get("command")
    if handler.get("type") != "command":
        raise CannotImport("only hooks of the type command are carried over")
    if not isinstance(command, str):
        raise CannotImport('it has no "command"')
    if handler.get("async") or handler.get("asyncRewake"):
        raise CannotImport("it runs in the background, and a Hook would make the agent wait")
    if isinstance(arguments := handler.get("args"), list):  # Claude Code runs these with no shell.
        variable = f"${{{names.PROJECT_VARIABLE}}}"
        words = [str(word).split(variable) for word in (command, *arguments)]
        command = " ".join(f'"{variable}"'.join(part and shlex.quote(part) for part in word) or "''" for word in words)
    elif handler.get("shell") == "bash" or ("shell" not in handler and bashisms(parsed(command))):
        command = f"bash -c {shlex.quote(command)}"
    elif "shell" in handler:
        raise CannotImport(f"it needs the shell {handler['shell']}")
    if "CLAUDE_PLUGIN_" in command:
        raise CannotImport("it needs the folder of a plugin, which only Claude Code knows")
    return command


def _timeout(handler: Fields) -> Any:
    seconds = handler.get("timeout", _DEFAULT_TIMEOUT_SECONDS)
    return min(seconds, _MAX_TIMEOUT_SECONDS) if isinstance(seconds, int | float) else seconds


def _matcher_filter(event: str, matcher: str) -> Fields:
    if matcher in ("", "*", ".*"):
        return {}
    if event in _TOOL_EVENTS:
        return {"toolName": tool_patterns(matcher)}
    if reasons := names.REASONS.get(event):
        ours = dict.fromkeys(reasons.values[value] for value in selected(matcher, list(reasons.values)))
        if not ours:
            raise CannotImport(f"no other agent tells of {matcher}")
        return {"reason": f"^({'|'.join(ours)})$"}
    if event == "session_end" and not selected(matcher, ["other"]):
        raise CannotImport("no other agent tells why a session ends")
    return {}  # Claude Code ignores the matcher of any other Event.


def _short(command: str) -> str:
    return cut(" ".join(command.split()), _SHOWN_CHARACTERS)
