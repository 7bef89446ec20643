"""A change to an entry, as lines for a person to review. Every field is shown, and no text can hide a line."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hookit_actors._catalog.editing import Change, same
from hookit_actors._catalog.project import describe_entry
from hookit_actors._model.text import printable

ADDED, REMOVED, KEPT = "+", "-", " "  # how each line below an entry's name begins


def describe_change(change: Change, remark: str) -> Iterator[str]:
    """A new or removed entry in full, and a changed one with what differs marked."""
    yield from describe_entry(change.ref, {}, remark)
    before = change.before or change.after or {}
    after = change.after or before
    for key in {**after, **before}:
        if key == "scripts":
            continue
        if key in before and key in after and same(before[key], after[key]):
            yield from _field(KEPT, key, after[key])
            continue
        if key in before:
            yield from _field(REMOVED, key, before[key])
        if key in after:
            yield from _field(ADDED, key, after[key])
    yield from _scripts(before.get("scripts", {}), after.get("scripts", {}), whole=not (change.before and change.after))


def _field(sign: str, key: str, value: Any) -> Iterator[str]:
    _name, *lines = describe_entry("", {key: value})
    return (sign + line[1:] for line in lines)


def _scripts(before: Mapping[str, Sequence[str]], after: Mapping[str, Sequence[str]], *, whole: bool) -> Iterator[str]:
    for path in {**after, **before}:
        if path not in before:
            yield from _script(ADDED, path, after[path])
        elif path not in after:
            yield from _script(REMOVED, path, before[path])
        elif whole:
            yield from _script(KEPT, path, after[path])
        else:
            yield from _script_difference(path, before[path], after[path])


def _script(sign: str, path: str, lines: Sequence[str]) -> Iterator[str]:
    yield from _field(sign, "script", path)
    yield from (_script_line(sign, line) for line in lines)


def _script_difference(path: str, before: Sequence[str], after: Sequence[str]) -> Iterator[str]:
    difference = list(difflib.unified_diff(before, after, lineterm=""))[2:]  # less the two lines of file names
    yield from _field(KEPT, "script", path if difference else f"{path}  (unchanged)")
    for line in difference:
        yield f"    {line}" if line.startswith("@@") else _script_line(line[0], line[1:])


def _script_line(sign: str, line: str) -> str:
    return f"{sign}   | {printable(line.expandtabs())}"
