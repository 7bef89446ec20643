"""The Filter stage."""

import time
from collections.abc import Sequence

from hookit_actors._actors.messages import StageMessage, WorkerAnswered, WorkerFailed
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.slices import TimeSlice, let_other_threads_run
from hookit_actors._actors.stage import Stage
from hookit_actors._evaluation.flow import Step
from hookit_actors._evaluation.selection import HookSelector, Selected, SlowFilter
from hookit_actors._evaluation.state import Evaluation, MatchedHook
from hookit_actors._model.entries import Hook
from hookit_actors._model.faults import internal_error
from hookit_actors._model.runs import Ending, new_invocation_id
from hookit_actors._pattern.searching import SearchTask


class Filter(Stage):
    """Finds the Hooks of a Phase that apply. That has no side effects, so it is done before the first of them runs.

    It has workers make a filter's slow searches, and leaves a slow `match` to the Matcher stage.
    """

    step = Step.FILTER

    def handle(self, message: StageMessage, pending: PendingEvaluation) -> Evaluation | None:
        evaluation = message.evaluation
        selector = HookSelector(evaluation)
        if isinstance(message, WorkerAnswered | WorkerFailed):
            pending.charge(evaluation.candidates[evaluation.examined], message.seconds)
            return self._after_search(evaluation, selector, message)
        if evaluation.examined == len(evaluation.candidates):
            evaluation = evaluation.with_next_phase(selector.candidates(evaluation.next_phase))
        return self._examine(evaluation, selector, pending)

    def _examine(self, evaluation: Evaluation, selector: HookSelector, pending: PendingEvaluation) -> Evaluation | None:
        """Go on from the next candidate, for one slice of time or until a search needs a worker."""
        found: list[MatchedHook] = []
        time_slice = TimeSlice()
        for position in range(evaluation.examined, len(evaluation.candidates)):
            if position > evaluation.examined and time_slice.is_over():
                let_other_threads_run()
                return evaluation.with_matches(found, position, selector.reading)
            hook = evaluation.candidates[position]
            if hook.actor and self.pipeline.hook_actors[hook.actor].lacks_state_file:
                continue
            started_at = time.thread_time()  # the clock would count other threads' turns too
            try:
                answer = selector.select(hook, TimeSlice().is_over)
            except BaseException as error:
                found.append(_failed(hook, Ending.unstarted("error", internal_error(error, "its filter"))))
                continue
            pending.charge(hook, time.thread_time() - started_at)
            if isinstance(answer, SlowFilter):
                waiting = evaluation.with_matches(found, position, selector.reading)
                self.hand_to_worker(waiting, pending, SearchTask(answer.searches), "its filter")
                return None
            if answer:
                found.append(self._matched(hook, answer, selector))
        return evaluation.with_matches(found, len(evaluation.candidates), selector.reading)

    def _after_search(
        self, evaluation: Evaluation, selector: HookSelector, message: WorkerAnswered | WorkerFailed
    ) -> Evaluation:
        hook = evaluation.candidates[evaluation.examined]
        found: Sequence[MatchedHook] = ()
        if isinstance(message, WorkerFailed):
            found = [_failed(hook, message.ending)]
        elif message.answer and (selected := selector.select_by_match(hook, TimeSlice().is_over)):
            found = [self._matched(hook, selected, selector)]
        return evaluation.with_matches(found, evaluation.examined + 1, selector.reading)

    def _matched(self, hook: Hook, selected: Selected, selector: HookSelector) -> MatchedHook:
        operations = None
        needs_worker = selected.needs_worker
        if self.pipeline.reads_operations(hook):
            operations = None if needs_worker else selector.operations_for(hook)
            needs_worker = operations is None
        return MatchedHook(
            hook,
            new_invocation_id(),
            selected.paths,
            needs_worker="shared" if needs_worker else None,
            operations=operations,
            runs_last=hook.actor is not None and self.pipeline.hook_actors[hook.actor].runs_last,
        )


def _failed(hook: Hook, ending: Ending) -> MatchedHook:
    return MatchedHook(hook, new_invocation_id(), failure=ending)
