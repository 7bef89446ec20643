"""A look behind the Outcome, for the authors' commands."""

import time
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from hookit_actors._actors.extensions.operations_reader import read_operations_now
from hookit_actors._actors.extensions.text_redactor import TextRedactor
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._engine.engine import Engine
from hookit_actors._engine.local import LocalSession, LocalTransport
from hookit_actors._engine.options import session_options
from hookit_actors._engine.policy import Policy
from hookit_actors._engine.session import Session
from hookit_actors._engine.transport import EngineOptions
from hookit_actors._evaluation.command_input import depth_in, inherited
from hookit_actors._evaluation.selection import HookSelector
from hookit_actors._evaluation.state import Evaluation, TraceStep
from hookit_actors._model.context import Context
from hookit_actors._model.events import Event
from hookit_actors._model.lane import Lane
from hookit_actors._model.outcomes import Outcome
from hookit_actors._model.runs import Ending
from hookit_actors._operations.disk import Disk
from hookit_actors._operations.operation import Operation
from hookit_actors._process.runner import wait_for_task
from hookit_actors._process.tasks import Task
from hookit_actors._process.workers import TaskResult

T = TypeVar("T")
_SELECTING_CPU_SECONDS = 0.005


class TracedOutcome(NamedTuple):
    outcome: Outcome
    trace: tuple[TraceStep, ...]  # empty if none was wanted
    initial: Evaluation


class InspectingEngine(Engine):
    """An Engine for one thread, which also tells what the stages did."""

    def _start_transport(self, options: EngineOptions) -> LocalTransport:
        self._named: dict[str | None, LocalSession] = {}
        return super()._start_transport(options)

    def evaluate(
        self,
        policy: Policy,
        event: Event,
        *,
        session_id: str | None,
        context: Context,
        cwd: str,
        project: str | None,
        env: Mapping[str, str],
        is_traced: bool,
    ) -> TracedOutcome:
        """In the session of this id, which is opened if need be. `env` is for this Event alone."""
        transport = self._transport
        variables = inherited(env, "env")
        if session_id not in self._named:
            options = session_options(cwd=cwd, project=project, id=session_id, env=None, group=None, limits=None)
            self._named[session_id] = transport.open_session(options, policy)
        session = self._named[session_id]
        session.info = session.info._replace(env=variables, depth=depth_in(variables, transport.ambient))
        pending = transport.prepare(session, policy, event, context, is_traced=is_traced)
        transport.start(pending)
        return TracedOutcome(pending.promise.wait(), pending.trace, pending.initial)

    def forget(self, session_id: str | None) -> None:
        """The next Event of this session starts afresh."""
        if session := self._named.pop(session_id, None):
            self._transport.close_session(session)


def may_apply(session: Session, event: Event, context: Context, disk: Disk) -> bool:
    """False if every enabled Hook is sure to miss the Event. This thread decides it, and may wait for `disk`."""
    prepared = session._prepare(event, context)
    assert isinstance(prepared, PendingEvaluation)
    selector = HookSelector(prepared.initial, disk)
    deadline = time.thread_time() + _SELECTING_CPU_SECONDS
    # Only a Hook that applies can change the Event, so until one does, every Phase meets the Event as it is now.
    hooks = (hook for phase in prepared.initial.phases for hook in selector.candidates(phase))
    try:
        return any(selector.select(hook, lambda: time.thread_time() > deadline) for hook in hooks)
    except Exception:  # An Evaluation meets the same fault, and fails the Hook that has it.
        return True


def known_secrets(session: Session) -> tuple[str, ...]:
    """The values that the session's HookActors have told it to hide."""
    assert isinstance(session._open, LocalSession)
    return session._open.secrets.values


def redactor(session: Session) -> TextRedactor:
    """What `record.redact` is for this session's Records."""
    opened = session._open
    assert isinstance(opened, LocalSession)
    assert isinstance(session._transport, LocalTransport)
    patterns = session._policy.enabled.all_patterns
    return TextRedactor(patterns, opened.secrets, opened.info.lane, session._transport.runner.workers)


def run_task(engine: Engine, task: Task[T]) -> TaskResult[T] | Ending:
    """In one of the Engine's worker processes, under its time limit."""
    return wait_for_task(engine._transport.runner.workers, task, Lane(0, 0))


def operations_of(engine: Engine, evaluation: Evaluation) -> tuple[Operation, ...]:
    """Of a tool Event, as a Hook that sees the disk has them. Raises EventError if it is past a limit."""
    return read_operations_now(evaluation, engine._transport.runner.workers, sees_disk=True)
