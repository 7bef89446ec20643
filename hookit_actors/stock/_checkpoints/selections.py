"""What a call destroys without naming it outright: what `find` selects, what is listed for `rm`, or is moved first."""

import itertools
import os
from collections.abc import Iterator, Sequence

from hookit_actors import Operation
from hookit_actors.stock._checkpoints.find import COMMANDS, PRINTS, paths_of, selected_by
from hookit_actors.stock._checkpoints.settings import NameList
from hookit_actors.stock._deadline import Deadline
from hookit_actors.stock._paths import UNKNOWN_PART, is_inside, known_folder_of

_TAKE_LISTS = ("xargs", "parallel", "read")
_EMPTY_FILES = ("truncate", "shred")
_NAMES_ONLY = ("-l", "-L", "--files-with-matches", "--files-without-match")


def deleted_by_find(
    operations: Sequence[Operation], roots: list[str], skip: NameList, deadline: Deadline
) -> Iterator[str]:
    removers = _removers(operations)
    for find in (each for each in operations if each.program == "find"):
        runs_remover = any(each.is_fed_by(find) for each in removers)
        actions = {"-delete", *(COMMANDS if runs_remover else ())}.intersection(name for name, _ in find.options)
        if actions:
            yield from selected_by(find, actions, roots, skip, deadline)


def listed_for_deletion(
    operations: Sequence[Operation], roots: list[str], skip: NameList, deadline: Deadline
) -> Iterator[str]:
    """What is listed for a command that deletes, as in `ls data | xargs rm`. A filter on the way may keep it all."""
    removers = _removers(operations)
    for lister in filter(_is_lister, operations):
        if any(each.is_fed_by(lister) for each in removers):
            yield from _listed_by(lister, roots, skip, deadline)


def open_to_unknown_lists(operations: Sequence[Operation]) -> Iterator[str]:
    """The folders in which a list that we cannot tell may name any file to delete, as in `cat list | xargs rm`."""
    takes_list = any(each.program in _TAKE_LISTS for each in operations)
    for remover in _removers(operations):
        feeders = [each for each in operations if remover.is_fed_by(each)]
        if any(map(_is_lister, feeders)) or not (feeders or takes_list):
            continue
        for path in remover.destroys:
            if os.path.basename(path) == UNKNOWN_PART:
                yield known_folder_of(path) or remover.folder


def _is_lister(operation: Operation) -> bool:
    """Whether we can tell which paths it may print."""
    if operation.unknown:
        return False
    if operation.program in ("grep", "rg"):
        return any(name in _NAMES_ONLY for name, _ in operation.options)
    return operation.program in ("find", "ls", "echo", "printf")


def _listed_by(lister: Operation, roots: list[str], skip: NameList, deadline: Deadline) -> Iterator[str]:
    match lister.program:
        case "find":
            yield from selected_by(lister, PRINTS, roots, skip, deadline)
        case "grep" | "rg":
            yield from lister.reads
        case _:
            for operand in lister.operands or (["*"] if lister.program == "ls" else []):
                yield from (os.path.join(lister.folder, path) for path in paths_of(operand, lister.folder))


def _removers(operations: Sequence[Operation]) -> list[Operation]:
    """Those that delete or empty paths which their words do not give."""
    return [each for each in operations if any(UNKNOWN_PART in path for path in _removed_by(each))]


def _removed_by(operation: Operation) -> set[str]:
    destroyed = set(operation.destroys)
    return destroyed if operation.program in _EMPTY_FILES else destroyed & set(operation.deletes)


def moved_and_destroyed(operations: Sequence[Operation]) -> Iterator[str]:
    """The paths that are moved to where a later command destroys something, as in `mv data old && rm -r old`."""
    doomed: set[str] = set()
    for operation in reversed(operations):
        moved = set(operation.deletes) - set(operation.destroys)
        if not moved:
            doomed.update(operation.destroys)
            continue
        lost = set()
        for target, path in itertools.product(set(operation.writes) - moved, doomed):
            if is_inside(target, path):
                lost |= moved
            elif is_inside(path, target):
                lost.update(source + path.removeprefix(target) for source in moved)
        doomed |= lost
        yield from lost
