"""Where `invocation.operations` comes from."""

import pickle
from collections.abc import Callable

from hookit_actors._evaluation.scope import is_data_only
from hookit_actors._evaluation.state import Evaluation
from hookit_actors._model.entries import Hook
from hookit_actors._model.events import ToolCall, ToolResult
from hookit_actors._model.jsonvalue import stringify
from hookit_actors._model.runs import Ending
from hookit_actors._operations.operation import Operation
from hookit_actors._process.runner import wait_for_task
from hookit_actors._process.workers import Workers
from hookit_actors.errors import EventError


class OperationsReader:
    """Gives a Hook's Operations when its HookActor asks for them, which most never do.

    An actor's first request has to wait for a worker. From then on they are read ahead for that actor, so that
    one session's hostile script or hung disk does not hold up the actor for all the others.
    """

    def __init__(self, evaluation: Evaluation, hook: Hook, workers: Workers, on_use: Callable[[], object]) -> None:
        self._evaluation = evaluation
        self._hook = hook
        self._workers = workers
        self._on_use = on_use
        self._operations: tuple[Operation, ...] | None = None

    def __call__(self) -> tuple[Operation, ...]:
        if self._operations is None:
            self._on_use()
            evaluation = self._evaluation
            if evaluation.current and evaluation.current.operations is not None:
                self._operations = _unpacked(evaluation.current.operations)
            else:
                with_disk = not is_data_only(self._hook, evaluation.request)
                self._operations = read_operations_now(evaluation, self._workers, sees_disk=with_disk)
        return self._operations


def read_operations_now(evaluation: Evaluation, workers: Workers, *, sees_disk: bool) -> tuple[Operation, ...]:
    """Wait for a worker to read the call. Raises EventError if it cannot."""
    from hookit_actors._evaluation.match_task import Query, Viewpoint
    from hookit_actors._evaluation.operations import task_of

    assert isinstance(evaluation.event, ToolCall | ToolResult)
    session = evaluation.request.session
    query = Query(source=None, viewpoint=Viewpoint(session.project, sees_disk=sees_disk), wants_operations=True)
    task = task_of(evaluation, stringify(evaluation.event.input), [query], is_thorough=True)
    result = wait_for_task(workers, task, session.lane)
    if isinstance(result, Ending):
        return _unpacked(result)
    (answer,) = result.value
    assert answer is not None
    return _unpacked(answer.operations or Ending.unstarted("error", answer.too_complex or ""))


def _unpacked(packed: tuple[Operation, ...] | bytes | Ending) -> tuple[Operation, ...]:
    if isinstance(packed, tuple):
        return packed
    if isinstance(packed, Ending):
        raise EventError(f"the call's Operations are not known: {packed.detail}")
    operations: tuple[Operation, ...] = pickle.loads(packed)
    return operations
