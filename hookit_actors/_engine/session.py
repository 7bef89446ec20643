"""One agent's conversation, as the Engine sees it."""

import threading
from collections.abc import Iterable, Mapping
from typing import Any, Self

from hookit_actors._actors.tickets import Seat
from hookit_actors._catalog.catalog import Catalog, Choice, choose
from hookit_actors._engine.admission import Limits
from hookit_actors._engine.core import Core
from hookit_actors._engine.hook_sets import hook_set
from hookit_actors._engine.pending import Pending
from hookit_actors._model.context import Context
from hookit_actors._model.entries import Hook
from hookit_actors._model.events import Event, HookResultEvent
from hookit_actors._model.outcomes import Outcome
from hookit_actors.errors import EventError

_NO_CONTEXT = Context()
GivenContext = Context | Mapping[str, Any] | None


class Session:
    """Made by `Engine.session`. It has no thread, and any thread or task may use it."""

    __slots__ = ("__weakref__", "_catalog", "_choice", "_core", "_hooks", "_limits", "_lock", "_required", "_seat")

    def __init__(
        self, core: Core, seat: Seat, catalog: Catalog, choice: Choice, required: Catalog | None, limits: Limits
    ) -> None:
        self._core, self._seat, self._required, self._limits = core, seat, required, limits
        self._lock = threading.Lock()
        self._adopt(catalog, choice)

    @property
    def id(self) -> str:
        return self._seat.id

    @property
    def group(self) -> str | None:
        return self._seat.group

    @property
    def cwd(self) -> str:
        return self._seat.cwd

    @property
    def catalog(self) -> Catalog:
        return self._catalog

    @property
    def enabled(self) -> frozenset[str] | None:
        """The session's own choice of entries, or None while it follows the defaults."""
        return self._choice

    @property
    def hooks(self) -> tuple[Hook, ...]:
        """The Enabled Hook Set in the order it runs, required Hooks first."""
        return self._hooks.hooks

    def submit(self, event: Event, *, context: GivenContext = None) -> Pending:
        """Start evaluating, with the Hooks that are enabled now."""
        if not isinstance(event, Event) or type(event) in (Event, HookResultEvent):
            raise EventError(f"a session takes a Native Event such as ToolCall, not {type(event).__name__}")
        if not isinstance(context, Context):
            context = _NO_CONTEXT if context is None else Context.from_dict(context)
        return Pending(self._core, self._core.submit(self._seat, self._hooks, event, context))

    def evaluate(self, event: Event, *, context: GivenContext = None) -> Outcome:
        """Wait for the Outcome. Ctrl-C aborts the Evaluation."""
        pending = self.submit(event, context=context)
        try:
            return pending.result()
        except BaseException:
            pending.abort()
            raise

    async def aevaluate(self, event: Event, *, context: GivenContext = None) -> Outcome:
        """Never blocks the loop. Cancelling the task aborts the Evaluation."""
        return await self.submit(event, context=context)

    def set_enabled(self, enabled: Iterable[str] | None) -> None:
        """Choose the enabled Hooks and Presets by reference. None goes back to the defaults."""
        self._core.check_process()
        with self._lock:
            self._adopt(self._catalog, choose(self._catalog, enabled))

    def reload(self, catalog: Catalog) -> None:
        """Swap the Catalog and keep the choice of entries. If it is refused, the last good one stays."""
        self._core.check_open()
        self._core.admission.check(catalog, self._required, self._limits)
        with self._lock:
            self._adopt(catalog, self._choice)

    def close(self) -> None:
        """Abort what is pending, and free the id. Later Events fail closed."""
        self._core.unseat(self._seat)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Session {self.id!r}>"

    def _adopt(self, catalog: Catalog, choice: Choice) -> None:
        self._hooks = hook_set(catalog, choice, self._required)
        self._catalog, self._choice = catalog, choice
