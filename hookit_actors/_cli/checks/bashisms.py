"""Commands that /bin/sh cannot parse, and bash syntax that it may take for something else.

The second kind is found in the syntax tree and not by trying /bin/sh, since that is bash on macOS and dash on Debian,
and a Catalog must work on both. Quoted text, such as the script of `bash -c '…'`, is not looked into.
"""

import re
import subprocess
from collections.abc import Iterator

from hookit_actors._evaluation.command_input import encode
from hookit_actors._operations.bash import ScriptTooComplex, expand_braces, nodes, parse, tree

_USE_BASH = "run the command with bash -c '…'"
_ADVICE_BY_BUILTIN = {
    "source": "write . instead",
    "declare": "assign the variable plainly",
    "typeset": "assign the variable plainly",
    "let": "write name=$((…))",
    "pushd": "write (cd …; …)",
    "popd": "write (cd …; …)",
    "shopt": _USE_BASH,
    "mapfile": _USE_BASH,
    "readarray": _USE_BASH,
    "disown": "leave it out, since a command in the background lives on anyway",
}
BASH_BUILTINS = frozenset(_ADVICE_BY_BUILTIN)
_ADVICE_BY_REDIRECTION = {
    "&>": "write >FILE 2>&1, or the command runs in the background and always passes",
    "&>>": "write >>FILE 2>&1, or the command runs in the background and always passes",
    "<<<": "write printf '%s\\n' TEXT | …",
}
_BASH_VARIABLES = re.compile(r"BASH_(?:SOURCE|REMATCH)|PIPESTATUS|FUNCNAME|RANDOM|SECONDS|E?UID|OSTYPE|HOSTNAME")
_DEFAULT_OPERATORS = {"-", ":-", "=", ":=", "?", ":?", "+", ":+"}
_POSIX_OPERATORS = {"", "#", "##", "%", "%%", *_DEFAULT_OPERATORS}
_DOLLAR_QUOTE = re.compile(r"""(?:[^'"\\$]|\\.|'[^']*'|"(?:[^"\\]|\\.)*+"|\$[^'"(])*+\$['"]""", re.DOTALL)


def syntax_error(command: str) -> str | None:
    """Why this machine's /bin/sh refuses the command, if it does."""
    if "\0" in command:
        return "holds a NUL character, so it cannot start"
    checked = subprocess.run(["/bin/sh", "-n"], input=encode(command), capture_output=True)
    if checked.returncode == 0:
        return None
    return checked.stderr.decode(errors="replace").partition("\n")[0].removeprefix("/bin/sh: ")


def parsed(command: str) -> tree.Script:
    try:
        return parse(command)
    except ScriptTooComplex:
        return ()  # /bin/sh has no such limits, so that is no fault of the command


def bashisms(script: tree.Script) -> list[str]:
    """A message for each kind of bash syntax in the script."""
    everything = list(nodes(script))
    assigned = {node.name for node in everything if isinstance(node, tree.Assignment)}
    found = (message for node in everything for message in _in_node(node, assigned))
    return list(dict.fromkeys(found))


def _uses(construct: str, advice: str) -> str:
    return f"uses {construct}, which /bin/sh may not have; {advice}"


