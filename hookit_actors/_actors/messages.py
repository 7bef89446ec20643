"""The stages' messages. Each says one thing, and holds only immutable values.

None is compared or printed, and making those methods would slow every start.
"""

import time
from typing import Any

import attrs

from hookit_actors._evaluation.state import Evaluation
from hookit_actors._model.lane import Lane
from hookit_actors._model.runs import Ending, TimedEnding


@attrs.frozen(eq=False, repr=False)
class StageMessage:
    """An Evaluation is in exactly one message at a time, or with the Runner, which sends it back in one."""

    evaluation: Evaluation
    sent_at: float = attrs.field(init=False, factory=time.monotonic)

    @property
    def lane(self) -> Lane:
        return self.evaluation.request.session.lane


@attrs.frozen(eq=False, repr=False)
class Proceed(StageMessage):
    """It is this stage's turn."""


@attrs.frozen(eq=False, repr=False)
class CommandsFinished(StageMessage):
    """The current Hook's command has ended, and so have those of the next Hooks that ran in its Batch."""

    finished: tuple[TimedEnding, ...]


@attrs.frozen(eq=False, repr=False)
class ActorFinished(StageMessage):
    """The current Hook's HookActor has decided, or has been given up on."""

    finished: TimedEnding


@attrs.frozen(eq=False, repr=False)
class WorkerAnswered(StageMessage):
    """A worker process has done this stage's task."""

    answer: Any
    seconds: float


@attrs.frozen(eq=False, repr=False)
class WorkerFailed(StageMessage):
    """This stage's task took too long, was aborted, or lost its worker process."""

    ending: Ending
    seconds: float
