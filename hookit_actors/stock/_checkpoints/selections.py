"""What a call destroys without naming it outright: what `find` selects, what is listed for `rm`, or is moved first."""

import os
from collections.abc import Iterator, Sequence

from hookit_actors import Operation
from hookit_actors.stock._checkpoints.find import paths_of, selected_by
from hookit_actors.stock._checkpoints.settings import NameList
from hookit_actors.stock._deadline import Deadline
from hookit_actors.stock._paths import UNKNOWN_PART, is_inside

_LONGEST_PIPELINE = 4  # as in `find … | sort | head | xargs rm`, whose `rm` is an Operation of its own


def deleted_by_find(
    operations: Sequence[Operation], roots: list[str], skip: NameList, deadline: Deadline
) -> Iterator[str]:
    for operation in operations:
        if operation.program == "find" and operation.deletes:
            yield from selected_by(operation, roots, skip, deadline)


def listed_for_deletion(
    operations: Sequence[Operation], roots: list[str], skip: NameList, deadline: Deadline
) -> Iterator[str]:
    """What is listed just before paths that are not known are deleted, as in `ls data/*.csv | xargs rm`."""
    for place, operation in enumerate(operations):
        following = operations[place + 1 : place + 1 + _LONGEST_PIPELINE]
        if not any(UNKNOWN_PART in each.deletes for each in following) or operation.deletes:
            continue
        if operation.program == "find":
            yield from selected_by(operation, roots, skip, deadline)
        elif operation.program == "ls":
            for operand in operation.operands:
                yield from (os.path.join(operation.folder, path) for path in paths_of(operand, operation.folder))


def moved_and_destroyed(operations: Sequence[Operation]) -> Iterator[str]:
    """The paths that are moved to where a later command destroys something, as in `mv data old && rm -r old`."""
    doomed: set[str] = set()
    for operation in reversed(operations):
        moved = set(operation.deletes) - set(operation.destroys)
        targets = set(operation.writes) - moved if moved else ()
        if any(is_inside(target, path) or is_inside(path, target) for target in targets for path in doomed):
            doomed |= moved
            yield from moved
        if not moved:
            doomed.update(operation.destroys)