def _in_node(node: object, assigned: set[str]) -> Iterator[str]:
    match node:
        case tree.SimpleCommand():
            yield from _in_words([*node.words, *(each.target for each in node.redirections)])
            yield from _in_builtin([word.literal or "" for word in node.words])
        case tree.For(words=words):
            yield from _in_words(list(words or ()))
        case tree.Expression():
            yield _uses("[[ ]] or (( ))", "write [ ]")
        case tree.Array() | tree.Parameter(subscript=tree.Word()):
            yield _uses("an array", _USE_BASH)
        case tree.ProcessSubstitution():
            yield _uses(f"{node.operator}(…)", "write a pipe")
        case tree.Assignment(appends=True):
            yield _uses("+=", f'write {node.name}="${node.name}…"')
        case tree.Assignment() if _DOLLAR_QUOTE.match(node.value.source):
            yield _uses("$'…'", "write \"$(printf '…')\"")
        case tree.Arithmetic() if node.source.startswith("$[") or "**" in node.source:
            yield _uses(node.source, "write $((…)), without **")
        case tree.Redirection():
            yield from _in_redirection(node)
        case tree.Parameter() if node.prefix == "!" or node.operator not in _POSIX_OPERATORS:
            yield _uses(node.source, f"use case, sed or cut, or {_USE_BASH}")
        case tree.Parameter() if _BASH_VARIABLES.fullmatch(node.name):
            if node.name not in assigned and node.operator not in _DEFAULT_OPERATORS:
                yield _uses(f"${node.name}", _USE_BASH)


def _in_words(words: list[tree.Word]) -> Iterator[str]:
    for word in words:
        if _DOLLAR_QUOTE.match(word.source):
            yield _uses("$'…'", "write \"$(printf '…')\"")
        if _has_braces(word):
            yield _uses(f"the braces of {word.source}", "write each word out")


def _has_braces(word: tree.Word) -> bool:
    try:
        return expand_braces(word, max_words=1) is None
    except ScriptTooComplex:  # they make more than one word
        return True


def _in_redirection(redirection: tree.Redirection) -> Iterator[str]:
    target = redirection.target.literal or ""
    if redirection.operator in _ADVICE_BY_REDIRECTION:
        yield _uses(redirection.operator, _ADVICE_BY_REDIRECTION[redirection.operator])
    elif redirection.operator == ">&" and not re.fullmatch(r"\d?|-", target):
        yield _uses(f">&{target}", "write >FILE 2>&1")
    elif len(redirection.descriptor) > 1:
        yield _uses(f"the descriptor {redirection.descriptor}", "take one from 3 to 9")
    elif target.startswith(("/dev/tcp/", "/dev/udp/")):
        yield _uses(target, _USE_BASH)


def _in_builtin(words: list[str]) -> Iterator[str]:
    """A word that is not plain text is given as an empty one."""
    match words:
        case [name, *_] if name in _ADVICE_BY_BUILTIN:
            yield _uses(name, _ADVICE_BY_BUILTIN[name])
        case ["[" | "test", *operands]:
            yield from _in_test(operands[:-1] if words[0] == "[" else operands)
        case ["echo", "-e" | "-E" | "-ne" | "-en" as option, *_]:
            yield _uses(f"echo {option}", "write printf")
        case ["printf", "-v", *_]:
            yield _uses("printf -v", "write name=$(printf …)")
        case ["set", option, *operands] if option.startswith("-") and option != "--" and "pipefail" in operands:
            yield _uses("pipefail", _USE_BASH)
        case ["trap", _, *conditions] if {"ERR", "DEBUG", "RETURN"}.intersection(conditions):
            yield _uses(f"a trap on {' '.join(conditions)}", "trap EXIT")
        case ["read", *operands] if any(re.match(r"-r?[adnNstu]", each) for each in operands):
            yield _uses("an option of read other than -r", _USE_BASH)
        case ["read"] | ["read", "-r"]:
            yield _uses("read without a variable", "name one")


def _in_test(operands: list[str]) -> Iterator[str]:
    """Only a word in an operator's place counts, so `[ "$a" = == ]` is fine."""
    for index in range(1, len(operands) - 1):
        is_operator = operands[index - 1] not in ("=", "!=") and operands[index + 1] not in ("=", "!=")
        if is_operator and operands[index] == "==":
            yield _uses("== in a test", "write =")
        elif is_operator and operands[index] == "=~":
            yield _uses("=~ in a test", "use case or grep")
    if operands[-2:-1] == ["-v"] and operands[:-2] in ([], ["!"]):
        yield _uses("-v in a test", 'write -n "${name+set}"')
