"""The Engine."""

import os
import sys
import uuid
from collections.abc import Callable, Iterable, Mapping
from typing import Self

from hookit_actors._actors.tickets import Seat
from hookit_actors._catalog.catalog import Catalog, choose
from hookit_actors._catalog.files import StrPath
from hookit_actors._engine.admission import NO_LIMITS, Limits
from hookit_actors._engine.core import Core
from hookit_actors._engine.session import Session
from hookit_actors._engine.stats import Stats
from hookit_actors._model.extensions import HookActor, Observer
from hookit_actors._rules.environment import inherited
from hookit_actors.errors import EngineError

_MAX_COMMANDS = 512


def _default_max_commands() -> int:
    import resource

    descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if descriptors == resource.RLIM_INFINITY:
        return _MAX_COMMANDS
    return max(1, min(_MAX_COMMANDS, descriptors // 2 - 16))  # a command takes up to two, and the spawner a few


def _expect(option: str, value: object, kind: type) -> None:
    if value is not None and not isinstance(value, kind):
        raise EngineError(f"{option} must be a {kind.__name__}, not {type(value).__name__}")


class Engine:
    """One set of actors, shared by any number of sessions. Close it, or use it in `with` or `async with`."""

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
        if sys.platform not in ("linux", "darwin"):
            raise EngineError(f"hookit-actors runs on Linux and macOS, not on {sys.platform}")
        max_commands = _default_max_commands() if max_commands is None else max_commands
        for option, cap in (("max_commands", max_commands), ("max_pending", max_pending)):
            if type(cap) is not int or cap < 1:
                raise EngineError(f"{option} must be a whole number, 1 or more")
        if not (isinstance(max_queue_time, int | float) and max_queue_time >= 0):
            raise EngineError("max_queue_time must be a number of seconds, 0 or more")
        _expect("actors", actors, Mapping)
        _expect("base_env", base_env, Mapping)
        ambient = {name: value for name, value in os.environ.items() if name} if base_env is None else dict(base_env)
        try:
            self._core = Core(ambient, max_commands, max_pending, max_queue_time)
        except OSError as error:
            raise EngineError(f"the Engine cannot start: {error.strerror}") from error
        try:
            self._core.start(actors or {}, observers)
        except BaseException:
            self.close()
            raise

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
    ) -> Session:
        """Open a session. It stays open, and keeps its id, until it or the Engine is closed."""
        core = self._core
        core.check_open()
        _expect("id", id, str)
        _expect("group", group, str)
        _expect("env", env, Mapping)
        _expect("required", required, Catalog)
        _expect("limits", limits, Limits)
        core.admission.check(catalog, required, limits or NO_LIMITS)
        number = next(core.numbers)
        seat = Seat(
            id=str(uuid.uuid4()) if id is None else id,
            given_id=id,
            group=group,
            lane=(number if group is None else str.__str__(group), number),
            cwd=os.path.abspath(cwd),
            env=inherited(env or {}, "env"),
        )
        session = Session(core, seat, catalog, choose(catalog, enabled), required, limits or NO_LIMITS)
        core.seat(seat)
        return session

    def stats(self) -> Stats:
        return self._core.stats()

    def close(self, *, grace: float = 0) -> None:
        """Wait up to `grace` seconds for pending Evaluations, then abort the rest. Every caller is answered."""
        self._core.close(grace)

    async def aclose(self, *, grace: float = 0) -> None:
        import asyncio

        await asyncio.shield(asyncio.to_thread(self._core.close, grace))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
