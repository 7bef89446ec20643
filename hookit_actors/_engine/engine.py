"""The Engine."""

import abc
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from typing import Generic, Self, TypeVar

from hookit_actors._catalog.catalog import Catalog
from hookit_actors._catalog.files import StrPath
from hookit_actors._engine.admission import Limits
from hookit_actors._engine.local import LocalTransport
from hookit_actors._engine.options import check_engine_options, session_options, session_policy
from hookit_actors._engine.session import Session
from hookit_actors._engine.stats import Stats
from hookit_actors._engine.transport import AnyTransport, EngineOptions
from hookit_actors._model.extensions import HookActor, Observer
from hookit_actors._process.threads import in_thread

T = TypeVar("T", bound=AnyTransport)


class BaseEngine(abc.ABC, Generic[T]):
    """The options and the closing of an Engine, over any Transport."""

    def __init__(
        self,
        *,
        actors: Mapping[str, Callable[[], HookActor]] | None = None,
        observers: Iterable[Callable[[], Observer]] = (),
        base_env: Mapping[str, str] | None = None,
        max_commands: int | None = None,
        max_pending: int = 20_000,
        max_queue_time: float = 30,
    ) -> None:
        options = EngineOptions(
            actors={} if actors is None else actors,
            observers=tuple(observers),
            base_env=base_env,
            max_commands=max_commands,
            max_pending=max_pending,
            max_queue_time=max_queue_time,
        )
        check_engine_options(options)
        self._transport = self._start_transport(options)

    @abc.abstractmethod
    def _start_transport(self, options: EngineOptions) -> T: ...

    def close(self, *, grace: float = 0) -> None:
        """Wait up to `grace` seconds for pending Evaluations, then abort the rest. Every caller is answered."""
        self._transport.close(grace)

    async def aclose(self, *, grace: float = 0) -> None:
        import asyncio

        closed: Future[None] = in_thread(lambda: self._transport.close(grace))
        await asyncio.wrap_future(closed)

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
    ) -> Session:
        """Open a session. It stays open, and keeps its id, until it or the Engine is closed."""
        self._transport.check_open()
        options = session_options(cwd=cwd, project=project, id=id, env=env, group=group, limits=limits)
        policy = session_policy(catalog, enabled, required)
        return Session(self._transport, self._transport.open_session(options, policy), policy)

    def stats(self) -> Stats:
        return self._transport.stats()
