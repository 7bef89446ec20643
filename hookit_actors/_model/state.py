"""The small store behind `invocation.state`."""

import contextlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Literal, NamedTuple, Protocol

Scope = Literal["session", "group"]
Values = dict[str, Any]


class StateKey(NamedTuple):
    """Names one object in a store."""

    scope: Scope
    owner: str  # the session's id, or the group's name
    actor: str
    key: str


Objects = dict[StateKey, Values]


class Store(Protocol):
    @property
    def is_durable(self) -> bool: ...

    def open(self, key: StateKey) -> AbstractContextManager[Values]:
        """The object, which is empty at first. Nobody else changes it until the block ends, and then it is saved."""


class MemoryStore:
    """A session's objects are kept apart from the groups', so that they go when the session does."""

    __slots__ = ("_of_groups", "_of_session")
    is_durable = False

    def __init__(self, of_groups: Objects | None = None, of_session: Callable[[], Objects] | None = None) -> None:
        self._of_groups = {} if of_groups is None else of_groups
        self._of_session = of_session

    def open(self, key: StateKey) -> AbstractContextManager[Values]:
        objects = self._of_session() if self._of_session and key.scope == "session" else self._of_groups
        return contextlib.nullcontext(objects.setdefault(key, {}))
