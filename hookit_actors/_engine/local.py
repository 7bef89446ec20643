"""The Transport of an ordinary Engine: the actors of this process. It starts them, feeds them and shuts them down."""

import atexit
import itertools
import os
import sys
import threading
import time
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from hookit_actors._actors.aggregator import Aggregator
from hookit_actors._actors.callbacks import Callbacks
from hookit_actors._actors.encoder import Encoder
from hookit_actors._actors.environment_log import EnvironmentLog
from hookit_actors._actors.extensions.host import CLOSE_TIMEOUT_SECONDS
from hookit_actors._actors.extensions.observer_host import ObserverHost
from hookit_actors._actors.extensions.text_redactor import TextRedactor
from hookit_actors._actors.filter import Filter
from hookit_actors._actors.matcher import Matcher
from hookit_actors._actors.pending import PendingEvaluation
from hookit_actors._actors.precondition import Precondition
from hookit_actors._actors.reaction import Reaction
from hookit_actors._actors.redactor import Redactor
from hookit_actors._actors.session_state import SessionState
from hookit_actors._actors.shell import Shell
from hookit_actors._actors.slices import let_other_threads_run
from hookit_actors._actors.stage import Pipeline
from hookit_actors._catalog.files import agent_directory
from hookit_actors._catalog.worktrees import OtherWorkTrees
from hookit_actors._engine.admission import Admission, Limits
from hookit_actors._engine.pending_table import PendingTable
from hookit_actors._engine.policy import Policy
from hookit_actors._engine.registry import Registry
from hookit_actors._engine.stats import Stats, snapshot
from hookit_actors._engine.transport import EngineOptions, GivenAnswer, SessionOptions
from hookit_actors._evaluation.command_input import depth_in, inherited
from hookit_actors._evaluation.state import Evaluation, Request, SessionInfo
from hookit_actors._model.context import Context
from hookit_actors._model.events import Event, SessionStart
from hookit_actors._model.extensions import Answer
from hookit_actors._model.kinds import KINDS
from hookit_actors._model.lane import Lane
from hookit_actors._model.runs import new_invocation_id
from hookit_actors._process.runner import Runner, default_max_commands
from hookit_actors._process.threads import is_engine_thread, released
from hookit_actors.errors import EngineError

if TYPE_CHECKING:
    from hookit_actors._actors.retry_keeper import RetryKeeper

_OBSERVER_LAG = 64
_MAX_FILTERS = 8
_ABORT_TIMEOUT_SECONDS = 2.0
_OTHER_CLOSER_TIMEOUT_SECONDS = 30.0


class LocalSession(SessionState):
    """A session of this process's Engine."""

    __slots__ = ("limits", "work_trees")

    def __init__(self, info: SessionInfo, limits: Limits) -> None:
        super().__init__(info)
        self.limits = limits
        self.work_trees: OtherWorkTrees | None = None  # made when needed, so that an idle session is small

    @property
    def id(self) -> str:
        return self.info.id

    @property
    def group(self) -> str | None:
        return self.info.group

    @property
    def cwd(self) -> str:
        return self.info.cwd

    @property
    def project(self) -> str:
        return self.info.project


