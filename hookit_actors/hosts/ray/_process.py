"""One life of a node's engine process, as the driver sees it. All of this runs on the background loop."""

import asyncio
import contextlib
import functools
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import ray
from ray.exceptions import RayActorError, RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from hookit_actors import EngineError, HookitError
from hookit_actors._engine.transport import UnreachableError
from hookit_actors._process.threads import in_thread
from hookit_actors.hosts.ray._background import first_of, spawn
from hookit_actors.hosts.ray._catalogs import NumberedCatalog
from hookit_actors.hosts.ray._node import NodeEngine
from hookit_actors.hosts.ray._packing import pack

PATIENCE = 20  # seconds; Ray itself may take over a minute to give up on a node that is cut off
_SPARE_CALLS = 1000
_RAY_SETTINGS = {
    # Ray would kill the Engine's child process outright, and so leave its commands running with no timeout.
    # Left alone, that process ends them and itself when the Engine is gone.
    "RAY_kill_child_processes_on_worker_exit": "false",
    # At Ray's usual low priority, a busy node would starve the Engine until it counts as lost.
    "RAY_worker_niceness": "0",
}
_RUNTIME_ENV = {"env_vars": _RAY_SETTINGS}
_ACTOR: Any = ray.remote(num_cpus=0, max_restarts=0, max_task_retries=0, runtime_env=_RUNTIME_ENV)(NodeEngine)


class Lost(UnreachableError):
    """The engine process is out of reach."""


def check_connected() -> None:
    """Comes before each use of Ray, which would otherwise start a cluster of its own."""
    if not ray.is_initialized():
        raise Lost("this process is not connected to a Ray cluster; call ray.init first")


def live_nodes() -> frozenset[str]:
    check_connected()
    return frozenset(node["NodeID"] for node in ray.nodes() if node["Alive"])  # type: ignore[no-untyped-call]


class _Shipment(NamedTuple):
    """A Catalog that is on the node, or on its way."""

    catalog: weakref.ref[NumberedCatalog]
    sending: asyncio.Task[None]


class Process:
    """Starts at once. When it is lost, every call fails with Lost, and none is ever repeated."""

    def __init__(self, node: str, options: bytes, max_pending: int, on_lost: Callable[[str], None]) -> None:
        self._node = node
        self._on_lost = on_lost
        self._actor: Any = None
        self._replies: dict[asyncio.Future[Any], object] = {}
        self._shipments: dict[int, _Shipment] = {}
        self._silence = 0
        self._ended: asyncio.Future[str] = asyncio.Future()
        self._starting = spawn(self._start(options, max_pending))
        self.node_is_dead = False
        spawn(self._watch())

    @property
    def lost(self) -> bool:
        return self._ended.done()

    @property
    def running(self) -> bool:
        return self._starting.done() and not self.lost

    async def started(self) -> None:
        if not self._starting.done():
            await first_of(self._starting, self._ended)
        self._check()

    async def call(self, method: str, *arguments: object) -> Any:
        self._check()
        try:
            check_connected()
            ref = getattr(self._actor, method).remote(*arguments)
            reply = asyncio.wrap_future(ref.future())
            answer: asyncio.Future[Any] = asyncio.Future()
            self._replies[answer] = ref
            reply.add_done_callback(functools.partial(self._answer, answer))
            value = await answer
        except RayTaskError as error:  # its text may quote an Event
            raise EngineError(f"internal error on node {self._node}: {type(error.cause).__name__}") from error
        except RayActorError as error:
            self._lose("died or is out of reach")
            raise Lost(self._ended.result()) from error
        except RayError as error:
            raise EngineError(f"Ray could not reach node {self._node}: {type(error).__name__}") from error
        if isinstance(value, HookitError):
            raise value
        return value

    async def ship(self, numbered: NumberedCatalog) -> None:
        """Send a Catalog, unless it is there or on its way."""
        if numbered.number not in self._shipments:
            self._shipments[numbered.number] = _Shipment(weakref.ref(numbered), spawn(self._store(numbered)))
        await asyncio.shield(self._shipments[numbered.number].sending)

    async def close(self, cause: str, evaluations: set[asyncio.Task[Any]]) -> None:
        """Let the Engine abort what is pending and drain its Observers, and let their Outcomes come back."""
        self._on_lost = lambda _: None
        with contextlib.suppress(HookitError):
            if self.running:
                await self.call("close")
                if evaluations:
                    await asyncio.wait(evaluations, timeout=PATIENCE)
        if ending := self._end(cause):
            await asyncio.wait([ending], timeout=PATIENCE)

    def _check(self) -> None:
        if self.lost:
            raise Lost(self._ended.result())

    def _answer(self, answer: asyncio.Future[Any], reply: asyncio.Future[Any]) -> None:
        self._silence = 0
        self._replies.pop(answer, None)
        error = reply.exception()
        if answer.done():
            return
        if error:
            answer.set_exception(error)
        else:
            answer.set_result(reply.result())

    async def _store(self, numbered: NumberedCatalog) -> None:
        try:
            await self.call("store", numbered.number, await pack(numbered.catalog))
        except Exception:
            del self._shipments[numbered.number]
            raise

    async def _start(self, options: bytes, max_pending: int) -> None:
        try:
            if self._node not in await in_thread(live_nodes):
                self.node_is_dead = True
                self._end(f"node {self._node} has left the cluster")
                return
            actor = await in_thread(self._create, max_pending)
            self._check()
            self._actor = actor
            spawn(self._beat())
            await self.call("start", options)
        except Exception as error:
            self._lose(f"cannot start: {_gist(error)}")

    def _create(self, max_pending: int) -> Any:
        check_connected()
        pinned = NodeAffinitySchedulingStrategy(self._node, soft=False)
        calls = max_pending + _SPARE_CALLS  # so that aborts and beats never wait behind Evaluations
        return _ACTOR.options(scheduling_strategy=pinned, max_concurrency=calls, enable_task_events=False).remote()

    async def _beat(self) -> None:
        """One call is always open, so that the death of an idle process costs no Event."""
        try:
            while True:
                unused = [number for number, shipment in self._shipments.items() if shipment.catalog() is None]
                for number in unused:
                    del self._shipments[number]
                await self.call("beat", unused)
        except Exception as error:
            if self._starting.done():  # otherwise the start fails too, and knows more
                self._lose(f"is out of reach: {_gist(error)}")

    async def _watch(self) -> None:
        while not (await asyncio.wait([self._ended], timeout=1))[0]:
            self._silence += 1  # counted, not timed: a driver that was itself paused must not blame its nodes
            if not ray.is_initialized():
                self._lose("is out of reach: Ray has been shut down")
            elif self._silence >= PATIENCE:
                self._lose(f"has not answered for {PATIENCE} s")

    def _lose(self, how: str) -> None:
        self._end(f"the engine process on node {self._node} {how}")

    def _end(self, cause: str) -> asyncio.Task[None] | None:
        if self.lost:
            return None
        self._on_lost(cause)
        self._ended.set_result(cause)
        for answer in self._replies:
            if not answer.done():
                answer.set_exception(Lost(cause))
        self._replies.clear()
        actor = self._actor
        self._actor = None
        # Should it come back to life, it must not go on with Events that have already failed closed.
        return None if actor is None else spawn(in_thread(_kill, actor))


def _kill(actor: Any) -> None:
    check_connected()
    ray.kill(actor)


def _gist(error: BaseException) -> str:
    """The last line of what went wrong first. Ray's texts end with the node's traceback."""
    return str(error.__cause__ or error).strip().rpartition("\n")[2] or type(error).__name__
