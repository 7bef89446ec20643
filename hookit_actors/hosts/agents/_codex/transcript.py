"""Codex's transcripts.

A call that the model makes itself is written as the model spelt it, and again as an item when it is done. A call that
the model's JavaScript makes is only written as an item. Codex gives its hooks neither form, so both are converted.
"""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.settings_files import folder_in
from hookit_actors.hosts.agents._transcripts.lines import LineReader, RecentIds
from hookit_actors.hosts.agents._transcripts.records import AgentCall

_RECORD_TYPES = ("session_meta", "turn_context", "response_item", "event_msg")
_UNSEEN_BY_HOOKS = ("exec", "wait", "write_stdin")
_NOT_THE_MODELS_COMMANDS = ("user_shell", "unified_exec_interaction")
_PATCH_COMMAND = re.compile(
    r"\s*(?:cd\s+(?P<folder>\S+)\s*&&\s*)?apply_?patch\s[^*]*(?P<patch>\*\*\* Begin Patch.*\*\*\* End Patch)", re.DOTALL
)


class _ToolUse(NamedTuple):
    """A tool's use, as Codex tells its hooks of it."""

    name: str
    arguments: Any
    folder: str | None = None


class CodexReader(LineReader):
    agent = "codex"

    def __init__(self, directory: str) -> None:
        super().__init__(directory)
        self._made_by_model = RecentIds()

    @staticmethod
    def files() -> Iterable[Path]:
        home = folder_in("CODEX_HOME", "~/.codex")
        yield from home.glob("sessions/**/rollout-*.jsonl")
        yield from home.glob("archived_sessions/**/rollout-*.jsonl")

    @staticmethod
    def recognises(record: Json) -> bool:
        return "payload" in record and record.get("type") in _RECORD_TYPES

    @staticmethod
    def directory_in(record: Json, file: Path) -> object:
        return _new_directory(record)

    def calls(self, record: Json) -> Iterator[AgentCall]:
        self.directory = _new_directory(record) or self.directory
        payload = record.get("payload", {})
        if payload.get("type") in ("function_call", "custom_tool_call"):
            id = payload["call_id"]
            self._made_by_model.add(id)
            uses = _uses_in_call(payload)
        elif payload.get("type") == "item_completed" and payload["item"].get("id") not in self._made_by_model:
            id = payload["item"].get("id")
            uses = _uses_in_item(payload["item"])
        else:
            return
        for use in uses:
            yield AgentCall(
                name=use.name,
                arguments=use.arguments,
                id=id,
                time=record.get("timestamp"),
                directory=self.directory,
                cwd=use.folder,
            )


def _new_directory(record: Json) -> str | None:
    match record:
        case {"type": "session_meta" | "turn_context", "payload": {"cwd": str(cwd)}}:
            return cwd
    return None


def _uses_in_call(call: Json) -> Iterator[_ToolUse]:
    namespace = call.get("namespace") or ""
    if namespace.startswith("mcp__"):
        namespace = namespace.removesuffix("__") + "__"
    name = namespace + call["name"]
    if name in _UNSEEN_BY_HOOKS:
        return
    arguments = call["input"] if call["type"] == "custom_tool_call" else json.loads(call["arguments"] or "{}")
    if name == "exec_command":
        yield from _command(arguments["cmd"], arguments.get("workdir"))
    elif name in ("shell", "shell_command"):
        yield from _command(arguments["command"], arguments.get("workdir"))
    else:
        yield _ToolUse(name, arguments)


def _uses_in_item(item: Json) -> Iterator[_ToolUse]:
    match item["type"]:
        case "CommandExecution" if item.get("source") not in _NOT_THE_MODELS_COMMANDS:
            yield from _command(item["command"], _path(item.get("cwd") or ""))
        case "FileChange":
            yield _ToolUse("apply_patch", "".join(_section(path, change) for path, change in item["changes"].items()))
        case "McpToolCall":
            yield _ToolUse(f"mcp__{item['server']}__{item['tool']}", item.get("arguments") or {})
        case "ImageView":
            yield _ToolUse("view_image", {"path": _path(item["path"])})


def _command(command: str | list[str], folder: str | None) -> Iterator[_ToolUse]:
    """Codex carries out a command that only applies a patch by itself, and tells its hooks of both."""
    script = command if isinstance(command, str) else _script_in(command)
    yield _ToolUse("Bash", {"command": script}, folder)
    if found := _PATCH_COMMAND.match(script):
        yield _ToolUse("apply_patch", found["patch"], os.path.join(folder or "", (found["folder"] or "").strip("'\"")))


def _script_in(words: list[str]) -> str:
    is_shell = len(words) == 3 and words[1] in ("-c", "-lc")
    return words[2] if is_shell else shlex.join(words)


def _path(path_or_url: str) -> str:
    return unquote(path_or_url.removeprefix("file://")) if path_or_url.startswith("file://") else path_or_url


def _section(path: str, change: Json) -> str:
    """The part of a patch that makes this change."""
    if change["type"] == "delete":
        return f"*** Delete File: {path}\n"
    if change["type"] == "add":
        lines = change["content"].removesuffix("\n").split("\n") if change["content"] else []
        return f"*** Add File: {path}\n" + "".join(f"+{line}\n" for line in lines)
    move = f"*** Move to: {change['move_path']}\n" if change.get("move_path") else ""
    diff = change["unified_diff"].removesuffix("\n")
    return f"*** Update File: {path}\n{move}{diff}\n"


READER = CodexReader
