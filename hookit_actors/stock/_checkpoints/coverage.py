"""Which paths a call needs a checkpoint of."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from hookit_actors import EventError, Invocation, Operation, ToolCall
from hookit_actors.stock import _disk
from hookit_actors.stock._checkpoints import selections
from hookit_actors.stock._checkpoints.settings import Settings
from hookit_actors.stock._deadline import Deadline
from hookit_actors.stock._paths import UNKNOWN_PART, is_inside, is_inside_any, known_folder_of, real_location

# Agents' own tools that leave the project's files alone, in lower case and without underscores.
_HARMLESS_TOOLS = frozenset(
    {
        *("webfetch", "websearch", "googlewebsearch", "toolsearch", "viewimage"),
        *("todoread", "todowrite", "writetodos", "updatetodo", "updateplan", "reportintent"),
        *("taskcreate", "taskget", "tasklist", "taskupdate", "taskoutput"),
        *("askuser", "askuserquestion", "question", "enterplanmode", "exitplanmode"),
    }
)


class Coverage(NamedTuple):
    """What to save before a call. Each set has paths inside the roots, and a folder stands for all in it."""

    roots: list[str]  # the project, and then the other folders that count as inside it
    scope: frozenset[str]  # what the checkpoint covers; empty if the call needs none
    named: frozenset[str]  # what is saved even if it is ignored and large
    destroyed: frozenset[str]  # what the call deletes or overwrites, or may by a list
    at_stake: frozenset[str]  # those of `destroyed` that exist
    deleted: frozenset[str]
    moved: frozenset[str]
    too_wide: list[str]  # the roots that the call needs whole, but that are the home or hold it


def coverage_of(invocation: Invocation, deadline: Deadline) -> Coverage | None:
    """None for a call that is known to leave files alone. Raises OutOfTime."""
    assert isinstance(invocation.event, ToolCall)
    if invocation.event.tool_name.lower().replace("_", "") in _HARMLESS_TOOLS:
        return None
    try:
        operations = invocation.operations
    except EventError:  # A script that is too long to read can do anything.
        operations = ()
    if operations and all(operation.changes == "nothing" for operation in operations):
        return None
    roots = list(dict.fromkeys(map(os.path.realpath, (invocation.project, *invocation.roots))))
    home = os.path.realpath(invocation.env.get("HOME") or "/")
    wide = [root for root in roots if is_inside(home, root)]

    written = _within(roots, (path for each in operations for path in _written(each)))
    destroyed = _within(roots, (path for each in operations for path in each.destroys))
    removed = _within(roots, (path for each in operations for path in each.deletes))
    skip = Settings.of(invocation.options).skip
    listed = selections.listed_for_deletion(operations, roots, skip, deadline)
    selected = selections.deleted_by_find(operations, roots, skip, deadline)
    unnamed = _within(roots, [*selections.moved_and_destroyed(operations), *selected, *listed])
    unnamed |= _within(roots, selections.open_to_unknown_lists(operations)) - set(wide)
    is_named_only = bool(operations) and all(operation.changes != "anything" for operation in operations)
    # A formatter that is given `.` does not name the project's 10 GB of data, but `rm -r .` does.
    made = _within(roots, (path for each in operations if each.program == "mkdir" for path in each.writes))
    named = (written - made - set(roots)) | destroyed | removed | unnamed
    scope = (written if is_named_only else written | set(roots)) - set(wide)
    return Coverage(
        roots=roots,
        scope=scope | destroyed | {path for path in unnamed if not is_inside_any(path, scope)},
        named=named,
        destroyed=destroyed | unnamed,
        at_stake=frozenset(filter(_disk.exists, destroyed | unnamed)),
        deleted=removed & destroyed,
        moved=removed - destroyed - unnamed,
        too_wide=[] if is_named_only else wide,
    )


def _written(operation: Operation) -> Iterable[str]:
    """Of a path that is partly unknown, as in `find data -delete`, the folder that is known."""
    for path in operation.writes:
        if UNKNOWN_PART not in path or _disk.exists(path):
            yield path
        elif path.startswith("/"):
            yield known_folder_of(path)


def _within(roots: list[str], paths: Iterable[str]) -> frozenset[str]:
    """The parts of these paths that are inside the roots."""
    inside: set[str] = set()
    for path in {real_location(path) for path in set(paths) if path.startswith("/") and _can_exist(path)}:
        inside.update(max(path, root, key=len) for root in roots if is_inside(path, root) or is_inside(root, path))
    return frozenset(inside)


def _can_exist(path: str) -> bool:
    try:
        return b"\0" not in os.fsencode(path)
    except UnicodeEncodeError:
        return False
