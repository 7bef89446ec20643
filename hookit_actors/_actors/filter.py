"""The Filter stage."""

from hookit_actors._actors.messages import Message, WorkerAnswered, WorkerFailed
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.stage import Stage, TimeSlice, let_other_threads_run
from hookit_actors._evaluation import matching
from hookit_actors._evaluation.flow import Step
from hookit_actors._evaluation.state import Evaluation, MatchedHook
from hookit_actors._model.entries import Hook
from hookit_actors._model.faults import internal_error
from hookit_actors._model.runs import Ending, new_invocation_id
from hookit_actors._pattern.searching import SearchTask


class Filter(Stage):
    """Finds the Hooks of a Phase that match. That has no side effects, so it is done before the first of them runs."""

    step = Step.FILTER

    def handle(self, message: Message, pending: PendingEvaluation) -> Evaluation | None:
        evaluation = message.evaluation
        if isinstance(message, WorkerAnswered | WorkerFailed):
            following: Evaluation | None = _searched(evaluation, message)
        elif evaluation.examined < len(evaluation.candidates):
            following = self._examine(evaluation, pending)
        else:
            following = self._examine(evaluation.with_next_phase(), pending)
        if following and following.request.session.is_data_only and following.cost > matching.MAX_DATA_ONLY_COST:
            pending.fail(matching.TOO_MANY_APPLY)
            return None
        return following

    def _examine(self, evaluation: Evaluation, pending: PendingEvaluation) -> Evaluation | None:
        """Go on from the next candidate, for one slice of time or until a search needs a worker."""
        candidates = evaluation.candidates
        fields = matching.candidate(evaluation.event)
        found: list[MatchedHook] = []
        time_slice = TimeSlice()
        for position in range(evaluation.examined, len(candidates)):
            if position > evaluation.examined and time_slice.is_over():
                let_other_threads_run()
                return evaluation.with_matches(found, position)
            hook = candidates[position]
            try:
                answer = matching.match(hook, fields)
            except BaseException as error:
                found.append(_unmatchable(hook, Ending.unstarted("error", internal_error(error, "its filter"))))
                continue
            if answer is True:
                found.append(MatchedHook(hook, new_invocation_id()))
            elif answer is not False:
                self.hand_to_worker(evaluation.with_matches(found, position), pending, SearchTask(answer), "its filter")
                return None
        return evaluation.with_matches(found, len(candidates))


def _searched(evaluation: Evaluation, message: WorkerAnswered | WorkerFailed) -> Evaluation:
    hook = evaluation.candidates[evaluation.examined]
    if isinstance(message, WorkerFailed):
        found = [_unmatchable(hook, message.ending)]
    else:
        found = [MatchedHook(hook, new_invocation_id())] if message.answer else []
    return evaluation.with_matches(found, evaluation.examined + 1)


def _unmatchable(hook: Hook, ending: Ending) -> MatchedHook:
    """A Hook whose filter gave no answer fails when its turn comes."""
    return MatchedHook(hook, new_invocation_id(), ending=ending)
