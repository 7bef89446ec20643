"""An Operation, and the records that it is made of."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

# Stands for a part of a word or a path that cannot be known. A wildcard matches it, and no literal text does.
UNKNOWN = "\ufffc"

AccessKind = Literal["reads", "writes", "deletes"]
Changes = Literal["nothing", "named", "anything"]


def shown(text: str) -> str:
    """The text with `…` for each part that cannot be known."""
    return text.replace(UNKNOWN, "…")


class Surroundings(NamedTuple):
    """Where a call is made. Each is an absolute path, but `home` is empty if there is none."""

    cwd: str
    home: str
    tmpdir: str
    project: str
    roots: tuple[str, ...] = ()  # more folders that count as the project


class Access(NamedTuple):
    """One thing that is done to one path. The path is absolute and normal, or it starts with UNKNOWN."""

    kind: AccessKind
    path: str
    spelling: str  # the path with its `..` and last slash, which matter after a symlink
    recursive: bool = False
    pattern: str | None = None  # the path as a glob, if it has a wildcard
    copy: Copy | None = None
    is_argument: bool = True  # whether a Hook's command is given the path
    keeps_content: bool = False  # what the path holds survives, as after `>>`, `chmod` or a move


class Copy(NamedTuple):
    """What is copied or moved, and the destination that the command names, which may be a folder."""

    source: Access
    destination: str


class Option(NamedTuple):
    """An option of a command. It is not `certain` if its value may really be an operand."""

    name: str
    value: str | None = None
    certain: bool = True


class Operand(NamedTuple):
    """An operand of a command. It is not `certain` if it may really be the value of the option before it."""

    text: str
    certain: bool = True


class Details(NamedTuple):
    """What `match` needs to know of an Operation, beyond its public fields."""

    accesses: tuple[Access, ...] = ()
    options: tuple[Option, ...] = ()
    operands: tuple[Operand, ...] = ()
    hosts: tuple[str, ...] = ()  # in lower case, or UNKNOWN
    texts: tuple[str, ...] = ()  # what `text` searches besides the words
    place: int = 0  # its index among the call's Operations
    feeders: tuple[range, ...] = ()  # the indexes of the Operations whose output reaches this one
    # What `runs` looks at: the program, and also `find` for `gfind`. It is empty in `> file`, and a file tool has none.
    names: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Operation:
    """One thing that a tool call does: a simple command of its script, or the work of a file tool.

    In a path, a part that cannot be known without running something is `…`.
    """

    program: str = ""
    """The last part of the program's path. Empty for a file tool."""

    words: tuple[str, ...] = ()
    """The whole command, without its quotes."""

    unknown: bool = False
    """Whether the program or an operand has a part that cannot be known."""

    folder: str = ""
    """Where it runs, after any `cd` and options such as `git -C`."""

    changes: Changes = "anything"
    """Which files it can change: "nothing", only what is "named" in `writes` or lies inside that, or "anything".

    What a wrapper runs is an Operation of its own, so judge a call by all of its Operations.
    """

    _details: Details = field(default=Details(), repr=False)

    @property
    def options(self) -> tuple[tuple[str, str | None], ...]:
        """Each option's name and value, in order. `-rf` gives `-r` and `-f`, and then itself."""
        return tuple((option.name, option.value and shown(option.value)) for option in self._details.options)

    @property
    def operands(self) -> tuple[str, ...]:
        """The words that are neither options nor known to be their values. A subcommand is one."""
        return tuple(shown(operand.text) for operand in self._details.operands)

    @property
    def hosts(self) -> tuple[str, ...]:
        """The network hosts that it names."""
        return tuple(dict.fromkeys(map(shown, self._details.hosts)))

    @property
    def reads(self) -> tuple[str, ...]:
        """The paths that it reads."""
        return self._paths("reads")

    @property
    def writes(self) -> tuple[str, ...]:
        """The paths that it writes or deletes."""
        return self._paths("writes", "deletes")

    @property
    def deletes(self) -> tuple[str, ...]:
        """The paths that it deletes or moves away."""
        return self._paths("deletes")

    @property
    def destroys(self) -> tuple[str, ...]:
        """Those of `writes` whose content is deleted or overwritten, and not just added to, moved or given rights."""
        lost = [each.path for each in self._details.accesses if each.kind != "reads" and not each.keeps_content]
        return tuple(dict.fromkeys(map(shown, lost)))

    def is_fed_by(self, other: Operation) -> bool:
        """Whether the output of another Operation of the same call reaches its input or its words."""
        return any(other._details.place in feeders for feeders in self._details.feeders)

    def to_dict(self) -> dict[str, Any]:
        """Return the main fields as JSON. `hosts` is there only if it names any."""
        hosts = {"hosts": list(self.hosts)} if self.hosts else {}
        return {
            "program": self.program,
            "words": list(self.words),
            "reads": list(self.reads),
            "writes": list(self.writes),
            "deletes": list(self.deletes),
            "unknown": self.unknown,
            **hosts,
        }

    def _paths(self, *kinds: AccessKind) -> tuple[str, ...]:
        paths = [shown(access.path) for access in self._details.accesses if access.kind in kinds]
        return tuple(dict.fromkeys(paths))
