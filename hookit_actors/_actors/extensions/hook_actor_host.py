"""The host of a HookActor."""

import contextlib
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import attrs
import pykka

from hookit_actors._actors.extensions.consultations import Cancel, Consultation, Consultations, Decide, lane_of
from hookit_actors._actors.extensions.environment import Environment
from hookit_actors._actors.extensions.host import CLOSE_TIMEOUT_SECONDS, ExtensionHost
from hookit_actors._actors.extensions.operations_reader import OperationsReader
from hookit_actors._actors.extensions.text_redactor import TextRedactor
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.session_state import SessionState
from hookit_actors._evaluation import scope
from hookit_actors._evaluation.state import Evaluation
from hookit_actors._model.entries import Hook
from hookit_actors._model.extensions import HookActor, Invocation
from hookit_actors._model.faults import logger
from hookit_actors._model.jsonvalue import EMPTY
from hookit_actors._model.lane import Lane
from hookit_actors._model.outcomes import HookResult
from hookit_actors._model.runs import ABORTED, Ending
from hookit_actors._model.state import MemoryStore, Objects
from hookit_actors._model.text import quoted
from hookit_actors._process.runner import Runner
from hookit_actors.errors import EngineError

if TYPE_CHECKING:
    from hookit_actors._state.file import StateFile


@attrs.frozen(eq=False, repr=False)
class _Overruled:
    invocation: Invocation

    @property
    def lane(self) -> Lane:
        return lane_of(self.invocation)


@attrs.frozen(eq=False, repr=False)
class _SessionClosed:
    session_id: str


@attrs.frozen(eq=False, repr=False)
class _ReportNext:
    """Report the next closed session, now that the report with this number is over or has had its time."""

    number: int
    lane: ClassVar[Lane] = Lane("closed sessions", 0)


class _ClosingNotice(NamedTuple):
    """A call of `session_closed` that may still be running."""

    number: int
    session_id: str
    called: Any


