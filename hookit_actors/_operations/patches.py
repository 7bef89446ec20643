"""Reading a `*** Begin Patch` text, the format of `apply_patch`, file by file."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from hookit_actors._operations.operation import Access
from hookit_actors._operations.paths import access_to
from hookit_actors._operations.shell import literal

ChangeType = Literal["create_file", "update_file", "delete_file"]

_TYPES: dict[str, ChangeType] = {"Add": "create_file", "Update": "update_file", "Delete": "delete_file"}
_FILE_HEADER = re.compile(r"(?P<indent>\s*)\*\*\* (?P<verb>Add|Update|Delete) File:(?P<path>.*)")
_MOVE_HEADER = re.compile(r"\s*\*\*\* Move to:(?P<path>.*)")
_END = "*** End Patch"
_ADDED_LINE = re.compile(r"^\+(.*)", re.MULTILINE)


class PatchedFile(NamedTuple):
    """What a patch does to one file."""

    type: ChangeType
    path: str
    diff: str | None = None
    move_to: str | None = None


def read_patch(text: str) -> list[PatchedFile]:
    """Return every file that the text names, in order. It never raises, since a host may apply a malformed patch."""
    return [_patched_file(header, lines) for header, lines in _sections(text)]


def added_text(patch: str) -> str:
    return "\n".join(_ADDED_LINE.findall(patch))


def patch_accesses(patch: str, cwd: str) -> Iterator[Access]:
    for file in read_patch(patch):
        if file.move_to:
            yield access_to("deletes", literal(file.path), cwd, recursive=True)
        kind: Literal["deletes", "writes"] = "deletes" if file.type == "delete_file" and not file.move_to else "writes"
        yield access_to(kind, literal(file.move_to or file.path), cwd)


def _sections(text: str) -> list[tuple[re.Match[str], list[str]]]:
    """Return each file's header, with the lines below it.

    Some hosts take an indented header for a header, and others for a line of context. Both readings count.
    """
    sections = []
    unindented: list[str] | None = None
    latest: list[str] | None = None
    # Only a line feed ends a line. Unicode's other separators are a file's content.
    for raw_line in text.removesuffix("\n").split("\n"):
        line = raw_line.removesuffix("\r")
        if line == _END:
            unindented = latest = None
        elif header := _FILE_HEADER.match(line):
            latest = []
            sections.append((header, latest))
            if not header["indent"]:
                unindented = latest
        elif latest is not None:
            latest.append(line)
        if unindented is not None and unindented is not latest:
            unindented.append(line)
    return sections


def _patched_file(header: re.Match[str], lines: list[str]) -> PatchedFile:
    move = _MOVE_HEADER.match(lines[0]) if lines else None
    diff = "".join(f"{line}\n" for line in (lines[1:] if move else lines))
    return PatchedFile(_TYPES[header["verb"]], _path_in(header), diff or None, _path_in(move) if move else None)


def _path_in(header: re.Match[str]) -> str:
    """Hosts that hold a path as a URL drop each tab and carriage return in it."""
    return header["path"].replace("\t", "").replace("\r", "").strip()
