"""A session's place on its node. All of this runs on the background loop."""

import asyncio
import itertools
from concurrent.futures import Future

import attrs

from hookit_actors import Context, EngineError, Event, HookitError, Outcome, Present
from hookit_actors.hosts.ray._background import CLOSED, first_of, spawn
from hookit_actors.hosts.ray._link import Link
from hookit_actors.hosts.ray._packing import pack
from hookit_actors.hosts.ray._process import PATIENCE, Process
from hookit_actors.hosts.ray._terms import Parcel, Terms

SESSION_CLOSED = "the session is closed"
_ABORT_AGAIN = 0.01
_AFRESH = Present(
    message="This session's engine process was replaced, so its actors, such as budgets, have started afresh.",
    severity="error",
)
_numbers = itertools.count(1)


class Evaluation:
    """One caller's claim to exactly one Outcome."""

    def __init__(self, event: Event, context: Context | None, terms: Terms) -> None:
        self.number = next(_numbers)
        self.event, self.context, self.terms = event, context, terms
        self.aborted: asyncio.Future[None] | None = None  # made when it starts
        self.future: Future[Outcome] = Future()
        self.future.set_running_or_notify_cancel()

    def abort(self) -> None:
        if self.aborted and not self.aborted.done():
            self.aborted.set_result(None)

    def fail(self, cause: str) -> None:
        self.future.set_result(Outcome.fault(self.event, cause))

    def conclude(self, task: asyncio.Task[Outcome]) -> None:
        if task.cancelled():
            self.fail(CLOSED)
        elif error := task.exception():
            self.fail(str(error) if isinstance(error, HookitError) else f"internal error: {type(error).__name__}")
        else:
            self.future.set_result(task.result())


class Seat:
    """Holds all that it takes to open the session again in a new engine process."""

    __slots__ = ("_afresh", "_lock", "_number", "_options", "_pending", "_process", "closed", "group", "id", "link")

    def __init__(self, link: Link, id: str | None, group: str | None, options: bytes) -> None:
        self.link, self.id, self.group, self._options = link, id, group, options
        self._number = next(_numbers)
        self._lock = asyncio.Lock()
        self._process: Process | None = None
        self._pending: dict[Evaluation, None] = {}
        self.closed = self._afresh = False
        link.sessions += 1

    async def take(self, terms: Terms) -> Process:
        """The running engine process, with the Catalogs in it and the session open."""
        process = self.link.process()
        await process.started()
        for parcel in filter(None, (terms.parcel, terms.required)):
            await process.ship(parcel)
        if self._process is not process:
            await asyncio.shield(spawn(self._open(process, terms)))
        return process

    async def reload(self, terms: Terms, parcel: Parcel) -> None:
        process = await self.take(terms)
        await process.ship(parcel)
        await process.call("reload", self._number, parcel.number)

    def submit(self, evaluation: Evaluation) -> None:
        if self.closed:
            evaluation.fail(SESSION_CLOSED)
            return
        aborted = evaluation.aborted = asyncio.Future()
        task = self.link.evaluate(self if self.group is None else self.group, self._evaluate(evaluation, aborted))
        if task is None:
            evaluation.fail("too many Evaluations are pending (max_pending)")
            return
        self._pending[evaluation] = None
        task.add_done_callback(lambda _: self._pending.pop(evaluation))
        task.add_done_callback(evaluation.conclude)

    def close(self) -> None:
        if self.closed:
            return
        self.closed = True
        self.link.sessions -= 1
        for evaluation in self._pending:
            evaluation.abort()
        id, leaving = self.id, self.link.leaving
        leaving[id] = spawn(self._leave())
        leaving[id].add_done_callback(lambda task: leaving.pop(id) if leaving.get(id) is task else None)

    async def _open(self, process: Process, terms: Terms) -> None:
        earlier = self.link.leaving.get(self.id)
        async with self._lock:
            if self.closed:
                raise EngineError(SESSION_CLOSED)
            if self._process is process:
                return
            if earlier:
                await asyncio.wait([earlier])
            required = terms.required.number if terms.required else None
            self.id = await process.call("open", self._number, self.id, terms.parcel.number, required, self._options)
            self._afresh, self._process = self._process is not None, process

    async def _leave(self) -> None:
        async with self._lock:
            if self._process:
                await self._process.call("leave", self._number)

    async def _prepare(self, evaluation: Evaluation) -> tuple[Process, bytes]:
        packed = await pack((evaluation.event, evaluation.context))
        return await self.take(evaluation.terms), packed

    async def _evaluate(self, evaluation: Evaluation, aborted: asyncio.Future[None]) -> Outcome:
        number, terms = evaluation.number, evaluation.terms
        preparing = spawn(self._prepare(evaluation))
        await first_of(preparing, aborted, timeout=PATIENCE)
        if preparing.cancel():
            late = f"the engine process on node {self.link.node} was not ready within {PATIENCE} s"
            raise EngineError("it was aborted before it reached its node" if aborted.done() else late)
        process, packed = preparing.result()
        reply = spawn(process.call("evaluate", self._number, number, terms.parcel.number, terms.choice, packed))
        await first_of(reply, aborted)
        while not reply.done() and not await process.call("abort", number):  # it may overtake its Event
            await asyncio.wait([reply], timeout=_ABORT_AGAIN)
        outcome: Outcome = await reply
        if self._afresh and any(hook.actor for hook in terms.hooks):
            self._afresh = False
            return attrs.evolve(outcome, effects=(_AFRESH, *outcome.effects))
        return outcome
