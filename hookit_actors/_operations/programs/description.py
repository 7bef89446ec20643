"""How a program is described, so that `match` knows what its words mean.

To describe one, add an entry to the table of its kind, and a line to `test_paths` in tests/operations/test_reading.py:

    "sed": Program(
        "pattern read*",
        "-e|--expression=pattern -f|--file=patternfile -i|--in-place?=suffix -n|--quiet",
        when={"-i": "pattern edit*"},
        shortens=True,
        changes="named",
    ),

The key is the program and its subcommands, with `|` between alternatives. A subcommand needs an entry for its parent.
Each operand, and each option's value, has a role that says what the word is:

    text         No path.
    effect       No path, but it has an effect, as a new branch's name does. It voids `changes`.
    read         A path that is read.
    write        A path that is overwritten.
    edit         A path that is read and overwritten.
    amend        A path that is written, with its content kept.
    delete       A path that is deleted.
    tree         A path that is read recursively.
    search       The same, but with no operand it reads `.`.
    create       A folder that is made.
    inside       A folder in which unnamed files are written.
    move         A source that goes away.
    into         The destination of the sources.
    folder       The same, as an option's value.
    mirror       A destination from which all else is deleted, as by `rsync --delete`.
    pattern      A pattern. Given as an option, this and the next two stand in for the first operand.
    patternfile  A file of patterns.
    code         A one-liner.
    command      The words of a command to run.
    script       A shell script.
    cd           The folder where all paths start.
    base         The folder where the operands start.
    include      A glob of files to search.
    upload       `name=@file`.
    atfile       `@file`.
    object       `HEAD:file`.
    revision     `HEAD:file`, or a path.
    url          A URL, whose scheme may be left out.
    host         `user@host`.
    address      A URL or `host:path`, and otherwise text.
    anyhost      A word that may lead to any host.
    hostfile     A file that may lead to any host.
    sshoption    An `-o` of ssh, which may lead to any host.
    keyed        `of=FILE`, with `of=write` among the options.
    suffix       The `''` of `sed -i ''`.
    placeholder  The `{}` of `xargs -I`.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from hookit_actors._operations.operation import Changes

READING_ROLES = frozenset(
    {"read", "tree", "search", "patternfile", "include", "upload", "atfile", "revision", "object", "url", "hostfile"}
)
WRITING_ROLES = frozenset({"write", "amend", "edit", "create", "inside", "delete", "move", "into", "folder", "mirror"})
PATH_ROLES = READING_ROLES | WRITING_ROLES | {"cd", "base"}
COPYING_ROLES = frozenset({"read", "tree", "move", "into", "mirror"})
RUNNING_ROLES = frozenset({"command", "script", "code"})
HOST_ROLES = frozenset({"url", "host", "address", "anyhost", "hostfile", "sshoption"})
OTHER_ROLES = frozenset({"text", "pattern", "suffix", "keyed", "placeholder", "effect"})
WRITES_HERE = "+here"


class Program(NamedTuple):
    """What is known of a program, or of one of its subcommands.

    `options` lists them between blanks, with `|` between the spellings of one. List all that take a value. `-o=ROLE`
    takes a value, `-o=ROLE,ROLE` two, and `-o?=ROLE` one only if it is attached. With no role the value is text.

    `operands` has a role for each in turn, and the role with a `*` takes as many as there are. `+here` says that the
    program writes in the current folder unless a word names another place.

    `when` gives other roles, also as `-o=ROLE`, for when one of some options is there. The first that applies decides.

    `changes` is a promise that checkpoints rely on, so give it only after reading the program's whole manual.
    "nothing" says that no words can make it change a file. "named" says that it changes only the paths that its roles
    write, if any, unless it is given one of the options in `changes_more`.
    """

    operands: str = "text*"
    options: str = ""
    when: Mapping[str, str] = MappingProxyType({})
    changes: Changes = "anything"
    changes_more: str = ""
    partial: bool = False  # options that are not listed may take a value, and subcommands take these options too
    bundles: bool = True  # `-rf` is `-r -f`
    shortens: bool = False  # `--har` is `--hard`, and `--no-force` takes back `--force`
    dashless: bool = False  # the first word is options even with no dash, as in `tar cf`
    hands_over: bool = False  # the options after the first operand are a script's, and not the program's
    has_hosts: bool = False  # `host:path` is a path on that host
    has_containers: bool = False  # `name:path` is a path in that container
    remote: bool = False  # what it runs, it runs on another machine or in a container
    interprets_input: bool = False  # with no code or file to run, it takes its input as code in its own language
    runs_input: bool = False  # with no script or file to run, it runs its input as a script


class OptionRule(NamedTuple):
    """One option of a program."""

    spellings: tuple[str, ...]
    roles: tuple[str, ...]  # one for each value that it takes
    attached_only: bool


class Usage(NamedTuple):
    """The roles of a command's operands, and of the options whose role is not their usual one."""

    before: tuple[str, ...]
    repeated: str | None
    after: tuple[str, ...]
    option_roles: Mapping[str, str]
    writes_here: bool  # unless a word says where, it writes unnamed files in the current folder


class Grammar:
    """A Program in the form that reads a command quickly."""

    def __init__(self, name: str, program: Program, inherited: Mapping[str, OptionRule], *, is_parent: bool) -> None:
        self.name = name
        self.program = program
        self.is_parent = is_parent
        self.options = {**inherited, **_option_rules(program.options)}
        self.usage = _usage(program.operands)
        self.changes_more = frozenset(program.changes_more.split())
        self.variants = [(frozenset(options.split()), _usage(roles)) for options, roles in program.when.items()]
        # From the first word of a command that this one runs, the options are that command's.
        self.options_end_at = len(self.usage.before) if self.usage.repeated in ("command", "script") else None

    def usage_with(self, given: set[str]) -> Usage:
        """The roles when these options are given. The first entry of `when` that applies decides."""
        for options, usage in self.variants:
            if not options.isdisjoint(given):
                return usage
        return self.usage

    def in_full(self, name: str) -> str:
        """The long option that a shortened one stands for. A program refuses an ambiguous one, so any will do."""
        if name in self.options or not self.program.shortens:
            return name
        return min([option for option in self.options if option.startswith(name)], key=len, default=name)


def _option_rules(options: str) -> dict[str, OptionRule]:
    rules: dict[str, OptionRule] = {}
    for entry in options.split():
        names, equals, roles = entry.partition("=")
        spellings = tuple(names.removesuffix("?").split("|"))
        value_roles = tuple((roles or "text").split(",")) if equals else ()
        rules |= dict.fromkeys(spellings, OptionRule(spellings, value_roles, attached_only=names.endswith("?")))
    return rules


def _usage(description: str) -> Usage:
    entries = description.split()
    overrides = _option_rules(" ".join(entry for entry in entries if entry.startswith("-")))
    option_roles = {name: rule.roles[0] for name, rule in overrides.items()}
    writes_here = WRITES_HERE in entries
    roles = [entry for entry in entries if not entry.startswith("-") and entry != WRITES_HERE]
    for index, role in enumerate(roles):
        if role.endswith("*"):
            after = tuple(roles[index + 1 :])
            return Usage(tuple(roles[:index]), role.removesuffix("*"), after, option_roles, writes_here)
    return Usage(tuple(roles), None, (), option_roles, writes_here)
