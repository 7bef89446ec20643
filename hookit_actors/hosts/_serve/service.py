"""What each method of `hookit serve` does."""

import functools
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

import attrs

from hookit_actors import Engine, EngineError, Event, Outcome, Pending, Session, Stats, ToolCall
from hookit_actors._model.text import quoted
from hookit_actors.hosts._jsonrpc import InvalidParams, Methods, RpcRequest
from hookit_actors.hosts._serve import protocol
from hookit_actors.hosts._serve.catalogs import load_catalogs
from hookit_actors.hosts._serve.loader import Loader
from hookit_actors.hosts._serve.protocol import CatalogJson, SessionResult

_Handler = Callable[[Any], object]


class _Subject(NamedTuple):
    """The session or the group that a request is about."""

    kind: str
    name: str | None


@attrs.define
class _Served:
    """An open session."""

    session: Session
    has_group_policy: bool
    required: CatalogJson | None  # as the host gave it, so that a reload can put it under the managed files again
    pending: dict[object, Pending] = attrs.Factory(dict)  # by the id of the request


class Service:
    """Requests about one session, and about its group, take effect in the order that they were sent."""

    def __init__(self, engine: Engine, loader: Loader) -> None:
        self._engine = engine
        self._loader = loader
        self._sessions: dict[str, _Served] = {}
        self._required_of_groups: dict[str, CatalogJson | None] = {}

    def methods(self) -> Methods:
        return dict.fromkeys(protocol.SIGNATURES, self._take)

    def _take(self, request: RpcRequest) -> object:
        params: object = protocol.read_params(protocol.SIGNATURES[request.method].params, request.params)
        work = functools.partial(self._perform, request, params)
        subject = _subject_of(params)
        has_catalog = isinstance(params, protocol.PolicyParams) and params.has_catalog
        is_slow = has_catalog or subject.kind == "group"
        if is_slow or self._loader.holds(subject) or self._loader.holds(self._group_of(params)):
            return self._loader.submit(subject, work)
        return work()

    def _group_of(self, params: object) -> _Subject:
        if isinstance(params, protocol.OpenParams):
            return _Subject("group", params.group)
        served = self._sessions.get(params.session) if isinstance(params, protocol.SessionParams) else None
        return _Subject("group", served.session.group if served else None)

    def _perform(self, request: RpcRequest, params: object) -> object:
        handlers: dict[str, _Handler] = {
            "session.open": self._open,
            "session.evaluate": functools.partial(self._evaluate, request_id=request.id),
            "session.abort": self._abort,
            "session.answer": self._answer,
            "session.enable": self._enable,
            "session.reload": self._reload,
            "session.close": self._close,
            "group.set": self._set_group,
            "group.close": self._close_group,
            "stats": self._stats,
        }
        return handlers[request.method](params)

    def _served(self, session_id: str) -> _Served:
        if served := self._sessions.get(session_id):
            return served
        raise EngineError(f"the session {quoted(session_id)} is not open")

    def _open(self, params: protocol.OpenParams) -> SessionResult:
        options: dict[str, Any] = {
            "id": params.id,
            "cwd": params.cwd,
            "project": params.project,
            "env": params.env,
            "enabled": params.enabled,
            "command_prefix": params.command_prefix,
        }
        if params.has_catalog:
            catalogs = load_catalogs(params, params.required)
            limits = params.limits.limits() if params.limits else None
            session = self._engine.session(
                catalogs.own, required=catalogs.required, limits=limits, group=params.group, **options
            )
        elif params.group is None:
            raise InvalidParams("give catalog, config or group")
        elif params.required is not None or params.limits is not None:
            raise InvalidParams("required and limits are the group's: give them to group.set")
        else:
            session = self._engine.group(params.group).session(**options)
        self._sessions[params.id] = _Served(session, has_group_policy=not params.has_catalog, required=params.required)
        return _describe(session)

    def _evaluate(self, params: protocol.EvaluateParams, *, request_id: object) -> Future[protocol.EvaluateResult]:
        served = self._served(params.session)
        pending = served.session.submit(Event.from_dict(params.event), context=params.context)
        reply: Future[protocol.EvaluateResult] = Future()

        def finish(outcome: Outcome) -> None:
            served.pending.pop(request_id, None)
            try:
                plan = outcome.plan(can_ask=params.can_ask, can_rewrite=params.can_rewrite)
                reply.set_result(protocol.EvaluateResult(outcome=outcome, plan=plan))
            except Exception as error:  # The client must not wait for ever.
                reply.set_exception(error)

        served.pending[request_id] = pending
        pending.add_done_callback(finish)
        return reply

    def _abort(self, params: protocol.AbortParams) -> None:
        if pending := self._served(params.session).pending.get(params.request):  # It may just have finished.
            pending.abort()

    def _answer(self, params: protocol.AnswerParams) -> None:
        call = Event.from_dict(params.call)
        if not isinstance(call, ToolCall):
            raise InvalidParams(f"call: a person is asked about a tool_call, not a {call.name}")
        session = self._served(params.session).session
        session.record_answer(call, approved=params.approved, by=params.by, remember=params.remember)

    def _enable(self, params: protocol.EnableParams) -> SessionResult:
        session = self._served(params.session).session
        session.set_enabled(params.enabled)
        return _describe(session)

    def _reload(self, params: protocol.ReloadParams) -> SessionResult:
        served = self._served(params.session)
        if served.has_group_policy:
            raise EngineError(f"the session {quoted(params.session)} has its group's policy: use group.set")
        required = served.required if params.required is None else params.required
        catalogs = load_catalogs(params, required)
        served.session.reload(catalogs.own, required=catalogs.required)
        served.required = required
        return _describe(served.session)

    def _close(self, params: protocol.SessionParams) -> None:
        self._served(params.session).session.close()
        del self._sessions[params.session]

    def _set_group(self, params: protocol.SetGroupParams) -> protocol.GroupResult:
        required = self._required_of_groups.get(params.name) if params.required is None else params.required
        catalogs = load_catalogs(params, required)
        limits = params.limits.limits() if params.limits else None
        group = self._engine.group(params.name, catalogs.own, required=catalogs.required, limits=limits)
        self._required_of_groups[params.name] = required
        notices = (*catalogs.required.notices, *catalogs.own.notices)
        return protocol.GroupResult(sessions=len(group.sessions()), notices=notices)

    def _close_group(self, params: protocol.GroupParams) -> None:
        group = self._engine.group(params.name)
        for session in group.sessions():
            self._sessions.pop(session.id, None)
        group.close()
        del self._required_of_groups[params.name]

    def _stats(self, _params: protocol.StatsParams) -> Stats:
        return self._engine.stats()


def _subject_of(params: object) -> _Subject:
    match params:
        case protocol.OpenParams(id=name) | protocol.SessionParams(session=name):
            return _Subject("session", name)
        case protocol.GroupParams(name=name):
            return _Subject("group", name)
    return _Subject("engine", None)


def _describe(session: Session) -> SessionResult:
    required_notices = session.required.notices if session.required else ()
    return SessionResult(
        hooks=tuple(hook.ref for hook in session.hooks), notices=(*required_notices, *session.catalog.notices)
    )
