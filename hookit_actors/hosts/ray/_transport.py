"""The Transport of a RayEngine: which node gets a session, reaching it, and shutting down."""

import asyncio
import atexit
import threading
import time
from collections.abc import Callable

from ray import cloudpickle

from hookit_actors import Context, EngineError, Event, Stats
from hookit_actors._actors.callbacks import Callbacks
from hookit_actors._engine.policy import Policy
from hookit_actors._engine.transport import EngineOptions, GivenAnswer, SessionOptions
from hookit_actors._evaluation.command_input import inherited
from hookit_actors.hosts.ray._background import CLOSED, Background
from hookit_actors.hosts.ray._catalogs import CatalogNumbers
from hookit_actors.hosts.ray._link import Link
from hookit_actors.hosts.ray._process import Lost, check_connected, live_nodes
from hookit_actors.hosts.ray._remote_session import RemoteSession
from hookit_actors.hosts.ray._submission import RemoteSubmission

_LIST_SECONDS = 1.0
_TRIES = 3


class RayTransport:
    """See `Transport` for what its methods promise."""

    def __init__(self, options: EngineOptions) -> None:
        check_connected()
        self._pickled_options = _pickled(options)
        self._max_pending = options.max_pending
        self._live: frozenset[str] = frozenset()
        self._listed_until = 0.0
        self._hurry = asyncio.Event()
        self._links: dict[str, Link] = {}  # this and the next belong to the background loop
        self._sessions: dict[str | None, RemoteSession] = {}
        self._numbers = CatalogNumbers()
        self._callbacks = Callbacks()
        self._background = Background()
        atexit.register(self.close)

    def check_process(self) -> None:
        self._background.check_process()

    def check_open(self) -> None:
        self._background.check_open()

    def stats(self) -> dict[str, Stats]:
        async def gather() -> dict[str, Stats]:
            links = list(self._links.values())
            found = await asyncio.gather(*(link.stats() for link in links))
            return {link.node: stats for link, stats in zip(links, found, strict=True) if stats}

        self.check_open()
        return self._background.run(gather())

    # Sessions

    def open_session(self, options: SessionOptions, policy: Policy, node: str | None) -> RemoteSession:
        inherited(options.env, "env")  # refused here, since what is no string might not reach the node
        nodes = self._nodes_for(node)
        numbered = self._numbers.of_policy(policy)
        tried: list[RemoteSession] = []
        given_up = threading.Event()

        async def place() -> RemoteSession:
            untried = set(nodes)
            while True:
                if options.id in self._sessions:
                    raise EngineError(f"a session with the id {options.id!r} is already open")
                link = min(map(self._link, untried), key=lambda each: each.load)
                untried.remove(link.node)
                tried.append(RemoteSession(link, options, numbered))
                try:
                    await self._connect(tried[-1])
                    return tried[-1]
                except Lost:
                    if not untried or len(tried) == _TRIES or given_up.is_set():
                        raise

        try:
            return self._background.run(place())
        except BaseException:  # after Ctrl-C, the session must not stay open with nobody to close it
            given_up.set()
            self._background.tell(lambda: self._remove(tried[-1]) if tried else None)
            raise

    def admit(self, session: RemoteSession, policy: Policy) -> None:
        self.check_open()
        self._background.run(session.admit(self._numbers.of_policy(policy)))

    def record_answer(self, session: RemoteSession, policy: Policy, answer: GivenAnswer) -> None:
        self._background.begin(lambda: session.record_answer(answer))

    def close_session(self, session: RemoteSession) -> None:
        if not self._background.forked:
            self._background.tell(lambda: self._remove(session))

    # Evaluations

    def prepare(self, session: RemoteSession, policy: Policy, event: Event, context: Context) -> RemoteSubmission:
        numbered = session.policy
        if numbered.policy is not policy:
            numbered = self._numbers.of_policy(policy)
            session.policy = numbered
        return RemoteSubmission(session, numbered, event, context)

    def start(self, submission: RemoteSubmission) -> None:
        if not self._background.begin(lambda: submission.session.submit(submission)):
            submission.fail(CLOSED)

    def abort(self, submission: RemoteSubmission) -> None:
        self._background.tell(submission.abort)

    def call_when_done(self, submission: RemoteSubmission, callback: Callable[[], object]) -> None:
        self._callbacks.call_after(submission.promise, callback)

    def close(self, grace: float = 0) -> None:
        if self._background.forked:
            return

        async def close_links() -> None:
            await asyncio.gather(*(link.close(self._hurry) for link in self._links.values()))

        atexit.unregister(self.close)
        self._background.close(close_links)
        try:
            if grace > 0:
                self._background.ended.wait(min(grace, threading.TIMEOUT_MAX))
        finally:  # Ctrl-C cuts the grace short, not the closing
            self._background.tell(self._hurry.set)
            self._background.ended.wait()
            self._callbacks.close()

    def _nodes_for(self, node: str | None) -> frozenset[str]:
        if time.monotonic() > self._listed_until or (node is not None and node not in self._live):
            self._live = live_nodes()
            self._listed_until = time.monotonic() + _LIST_SECONDS
        if node is None:
            return self._live
        if node not in self._live:
            raise EngineError(f"node: {node!r} is not the id of a live node; see ray.nodes()")
        return frozenset([node])

    def _link(self, node: str) -> Link:
        if node not in self._links:
            self._links[node] = Link(node, self._pickled_options, self._max_pending)
        return self._links[node]

    async def _connect(self, session: RemoteSession) -> None:
        if session.options.id is not None:
            self._sessions[session.id] = session
        try:
            await session.connect(session.policy)
        except Exception:
            self._remove(session)
            raise
        if not session.is_closed:
            self._sessions[session.id] = session  # the node has chosen the id, if the host did not

    def _remove(self, session: RemoteSession) -> None:
        if self._sessions.get(session.options.id) is session:
            del self._sessions[session.options.id]
        session.close()


def _pickled(options: EngineOptions) -> bytes:
    # Copies, since a mapping such as `os.environ` would arrive as the node's own.
    base_env = None if options.base_env is None else dict(options.base_env)
    plain = options._replace(actors=dict(options.actors), base_env=base_env)
    try:
        return bytes(cloudpickle.dumps(plain._asdict()))  # type: ignore[no-untyped-call]
    except Exception as error:
        raise EngineError(f"actors, observers: one of these cannot be pickled for the nodes: {error}") from error
