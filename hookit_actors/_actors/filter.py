"""The Filter stage."""

from typing import TYPE_CHECKING

from hookit_actors._actors.messages import Message, WorkerAnswered, WorkerFailed
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.slices import TimeSlice, let_other_threads_run
from hookit_actors._actors.stage import Stage
from hookit_actors._evaluation import matching
from hookit_actors._evaluation.flow import Step
from hookit_actors._evaluation.state import Evaluation, MatchedHook
from hookit_actors._model.entries import Hook, compiled_match
from hookit_actors._model.faults import internal_error
from hookit_actors._model.runs import Ending, new_invocation_id
from hookit_actors._pattern.searching import SearchTask

if TYPE_CHECKING:
    from hookit_actors._evaluation.operations import BriefMatcher


class Filter(Stage):
    """Finds the Hooks of a Phase that match. That has no side effects, so it is done before the first of them runs.

    It applies each Hook's `filter`, and its `match` too where that is brief. The Matcher stage does the rest.
    """

    step = Step.FILTER

    def handle(self, message: Message, pending: PendingEvaluation) -> Evaluation | None:
        evaluation = message.evaluation
        if isinstance(message, WorkerAnswered | WorkerFailed):
            return self._searched(evaluation, message)
        if evaluation.examined == len(evaluation.candidates):
            evaluation = evaluation.with_next_phase()
        return self._examine(evaluation, pending)

    def _examine(self, evaluation: Evaluation, pending: PendingEvaluation) -> Evaluation | None:
        """Go on from the next candidate, for one slice of time or until a search needs a worker."""
        candidates = evaluation.candidates
        fields = matching.candidate(evaluation.event)
        found = _Found(self, evaluation)
        time_slice = TimeSlice()
        for position in range(evaluation.examined, len(candidates)):
            if position > evaluation.examined and time_slice.is_over():
                let_other_threads_run()
                return found.up_to(position)
            hook = candidates[position]
            try:
                answer = matching.match(hook, fields)
                if answer is True:
                    found.filter_held(hook)
            except BaseException as error:
                found.failed(hook, Ending.unstarted("error", internal_error(error, "its filter")))
                continue
            if isinstance(answer, tuple):
                self.hand_to_worker(found.up_to(position), pending, SearchTask(answer), "its filter")
                return None
        return found.up_to(len(candidates))

    def _searched(self, evaluation: Evaluation, message: WorkerAnswered | WorkerFailed) -> Evaluation:
        hook = evaluation.candidates[evaluation.examined]
        found = _Found(self, evaluation)
        if isinstance(message, WorkerFailed):
            found.failed(hook, message.ending)
        elif message.answer:
            found.filter_held(hook)
        return found.up_to(evaluation.examined + 1)


class _Found:
    """The Hooks that match, among those examined for one message."""

    def __init__(self, stage: Stage, evaluation: Evaluation) -> None:
        self._stage = stage
        self._evaluation = evaluation
        self._hooks: list[MatchedHook] = []
        self._brief: BriefMatcher | None = None

    def failed(self, hook: Hook, ending: Ending) -> None:
        """A Hook whose filter gave no answer fails when its turn comes."""
        self._hooks.append(MatchedHook(hook, new_invocation_id(), ending=ending))

    def filter_held(self, hook: Hook) -> None:
        paths: tuple[str, ...] = ()
        needs_worker = bool(hook.actor) and self._stage.pipeline.reads_operations(hook)
        if match := compiled_match(hook):
            matched = self._brief_matcher().apply(hook, match, TimeSlice().is_over)
            if matched is None:
                needs_worker = True
            elif matched.holds:
                paths = matched.paths
            else:
                return
        self._hooks.append(MatchedHook(hook, new_invocation_id(), paths, "batch" if needs_worker else None))

    def up_to(self, examined: int) -> Evaluation:
        evaluation = self._evaluation
        if self._brief:
            evaluation = evaluation._replace(brief_reading=self._brief.reading)
        return evaluation.with_matches(self._hooks, examined)

    def _brief_matcher(self) -> "BriefMatcher":
        if self._brief is None:
            from hookit_actors._evaluation.operations import BriefMatcher

            self._brief = BriefMatcher(self._evaluation)
        return self._brief
