"""An Engine's open sessions, and changing the Policy of one or of many."""

import threading
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from hookit_actors._engine.policy import Policy
from hookit_actors._engine.transport import AnyTransport

if TYPE_CHECKING:
    from hookit_actors._engine.session import Session

Change = Callable[[Policy], Policy]


class OpenSessions:
    """Any thread may use it."""

    def __init__(self, transport: AnyTransport) -> None:
        self.transport = transport
        self._sessions: dict[Session, None] = {}
        self._lock = threading.RLock()  # re-entrant, since a signal handler may reload

    def add(self, session: "Session") -> None:
        self._sessions[session] = None

    def discard(self, session: "Session") -> None:
        self._sessions.pop(session, None)

    def clear(self) -> None:
        self._sessions.clear()

    def in_group(self, group: str | None) -> "list[Session]":
        """In the order they were opened. None stands for all."""
        return [session for session in list(self._sessions) if group is None or session.group == group]

    def reload(self, sessions: "Iterable[Session]", change: Change) -> None:
        """Change all of these sessions' Policies, or none if one of them is refused."""
        sessions = list(sessions)
        for session in sessions:
            self.transport.admit(session._open, change(session._policy))
        self.change(sessions, change)

    def change(self, sessions: "Iterable[Session]", change: Change) -> None:
        """Making a Policy can take long, so it is done outside the lock, and again if another change came between."""
        for session in sessions:
            while True:
                before = session._policy
                after = change(before)
                with self._lock:
                    if session._policy is before:
                        session._policy = after
                        break
