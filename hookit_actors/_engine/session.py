"""One agent's conversation, as the Engine sees it."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from hookit_actors._catalog.catalog import Catalog, choose
from hookit_actors._engine.open_sessions import OpenSessions
from hookit_actors._engine.pending import Pending
from hookit_actors._engine.policy import Policy, make_policy
from hookit_actors._engine.transport import GivenAnswer, OpenSession, Submission
from hookit_actors._model.context import Context
from hookit_actors._model.entries import Hook
from hookit_actors._model.events import Event, ToolCall, check_native
from hookit_actors._model.outcomes import Outcome
from hookit_actors.errors import EngineError, EventError

_NO_CONTEXT = Context()
GivenContext = Context | Mapping[str, Any] | None


class Session:
    """Made by `Engine.session`. It has no thread, and any thread or task may use it."""

    __slots__ = ("__weakref__", "_open", "_policy", "_sessions", "_transport")
    _pending_class = Pending

    def __init__(self, sessions: OpenSessions, open_session: OpenSession, policy: Policy) -> None:
        self._sessions = sessions
        self._transport = sessions.transport
        self._open = open_session
        self._policy = policy
        sessions.add(self)

    @property
    def id(self) -> str:
        return self._open.id

    @property
    def group(self) -> str | None:
        return self._open.group

    @property
    def cwd(self) -> str:
        return self._open.cwd

    @property
    def project(self) -> str:
        """The folder at which a path list starts, unless its Hook comes from a project file."""
        return self._open.project

    @property
    def catalog(self) -> Catalog:
        return self._policy.catalog

    @property
    def required(self) -> Catalog | None:
        return self._policy.required

    @property
    def enabled(self) -> frozenset[str] | None:
        """The session's own choice of entries, or None while it follows the defaults."""
        return self._policy.choice

    @property
    def hooks(self) -> tuple[Hook, ...]:
        """The Enabled Hook Set, required Hooks first."""
        return self._policy.enabled.hooks

    def submit(self, event: Event, *, context: GivenContext = None) -> Pending:
        """Start evaluating, with the Hooks that are enabled now."""
        submission = self._prepare(event, context)
        try:
            self._transport.start(submission)
            return self._pending_class(self._transport, submission)
        except BaseException:  # such as Ctrl-C, after which nobody could abort it
            self._transport.abort(submission)
            raise

    def evaluate(self, event: Event, *, context: GivenContext = None) -> Outcome:
        """Wait for the Outcome. Ctrl-C aborts the Evaluation."""
        submission = self._prepare(event, context)
        try:
            self._transport.start(submission)
            return submission.promise.wait()
        except BaseException:
            self._transport.abort(submission)
            raise

    async def aevaluate(self, event: Event, *, context: GivenContext = None) -> Outcome:
        """Never blocks the loop. Cancelling the task aborts the Evaluation."""
        return await self.submit(event, context=context)

    def record_answer(self, call: ToolCall, *, approved: bool, by: str | None = None, remember: bool = False) -> None:
        """Report what a person said when asked about this call, for the Observers and the budgets. Never blocks.

        After a yes with `remember`, the same call passes the Hooks that asked for the rest of the session.
        """
        self._transport.check_process()
        if not isinstance(call, ToolCall):
            raise EventError(f"a person is asked about a ToolCall, not {type(call).__name__}")
        if not isinstance(approved, bool) or not isinstance(remember, bool) or not isinstance(by, str | None):
            raise EngineError("approved must be True or False, as must remember, and by a str")
        self._transport.record_answer(self._open, self._policy, GivenAnswer(call, approved, by, remember))

    def set_enabled(self, enabled: Iterable[str] | None) -> None:
        """Choose the enabled Hooks and Presets by reference. None goes back to the defaults."""
        self._transport.check_process()
        choice = choose(self._policy.catalog, enabled)
        self._sessions.change(self, lambda policy: make_policy(policy.catalog, choice, policy.required))

    def reload(self, catalog: Catalog, *, required: Catalog | None = None) -> None:
        """Swap the Catalog, and the required one if that is given. If either is refused, the last good ones stay.

        The choice of entries is kept.
        """
        self._transport.check_process()
        check_catalog(catalog)
        if required is not None:
            check_catalog(required)
        self._sessions.reload(self, lambda policy: make_policy(catalog, policy.choice, required or policy.required))

    def close(self) -> None:
        """Abort what is pending, and free the id. Later Events fail closed."""
        self._sessions.discard(self)
        self._transport.close_session(self._open)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Session {self.id!r}>"

    def _prepare(self, event: Event, context: GivenContext) -> Submission:
        check_native(event)
        if not isinstance(context, Context):
            context = _NO_CONTEXT if context is None else Context.from_dict(context)
        self._transport.check_process()
        submission: Submission = self._transport.prepare(self._open, self._policy, event, context)
        return submission


def check_catalog(catalog: object) -> None:
    if not isinstance(catalog, Catalog):
        raise EngineError(f"a catalog must be a Catalog, not {type(catalog).__name__}; see Catalog.load")
