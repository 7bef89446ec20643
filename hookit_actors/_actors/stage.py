"""What the stages have in common: each does its own job, never dies, and sends the Evaluation on."""

import contextlib
import time
from collections.abc import Iterable, Mapping
from typing import Any

import attrs

from hookit_actors._actors.base import Actor
from hookit_actors._actors.extensions.hook_actor_host import HookActorHost
from hookit_actors._actors.messages import Proceed, StageMessage, WorkerAnswered, WorkerFailed
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._evaluation import outcome as outcomes
from hookit_actors._evaluation.flow import TOO_MANY_APPLY, Step, next_step
from hookit_actors._evaluation.state import Evaluation
from hookit_actors._model.entries import Hook
from hookit_actors._model.extensions import Invocation
from hookit_actors._model.faults import internal_error
from hookit_actors._model.runs import Ending
from hookit_actors._process.runner import Runner
from hookit_actors._process.tasks import Task
from hookit_actors._process.workers import TaskResult


class Pipeline:
    """The stages of one Engine, and what they hand work to."""

    def __init__(
        self, runner: Runner, hook_actors: Mapping[str, HookActorHost], pending: Mapping[int, PendingEvaluation]
    ) -> None:
        self.runner = runner
        self.hook_actors = hook_actors
        self.pending = pending  # by key, until each is answered
        self.stages: list[Stage] = []
        self._by_step: dict[Step, list[Stage]] = {}

    def add(self, stage: "Stage") -> None:
        """Several stages of one step share the sessions. Each session keeps to one, so its Events keep their order."""
        self.stages.append(stage)
        self._by_step.setdefault(stage.step, []).append(stage)

    def route(self, evaluation: Evaluation, pending: PendingEvaluation) -> None:
        """Send the Evaluation to its next stage or, after the last, its Outcome to the caller."""
        step = next_step(evaluation)
        if step is Step.REFUSE:
            pending.fail(TOO_MANY_APPLY)
        elif step is Step.ANSWER:
            _answer(evaluation, pending)
        else:
            self.tell(step, Proceed(evaluation))

    def tell(self, step: Step, message: StageMessage) -> None:
        try:
            stages = self._by_step[step]
            stages[message.lane.session % len(stages)].actor_ref.tell(message)
        except Exception as error:
            if pending := self.pending.get(message.evaluation.request.key):
                pending.fail(internal_error(error, f"reaching the {step} stage"))

    def reads_operations(self, hook: Hook) -> bool:
        """Whether the Hook's HookActor is known to look at a call's Operations."""
        if hook.actor is None or hook.event not in ("tool_call", "tool_result"):
            return False
        return self.hook_actors[hook.actor].reads_operations

    def overrule(self, invocations: Iterable[Invocation]) -> None:
        """Tell each HookActor that what it passed was stopped all the same."""
        for invocation in invocations:
            assert invocation.hook.actor
            self.hook_actors[invocation.hook.actor].overrule(invocation)


class Stage(Actor):
    """An actor that all sessions share. It never blocks, and runs no user code."""

    step: Step

    def __init__(self, pipeline: Pipeline) -> None:
        super().__init__(self.step.value)
        self.pipeline = pipeline

    def handle(self, message: StageMessage, pending: PendingEvaluation) -> Evaluation | None:
        """The next Evaluation value. None if it has been handed to the Runner, which sends it back in a message."""
        raise NotImplementedError

    def recover(self, message: StageMessage, cause: str) -> Evaluation | None:
        """What comes of a message that raised. None fails the whole Evaluation closed."""
        return None

    def forget(self, message: StageMessage) -> None:
        """Drop what is kept for the message's Evaluation, which has been answered or has met a fault."""

    def on_receive(self, message: StageMessage) -> None:
        pending = self.pipeline.pending.get(message.evaluation.request.key)
        if pending is None:
            self.forget(message)
            return
        pending.inbox_seconds += time.monotonic() - message.sent_at
        try:
            if following := self.handle(message, pending):
                self.pipeline.route(following, pending)
        except BaseException as error:  # under pykka, anything but an Exception stops every actor in the process
            self._survive(message, pending, error)

    def hand_to_worker(self, evaluation: Evaluation, pending: PendingEvaluation, task: Task[Any], subject: str) -> None:
        """Have a worker process do what could take long. This stage is told WorkerAnswered or WorkerFailed.

        `subject` names the task in a failure's text, as in "its filter timed out".
        """
        started_at = time.monotonic()
        queued_before = pending.queued

        def done(result: TaskResult[Any] | Ending) -> None:
            seconds = time.monotonic() - started_at - (pending.queued - queued_before)
            if isinstance(result, TaskResult):
                self.pipeline.tell(self.step, WorkerAnswered(evaluation, result.value, seconds))
                return
            if result.cause in ("timeout", "error"):
                result = attrs.evolve(result, detail=f"{subject} {result.detail}")
            self.pipeline.tell(self.step, WorkerFailed(evaluation, result, seconds))

        self.pipeline.runner.workers.run(pending, task, done)

    def _survive(self, message: StageMessage, pending: PendingEvaluation, error: BaseException) -> None:
        try:
            self.forget(message)
            cause = internal_error(error, f"the {self.name} stage")
            if following := self.recover(message, cause):
                self.pipeline.route(following, pending)
            else:
                pending.fail(cause)
        except BaseException:
            with contextlib.suppress(BaseException):
                pending.fail(f"internal error in the {self.name} stage")


def _answer(evaluation: Evaluation, pending: PendingEvaluation) -> None:
    pending.trace = evaluation.trace
    if evaluation.verdict is None:
        pending.answer(outcomes.UNJUDGED[evaluation.event.name])
    else:
        pending.answer(outcomes.assemble(evaluation.verdict, evaluation.reactions))
