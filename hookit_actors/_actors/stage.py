"""What the stages have in common: they never die, and they know where an Evaluation goes next."""

import contextlib
from collections.abc import Mapping
from typing import Any, Generic, Literal, TypeVar

from hookit_actors._actors.base import Actor
from hookit_actors._actors.deciders import Decider
from hookit_actors._actors.messages import Aggregate, Invoke, Match, Message, Round
from hookit_actors._model.faults import internal_error
from hookit_actors._model.runs import Run, new_invocation_id
from hookit_actors._process.runner import Runner
from hookit_actors._rules.environment import Briefing

M = TypeVar("M", bound=Message)
StageName = Literal["Filter", "Scribe", "Precondition", "Shell", "Aggregator", "Reaction"]


class Pipeline:
    """The stages of one Engine, and what they hand work to."""

    def __init__(self, runner: Runner, deciders: Mapping[str, Decider]) -> None:
        self.runner = runner
        self.deciders = deciders
        self.stages: dict[str, Stage[Any]] = {}

    def tell(self, stage: StageName, message: Message) -> None:
        try:
            self.stages[stage].actor_ref.tell(message)
        except Exception as error:
            if not message.round.ticket.answered:
                message.round.ticket.fail(internal_error(error, f"reaching the {stage} stage"))

    def invoke(
        self,
        round_: Round,
        matches: tuple[Match, ...],
        briefing: Briefing | None = None,
        runs: tuple[Run, ...] = (),
        position: int = 0,
    ) -> None:
        """Give the next Hook its turn or, after the last, aggregate."""
        if position == len(matches):
            self.tell("Aggregator", Aggregate(round_, runs))
            return
        hook, failure = matches[position]
        message = Invoke(round_, matches, briefing, runs, position, new_invocation_id(), ending=failure)
        self.tell("Precondition" if hook.when and not failure else "Shell", message)


class Stage(Actor, Generic[M]):
    """Never blocks and runs no user code. Passing the Evaluation on is the last thing that `handle` does."""

    def __init__(self, pipeline: Pipeline) -> None:
        super().__init__(type(self).__name__)
        self.pipeline = pipeline

    def handle(self, message: M) -> None:
        raise NotImplementedError

    def recover(self, message: M, cause: str) -> None:
        message.round.ticket.fail(cause)

    def on_receive(self, message: M) -> None:
        ticket = message.round.ticket
        try:
            if not ticket.answered:
                self.handle(message)
        except BaseException as error:  # under pykka, anything but an Exception stops every actor in the process
            try:
                self.recover(message, internal_error(error, f"the {self.name} stage"))
            except BaseException:
                with contextlib.suppress(BaseException):
                    ticket.fail(f"internal error in the {self.name} stage")