class LocalTransport:
    """See `Transport` for what its methods promise."""

    def __init__(self, options: EngineOptions) -> None:
        environment = _own_environment() if options.base_env is None else dict(options.base_env)
        self.ambient = inherited(environment, "the ambient environment (base_env)")
        self._pid = os.getpid()
        self._max_queue_time = options.max_queue_time
        self._environment_log = _environment_log(environment)
        self._session_numbers = itertools.count(1)  # consecutive, so that sessions spread evenly over the Filters
        self._evaluation_keys = itertools.count(1)
        self._sessions: dict[str, LocalSession] = {}
        self._observers: list[ObserverHost] = []
        self._closer: dict[str, int] = {}  # the id of the thread that closes; `setdefault` claims it in one step
        self._is_shut_down = threading.Event()
        try:
            self.runner = Runner(dict(self.ambient), options.max_commands or default_max_commands())
        except OSError as error:
            raise EngineError(f"the Engine cannot start: {error.strerror}") from error
        self._table = PendingTable(options.max_pending, self._observers, self.runner.workers)
        self._registry = Registry(self.runner, options.state)
        self._admission = Admission(self._registry)
        self._pipeline = Pipeline(self.runner, self._registry.hosts, self._table.by_key)
        self._callbacks = Callbacks()
        self._retry_keeper: RetryKeeper | None = None
        try:
            self._start_actors(options)
        except BaseException:
            self.close()
            raise

    def check_process(self) -> None:
        if os.getpid() != self._pid:
            raise EngineError("an Engine's threads do not survive fork(); make a new Engine in this process")

    def check_open(self) -> None:
        self.check_process()
        if self._table.is_closed:
            raise EngineError("the Engine is closed")

    def stats(self) -> Stats:
        self.check_process()
        return snapshot(len(self._sessions), self._table, self._pipeline, self._observers)

    # Sessions

    def open_session(self, options: SessionOptions, policy: Policy) -> LocalSession:
        self._admission.check(policy.catalog, policy.required, options.limits)
        number = next(self._session_numbers)
        env = inherited(options.env, "env")
        info = SessionInfo(
            id=str(uuid.uuid4()) if options.id is None else options.id,
            has_given_id=options.id is not None,
            group=options.group,
            lane=Lane(number if options.group is None else str.__str__(options.group), number),
            cwd=options.cwd,
            project=options.project,
            env=env,
            depth=depth_in(env, self.ambient),
            is_data_only=not options.limits.shell,
            command_prefix=tuple(map(os.fsencode, options.command_prefix)),
            opened_at=time.time(),
        )
        session = LocalSession(info, options.limits)
        if self._retry_keeper and info.has_given_id:
            session.keep_retries(self._retry_keeper.load(info.id), self._retry_keeper.save)
        with self._table.lock:
            self.check_open()
            if self._sessions.setdefault(info.id, session) is not session:
                raise EngineError(f"a session with the id {info.id!r} is already open")
        self._tell_actors_of(session, policy)
        return session

    def admit(self, session: LocalSession, policy: Policy) -> None:
        self.check_open()
        self._admission.check(policy.catalog, policy.required, session.limits)
        self._tell_actors_of(session, policy)

    def _tell_actors_of(self, session: LocalSession, policy: Policy) -> None:
        for hook in policy.enabled.with_actors:
            assert hook.actor
            host = self._registry.get(hook.actor)
            if host.minds_opening:
                opening = self.prepare(session, policy, SessionStart("new"), Context()).initial
                host.session_opened(host.invocation(opening, session, hook, new_invocation_id()))

    def record_answer(self, session: LocalSession, policy: Policy, answer: GivenAnswer) -> None:
        question = session.take_question(answer.call)
        if question and not answer.approved:
            self._pipeline.overrule(question.passed)
        if question and answer.approved and answer.remember:
            session.remember_yes(answer.call, question)
        observed = Answer(
            session_id=session.id,
            group=session.group,
            call=answer.call,
            approved=answer.approved,
            by=answer.by,
            was_asked=question is not None,
            given_at=time.time(),
            _redact=TextRedactor(policy.enabled.all_patterns, session.secrets, session.info.lane, self.runner.workers),
        )
        self._table.announce(observed)

    def close_session(self, session: LocalSession) -> None:
        if os.getpid() != self._pid:
            return
        with self._table.lock:  # so that actors hear of it before a new session takes the id
            if session.is_closed:
                return
            session.is_closed = True
            for host in list(self._registry.hosts.values()):
                host.session_closed(session.id)
            self._sessions.pop(session.id, None)
        for pending in self._table.of_session(session):
            pending.abort(self.runner.loop)

    # Evaluations

    def prepare(
        self, session: LocalSession, policy: Policy, event: Event, context: Context, *, is_traced: bool = False
    ) -> PendingEvaluation:
        request = Request(
            key=next(self._evaluation_keys),
            session=session.info,
            event=event,
            context=context,
            hooks=policy.enabled,
            ambient=self.ambient,
            catalog_digest=policy.catalog.digest,
            required_digest=policy.required.digest if policy.required else None,
            work_trees=_work_trees(session) if policy.enabled.uses_work_trees else (),
            allowed_refs=session.allowed_refs(event, context, policy.enabled.hooks),
            may_know_secrets=session.secrets.is_used,
            follows_correction=session.retries.turns > 0,
            logs_environment=self._environment_log is not None,
            is_traced=is_traced,
        )
        is_skipped = context.aborted and KINDS[event.name].skipped_if_aborted
        phases = () if is_skipped else request.hooks.phases.get(event.name, ())
        return PendingEvaluation(Evaluation(request, event, phases), session, self._max_queue_time, self._table.settle)

    def start(self, submission: PendingEvaluation) -> None:
        try:
            if refusal := self._table.admit(submission):
                submission.fail(refusal)
            else:
                self._pipeline.route(submission.initial, submission)
        except BaseException:  # Ctrl-C may have come before any stage had it, and then none would ever answer
            self._table.repair(submission)
            self.abort(submission)
            submission.fail("its caller was interrupted")
            raise
        # An Event that needs no stage never waits, so a loop of them would keep the Observers from their Records.
        if self._observers and any(observer.backlog > _OBSERVER_LAG for observer in self._observers):
            let_other_threads_run()

    def abort(self, submission: PendingEvaluation) -> None:
        submission.abort(self.runner.loop)

    def call_when_done(self, submission: PendingEvaluation, callback: Callable[[], object]) -> None:
        self._callbacks.call_after(submission.promise, callback)

    # Starting and closing

    def close(self, grace: float = 0) -> None:
        if os.getpid() != self._pid:
            return
        # A signal handler may call this on top of code that holds one of these.
        with released(self._table.lock, self._registry.lock, self.runner.loop.wakeup_lock):
            with self._table.lock:
                self._table.is_closed = True
            try:
                self._table.wait_until_empty(grace)
            finally:  # Ctrl-C cuts the grace short, not the closing
                self._shut_down_once()

    def _start_actors(self, options: EngineOptions) -> None:
        atexit.register(self.close)
        plain_stages = (*[Filter] * _filter_count(), Matcher, Precondition, Shell, Redactor, Aggregator, Reaction)
        stages = [stage(self._pipeline) for stage in plain_stages]
        for stage in (*stages, Encoder(self._pipeline, self._environment_log)):
            self._pipeline.add(stage)
            stage.launch()
        if options.state:
            from hookit_actors._actors.retry_keeper import RetryKeeper  # most Engines need no sqlite3

            self._retry_keeper = RetryKeeper(options.state)
            self._retry_keeper.launch()
        for name, factory in options.actors.items():
            self._registry.start(name, factory)
        for observer in options.observers:
            self._observers.append(ObserverHost(observer))
            self._observers[-1].build()

    def _shut_down_once(self) -> None:
        is_first = not self._closer
        this_thread = threading.get_ident()
        closer = self._closer.setdefault("thread", this_thread)
        if is_first and closer == this_thread:
            try:
                self._shut_down()
            finally:
                self._is_shut_down.set()
        elif closer != this_thread and not is_engine_thread():  # the closer may be waiting for this very thread
            self._is_shut_down.wait(_OTHER_CLOSER_TIMEOUT_SECONDS)

    def _shut_down(self) -> None:
        atexit.unregister(self.close)
        for pending in self._table.all():
            pending.abort(self.runner.loop, end=True)
        self._table.wait_until_empty(_ABORT_TIMEOUT_SECONDS)
        for pending in self._table.all():
            pending.fail("the engine is closed")
        for session in list(self._sessions.values()):
            self.close_session(session)
        for stage in self._pipeline.stages:
            stage.ask_to_stop()
        for observer in self._observers:
            observer.ask_to_stop()
        for stage in self._pipeline.stages:
            stage.join(CLOSE_TIMEOUT_SECONDS)
        self._registry.close()
        self._callbacks.close()
        if self._environment_log:
            self._environment_log.close()
        if self._retry_keeper:
            self._retry_keeper.close()
        try:
            for observer in self._observers:  # before the workers go, which an Observer may need for redacting
                observer.finish(self.runner.workers)
        finally:
            self.runner.close()


def _work_trees(session: LocalSession) -> tuple[str, ...]:
    """Looked up for each Event, since an agent may make one at any time."""
    if session.info.is_data_only:
        return ()
    if session.work_trees is None:
        session.work_trees = OtherWorkTrees(Path(session.project))
    return session.work_trees.current()


def _filter_count() -> int:
    """Filter does most of the work. More than one gains nothing under the GIL, and without it each can have a core."""
    has_gil = getattr(sys, "_is_gil_enabled", lambda: True)()
    return 1 if has_gil else min(os.cpu_count() or 1, _MAX_FILTERS)


def _own_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name}


def _environment_log(environment: Mapping[str, str]) -> EnvironmentLog | None:
    if environment.get("PIHOOKIT_LOG_ENV", "").lower() != "true":
        return None
    return EnvironmentLog(agent_directory(None, {**os.environ, **environment}) / ".hook-env-log")
