"""The Ray actor: one ordinary Engine, and what the driver has put into it.

Ray may run an async actor's calls in any order. So sessions and Evaluations go by numbers that are never used again,
and each Event names the Catalog and the choice that were in force when it was submitted.
"""

import asyncio
import functools
import pickle
from collections.abc import Awaitable, Callable
from typing import ParamSpec, TypeVar

from hookit_actors import Catalog, Engine, HookitError, Outcome, Pending, Session, Stats
from hookit_actors.hosts.ray._background import in_thread
from hookit_actors.hosts.ray._packing import unpack
from hookit_actors.hosts.ray._terms import Choice

P = ParamSpec("P")
T = TypeVar("T")
_BEAT_SECONDS = 3


def _refusing(method: Callable[P, Awaitable[T]]) -> Callable[P, Awaitable[T | HookitError]]:
    """Our errors travel as values, or Ray would wrap them in its own class and add a traceback to their text."""

    @functools.wraps(method)
    async def call(*arguments: P.args, **options: P.kwargs) -> T | HookitError:
        try:
            return await method(*arguments, **options)
        except HookitError as error:
            return error

    return call


class NodeEngine:
    _engine: Engine

    def __init__(self) -> None:
        self._catalogs: dict[int, Catalog] = {}
        self._sessions: dict[int, Session] = {}
        self._pending: dict[int, Pending] = {}

    @_refusing
    async def start(self, options: bytes) -> None:
        """On a thread, so that `beat` answers while a slow factory works."""
        self._engine = await in_thread(lambda: Engine(**pickle.loads(options)))

    async def beat(self, unused: list[int]) -> None:
        for parcel in unused:
            self._catalogs.pop(parcel, None)
        await asyncio.sleep(_BEAT_SECONDS)

    async def store(self, parcel: int, catalog: bytes) -> None:
        self._catalogs[parcel] = await unpack(catalog)

    @_refusing
    async def open(self, seat: int, id: str | None, parcel: int, required: int | None, options: bytes) -> str:
        house = None if required is None else self._catalogs[required]
        session = self._engine.session(self._catalogs[parcel], id=id, required=house, **pickle.loads(options))
        self._sessions[seat] = session
        return session.id

    @_refusing
    async def reload(self, seat: int, parcel: int) -> None:
        if session := self._sessions.get(seat):
            session.reload(self._catalogs[parcel])

    async def evaluate(self, seat: int, number: int, parcel: int, choice: Choice, packed: bytes) -> Outcome:
        event, context = await unpack(packed)
        session = self._sessions.get(seat)
        if session is None:
            return Outcome.fault(event, "the session is closed")
        if session.catalog is not self._catalogs[parcel]:
            session.reload(self._catalogs[parcel])
        if session.enabled != choice:
            session.set_enabled(choice)
        pending = self._pending[number] = session.submit(event, context=context)
        try:
            return await pending
        finally:
            del self._pending[number]

    async def abort(self, number: int) -> bool:
        """False if the Evaluation has not arrived yet, or is over."""
        if pending := self._pending.get(number):
            pending.abort()
        return pending is not None

    async def leave(self, seat: int) -> None:
        if session := self._sessions.pop(seat, None):
            session.close()

    async def stats(self) -> Stats:
        return self._engine.stats()

    async def close(self) -> None:
        await self._engine.aclose()
