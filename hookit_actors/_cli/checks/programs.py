"""Programs and scripts that a Hook's commands name, and that could not be run on this machine.

Where a command may change what a name means, with `cd` or a `PATH` of its own, or first looks whether the program is
there, nothing is said.
"""

import os
import re
import shutil
from collections.abc import Iterator, Sequence

import attrs

from hookit_actors._cli.checks.bashisms import BASH_BUILTINS
from hookit_actors._model.claude_names import PROJECT_VARIABLE
from hookit_actors._model.scripts import FOLDER_VARIABLE, Scripts
from hookit_actors._model.text import quoted, suggestion
from hookit_actors._operations.bash import nodes, simple_commands, tree

_POSIX_BUILTINS = """
    . : [ alias bg break cd command continue echo eval exec exit export false fg getopts hash jobs kill local printf pwd
    read readonly return set shift test times trap true type ulimit umask unalias unset wait
"""
_BUILTINS = {*_POSIX_BUILTINS.split(), *BASH_BUILTINS}
_PROBES = ("command", "which", "type", "hash", "test", "[")
_FILE_MAKERS = ("cp", "mv", "ln", "tee", "install", "chmod", "make", "cc", "gcc", "go", "curl", "wget")
_OPERANDS_BY_WRAPPER = {"exec": 0, "command": 0, "env": 0, "nohup": 0, "nice": 0, "xargs": 0, "timeout": 1}
_SHELLS = re.compile(r"(?:ba|da|k|z)?sh|\.")
_INTERPRETERS = re.compile(rf"{_SHELLS.pattern}|python[\d.]*|node|ruby|perl|php")
_CARRIED = f"${FOLDER_VARIABLE}/"
_BYTES_READ = 64 * 1024


@attrs.frozen
class _NamedProgram:
    """A name that a command runs."""

    name: str

    interpreter: str | None = None
    """The program that reads it as a script, unless it is run by itself."""


class Programs:
    """Looks at the commands of one Hook, which run in `folder`.

    `scripts` are its parsed `when` and `shell`, and `carried` is its `scripts` field.
    """

    def __init__(self, scripts: Sequence[tree.Script], carried: Scripts, folder: str, *, published: bool) -> None:
        self._carried = carried
        self._folder = os.path.abspath(folder)
        self._published = published
        self._all_commands = [command for script in scripts for command in simple_commands(script)]
        self._variables = {"HOME": os.path.expanduser("~"), "PWD": ".", "PI_CWD": ".", FOLDER_VARIABLE: _CARRIED[:-1]}
        self._variables[PROJECT_VARIABLE] = "."

    def problems(self, script: tree.Script) -> list[str]:
        """A message for each thing in one of those scripts that cannot be run."""
        functions = {node.name for node in nodes(script) if isinstance(node, tree.Function)}
        found = []
        search_is_known = True
        folder_is_known = True
        for command in simple_commands(script):
            words = [self._text(word) for word in command.words]
            if _sets_path(command):
                search_is_known = False
            for use in _uses(words):
                if use.name in functions or self._is_provided(use.name):
                    continue
                if use.name.startswith(_CARRIED):
                    found.append(self._carried_problem(use))
                elif "/" not in use.name and use.interpreter is None:
                    found.append(_program_problem(use.name) if search_is_known else None)
                elif folder_is_known or os.path.isabs(use.name):
                    found.append(self._file_problem(use))
            if words[:1] in (["."], ["source"], ["eval"]):
                search_is_known = False
            if words[:1] in (["cd"], ["pushd"]):
                folder_is_known = False
        return list(dict.fromkeys(filter(None, found)))

    def _text(self, word: tree.Word) -> str | None:
        """The word as the shell would expand it, if that can be known."""
        pieces = []
        for part in word.parts:
            if isinstance(part, tree.Text) and (part.quoted or part.text == "[" or not re.search(r"[*?\[]", part.text)):
                pieces.append(part.text)
            elif isinstance(part, tree.Parameter) and part.name in self._variables and not part.operator:
                pieces.append(self._variables[part.name])
            else:
                return None
        text = "".join(pieces)
        return os.path.expanduser(text) if word.source.startswith("~") else text

    def _is_provided(self, name: str) -> bool:
        """Whether one of the Hook's commands looks for the name, or may make a file of that name."""
        for command in self._all_commands:
            words = [redirection.target for redirection in command.redirections if ">" in redirection.operator]
            program = command.words[0].literal if command.words else None
            if program in (*_PROBES, *_FILE_MAKERS) and not self._runs(command, name):
                words += command.words[1:]
            if os.path.normpath(name) in {os.path.normpath(text) for text in map(self._text, words) if text}:
                return True
        return False

    def _runs(self, command: tree.SimpleCommand, name: str) -> bool:
        """`command -v x` looks for it, but `command x` runs it."""
        return any(use.name == name for use in _uses([self._text(word) for word in command.words]))

    def _carried_problem(self, use: _NamedProgram) -> str | None:
        path = os.path.normpath(use.name.removeprefix(_CARRIED))
        if path not in self._carried:
            return f'{quoted(path)} is not among the Hook\'s "scripts"{suggestion(path, self._carried)}'
        return _content_problem(use, "\n".join(self._carried[path]))

    def _file_problem(self, use: _NamedProgram) -> str | None:
        path = os.path.normpath(os.path.join(self._folder, use.name))
        name = quoted(use.name)
        if not os.path.exists(path):
            return f"{name} is missing: there is no {path}"
        if self._published and not os.path.isabs(use.name):
            return f'{name} is not installed with the Hook; list it in "scripts", and run it from ${FOLDER_VARIABLE}'
        if not os.path.isfile(path):
            return None if use.interpreter else f"{name} is not a file"
        if use.interpreter is None and not os.access(path, os.X_OK):
            return f"{name} is not executable; chmod +x it"
        if not os.access(path, os.R_OK):
            return f"{name} cannot be read" if use.interpreter else None
        with open(path, "rb") as file:
            return _content_problem(use, file.read(_BYTES_READ).decode(errors="replace"))


