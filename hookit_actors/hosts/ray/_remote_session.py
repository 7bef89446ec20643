"""A session on a node, as the driver keeps it. Its methods run on the background loop."""

import asyncio
import itertools
from typing import NamedTuple

import attrs

from hookit_actors import EngineError, Outcome, Present
from hookit_actors._engine.transport import GivenAnswer, SessionOptions, UnreachableError
from hookit_actors.hosts.ray._background import first_of, spawn
from hookit_actors.hosts.ray._catalogs import NumberedPolicy
from hookit_actors.hosts.ray._link import Link
from hookit_actors.hosts.ray._node import SESSION_CLOSED, SubmittedEvent
from hookit_actors.hosts.ray._packing import pack
from hookit_actors.hosts.ray._process import PATIENCE, Process
from hookit_actors.hosts.ray._submission import RemoteSubmission

_ABORT_AGAIN = 0.01
_AFRESH = Present(
    message="This session's engine process was replaced, so its actors, such as budgets, have started afresh.",
    severity="error",
)
_numbers = itertools.count(1)


class _ReadyToSend(NamedTuple):
    process: Process
    packed_event: bytes


class RemoteSession:
    """Holds all that it takes to open the session again in a new engine process."""

    __slots__ = (
        "_answering",
        "_has_started_afresh",
        "_lock",
        "_number",
        "_pending",
        "_process",
        "is_closed",
        "link",
        "options",
        "policy",
    )

    def __init__(self, link: Link, options: SessionOptions, policy: NumberedPolicy) -> None:
        self.link = link
        self.options = options
        self.policy = policy  # the latest, which any thread may replace; holding it keeps its Catalogs on the node
        self.is_closed = False
        self._number = next(_numbers)
        self._lock = asyncio.Lock()
        self._process: Process | None = None
        self._pending: dict[RemoteSubmission, None] = {}
        self._answering: asyncio.Task[None] | None = None
        self._has_started_afresh = False
        link.sessions += 1

    @property
    def id(self) -> str:
        assert self.options.id is not None  # the node has chosen one by the time that anyone can ask
        return self.options.id

    @property
    def group(self) -> str | None:
        return self.options.group

    @property
    def cwd(self) -> str:
        return self.options.cwd

    @property
    def project(self) -> str:
        return self.options.project

    async def connect(self, policy: NumberedPolicy) -> Process:
        """The running engine process, with the Catalogs in it and the session open."""
        process = self.link.process()
        await process.started()
        for catalog in policy.catalogs:
            await process.ship(catalog)
        if self._process is not process:
            await asyncio.shield(spawn(self._open(process, policy)))
        return process

    async def admit(self, policy: NumberedPolicy) -> None:
        """Raises if the node refuses the Policy."""
        process = await self.connect(self.policy)
        for catalog in policy.catalogs:
            await process.ship(catalog)
        await process.call("adopt", self._number, policy.numbers)
        self.policy = policy

    def submit(self, submission: RemoteSubmission) -> None:
        if self.is_closed:
            submission.fail(SESSION_CLOSED)
            return
        submission.aborted = asyncio.Future()
        owner = self if self.group is None else self.group
        task = self.link.evaluate(owner, self._evaluate(submission, submission.aborted))
        if task is None:
            submission.fail("too many Evaluations are pending (max_pending)")
            return
        self._pending[submission] = None
        task.add_done_callback(lambda _: self._pending.pop(submission))
        task.add_done_callback(submission.conclude)

    def record_answer(self, answer: GivenAnswer) -> None:
        earlier = self._answering

        async def send() -> None:
            if earlier:
                await asyncio.wait([earlier])
            process = await self.connect(self.policy)
            call = await pack(answer.call)
            await process.call("record_answer", self._number, call, answer.approved, answer.by, answer.remember)

        self._answering = self.link.track(send())

    def close(self) -> None:
        if self.is_closed:
            return
        self.is_closed = True
        self.link.sessions -= 1
        for submission in self._pending:
            submission.abort()
        self.link.free_id(self.options.id, self._leave())

    async def _open(self, process: Process, policy: NumberedPolicy) -> None:
        earlier = self.link.leaving.get(self.options.id)
        async with self._lock:
            if self.is_closed:
                raise UnreachableError(SESSION_CLOSED)
            if self._process is process:
                return
            if earlier:
                await asyncio.wait([earlier])
            session_id = await process.call("open", self._number, policy.numbers, self.options)
            self.options = self.options._replace(id=session_id)
            self._has_started_afresh = self._process is not None
            self._process = process

    async def _leave(self) -> None:
        await self._answers_sent()
        async with self._lock:
            if self._process:
                await self._process.call("leave", self._number)

    async def _answers_sent(self) -> None:
        """Ray may reorder calls, but a budget must have a refused call back before the next one comes."""
        if self._answering and not self._answering.done():
            await asyncio.wait([self._answering])

    async def _prepare(self, submission: RemoteSubmission) -> _ReadyToSend:
        packed = await pack(SubmittedEvent(submission.event, submission.context))
        await self._answers_sent()
        return _ReadyToSend(await self.connect(submission.policy), packed)

    async def _evaluate(self, submission: RemoteSubmission, aborted: asyncio.Future[None]) -> Outcome:
        preparing = spawn(self._prepare(submission))
        await first_of(preparing, aborted, timeout=PATIENCE)
        if preparing.cancel():
            late = f"the engine process on node {self.link.node} was not ready within {PATIENCE} s"
            raise EngineError("it was aborted before it reached its node" if aborted.done() else late)
        ready = preparing.result()
        numbers = submission.policy.numbers
        reply = spawn(ready.process.call("evaluate", self._number, submission.number, numbers, ready.packed_event))
        await first_of(reply, aborted)
        while not reply.done() and not await ready.process.call("abort", submission.number):
            await asyncio.wait([reply], timeout=_ABORT_AGAIN)  # the abort overtook its Event
        outcome: Outcome = await reply
        if self._has_started_afresh and any(hook.actor for hook in submission.policy.policy.enabled.hooks):
            self._has_started_afresh = False
            return attrs.evolve(outcome, effects=(_AFRESH, *outcome.effects))
        return outcome
