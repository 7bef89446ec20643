"""The RayEngine."""

import asyncio
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

from ray import cloudpickle

from hookit_actors import Catalog, Engine, EngineError, HookActor, Limits, Observer, Stats
from hookit_actors.hosts.ray._fleet import Fleet
from hookit_actors.hosts.ray._process import check_connected
from hookit_actors.hosts.ray._session import RaySession
from hookit_actors.hosts.ray._terms import choose


def _pickled(**options: object) -> bytes:
    """Copies, since a mapping such as `os.environ` would arrive as the node's own."""
    plain = {name: dict(value) if isinstance(value, Mapping) else value for name, value in options.items()}
    try:
        return bytes(cloudpickle.dumps(plain))  # type: ignore[no-untyped-call]
    except Exception as error:
        raise EngineError(f"{', '.join(options)}: one of these cannot be pickled for the nodes: {error}") from error


class RayEngine:
    """One Engine on each node that has sessions, in the Ray cluster to which this process is connected.

    The options are those of `Engine`, and hold for each node on its own.
    """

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
        check_connected()
        caps: dict[str, Any] = {"max_commands": max_commands, "max_pending": max_pending}
        caps |= {"max_queue_time": max_queue_time, "base_env": base_env}
        Engine(**caps).close()  # a bad option is refused now, not at some node's first session
        self._fleet = Fleet(_pickled(actors=actors, observers=list(observers), **caps), max_pending)

    def session(
        self,
        catalog: Catalog,
        *,
        cwd: str | os.PathLike[str] = ".",
        id: str | None = None,
        env: Mapping[str, str] | None = None,
        enabled: Iterable[str] | None = None,
        required: Catalog | None = None,
        group: str | None = None,
        limits: Limits | None = None,
        node: str | None = None,
    ) -> RaySession:
        """Open a session on that node, or else on the live node that has the fewest. Waits for the node."""
        fleet, shelf = self._fleet, self._fleet.shelf
        fleet.background.check_open()
        for option, value in (("id", id), ("node", node)):
            if not isinstance(value, str | None):
                raise EngineError(f"{option} must be a str, not {type(value).__name__}")
        house = None if required is None else shelf.parcel(required, "required")
        terms = shelf.terms(shelf.parcel(catalog, "catalog"), house, choose(catalog, enabled))
        cwd = os.path.abspath(cwd)
        seat = fleet.seat(node, id, group, _pickled(cwd=cwd, env=env, group=group, limits=limits), terms)
        return RaySession(fleet, seat, cwd, catalog, terms)

    def stats(self) -> dict[str, Stats]:
        """By node id, for the nodes whose engine process is running."""
        self._fleet.background.check_open()
        return self._fleet.background.run(self._fleet.stats())

    def close(self, *, grace: float = 0) -> None:
        """Wait up to `grace` seconds for pending Evaluations, then abort the rest. The cluster stays up."""
        self._fleet.close(grace)

    async def aclose(self, *, grace: float = 0) -> None:
        await asyncio.shield(asyncio.to_thread(self._fleet.close, grace))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