def _sets_path(command: tree.SimpleCommand) -> bool:
    assigns = any(assignment.name == "PATH" for assignment in command.assignments)
    return assigns or any(word.source.startswith("PATH=") for word in command.words)


def _uses(words: Sequence[str | None]) -> Iterator[_NamedProgram]:
    """What a simple command runs: its program, and the script or the command that it is plainly given."""
    name = words[0] if words else None
    if not name or name.startswith("-") or "=" in name:
        return
    if name not in _BUILTINS:
        yield _NamedProgram(name)
    program = os.path.basename(name)
    operand = words[1] if len(words) > 1 else None
    if not operand or operand.startswith(("-", "+")):
        return
    if program in _OPERANDS_BY_WRAPPER:
        yield from _uses(words[1 + _OPERANDS_BY_WRAPPER[program] :])
    elif _INTERPRETERS.fullmatch(program) and ("/" in operand or "." in operand) and not operand.startswith("/dev/"):
        yield _NamedProgram(operand, interpreter=program)


def _program_problem(name: str) -> str | None:
    if shutil.which(name):
        return None
    return f"{quoted(name)} is not on PATH; install it, or look for it first with `command -v`"


def _content_problem(use: _NamedProgram, text: str) -> str | None:
    """What is wrong with a script that is there."""
    name = quoted(use.name)
    if "\0" in text:  # a compiled program
        return None
    first_line = text.partition("\n")[0]
    has_interpreter_line = use.interpreter is None and first_line.startswith("#!")
    is_for_a_shell = _SHELLS.fullmatch(use.interpreter) if use.interpreter else not has_interpreter_line
    if (is_for_a_shell and "\r\n" in text) or (has_interpreter_line and first_line.endswith("\r")):
        return f"{name} is saved with CRLF line ends; save it with LF"
    if is_for_a_shell and text.startswith("\ufeff"):
        return f"{name} starts with a byte-order mark; save it without"
    for needed in _uses(first_line[2:].split()) if has_interpreter_line else ():
        if needed.interpreter is None and not shutil.which(needed.name):
            return f"{name} needs {quoted(needed.name)}, which its first line names and this machine lacks"
    return None
