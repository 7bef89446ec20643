"""Reading a call to a tool that no table lists, by what its name and its fields look like.

Hooks see a `bash` for each command in it, and a `read`, a `write` or a `delete` for each path.
"""

import re
import shlex
from collections.abc import Callable, Collection, Iterator
from typing import Any

import attrs

from hookit_actors._operations.patches import read_patch
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.host import AgentRequest
from hookit_actors.hosts.agents._common.tools import Part, PatchTool, Tool

# Each of these is held against one word of a name. `targetFile` and `target_file` both have `target` and `file`.
_COMMAND_WORDS = {"command", "commands", "cmd", "commandline", "script", "argv"}
_SHELL_WORDS = {"bash", "sh", "shell", "terminal", "exec"}
_SHELL_INPUT_WORDS = {"input", "code", "text"}  # These hold a command in a tool that is named like a shell.
_PATH_WORDS = {"path", "paths", "file", "files", "filepath", "filename", "dir", "directory", "folder"}
_NEW_TEXT_WORDS = {"content", "contents", "text", "code", "new", "replacement"}
_PROSE_WORDS = {"old", "pattern", "query", "prompt", "description", "explanation", "message", *_NEW_TEXT_WORDS}
_TOOLS_BY_VERB = {
    "delete": {"delete", "remove", "rm", "unlink"},
    "write": {"write", "create", "edit", "replace", "insert", "patch", "append", "save", "update", "move", "rename"},
    "grep": {"grep", "search"},
    "read": {"read", "view", "open", "get", "cat", "show", "fetch"},
    "ls": {"ls", "list", "glob", "find"},
}
_FOLDER_FIELDS = ("cwd", "workdir", "working_dir", "working_directory", "workingDirectory", "directory", "dir_path")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PATH = re.compile(r"(?:[~.]?/|file:/|\.[\w.]|[\w.-]+/)\S*")


@attrs.frozen
class _GuessedTool(Tool):
    def parts(self, arguments: Any) -> list[Part]:
        fields = [(_words(name), text) for name, text in _texts(arguments) if name != self.cwd_field]
        if any(text.lstrip().startswith("*** Begin Patch") and read_patch(text) for _, text in fields):
            return PatchTool().parts(arguments)
        command_words = _COMMAND_WORDS | (_SHELL_INPUT_WORDS if _words(self.name) & _SHELL_WORDS else set())
        commands = [text for words, text in fields if words & command_words and not words & _PATH_WORDS]
        paths = [text for words, text in fields if text not in commands and _is_path(words, text)]
        new_text = "\n".join(text for words, text in fields if words & _NEW_TEXT_WORDS and text not in paths)
        parts = [Part("bash", {"command": command}) for command in commands]
        for name in self._file_tools(has_new_text=bool(new_text)):
            content = {"content": new_text} if name == "write" else {}
            parts += [Part(name, {"path": path, **content}) for path in dict.fromkeys(paths)]
        as_given = super().parts(arguments)
        return [*parts, *as_given] if not parts or "url" in arguments else parts

    def rewritten(self, arguments: Json, new_input: Json) -> Json | None:
        return super().rewritten(arguments, new_input) if self.parts(arguments)[0].tool_name == self.name else None

    def _file_tools(self, *, has_new_text: bool) -> list[str]:
        """A tool whose name does not say what it does to a file is taken to read it and to write it."""
        words = _words(self.name)
        named = next((name for name, verbs in _TOOLS_BY_VERB.items() if words & verbs), None)
        if named:
            return [named]
        return ["write"] if has_new_text else ["read", "write"]


def guessed_tool(name: str, arguments: Any) -> Tool:
    has_command = isinstance(arguments, dict) and any(_words(field) & _COMMAND_WORDS for field in arguments)
    cwd_field = next((field for field in _FOLDER_FIELDS if has_command and field in arguments), None)
    return _GuessedTool(name, needs_subject=False, cwd_field=cwd_field)


def guessing_all_but(*listed: Collection[str]) -> Callable[[AgentRequest], Tool | None]:
    """Return a `find_tool` for an agent that may have tools that its tables lack."""

    def find_tool(request: AgentRequest) -> Tool | None:
        name = request.payload["tool_name"]
        if name.startswith("mcp__") or any(name in names for names in listed):
            return None
        return guessed_tool(name, request.payload["tool_input"])

    return find_tool


def _texts(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Yield each text at any depth, with the name of its field. The words of one command are joined."""
    if isinstance(value, dict):
        for field, member in _with_arguments_joined(value).items():
            yield from _texts(member, field)
    elif name in ("command", "cmd", "argv") and _is_word_list(value):
        yield name, shlex.join(value)
    elif isinstance(value, list):
        for member in value:
            yield from _texts(member, name)
    elif isinstance(value, str) and value:
        yield name, value


def _with_arguments_joined(fields: Json) -> Json:
    """`{"command": "git", "args": ["push"]}` is one command."""
    program = next((name for name in ("command", "cmd") if isinstance(fields.get(name), str)), None)
    arguments = next((name for name in ("args", "arguments") if _is_word_list(fields.get(name))), None)
    if program is None or arguments is None:
        return fields
    others = {name: value for name, value in fields.items() if name != arguments}
    return others | {program: f"{fields[program]} {shlex.join(fields[arguments])}"}


def _is_word_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(word, str) for word in value)


def _words(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name)}


def _is_path(words: set[str], text: str) -> bool:
    if words & _PATH_WORDS and not words & (_PROSE_WORDS - {"new", "old"}):
        return "\n" not in text
    return not words & _PROSE_WORDS and _PATH.fullmatch(text) is not None
