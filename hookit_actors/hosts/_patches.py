"""Reading a `*** Begin Patch` text file by file, so that Hooks can judge each file by its `path`."""

import re
from typing import Literal

import attrs

ChangeType = Literal["create_file", "update_file", "delete_file"]

_TYPES: dict[str, ChangeType] = {"Add": "create_file", "Update": "update_file", "Delete": "delete_file"}
_FILE_HEADER = re.compile(r"(?P<indent>\s*)\*\*\* (?P<verb>Add|Update|Delete) File:(?P<path>.*)")
_MOVE_HEADER = re.compile(r"\s*\*\*\* Move to:(?P<path>.*)")
_END = "*** End Patch"


@attrs.frozen(kw_only=True)
class FileChange:
    """What a patch does to one file."""

    type: ChangeType
    path: str
    diff: str | None = None
    move_to: str | None = None

    def inputs(self) -> list[dict[str, str]]:
        """The `input` of each `apply_patch` Event that stands for this change. A move has one for each of its ends."""
        fields = {"type": self.type, "path": self.path}
        if self.diff is not None:
            fields["diff"] = self.diff
        if not self.move_to:
            return [fields]
        return [{**fields, "moveTo": self.move_to}, {**fields, "path": self.move_to}]


@attrs.define
class _Section:
    """A file's header, and the lines read below it so far."""

    type: ChangeType
    path: str
    move_to: str | None = None
    lines: list[str] = attrs.field(factory=list)

    def add(self, line: str) -> None:
        move = _MOVE_HEADER.match(line)
        if move and not self.lines and self.move_to is None:
            self.move_to = move["path"].strip()
        else:
            self.lines.append(line)

    def change(self) -> FileChange:
        diff = "".join(f"{line}\n" for line in self.lines)
        return FileChange(type=self.type, path=self.path, diff=diff or None, move_to=self.move_to)


def read_patch(text: str) -> list[FileChange]:
    """Every file that the text names, in order. It never raises, since a host may apply a patch that is malformed.

    Some hosts take an indented header for a header, and others for a line of context. Both readings count.
    """
    sections: list[_Section] = []
    unindented: _Section | None = None
    latest: _Section | None = None
    # Only a line feed ends a line. Unicode's other separators are a file's content.
    for raw_line in text.removesuffix("\n").split("\n"):
        line = raw_line.removesuffix("\r")
        if line == _END:
            unindented = latest = None
            continue
        if header := _FILE_HEADER.match(line):
            latest = _Section(_TYPES[header["verb"]], header["path"].strip())
            sections.append(latest)
            if not header["indent"]:
                unindented = latest
        elif latest:
            latest.add(line)
        if unindented and unindented is not latest:
            unindented.add(line)
    return [section.change() for section in sections]
