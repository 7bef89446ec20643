"""A session on a node, and its Evaluations, as their callers see them."""

import asyncio
import threading
from collections.abc import Generator, Iterable, Mapping
from typing import Any, Self

from hookit_actors import Catalog, Context, Event, EventError, Hook, HookResultEvent, Outcome
from hookit_actors.hosts.ray._background import CLOSED, Background
from hookit_actors.hosts.ray._fleet import Fleet
from hookit_actors.hosts.ray._seat import Evaluation, Seat
from hookit_actors.hosts.ray._terms import Choice, Terms, choose

GivenContext = Context | Mapping[str, Any] | None


class RayPending:
    """Offers what `Pending` does."""

    __slots__ = ("_background", "_evaluation")

    def __init__(self, background: Background, evaluation: Evaluation) -> None:
        self._background, self._evaluation = background, evaluation

    def result(self, timeout: float | None = None) -> Outcome:
        self._background.check_process()
        return self._evaluation.future.result(timeout)

    def done(self) -> bool:
        return self._evaluation.future.done()

    def abort(self) -> None:
        self._background.check_process()
        self._background.tell(self._evaluation.abort)

    def __await__(self) -> Generator[Any, None, Outcome]:
        self._background.check_process()
        try:
            return (yield from asyncio.wrap_future(self._evaluation.future))
        except asyncio.CancelledError:
            self.abort()
            raise


class RaySession:
    """Made by `RayEngine.session`. Offers what `Session` does, and `node`."""

    __slots__ = ("__weakref__", "_catalog", "_choice", "_cwd", "_fleet", "_lock", "_seat", "_terms")

    def __init__(self, fleet: Fleet, seat: Seat, cwd: str, catalog: Catalog, terms: Terms) -> None:
        self._fleet, self._seat, self._cwd = fleet, seat, cwd
        self._lock = threading.Lock()
        self._catalog, self._choice, self._terms = catalog, terms.choice, terms

    @property
    def node(self) -> str:
        """The id of the Ray node on which its Hooks run."""
        return self._seat.link.node

    @property
    def id(self) -> str:
        assert self._seat.id is not None
        return self._seat.id

    @property
    def group(self) -> str | None:
        return self._seat.group

    @property
    def cwd(self) -> str:
        return self._cwd

    @property
    def catalog(self) -> Catalog:
        return self._catalog

    @property
    def enabled(self) -> frozenset[str] | None:
        return self._choice

    @property
    def hooks(self) -> tuple[Hook, ...]:
        return self._terms.hooks

    def submit(self, event: Event, *, context: GivenContext = None) -> RayPending:
        if not isinstance(event, Event) or type(event) in (Event, HookResultEvent):
            raise EventError(f"a session takes a Native Event such as ToolCall, not {type(event).__name__}")
        if not isinstance(context, Context | None):
            context = Context.from_dict(context)
        background, evaluation = self._fleet.background, Evaluation(event, context, self._terms)
        background.check_process()
        if not background.begin(lambda: self._seat.submit(evaluation)):
            evaluation.fail(CLOSED)
        return RayPending(background, evaluation)

    def evaluate(self, event: Event, *, context: GivenContext = None) -> Outcome:
        pending = self.submit(event, context=context)
        try:
            return pending.result()
        except BaseException:
            pending.abort()
            raise

    async def aevaluate(self, event: Event, *, context: GivenContext = None) -> Outcome:
        return await self.submit(event, context=context)

    def set_enabled(self, enabled: Iterable[str] | None) -> None:
        self._fleet.background.check_process()
        with self._lock:
            self._adopt(self._catalog, choose(self._catalog, enabled))

    def reload(self, catalog: Catalog) -> None:
        """Waits for the node, which may refuse the Catalog."""
        self._fleet.background.check_open()
        parcel = self._fleet.shelf.parcel(catalog, "catalog")
        self._fleet.background.run(self._seat.reload(self._terms, parcel))
        with self._lock:
            self._adopt(catalog, self._choice)

    def close(self) -> None:
        if not self._fleet.background.forked:
            self._fleet.background.tell(lambda: self._fleet.unseat(self._seat))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<RaySession {self.id!r} on node {self.node}>"

    def _adopt(self, catalog: Catalog, choice: Choice) -> None:
        shelf = self._fleet.shelf
        self._terms = shelf.terms(shelf.parcel(catalog, "catalog"), self._terms.required, choice)
        self._catalog, self._choice = catalog, choice
