"""What bash's own commands do to the shell, and what the simplest commands print."""

import re
from collections.abc import Callable

from hookit_actors._operations.arguments import Arguments
from hookit_actors._operations.bash.limits import ScriptTooComplex
from hookit_actors._operations.budget import ReadingBudget
from hookit_actors._operations.operation import UNKNOWN
from hookit_actors._operations.paths import absolute, normal
from hookit_actors._operations.shell import ShellState, Value, joined, literal

DECLARATIONS = frozenset({"export", "declare", "typeset", "local", "readonly"})

# Without a bound, each of a run of `cd`s would cost more than the one before.
_LONGEST_FOLDER = 4096
_ECHO_OPTIONS = re.compile(r"-[neE]+")
_CONVERSION = re.compile(r"%[-+ #0-9.]*+[a-zA-Z]")


def _operands(words: list[Value]) -> list[Value]:
    return [word for word in words if word.text == "-" or not word.text.startswith("-")]


def _go_to(folder: str, shell: ShellState) -> None:
    shell.assign("OLDPWD", (literal(shell.cwd),))
    shell.cwd = normal(absolute(folder, shell.cwd))
    if len(shell.cwd) > _LONGEST_FOLDER:
        raise ScriptTooComplex(f"a `cd` leads to a folder of more than {_LONGEST_FOLDER:,} characters")


def _cd(words: list[Value], shell: ShellState) -> None:
    operands = _operands(words)
    if not operands:
        _go_to(shell.text_of("HOME"), shell)
    elif operands[0].text == "-":
        _go_to(shell.text_of("OLDPWD"), shell)
    else:
        _go_to(operands[0].marked, shell)


def _pushd(words: list[Value], shell: ShellState) -> None:
    operands = _operands(words)
    shell.folder_stack += (shell.cwd,)
    _go_to(operands[0].marked if operands else UNKNOWN, shell)


def _popd(words: list[Value], shell: ShellState) -> None:
    _go_to(shell.folder_stack[-1] if shell.folder_stack and not words else UNKNOWN, shell)
    shell.folder_stack = shell.folder_stack[:-1]


def _declare(words: list[Value], shell: ShellState) -> None:
    for word in _operands(words):
        name, equals, _ = word.text.partition("=")
        if name.endswith(("+", "]")):
            shell.forget(name.removesuffix("+").partition("[")[0])
        elif equals:
            shell.assign(name, (word.after("="),))


def _export(words: list[Value], shell: ShellState) -> None:
    _declare(words, shell)
    for word in _operands(words):
        shell.export(word.text.partition("=")[0])


def _unset(words: list[Value], shell: ShellState) -> None:
    for word in _operands(words):
        shell.assign(word.text, (literal(""),))


def _read(words: list[Value], shell: ShellState) -> None:
    for word in _operands(words):
        shell.forget(word.text)


def _printf(words: list[Value], shell: ShellState) -> None:
    if words and words[0].text == "-v":
        _read(words[1:2], shell)


def _shift(words: list[Value], shell: ShellState) -> None:
    shell.arguments = None


def _set(words: list[Value], shell: ShellState) -> None:
    remaining = (word.text for word in words)
    for word in remaining:
        if word in ("-", "--") or not word.startswith(("-", "+")):
            shell.arguments = None
            return
        long_name = next(remaining, "") if "o" in word else ""
        if "e" in word or long_name == "errexit":
            shell.exits_on_error = word.startswith("-")


STATE_CHANGES: dict[str, Callable[[list[Value], ShellState], None]] = {
    **dict.fromkeys(DECLARATIONS, _declare),
    **dict.fromkeys(("read", "mapfile", "readarray", "getopts"), _read),
    "cd": _cd,
    "export": _export,
    "popd": _popd,
    "printf": _printf,
    "pushd": _pushd,
    "set": _set,
    "shift": _shift,
    "unset": _unset,
}


def printed(
    program: str, words: list[Value], arguments: Arguments, stdin: Value | None, budget: ReadingBudget
) -> Value | None:
    """What a command writes to its standard output, if that can be known."""
    if program == "echo":
        start = 0
        while start < len(words) and _ECHO_OPTIONS.fullmatch(words[start].text):
            start += 1
        return _with_line_breaks(joined([joined(words[start:], " "), literal("\n")], ""))
    if program == "printf":
        return _formatted(words[1:] if words and words[0].text == "--" else words, budget)
    if program == "tee" or (program == "cat" and all(operand.text == "-" for operand in arguments.operands)):
        return stdin
    return None


def _formatted(words: list[Value], budget: ReadingBudget) -> Value | None:
    if not words:
        return None
    template, *values = words
    between = [literal(text) for text in _CONVERSION.split(template.marked)]
    conversions = len(between) - 1
    if not conversions:
        return _with_line_breaks(template)
    pieces = []
    for start in range(0, len(values) or 1, conversions):
        budget.spend(words=conversions, characters=len(template.marked))
        for index, text in enumerate(between[:-1], start):
            pieces += [text, *values[index : index + 1]]
        pieces.append(between[-1])
    return _with_line_breaks(joined(pieces, ""))


def _with_line_breaks(value: Value) -> Value:
    return Value(value.text.replace("\\n", "\n"), value.marked.replace("\\n", "\n"))
