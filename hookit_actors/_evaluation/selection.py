"""Does a Hook apply to an Event? This is the one place that decides it, in three steps that each cost more.

1. The Phase's index rules out the Hooks that need something which the Event lacks (`hook_index.py`).
2. The Hook's `filter` and `where` are applied (`matching.py`).
3. Its `match` is applied to the call's Operations (`operations.py`).

Nothing here takes long. A search or a look at the disk that might is handed back, for a worker process to make.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from hookit_actors._evaluation import matching
from hookit_actors._evaluation.hook_set import Phase
from hookit_actors._evaluation.state import BriefReading, Evaluation
from hookit_actors._model.entries import Hook, compiled_match
from hookit_actors._pattern.searching import Search

if TYPE_CHECKING:
    from hookit_actors._evaluation.operations import BriefMatcher
    from hookit_actors._operations.disk import Disk
    from hookit_actors._operations.operation import Operation


class Selected(NamedTuple):
    """The Hook applies, unless a worker has yet to apply its `match`."""

    paths: tuple[str, ...] = ()  # that its `match` selected
    needs_worker: bool = False


class SlowFilter(NamedTuple):
    """The Hook's filter holds if a worker finds all of these."""

    searches: tuple[Search, ...]


class HookSelector:
    """Selects Hooks for an Evaluation's Event as it stands now. None, as an answer, means that the Hook misses.

    A caller that may wait for the disk gives a `disk`. Otherwise only the kernel's cache is consulted.
    """

    def __init__(self, evaluation: Evaluation, disk: "Disk | None" = None) -> None:
        self._evaluation = evaluation
        self._disk = disk
        self._fields = matching.fields_of(evaluation.event)
        self._matcher: BriefMatcher | None = None

    @property
    def reading(self) -> BriefReading | None:
        """The call's Operations if they have been read, so that they are read only once."""
        return self._matcher.reading if self._matcher else self._evaluation.brief_reading

    def candidates(self, phase: Phase) -> tuple[Hook, ...]:
        if self._evaluation.request.is_traced:  # a trace tells of every Hook that misses
            return phase.hooks
        return phase.candidates(self._fields, lambda: self._brief_matcher().traits)

    def select(self, hook: Hook, is_out_of_time: Callable[[], bool]) -> Selected | SlowFilter | None:
        answer = matching.apply_filter(hook, self._fields, self._evaluation.request.context)
        if isinstance(answer, tuple):
            return SlowFilter(answer)
        return self.select_by_match(hook, is_out_of_time) if answer else None

    def select_by_match(self, hook: Hook, is_out_of_time: Callable[[], bool]) -> Selected | None:
        """For a Hook whose filter holds."""
        match = compiled_match(hook)
        if match is None:
            return Selected()
        matched = self._brief_matcher().apply(hook, match, is_out_of_time)
        if matched is None:
            return Selected(needs_worker=True)
        return Selected(matched.paths) if matched.holds else None

    def operations_for(self, hook: Hook) -> "tuple[Operation, ...] | None":
        """What a tool Event's call does, for the Hook's HookActor. None if a worker must read that."""
        return self._brief_matcher().operations_for(hook)

    def _brief_matcher(self) -> "BriefMatcher":
        if self._matcher is None:
            # The parser and the programs' descriptions are slow to import, and many Catalogs have no `match`.
            from hookit_actors._evaluation.operations import BriefMatcher
            from hookit_actors._operations.cached_disk import CachedDisk

            self._matcher = BriefMatcher(self._evaluation, self._disk or CachedDisk())
        return self._matcher
