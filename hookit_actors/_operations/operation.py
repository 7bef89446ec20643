"""An Operation, and the records that it is made of."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

# Stands for a part of a word or a path that cannot be known. A wildcard matches it, and no literal text does.
UNKNOWN = "\ufffc"

AccessKind = Literal["reads", "writes", "deletes"]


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
    texts: tuple[str, ...] = ()  # what `text` searches besides the words
    feeders: tuple[range, ...] = ()  # the indexes of the Operations whose output reaches this one
    is_command: bool = False  # a command may have no program, as in `> file`


@dataclass(frozen=True, slots=True)
class Operation:
    """One thing that a tool call does: a simple command of its script, or the work of a file tool.

    `program` is the last part of the program's path, and `words` is the whole command without its quotes. A file tool
    has neither. It is `unknown` if the program or an operand has a part that cannot be known without running
    something. In a path, such a part is `…`.
    """

    program: str = ""
    words: tuple[str, ...] = ()
    unknown: bool = False
    _details: Details = field(default=Details(), repr=False)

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

    def to_dict(self) -> dict[str, Any]:
        """The Operation as JSON."""
        return {
            "program": self.program,
            "words": list(self.words),
            "reads": list(self.reads),
            "writes": list(self.writes),
            "deletes": list(self.deletes),
            "unknown": self.unknown,
        }

    def _paths(self, *kinds: AccessKind) -> tuple[str, ...]:
        paths = [shown(access.path) for access in self._details.accesses if access.kind in kinds]
        return tuple(dict.fromkeys(paths))
