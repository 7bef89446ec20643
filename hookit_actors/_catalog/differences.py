"""Entries and changes to them, as lines for a person to review. No text can hide or rewrite a line."""

import difflib
import itertools
import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from hookit_actors._catalog import starters
from hookit_actors._catalog.changes import Change, same
from hookit_actors._catalog.entries import name_of
from hookit_actors._model.entries import Hook, looks_at_paths, placement
from hookit_actors._model.jsonvalue import JsonObject, thaw
from hookit_actors._model.text import printable

ADDED, REMOVED, KEPT = "+", "-", " "  # how each line below an entry's name begins
_ABSENT = object()


def describe_entry(ref: str, written: JsonObject, remark: str = "") -> Iterator[str]:
    """Every field in full, one line each."""
    yield printable(ref) + (f"  ({remark})" if remark else "")
    for key, value in written.items():
        if key == "scripts":
            yield from _describe_scripts(value)
            continue
        shown = value if isinstance(value, str) else json.dumps(thaw(value), ensure_ascii=False)
        yield f"  {printable(key) + ':':<12} {printable(shown)}"


def _describe_scripts(scripts: JsonObject) -> Iterator[str]:
    for path, lines in scripts.items():
        yield f"  {'script:':<13}{printable(path)}"
        yield from (f"    | {printable(line.expandtabs())}" for line in lines)


def describe_placement(hook: Hook) -> dict[str, Any]:
    """What the files around a Hook add to its own entry, as JSON fields."""
    placed = placement(hook)
    fields = {
        "except": list(placed.excepted),
        "roots": list(placed.roots) if looks_at_paths(hook) else [],
        "unapproved": placed.is_unapproved,
    }
    return {key: value for key, value in fields.items() if value}


def describe_used(ref: str, replacements: Mapping[str, str]) -> Iterator[str]:
    """What a reference in `use` brings. A starter Hook is the package's own, so only a command is shown in full.

    `replacements` say whose entry a reference would replace.
    """
    written = starters.written_entries()[ref]
    members = starters.members_of(ref)
    remarks = dict.fromkeys(replacements[each] for each in (ref, *members) if each in replacements)
    yield printable(f"    {written['description']}" + "".join(f" ({remark})" for remark in remarks))
    if names := ", ".join(map(name_of, members)):
        yield from textwrap.wrap(names, 100, initial_indent=" " * 4, subsequent_indent=" " * 4, break_on_hyphens=False)
    for hook in filter(starters.runs_a_command, members or (ref,)):
        _name, *fields = describe_entry(hook, starters.written_entries()[hook])
        yield from (f"  {field}" for field in fields if not field.startswith("  description:"))


def describe_replacement(earlier_file: str, global_file: Path) -> str:
    if earlier_file == str(global_file):
        return "replaces your global entry"
    return f"replaces the entry of {printable(earlier_file)}"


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


def describe_differences(before: JsonObject, after: JsonObject) -> Iterator[str]:
    """Only the values that differ between two objects, old and new, each with its place."""
    old, new = thaw(before), thaw(after)
    old_scripts, new_scripts = old.pop("scripts", {}), new.pop("scripts", {})
    yield from _differences("", old, new)
    if old_scripts != new_scripts:
        yield from _scripts(old_scripts, new_scripts, whole=False)


def _differences(place: str, before: Any, after: Any) -> Iterator[str]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in {**before, **after}:
            inner = f"{place}.{key}" if place else key
            yield from _differences(inner, before.get(key, _ABSENT), after.get(key, _ABSENT))
    elif isinstance(before, list) and isinstance(after, list):
        yield from _member_differences(place, before, after)
    elif _ABSENT in (before, after) or not same(before, after):
        if before is not _ABSENT:
            yield from _field(REMOVED, place, before)
        if after is not _ABSENT:
            yield from _field(ADDED, place, after)


def _member_differences(place: str, before: list[Any], after: list[Any]) -> Iterator[str]:
    """A member's position is shown, since the order of a path list matters."""
    matcher = difflib.SequenceMatcher(None, list(map(json.dumps, before)), list(map(json.dumps, after)))
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for old, new in itertools.zip_longest(range(old_start, old_end), range(new_start, new_end)):
            old_member = _ABSENT if old is None else before[old]
            new_member = _ABSENT if new is None else after[new]
            yield from _differences(f"{place}[{old if new is None else new}]", old_member, new_member)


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
