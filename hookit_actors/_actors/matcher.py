"""The Matcher stage."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hookit_actors._actors.messages import StageMessage, WorkerAnswered, WorkerFailed
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.slices import UnfinishedWork
from hookit_actors._actors.stage import Pipeline, Stage
from hookit_actors._evaluation.command_input import write_json
from hookit_actors._evaluation.flow import Step
from hookit_actors._evaluation.state import Evaluation, MatchedHook
from hookit_actors._model.events import ToolCall, ToolResult
from hookit_actors._model.runs import Ending

if TYPE_CHECKING:
    from hookit_actors._evaluation.match_task import QueryAnswer

_MAX_SHARED = 500


class Matcher(Stage):
    """Has a worker process read a call's Operations and apply `match`, where that needs the disk or could take long."""

    step = Step.MATCHER

    def __init__(self, pipeline: Pipeline) -> None:
        super().__init__(pipeline)
        self._unfinished: UnfinishedWork[bytes] = UnfinishedWork()

    def handle(self, message: StageMessage, pending: PendingEvaluation) -> Evaluation | None:
        evaluation = message.evaluation
        asked = _next_asked(evaluation)
        if isinstance(message, WorkerAnswered | WorkerFailed):
            for each in asked:  # They shared the task. A slow Hook gets one of its own.
                pending.charge(each.hook, message.seconds / len(asked))
        if isinstance(message, WorkerFailed):
            return evaluation.with_decided({each.invocation_id: _failed(each, message.ending) for each in asked})
        if isinstance(message, WorkerAnswered):
            pairs = zip(asked, message.answer, strict=True)
            return evaluation.with_decided({each.invocation_id: _answered(each, answer) for each, answer in pairs})
        event = evaluation.event
        assert isinstance(event, ToolCall | ToolResult)
        input_json = evaluation.input_json or self._unfinished.advance(pending.key, lambda: write_json(event.input))
        if input_json is None:
            return evaluation  # unchanged, so it comes back here after the others that wait
        self._ask(evaluation._replace(input_json=input_json), pending, asked, input_json)
        return None

    def forget(self, message: StageMessage) -> None:
        self._unfinished.drop(message.evaluation.request.key)

    def _ask(
        self, evaluation: Evaluation, pending: PendingEvaluation, asked: Sequence[MatchedHook], input_json: bytes
    ) -> None:
        from hookit_actors._evaluation import operations

        queries = [
            operations.query_of(
                each.hook, evaluation.request, wants_operations=self.pipeline.reads_operations(each.hook)
            )
            for each in asked
        ]
        task = operations.task_of(evaluation, input_json, queries, is_thorough=len(asked) == 1)
        self.hand_to_worker(evaluation, pending, task, "its match")


def _next_asked(evaluation: Evaluation) -> list[MatchedHook]:
    """The Hooks that the next task is about. Those that a shared task could not decide then get one each."""
    shared = [each for each in evaluation.matched if each.needs_worker == "shared"]
    return shared[:_MAX_SHARED] or [next(each for each in evaluation.matched if each.needs_worker)]


def _failed(matched: MatchedHook, ending: Ending) -> MatchedHook:
    """A Hook without `match` is here only for its HookActor, which may not look at the Operations this time."""
    if matched.hook.match is None:
        return matched._replace(needs_worker=None, operations=ending)
    return matched._replace(needs_worker=None, failure=ending)


def _answered(matched: MatchedHook, answer: "QueryAnswer | None") -> MatchedHook | None:
    """None if the Hook does not match."""
    if answer is None:
        return matched._replace(needs_worker="alone")
    if answer.too_complex:
        return _failed(matched, Ending.unstarted("error", f"the call cannot be read: {answer.too_complex}"))
    if not answer.matched.holds:
        return None
    return matched._replace(needs_worker=None, paths=answer.matched.paths, operations=answer.operations)
