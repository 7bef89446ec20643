"""A filter's searches as a Task, for callers that want an Ending."""

from collections.abc import Callable

import attrs

from hookit_actors._model.runs import Ending
from hookit_actors._pattern.searching import Search, SearchTask
from hookit_actors._process.jobs import JobOwner
from hookit_actors._process.loop import Loop
from hookit_actors._process.workers import TaskResult, Workers

_QUICK_SECONDS = 0.02


class Searches:
    """Ends with code 0 if all the searches succeed, and 1 if not."""

    def __init__(self, loop: Loop) -> None:
        self.workers = Workers(loop, _QUICK_SECONDS)
        self.lanes = self.workers.lanes
        self.close = self.workers.close

    def run(self, owner: JobOwner, searches: tuple[Search, ...], done: Callable[[Ending, float], object]) -> None:
        def finished(result: TaskResult[bool] | Ending) -> None:
            if isinstance(result, TaskResult):
                done(Ending(0 if result.value else 1), 0.0)
            elif result.cause in ("timeout", "error"):
                done(attrs.evolve(result, detail=f"its filter {result.detail}"), 0.0)
            else:
                done(result, 0.0)

        self.workers.run(owner, SearchTask(tuple(Search(*each) for each in searches)), finished)