class HookActorHost(ExtensionHost[HookActor]):
    """Calls one HookActor's methods. Closed sessions are reported one at a time, between the Decisions."""

    def __init__(self, name: str, factory: Callable[[], HookActor], runner: Runner, state: Path | None) -> None:
        super().__init__(f"actor {quoted(name)}", factory, HookActor, "decide")
        self.consultations = Consultations(self.name, runner.loop, self._tell)
        self.minds_opening = False
        self.minds_overruling = False
        self.reads_operations = False  # learnt when it first does
        self.runs_last = False
        self.lacks_state_file = False
        self._minds_closing = False
        self._state_path = state
        self._loop = runner.loop
        self._workers = runner.workers
        self._state_file = _open_state_file(state) if state else None
        self._group_state: Objects = {}  # where there is no file
        self._unreported: OrderedDict[str, int] = OrderedDict()  # how often each session id has been closed
        self._report: _ClosingNotice | None = None

    def build(self) -> None:
        super().build()
        self.minds_opening = self._overrides("session_opened")
        self.minds_overruling = self._overrides("overruled")
        self.runs_last = bool(self.extension.runs_last)
        self.lacks_state_file = bool(self.extension.needs_state_file) and self._state_path is None
        if (max_open := self.extension.max_open) is not None:
            if type(max_open) is not int or max_open < 1:
                self.ask_to_stop()
                raise EngineError(f"{self.name}: max_open must be a whole number, 1 or more")
            self.consultations.limit_open(max_open)
        self._minds_closing = self._overrides("session_closed")

    # These are for any thread.

    def invocation(
        self, evaluation: Evaluation, session: SessionState, hook: Hook, id: str, earlier: tuple[HookResult, ...] = ()
    ) -> Invocation:
        """What the actor is given."""
        request = evaluation.request
        is_data_only = scope.is_data_only(hook, request)
        return Invocation(
            id=id,
            hook=hook,
            event=evaluation.event,
            context=request.context,
            session_id=session.info.id,
            group=session.info.group,
            cwd=session.info.cwd,
            earlier=earlier,
            paths=evaluation.current.paths if evaluation.current else (),
            project=scope.project_of(hook, request),
            roots=scope.roots_of(hook, request, for_actor=True),
            env=EMPTY if is_data_only else Environment(request.ambient, session.info.env),
            state_file=None if is_data_only else self._state_path,
            session_opened_at=session.info.opened_at,
            is_data_only=is_data_only,
            _redact=TextRedactor(request.hooks.all_patterns, session.secrets, session.info.lane, self._workers),
            _add_secrets=session.secrets.add,
            _read_operations=OperationsReader(evaluation, hook, self._workers, self._note_use_of_operations),
            _store=self._state_file or MemoryStore(self._group_state, session.actor_state),
        )

    def consult(
        self, pending: PendingEvaluation, invocation: Invocation, done: Callable[[Ending, float], object]
    ) -> None:
        consultation = Consultation(pending, invocation, done)
        self._loop.call_soon(lambda: self.consultations.add(consultation))

    def _note_use_of_operations(self) -> None:
        self.reads_operations = True

    def overrule(self, invocation: Invocation) -> None:
        self._tell(_Overruled(invocation))

    def session_opened(self, invocation: Invocation) -> None:
        """This one runs on the caller's thread, so that it is over before the session's first Event."""
        try:
            self.extension.session_opened(invocation)
        except Exception as error:  # Its message may quote a secret.
            logger.warning("%s raised %s in session_opened", self.name, type(error).__name__)

    def session_closed(self, session_id: str) -> None:
        if self._minds_closing:
            self._tell(_SessionClosed(session_id))

    # The rest runs on the actor's thread.

    def on_receive(self, message: Decide | Cancel | _Overruled | _SessionClosed | _ReportNext) -> None:
        match message:
            case Decide(consultation):
                self._report_now(consultation.invocation.session_id)
                answer = self.call(self._decide, consultation)
                self._loop.call_soon(lambda: self.consultations.returned(consultation, answer))
            case Cancel(consultation, ending):
                with contextlib.suppress(BaseException):  # the Future's callbacks run here, and they are user code
                    assert consultation.deferred
                    consultation.deferred.cancel()
                self._loop.call_soon(lambda: consultation.finish(ending))
            case _Overruled(invocation):
                self.notify("overruled", invocation, timeout=CLOSE_TIMEOUT_SECONDS)
            case _SessionClosed(session_id):
                self._unreported[session_id] = self._unreported.get(session_id, 0) + 1
                self._report_next()
            case _ReportNext(number) if self._report and self._report.number == number:
                self._end_report(timeout=0)
                self._report_next()

    def on_stop(self) -> None:
        while not self.actor_inbox.empty():  # the order to stop has no lane, so it comes before those that have
            message = self.actor_inbox.take_message()
            if isinstance(message, _Overruled):
                self.on_receive(message)
                self.calls_finished += 1
        self._end_report(CLOSE_TIMEOUT_SECONDS)
        for session_id in list(self._unreported):
            self._report_now(session_id)
        super().on_stop()
        if self._state_file:
            self._state_file.close()

    def _decide(self, consultation: Consultation) -> object:
        return self.extension.decide(consultation.invocation) if consultation.begin() else ABORTED

    def _report_next(self) -> None:
        """The report ends with a message, so that the Invocations which came meanwhile go before the next one."""
        if self._report or not self._unreported:
            return
        session_id = next(iter(self._unreported))
        self._unreported[session_id] -= 1
        if not self._unreported[session_id]:
            del self._unreported[session_id]
        called = self.call(self.extension.session_closed, session_id)
        self._report = _ClosingNotice(self.calls_finished, session_id, called)
        over = _ReportNext(self._report.number)
        if isinstance(called, Future):
            called.add_done_callback(lambda _: self._tell(over))
            self._loop.call_soon(lambda: self._loop.call_later(CLOSE_TIMEOUT_SECONDS, lambda: self._tell(over)))
        else:
            self._tell(over)

    def _report_now(self, session_id: str) -> None:
        """An id may be used again, and the actor must forget the old session before it meets the new one."""
        was_reporting = self._report is not None and self._report.session_id == session_id
        if was_reporting:
            self._end_report(CLOSE_TIMEOUT_SECONDS)
        for _ in range(self._unreported.pop(session_id, 0)):
            self.notify("session_closed", session_id, timeout=CLOSE_TIMEOUT_SECONDS)
            self.calls_finished += 1
        if was_reporting:
            self._report_next()

    def _end_report(self, timeout: float) -> None:
        if self._report:
            self.wait_for("session_closed", self._report.called, timeout)
            self.calls_finished += 1
            self._report = None

    def _overrides(self, method: str) -> bool:
        bound = getattr(self.extension, method)
        return getattr(bound, "__func__", None) is not getattr(HookActor, method)

    def _tell(self, message: object) -> None:
        with contextlib.suppress(pykka.ActorDeadError):  # the Engine has closed, and has answered every caller
            self.actor_ref.tell(message)


def _open_state_file(path: Path) -> "StateFile":
    from hookit_actors._state.file import StateFile  # most Engines have none, and need no sqlite3

    return StateFile(path)
