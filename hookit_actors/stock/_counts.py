"""Where the stock actors keep their counts."""

import contextlib
from contextlib import AbstractContextManager
from typing import Any, Literal

from hookit_actors import Invocation

Scope = Literal["session", "group"]


class Counts:
    """In the Engine's state file if it has one. Otherwise in the actor, which then counts with no Engine too."""

    def __init__(self) -> None:
        self._by_owner: dict[tuple[Scope, str], dict[str, dict[str, Any]]] = {}

    def open(self, invocation: Invocation, scope: Scope, key: str) -> AbstractContextManager[dict[str, Any]]:
        if invocation.has_durable_state:
            return invocation.state(per=scope, key=key)
        owner = invocation.session_id if scope == "session" else str(invocation.group)
        return contextlib.nullcontext(self._by_owner.setdefault((scope, owner), {}).setdefault(key, {}))

    def is_known(self, invocation: Invocation, scope: Scope) -> bool:
        """False for a session that has been forgotten, which opening would bring back for good."""
        return invocation.has_durable_state or scope == "group" or (scope, invocation.session_id) in self._by_owner

    def forget_session(self, session_id: str) -> None:
        """A group's count outlives its sessions, or reconnecting would refill it."""
        self._by_owner.pop(("session", session_id), None)
