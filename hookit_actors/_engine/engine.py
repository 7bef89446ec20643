"""The Engine."""

import abc
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Generic, Self, TypeVar

from hookit_actors._catalog.catalog import Catalog
from hookit_actors._catalog.files import StrPath
from hookit_actors._engine.admission import Limits
from hookit_actors._engine.groups import Group, Groups
from hookit_actors._engine.local import LocalTransport
from hookit_actors._engine.open_sessions import OpenSessions
from hookit_actors._engine.options import check_engine_options, expect, session_options, session_policy
from hookit_actors._engine.policy import requiring, with_catalog
from hookit_actors._engine.session import Session, check_catalog
from hookit_actors._engine.stats import Stats
from hookit_actors._engine.transport import AnyTransport, EngineOptions
from hookit_actors._model.extensions import HookActor, Observer
from hookit_actors._process.threads import in_thread
from hookit_actors.errors import EngineError

T = TypeVar("T", bound=AnyTransport)


class BaseEngine(abc.ABC, Generic[T]):
    """What an Engine does in the same way over any Transport."""

    def __init__(
        self,
        *,
        actors: Mapping[str, Callable[[], HookActor]] | None = None,
        observers: Iterable[Callable[[], Observer]] = (),
        base_env: Mapping[str, str] | None = None,
        max_commands: int | None = None,
        max_pending: int = 20_000,
        max_queue_time: float = 30,
        state: StrPath | None = None,
    ) -> None:
        options = EngineOptions(
            actors={} if actors is None else actors,
            observers=tuple(observers),
            base_env=base_env,
            max_commands=max_commands,
            max_pending=max_pending,
            max_queue_time=max_queue_time,
            state=None if state is None else Path(state).absolute(),
        )
        check_engine_options(options)
        self._transport = self._start_transport(options)
        self._sessions = OpenSessions(self._transport)
        self._groups = Groups(self, self._sessions)

    @abc.abstractmethod
    def _start_transport(self, options: EngineOptions) -> T: ...

    @abc.abstractmethod
    def session(
        self,
        catalog: Catalog,
        *,
        required: Catalog | None = None,
        group: str | None = None,
        limits: Limits | None = None,
    ) -> Session:
        """Each kind of Engine has more options."""

    def sessions(self, *, group: str | None = None) -> list[Session]:
        """The open sessions, or those of one group, in the order they were opened."""
        self._transport.check_process()
        return self._sessions.in_group(group)

    def group(
        self,
        name: str,
        catalog: Catalog | None = None,
        *,
        required: Catalog | None = None,
        limits: Limits | None = None,
    ) -> Group:
        """Make a tenant's Group, or reload it if it exists. With the name alone, find it."""
        _check_name(name)
        expect("limits", limits, Limits)
        if catalog is not None:
            return self._groups.set(name, catalog, required, limits)
        if required is not None or limits is not None:
            raise EngineError("a group needs a Catalog, which may be empty: Catalog.from_dict({})")
        return self._groups.get(name)

    def reload_group(self, group: str, catalog: Catalog) -> int:
        """Give all the group's open sessions this Catalog, or none if one refuses it. Returns their number."""
        check_catalog(catalog)
        _check_name(group)
        with self._groups.held(name=group) as groups:
            return self._groups.reload(groups, self.sessions(group=group), lambda old: with_catalog(old, catalog))

    def reload_required(self, old: Catalog, new: Catalog) -> int:
        """Require `new` in all the Groups and open sessions that require `old`, and return the number of sessions.

        If it is refused, none takes it.
        """
        check_catalog(old)
        check_catalog(new)
        with self._groups.held(required=old) as groups:
            sessions = [session for session in self.sessions() if session.required == old]
            return self._groups.reload(groups, sessions, requiring(new))

    def close(self, *, grace: float = 0) -> None:
        """Wait up to `grace` seconds for pending Evaluations, then abort the rest. Every caller is answered."""
        self._transport.close(grace)
        self._sessions.clear()

    async def aclose(self, *, grace: float = 0) -> None:
        await in_thread(lambda: self.close(grace=grace))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


class Engine(BaseEngine[LocalTransport]):
    """One set of actors, shared by any number of sessions. Close it, or use it in `with` or `async with`."""

    def _start_transport(self, options: EngineOptions) -> LocalTransport:
        return LocalTransport(options)

    def session(
        self,
        catalog: Catalog,
        *,
        cwd: StrPath = ".",
        id: str | None = None,
        env: Mapping[str, str] | None = None,
        enabled: Iterable[str] | None = None,
        required: Catalog | None = None,
        group: str | None = None,
        limits: Limits | None = None,
        project: StrPath | None = None,
        command_prefix: Sequence[StrPath] = (),
    ) -> Session:
        """Open a session. It stays open, and keeps its id, until it or the Engine is closed."""
        self._transport.check_open()
        options = session_options(
            cwd=cwd, project=project, id=id, env=env, group=group, limits=limits, command_prefix=command_prefix
        )
        policy = session_policy(catalog, enabled, required)
        with self._groups.opening(group, required, options.limits):
            return Session(self._sessions, self._transport.open_session(options, policy), policy)

    def stats(self) -> Stats:
        return self._transport.stats()


def _check_name(group: object) -> None:
    if not isinstance(group, str):
        raise EngineError(f"group must be a str, not {type(group).__name__}")
