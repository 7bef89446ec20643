"""Telling, on the caller's thread, that no Hook applies to an Event, so that it need not be evaluated.

This is the first thing that the Filter stage does, less all that could take long. It runs no Hook, and no Observer
hears of it. Whatever is unsure is left to an Evaluation.
"""

import time
from typing import TYPE_CHECKING

from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._engine.session import Session
from hookit_actors._evaluation import matching
from hookit_actors._evaluation.hook_set import Phase
from hookit_actors._evaluation.state import Evaluation
from hookit_actors._model.context import Context
from hookit_actors._model.entries import Hook, compiled_match
from hookit_actors._model.events import ToolCall, ToolResult, over_limit

if TYPE_CHECKING:
    from hookit_actors._evaluation.operations import BriefMatcher
    from hookit_actors._operations.disk import Disk

_CPU_SECONDS = 0.005  # not by the wall clock, or a busy machine would be given the more work


def is_sure_to_miss(
    session: Session,
    event: ToolCall | ToolResult,
    *,
    context: Context | None = None,
    disk: "Disk | None" = None,
    by_input_alone: bool = False,
) -> bool:
    """Whether every enabled Hook is known to miss this Event.

    A caller that may wait for the disk can give a `disk`, which leaves less unsure. With `by_input_alone` the answer
    holds whatever the result's text and the disk may be.
    """
    prepared = session._prepare(event, context)
    assert isinstance(prepared, PendingEvaluation)
    if over_limit(event):
        return False
    try:
        return _Screening(prepared.initial, disk, by_input_alone=by_input_alone).all_miss()
    except Exception:  # An Evaluation meets the same fault, and fails the Hook that has it.
        return False


class _Screening:
    def __init__(self, evaluation: Evaluation, disk: "Disk | None", *, by_input_alone: bool) -> None:
        self._evaluation = evaluation
        self._disk = disk
        self._by_input_alone = by_input_alone
        self._fields = matching.candidate(evaluation.event)
        self._deadline = time.thread_time() + _CPU_SECONDS
        self._brief: BriefMatcher | None = None

    def all_miss(self) -> bool:
        # Only a Hook that applies can change the Event, so every Phase meets it as it is now.
        return all(self._misses(hook) for phase in self._evaluation.phases for hook in self._candidates(phase))

    def _candidates(self, phase: Phase) -> tuple[Hook, ...]:
        if phase.clues is None:
            return phase.hooks
        words = self._brief_matcher().words() if phase.clues.by_word else None
        return phase.clues.candidates(phase.hooks, self._fields, words)

    def _misses(self, hook: Hook) -> bool:
        if self._is_out_of_time():
            return False
        if matching.match(hook, self._fields) is False:
            return True
        match = compiled_match(hook)
        if match is None or self._by_input_alone:
            return False
        matched = self._brief_matcher().apply(hook, match, self._is_out_of_time)
        return matched is not None and not matched.holds

    def _is_out_of_time(self) -> bool:
        return time.thread_time() > self._deadline

    def _brief_matcher(self) -> "BriefMatcher":
        if self._brief is None:
            from hookit_actors._evaluation.operations import BriefMatcher
            from hookit_actors._operations.cached_disk import CachedDisk

            self._brief = BriefMatcher(self._evaluation, self._disk or CachedDisk())
        return self._brief
