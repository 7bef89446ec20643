"""One call, as the Hooks of one project see it."""

import bisect
import dataclasses
from collections.abc import Callable

from hookit_actors._operations.case import folded
from hookit_actors._operations.disk import Disk
from hookit_actors._operations.operation import UNKNOWN, Operation, Surroundings
from hookit_actors._operations.path_list import PathList, PathSelector
from hookit_actors._pattern.pattern import Pattern

Search = Callable[[Pattern, str], bool]

UNKNOWN_TRAIT = "<unknown>"
HOSTS_TRAIT = "<hosts>"


def traits_of(operation: Operation) -> set[str]:
    """Return the words by which a match can be ruled out quickly. See `Match.needed_traits`.

    They are the Operation's program, operands, options and kinds of access. All are case-folded, so that they serve
    on a volume that ignores case too.
    """
    details = operation._details
    traits = {folded(name) for name in details.names}
    traits.update([folded(operand.text) for operand in details.operands])
    traits.update([folded(option.name) for option in details.options])
    traits.update([access.kind for access in details.accesses])
    if operation.unknown:
        traits.add(UNKNOWN_TRAIT)
    if details.hosts:
        traits.add(HOSTS_TRAIT)
    return traits


def traits_of_all(operations: tuple[Operation, ...]) -> set[str]:
    return set().union(*map(traits_of, operations))


class CallView:
    """What `Match.apply` looks at. It caches its answers, so one view serves all the matches of an Event.

    `disk` is the one that the Operations were read with. `result` is the result's text, for a `tool_result`. Every
    pattern is searched for through `search`, and whatever that raises is passed on. `traits` spares finding them again.
    """

    def __init__(
        self,
        operations: tuple[Operation, ...],
        surroundings: Surroundings,
        *,
        disk: Disk | None = None,
        result: str | None = None,
        search: Search = Pattern.search,
        traits: set[str] | None = None,
    ) -> None:
        self.operations = operations
        self.traits = traits_of_all(operations) if traits is None else traits
        self.paths = PathSelector(surroundings, disk)
        self.search = search
        self._disk = disk
        self._cwd = surroundings.cwd
        self._result = result
        self._in_result: dict[Pattern, bool] = {}
        self._feeder_indexes: dict[Callable[[Operation], bool], list[int]] = {}
        self._feeding: dict[Callable[[Operation], bool], set[range]] = {}

    def is_in_result(self, pattern: Pattern) -> bool:
        if pattern not in self._in_result:
            self._in_result[pattern] = self._result is not None and self.search(pattern, self._result)
        return self._in_result[pattern]

    def is_fed(self, operation: Operation, is_feeder: Callable[[Operation], bool]) -> bool:
        """Whether the Operation gets the output of another for which `is_feeder` holds."""
        if not operation._details.feeders:
            return False
        if is_feeder not in self._feeder_indexes:
            self._feeder_indexes[is_feeder] = [index for index, other in enumerate(self.operations) if is_feeder(other)]
        indexes = self._feeder_indexes[is_feeder]
        return any(
            bisect.bisect_left(indexes, feeders.start) < bisect.bisect_left(indexes, feeders.stop)
            for feeders in operation._details.feeders
        )

    def feeds(self, operation: Operation, is_receiver: Callable[[Operation], bool]) -> bool:
        """Whether the Operation's output reaches another for which `is_receiver` holds."""
        if is_receiver not in self._feeding:
            receivers = filter(is_receiver, self.operations)
            self._feeding[is_receiver] = {feeders for each in receivers for feeders in each._details.feeders}
        return any(operation._details.place in feeders for feeders in self._feeding[is_receiver])

    def may_exist(self, path: str) -> bool:
        """A disk that lacks the call's own folder is not the one that the call meets, so it tells nothing."""
        if self._disk is None or UNKNOWN in path:
            return True
        return self._disk.exists(path) or not self._disk.is_folder(self._cwd)

    def without_paths(self, operation: Operation, hidden: PathList) -> Operation:
        """Return the Operation less its accesses to the paths that a list selects."""
        details = operation._details
        # Deleting a folder touches more than the hidden paths inside it, so the folder stays in sight.
        seen = [each for each in details.accesses if not self.paths.selects(hidden, each._replace(recursive=False))]
        return dataclasses.replace(operation, _details=details._replace(accesses=tuple(seen)))
