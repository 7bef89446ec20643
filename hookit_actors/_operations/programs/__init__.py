"""What is known of programs. To describe one more, add an entry to the table of its kind.

A key is a program's name and then its subcommands. `|` gives alternatives, and `*` is any other subcommand.
"""

import functools
import itertools

from hookit_actors._operations.programs.description import Grammar, Program

UNDESCRIBED = Grammar("", Program("read*", partial=True), {}, is_parent=False)

# Homebrew installs GNU's programs with a `g` before their names.
_GNU_PROGRAMS = (
    "base64 cat chgrp chmod chown chroot cp cut date dd du echo egrep env fgrep find grep head install ln ls make mkdir"
    " mktemp mv nice nohup patch printf readlink realpath rm rmdir sed shred sort split stat stdbuf tac tail tar tee"
    " time timeout touch tr truncate uniq unlink wc xargs"
)
_USUAL_NAMES = {f"g{name}": name for name in _GNU_PROGRAMS.split()} | {"fdfind": "fd"}


def usual_name(program: str) -> str:
    """Return the name under which a program is described: `find` for `gfind`."""
    return _USUAL_NAMES.get(program, program)


@functools.cache
def described() -> dict[str, Program]:
    """Every description, by its name. The tables are loaded when the first script is read."""
    from hookit_actors._operations.programs import development, files, git, macos, network, services, text, wrappers

    programs = {}
    for module in (development, files, git, macos, network, services, text, wrappers):
        for key, program in module.PROGRAMS.items():
            for words in itertools.product(*(word.split("|") for word in key.split())):
                programs[" ".join(words)] = program
    return programs


@functools.cache
def _parents() -> frozenset[str]:
    return frozenset(name.rpartition(" ")[0] for name in described())


@functools.cache
def _grammar(name: str) -> Grammar:
    parent_name = name.rpartition(" ")[0]
    parent = _grammar(parent_name) if parent_name else UNDESCRIBED
    inherited = parent.options if parent.program.partial else {}
    return Grammar(name, described()[name], inherited, is_parent=name in _parents())


def program_grammar(program: str) -> Grammar:
    """The grammar of a program. `python3.13` has that of `python`."""
    programs = described()
    program = usual_name(program)
    name = program if program in programs else program.rstrip("0123456789.")
    return _grammar(name) if name in programs and " " not in name else UNDESCRIBED


def subcommand_grammar(parent: Grammar, word: str) -> Grammar | None:
    for name in (f"{parent.name} {word}", f"{parent.name} *"):
        if name in described():
            return _grammar(name)
    return None
