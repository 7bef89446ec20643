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
from hookit_actors._model.jsonvalue import JsonObject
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
        found = _Found(self, evaluation)
        fields = matching.candidate(evaluation.event)
        if evaluation.examined == len(evaluation.candidates):
            found.begin_phase(fields)
        return self._examine(found, fields, pending)

    def _examine(self, found: "_Found", fields: JsonObject, pending: PendingEvaluation) -> Evaluation | None:
        """Go on from the next candidate, for one slice of time or until a search needs a worker."""
        evaluation = found.evaluation
        candidates = evaluation.candidates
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
        self.evaluation = evaluation
        self._hooks: list[MatchedHook] = []
        self._brief: BriefMatcher | None = None

    def begin_phase(self, fields: JsonObject) -> None:
        phase = self.evaluation.next_phase
        candidates = phase.hooks
        if phase.clues:
            words = self._brief_matcher().words() if phase.clues.by_word else None
            candidates = phase.clues.candidates(phase.hooks, fields, words)
        self.evaluation = self.evaluation.with_next_phase(candidates)

    def failed(self, hook: Hook, ending: Ending) -> None:
        self._hooks.append(MatchedHook(hook, new_invocation_id(), failure=ending))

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
        self._hooks.append(MatchedHook(hook, new_invocation_id(), paths, "shared" if needs_worker else None))

    def up_to(self, examined: int) -> Evaluation:
        evaluation = self.evaluation
        if self._brief:
            evaluation = evaluation._replace(brief_reading=self._brief.reading)
        return evaluation.with_matches(self._hooks, examined)

    def _brief_matcher(self) -> "BriefMatcher":
        if self._brief is None:
            from hookit_actors._evaluation.operations import BriefMatcher
            from hookit_actors._operations.cached_disk import CachedDisk

            self._brief = BriefMatcher(self.evaluation, CachedDisk())
        return self._brief
