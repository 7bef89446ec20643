"""The Ray actor: one ordinary Engine, and what the driver has put into it.

Ray may run an async actor's calls in any order. So sessions and Evaluations go by numbers that are never used again,
and each Event names the Catalog and the choice that were in force when it was submitted.
"""

import asyncio
import functools
import pickle
from collections.abc import Awaitable, Callable
from typing import NamedTuple, ParamSpec, TypeVar

from hookit_actors import Catalog, Context, Engine, Event, HookitError, Outcome, Pending, Session, Stats
from hookit_actors._engine.transport import SessionOptions
from hookit_actors._process.threads import in_thread
from hookit_actors.hosts.ray._catalogs import PolicyNumbers
from hookit_actors.hosts.ray._packing import unpack

P = ParamSpec("P")
T = TypeVar("T")
SESSION_CLOSED = "the session is closed"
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


class SubmittedEvent(NamedTuple):
    event: Event
    context: Context


class NodeEngine:
    """Its methods take sessions, Evaluations and Catalogs by the numbers that the driver gave them."""

    _engine: Engine

    def __init__(self) -> None:
        self._catalogs: dict[int, Catalog] = {}
        self._sessions: dict[int, Session] = {}
        self._pending: dict[int, Pending] = {}

    @_refusing
    async def start(self, options: bytes) -> None:
        """On a thread, so that `beat` answers while a slow factory works."""
        self._engine = await in_thread(lambda: Engine(**pickle.loads(options)))

    async def beat(self, unused_catalogs: list[int]) -> None:
        for number in unused_catalogs:
            self._catalogs.pop(number, None)
        await asyncio.sleep(_BEAT_SECONDS)

    async def store(self, number: int, catalog: bytes) -> None:
        self._catalogs[number] = await unpack(catalog)

    @_refusing
    async def open(self, session_number: int, policy: PolicyNumbers, options: SessionOptions) -> str:
        required = None if policy.required is None else self._catalogs[policy.required]
        session = self._engine.session(self._catalogs[policy.catalog], required=required, **options._asdict())
        self._sessions[session_number] = session
        return session.id

    @_refusing
    async def adopt(self, session_number: int, policy: PolicyNumbers) -> None:
        if session := self._sessions.get(session_number):
            self._adopt(session, policy)

    async def evaluate(self, session_number: int, number: int, policy: PolicyNumbers, packed: bytes) -> Outcome:
        submitted: SubmittedEvent = await unpack(packed)
        session = self._sessions.get(session_number)
        if session is None:
            return Outcome.fault(submitted.event, SESSION_CLOSED)
        self._adopt(session, policy)
        self._pending[number] = session.submit(submitted.event, context=submitted.context)
        try:
            return await self._pending[number]
        finally:
            del self._pending[number]

    async def record_answer(
        self, session_number: int, call: bytes, approved: bool, by: str | None, remember: bool
    ) -> None:
        if session := self._sessions.get(session_number):
            session.record_answer(await unpack(call), approved=approved, by=by, remember=remember)

    async def abort(self, number: int) -> bool:
        """False if the Evaluation has not arrived yet, or is over."""
        if pending := self._pending.get(number):
            pending.abort()
        return pending is not None

    async def leave(self, session_number: int) -> None:
        if session := self._sessions.pop(session_number, None):
            session.close()

    async def stats(self) -> Stats:
        return self._engine.stats()

    async def close(self) -> None:
        await self._engine.aclose()

    def _adopt(self, session: Session, policy: PolicyNumbers) -> None:
        catalog = self._catalogs[policy.catalog]
        required = None if policy.required is None else self._catalogs[policy.required]
        if session.catalog is not catalog or session.required is not required:
            session.reload(catalog, required=required)
        if session.enabled != policy.choice:
            session.set_enabled(policy.choice)
