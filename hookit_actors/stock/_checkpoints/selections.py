"""What a call destroys without naming it outright: what `find` selects, and what is moved before it is deleted."""

import fnmatch
import os
from collections.abc import Iterator, Sequence

from hookit_actors import Operation
from hookit_actors.stock._checkpoints.settings import NameList
from hookit_actors.stock._deadline import Deadline
from hookit_actors.stock._paths import is_inside

_NAME_TESTS = ("-name", "-iname")
_NEGATIONS = ("!", "-not")


def names_deleted_by(find: Operation) -> list[str] | None:
    """Globs for the names that a `find` may delete. None if it does not select by name."""
    options = [("", None), *find.options, ("", None)]
    if ("-empty", None) in options:
        return []
    globs = [
        glob
        for (before, _), (name, glob), (after, _) in zip(options, options[1:], options[2:], strict=False)
        if name in _NAME_TESTS and glob and before not in _NEGATIONS and after != "-prune"
    ]
    return globs or None


def paths_named(globs: Sequence[str], start: str, skip: NameList, deadline: Deadline) -> Iterator[str]:
    """The files and folders below `start` that have such a name, in any case. Raises OutOfTime."""
    for folder, folders, files in os.walk(start) if globs else ():
        deadline.check()
        folders[:] = [name for name in folders if name != ".git" and not skip.has(name, is_folder=True)]
        for name in (*folders, *files):
            if any(fnmatch.fnmatchcase(name.lower(), glob.lower()) for glob in globs):
                yield os.path.join(folder, name)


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
