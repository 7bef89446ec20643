"""Which files a command can change: none, only those that it names, or any.

Checkpoints are skipped on the strength of this answer, so every doubt gives "anything". A command gets a better answer
only if its program's description has the mark `changes`, and nothing about the command undermines that mark.
"""

import dataclasses
import posixpath
import re
from collections.abc import Callable, Sequence

from hookit_actors._operations.arguments import Arguments
from hookit_actors._operations.operation import UNKNOWN, Access, Changes, Operation
from hookit_actors._operations.programs.description import WRITING_ROLES
from hookit_actors._operations.sed import sed_only_prints
from hookit_actors._operations.shell import Value

# `./cat` may be any program.
_SYSTEM_FOLDERS = ("", "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
# A program may take code or options from any other variable of its environment.
_HARMLESS_VARIABLE = re.compile(r"LC_[A-Z]+|LANG|LANGUAGE|TZ|TERM|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|CLICOLOR|CI")
# These steer the shell or are usually exported already, so they count even without `export`.
_INHERITED_VARIABLE = re.compile(
    r"\w*(?:PATH|PAGER|EDITOR|BROWSER|HOME|_ENV|_OPTIONS)|(?:GIT|GH|LD|DYLD|XDG|BASH|LESS)\w*|IFS|GLOBIGNORE|PS4|path"
)
_FOLDER_CHANGES = ("cd", "pushd", "popd")


def is_as_described(words: Sequence[Value], arguments: Arguments, *, is_literal: bool) -> bool:
    """Whether a command's program changes no more than the paths that were read from its words.

    It `is_literal` if no variable or substitution went into its words.
    """
    program = words[0]
    if not program.is_known or posixpath.dirname(program.marked) not in _SYSTEM_FOLDERS or arguments.may_change_more:
        return False
    if arguments.program.changes != "named":
        return arguments.program.changes == "nothing"
    # A variable could turn out to hold an option, and a wildcard could name a file called `-i`.
    if not is_literal or not all(word.is_known and not _starts_with_wildcard(word) for word in words):
        return False
    if arguments.program.runs_input and not arguments.values("script"):
        return False  # it runs a file, which is not read
    if arguments.values("effect") or any(suffix.text for suffix in arguments.values("suffix")):
        return False
    if any(use.role in WRITING_ROLES and use.value.text == "-" for use in arguments.uses):
        return False  # it is read as a standard stream, but some programs take it for a file
    if only_prints := _SCRIPT_CHECKS.get(arguments.name):
        scripts = [value.text for value in (*arguments.values("pattern"), *arguments.values("code"))]
        return not arguments.values("patternfile") and only_prints("\n".join(scripts))
    return True


def changes_to(accesses: Sequence[Access]) -> Changes:
    """Say what an Operation changes, given that it does no more than these accesses."""
    written = [access for access in accesses if access.kind != "reads"]
    # In zsh, `**` crosses folders, and here it names only one level.
    if any(UNKNOWN in access.path or "**" in (access.pattern or "") for access in written):
        return "anything"
    return "named" if written else "nothing"


def is_harmless_variable(name: str, *, is_exported: bool) -> bool:
    """Whether setting this variable leaves the marked programs as they are described."""
    return bool(_HARMLESS_VARIABLE.fullmatch(name)) or not (is_exported or _INHERITED_VARIABLE.fullmatch(name))


def with_order_considered(operations: list[Operation]) -> list[Operation]:
    """Withdraw "named" where another command of the script may make a path lead somewhere else.

    A `cd` that is not the script's first command may be skipped or repeated, a move can put a symlink in the way of a
    later write, and a wildcard can name files that an earlier command has made.
    """
    writers = [operation for operation in operations if operation.changes == "named"]
    has_later_cd = any(operation.program in _FOLDER_CHANGES for operation in operations[1:])
    has_earlier_move = any("mv" in operation._details.names for operation in writers[:-1])
    has_later_wildcard = any(access.pattern for operation in writers[1:] for access in operation._details.accesses)
    if not (has_later_cd or has_earlier_move or has_later_wildcard):
        return operations
    return [dataclasses.replace(each, changes="anything") if each.changes == "named" else each for each in operations]


def _starts_with_wildcard(word: Value) -> bool:
    return word.pattern is not None and word.pattern.startswith(tuple("*?[@+!-"))


def _awk_only_prints(script: str) -> bool:
    """Awk reaches files and commands only through these words, and through a redirection after `print`."""
    after_print = script.partition("print")[2].replace("||", "")
    return not re.search(r"system|getline|@", script) and not re.search(r"[>|]", after_print)


# These programs' own scripts can write files and run commands.
_SCRIPT_CHECKS: dict[str, Callable[[str], bool]] = {"sed": sed_only_prints, "awk": _awk_only_prints}
_SCRIPT_CHECKS |= dict.fromkeys(("gawk", "mawk", "nawk"), _awk_only_prints)
