"""What Engine, Session and Pending need from the place where Hooks run. Everything else about them is written once."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from hookit_actors._actors.promise import Promise
from hookit_actors._engine.admission import Limits
from hookit_actors._engine.policy import Policy
from hookit_actors._model.context import Context
from hookit_actors._model.events import Event, ToolCall
from hookit_actors._model.extensions import HookActor, Observer
from hookit_actors.errors import EngineError


class UnreachableError(EngineError):
    """A session has been closed, or the place where its Hooks run is lost. Its Events fail closed."""


class EngineOptions(NamedTuple):
    """The arguments of `Engine`, checked."""

    actors: Mapping[str, Callable[[], HookActor]]
    observers: Iterable[Callable[[], Observer]]
    base_env: Mapping[str, str] | None
    max_commands: int | None
    max_pending: int
    max_queue_time: float
    state: Path | None


class SessionOptions(NamedTuple):
    """The arguments of `Engine.session` that never change, checked. The folders are absolute."""

    id: str | None
    group: str | None
    cwd: str
    project: str
    env: Mapping[str, str]
    limits: Limits
    command_prefix: tuple[str, ...]


class GivenAnswer(NamedTuple):
    """The arguments of `Session.record_answer`, checked."""

    call: ToolCall
    approved: bool
    by: str | None
    remember: bool


class OpenSession(Protocol):
    """A Transport's own record of a session."""

    @property
    def id(self) -> str: ...

    @property
    def group(self) -> str | None: ...

    @property
    def cwd(self) -> str: ...

    @property
    def project(self) -> str: ...


class Submission(Protocol):
    """A Transport's own record of a submitted Event."""

    @property
    def promise(self) -> Promise: ...


S = TypeVar("S", bound=OpenSession, contravariant=True)
E = TypeVar("E", bound=Submission)


class Transport(Protocol[S, E]):
    """Each has its own way to open a session. All these methods are for any thread."""

    def check_process(self) -> None:
        """Raises EngineError in a fork of the process that made it."""

    def admit(self, session: S, policy: Policy) -> None:
        """Raises unless the session may go over to this Policy."""

    def prepare(self, session: S, policy: Policy, event: Event, context: Context) -> E:
        """Make the record, and nothing else, so that the caller holds it before there is anything to abort."""

    def start(self, submission: E) -> None:
        """Begin the Evaluation. Once this is called, its Promise gets an Outcome whatever goes wrong."""

    def abort(self, submission: E) -> None: ...

    def call_when_done(self, submission: E, callback: Callable[[], object]) -> None:
        """On a thread that no Evaluation needs."""

    def record_answer(self, session: S, policy: Policy, answer: GivenAnswer) -> None: ...

    def close_session(self, session: S) -> None: ...

    def close(self, grace: float) -> None: ...


AnyTransport = Transport[Any, Any]
