"""The machinery behind a RayEngine and its sessions: which node gets a session, and shutting down."""

import asyncio
import atexit
import threading
import time

from hookit_actors import EngineError, Stats
from hookit_actors.hosts.ray._background import Background
from hookit_actors.hosts.ray._link import Link
from hookit_actors.hosts.ray._process import Lost, live_nodes
from hookit_actors.hosts.ray._seat import Seat
from hookit_actors.hosts.ray._terms import Shelf, Terms

_LIST_SECONDS = 1.0
_TRIES = 3


class Fleet:
    def __init__(self, options: bytes, max_pending: int) -> None:
        self._options, self._max_pending = options, max_pending
        self._live: frozenset[str] = frozenset()
        self._listed_until = 0.0
        self._hurry = asyncio.Event()
        self._links: dict[str, Link] = {}  # this and the next belong to the background loop
        self._seats: dict[str | None, Seat] = {}
        self.shelf = Shelf()
        self.background = Background()
        atexit.register(self.close)

    def seat(self, node: str | None, id: str | None, group: str | None, options: bytes, terms: Terms) -> Seat:
        if time.monotonic() > self._listed_until or (node is not None and node not in self._live):
            self._live, self._listed_until = live_nodes(), time.monotonic() + _LIST_SECONDS
        if node is not None and node not in self._live:
            raise EngineError(f"node: {node!r} is not the id of a live node; see ray.nodes()")
        nodes = self._live if node is None else frozenset([node])
        seats: list[Seat] = []
        given_up = threading.Event()

        async def take() -> Seat:
            untried = set(nodes)
            while True:
                if id in self._seats:
                    raise EngineError(f"a session with the id {id!r} is already open")
                seat = Seat(min(map(self._link, untried), key=lambda link: link.load), id, group, options)
                seats.append(seat)
                untried.remove(seat.link.node)
                try:
                    await self._take(seat, terms)
                    return seat
                except Lost:
                    if not untried or len(seats) == _TRIES or given_up.is_set():
                        raise

        try:
            return self.background.run(take())
        except BaseException:  # after Ctrl-C, the session must not stay open with nobody to close it
            given_up.set()
            self.background.tell(lambda: self.unseat(seats[-1]) if seats else None)
            raise

    def unseat(self, seat: Seat) -> None:
        if self._seats.get(seat.id) is seat:
            del self._seats[seat.id]
        seat.close()

    async def stats(self) -> dict[str, Stats]:
        links = list(self._links.values())
        found = await asyncio.gather(*(link.stats() for link in links))
        return {link.node: stats for link, stats in zip(links, found, strict=True) if stats}

    def close(self, grace: float = 0) -> None:
        if self.background.forked:
            return

        async def close_links() -> None:
            await asyncio.gather(*(link.close(self._hurry) for link in self._links.values()))

        atexit.unregister(self.close)
        self.background.close(close_links)
        try:
            if grace > 0:
                self.background.ended.wait(min(grace, threading.TIMEOUT_MAX))
        finally:  # Ctrl-C cuts the grace short, not the closing
            self.background.tell(self._hurry.set)
            self.background.ended.wait()

    def _link(self, node: str) -> Link:
        if node not in self._links:
            self._links[node] = Link(node, self._options, self._max_pending)
        return self._links[node]

    async def _take(self, seat: Seat, terms: Terms) -> None:
        if seat.id is not None:
            self._seats[seat.id] = seat
        try:
            await seat.take(terms)
        except Exception:
            self.unseat(seat)
            raise
        if not seat.closed:
            self._seats[seat.id] = seat  # the node has chosen the id, if the host did not
