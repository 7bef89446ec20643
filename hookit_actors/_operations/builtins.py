"""What bash's own commands do to the shell, and what the simplest commands print."""

import re
from collections.abc import Callable

from hookit_actors._operations.arguments import Arguments
from hookit_actors._operations.budget import ReadingBudget
from hookit_actors._operations.operation import UNKNOWN
from hookit_actors._operations.paths import absolute, normal
from hookit_actors._operations.shell import Shell, Value, joined, literal

DECLARATIONS = frozenset({"export", "declare", "typeset", "local", "readonly"})

# A longer folder counts as unknown, or else each of a run of `cd`s would cost more than the one before.
_LONGEST_FOLDER = 1024
_ECHO_OPTIONS = re.compile(r"-[neE]+")
_CONVERSION = re.compile(r"%[-+ #0-9.]{0,20}[a-zA-Z]")


def _operands(words: list[Value]) -> list[Value]:
    return [word for word in words if word.text == "-" or not word.text.startswith("-")]


def _go_to(folder: str, shell: Shell) -> None:
    shell.variables["OLDPWD"] = (literal(shell.cwd),)
    cwd = normal(absolute(folder, shell.cwd))
    is_too_long = len(cwd) > _LONGEST_FOLDER and not folder.startswith("/")
    shell.cwd = UNKNOWN if is_too_long else cwd


def _cd(words: list[Value], shell: Shell) -> None:
    operands = _operands(words)
    if not operands:
        _go_to(shell.text_of("HOME"), shell)
    elif operands[0].text == "-":
        _go_to(shell.text_of("OLDPWD"), shell)
    else:
        _go_to(operands[0].marked, shell)


def _pushd(words: list[Value], shell: Shell) -> None:
    operands = _operands(words)
    shell.folder_stack.append(shell.cwd)
    _go_to(operands[0].marked if operands else UNKNOWN, shell)


def _popd(words: list[Value], shell: Shell) -> None:
    _go_to(shell.folder_stack.pop() if shell.folder_stack and not words else UNKNOWN, shell)


def _declare(words: list[Value], shell: Shell) -> None:
    for word in _operands(words):
        name, equals, _ = word.text.partition("=")
        if name.endswith(("+", "]")):
            shell.forget(name.removesuffix("+").partition("[")[0])
        elif equals:
            shell.variables[name] = (word.after("="),)


def _export(words: list[Value], shell: Shell) -> None:
    _declare(words, shell)
    shell.exported.update(word.text.partition("=")[0] for word in _operands(words))


def _unset(words: list[Value], shell: Shell) -> None:
    for word in _operands(words):
        shell.variables[word.text] = (literal(""),)


def _read(words: list[Value], shell: Shell) -> None:
    for word in _operands(words):
        shell.forget(word.text)


def _printf(words: list[Value], shell: Shell) -> None:
    if words and words[0].text == "-v":
        _read(words[1:2], shell)


def _change_arguments(words: list[Value], shell: Shell) -> None:
    shell.variables.pop("@", None)


STATE_CHANGES: dict[str, Callable[[list[Value], Shell], None]] = {
    **dict.fromkeys(DECLARATIONS, _declare),
    **dict.fromkeys(("read", "mapfile", "readarray", "getopts"), _read),
    **dict.fromkeys(("set", "shift"), _change_arguments),
    "cd": _cd,
    "export": _export,
    "popd": _popd,
    "printf": _printf,
    "pushd": _pushd,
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
