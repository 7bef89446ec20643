"""An Engine's open sessions, and changing the Policy of one or of many."""

import contextlib
import functools
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from hookit_actors._engine.policy import Policy
from hookit_actors._engine.transport import AnyTransport, UnreachableError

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

    def reload(self, session: "Session", change: Change) -> None:
        """Change the session's Policy, unless the new one is refused."""
        self.change(session, lambda policy: self._admitted(session, change(policy)))

    def reload_all(self, sessions: "Sequence[Session]", change: Change) -> int:
        """Change all of these sessions' Policies, or none if one of them is refused. Returns their number."""

        def checked(session: "Session", policy: Policy) -> Policy:
            changed = change(policy)
            with contextlib.suppress(UnreachableError):  # one lost node must not keep new rules from the others
                self._admitted(session, changed)
            return changed

        before = [session._policy for session in sessions]
        after = list(map(checked, sessions, before))
        for session, old, new in zip(sessions, before, after, strict=True):
            if not self._replace(session, old, new):
                self.change(session, functools.partial(checked, session))
        return len(sessions)

    def change(self, session: "Session", change: Change) -> None:
        """Making a Policy can take long, so it is done outside the lock, and again if another change came between."""
        while True:
            before = session._policy
            if self._replace(session, before, change(before)):
                return

    def _admitted(self, session: "Session", policy: Policy) -> Policy:
        self.transport.admit(session._open, policy)
        return policy

    def _replace(self, session: "Session", old: Policy, new: Policy) -> bool:
        with self._lock:
            if session._policy is not old:
                return False
            session._policy = new
            return True
