"""What a call destroys without naming it outright: what `find` selects, what is listed for `rm`, or is moved first."""

import itertools
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hookit_actors import Operation
from hookit_actors.stock._checkpoints.find import COMMANDS, PRINTS, paths_of, selected_by
from hookit_actors.stock._checkpoints.settings import NameList
from hookit_actors.stock._deadline import Deadline
from hookit_actors.stock._paths import UNKNOWN_PART, is_inside

_KEEP_EVERY_PATH = ("xargs", "parallel", "sort", "uniq", "tee", "cat", "echo", "read", "sudo")


def deleted_by_find(
    operations: Sequence[Operation], roots: list[str], skip: NameList, deadline: Deadline
) -> Iterator[str]:
    removers = _removers(operations)
    for find in (each for each in operations if each.program == "find"):
        runs_remover = any(each.is_fed_by(find) for each in removers)
        actions = {"-delete", *(COMMANDS if runs_remover else ())}.intersection(name for name, _ in find.options)
        if actions:
            yield from selected_by(find, actions, roots, skip, deadline)


class Listed(NamedTuple):
    """What is listed for a command that deletes, as in `ls data/*.csv | xargs rm`."""

    unfiltered: list[str]
    filtered: list[str]  # Another program, such as `grep`, may drop these on the way.


def listed_for_deletion(
    operations: Sequence[Operation], roots: list[str], skip: NameList, deadline: Deadline
) -> Listed:
    removers = _removers(operations)
    listed = Listed([], [])
    for lister in (each for each in operations if each.program in ("find", "ls")):
        if not any(each.is_fed_by(lister) for each in removers):
            continue
        paths = _listed_by(lister, roots, skip, deadline)
        receivers = (each for each in operations if each.is_fed_by(lister))
        if all(each in removers or each.program in _KEEP_EVERY_PATH for each in receivers):
            listed.unfiltered.extend(paths)
        else:
            listed.filtered.extend(paths)
    return listed


def _listed_by(lister: Operation, roots: list[str], skip: NameList, deadline: Deadline) -> Iterator[str]:
    if lister.program == "find":
        yield from selected_by(lister, PRINTS, roots, skip, deadline)
        return
    for operand in lister.operands or ["*"]:
        yield from (os.path.join(lister.folder, path) for path in paths_of(operand, lister.folder))


def _removers(operations: Sequence[Operation]) -> list[Operation]:
    """Those that delete paths which their words do not give."""
    return [each for each in operations if any(UNKNOWN_PART in path for path in set(each.deletes) & set(each.destroys))]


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
