"""One node, as the driver sees it. All of this runs on the background loop."""

import asyncio
import time
from collections import Counter
from collections.abc import Coroutine
from typing import Any, NamedTuple

import attrs

from hookit_actors import EngineError, Outcome, Stats
from hookit_actors._model.faults import logger
from hookit_actors.hosts.ray._background import CLOSED, first_of, spawn
from hookit_actors.hosts.ray._process import PATIENCE, Lost, Process

_SHUNNED_SECONDS = 60


class Load(NamedTuple):
    """Sorts the better node for a new session first."""

    has_just_failed: bool  # Ray may list such a node as alive for a while yet
    sessions: int


class Link:
    """The node's engine process, whichever it is by now, and the work that is on its way there."""

    def __init__(self, node: str, options: bytes, max_pending: int) -> None:
        self.node = node
        self._options = options
        self._max_pending = max_pending
        self._process: Process | None = None
        self._closed = False
        self._restarts = 0
        self._shunned_until = 0.0
        self._held: Counter[object] = Counter()
        self._evaluations: set[asyncio.Task[Outcome]] = set()
        self._tracked: set[asyncio.Task[None]] = set()
        self.sessions = 0
        self.leaving: dict[str | None, asyncio.Task[None]] = {}  # by the id that is not free on the node yet

    @property
    def load(self) -> Load:
        return Load(not self._running and time.monotonic() < self._shunned_until, self.sessions)

    @property
    def _running(self) -> bool:
        return self._process is not None and self._process.running

    def process(self) -> Process:
        """The engine process. One that is lost is replaced."""
        if self._closed:
            raise EngineError(CLOSED)
        if self._process is None or (self._process.lost and not self._process.node_is_dead):
            self._process = Process(self.node, self._options, self._max_pending, self._lost)
        return self._process

    def evaluate(self, owner: object, work: Coroutine[Any, Any, Outcome]) -> asyncio.Task[Outcome] | None:
        """None past the share that the Engine gives a group, since Ray's own queue has no bound."""
        if self._held[owner] >= max(1, self._max_pending // 2):
            work.close()
            return None

        def release(task: asyncio.Task[Outcome]) -> None:
            self._evaluations.remove(task)
            self._held[owner] -= 1
            if not self._held[owner]:
                del self._held[owner]

        task = spawn(work)
        self._held[owner] += 1
        self._evaluations.add(task)
        task.add_done_callback(release)
        return task

    def track(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Start something that the node must get before its Engine closes."""
        task = spawn(work)
        self._tracked.add(task)
        task.add_done_callback(self._tracked.discard)
        return task

    def free_id(self, session_id: str | None, leave: Coroutine[Any, Any, None]) -> None:
        """A new session with this id waits until `leave` is done."""

        def left(task: asyncio.Task[None]) -> None:
            if self.leaving.get(session_id) is task:
                del self.leaving[session_id]

        self.leaving[session_id] = spawn(leave)
        self.leaving[session_id].add_done_callback(left)

    async def stats(self) -> Stats | None:
        if not self._running:
            return None
        try:
            stats: Stats = await self.process().call("stats")
        except Lost:
            return None
        return attrs.evolve(stats, restarts=stats.restarts + self._restarts)

    async def close(self, hurry: asyncio.Event) -> None:
        if self._evaluations:
            await first_of(spawn(asyncio.wait(set(self._evaluations))), spawn(hurry.wait()))
        if self._tracked:
            await asyncio.wait(self._tracked, timeout=PATIENCE)
        self._closed = True
        if self._process:
            await self._process.close(CLOSED, self._evaluations)

    def _lost(self, cause: str) -> None:
        self._shunned_until = time.monotonic() + _SHUNNED_SECONDS
        if self._running:
            self._restarts += 1
            logger.warning("Actors have lost their state, such as budgets: %s", cause)
