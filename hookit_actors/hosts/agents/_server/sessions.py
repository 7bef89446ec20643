"""The sessions of every agent."""

import collections
import contextlib
import copy
import os
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import attrs

from hookit_actors import Engine, HookitError, Session
from hookit_actors.hosts._core.allowances import AllowanceStore
from hookit_actors.hosts._core.allowing import SessionAllowances
from hookit_actors.hosts._core.guarded import GuardedSession
from hookit_actors.hosts.agents._common.added_directories import AddedDirectories
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.host import AgentRequest, Host
from hookit_actors.hosts.agents._common.variables import moved_folder
from hookit_actors.hosts.agents._server.agent_session import AgentSession
from hookit_actors.hosts.agents._server.carryover import MAX_UNTOLD, Carryover, CarryoverStore
from hookit_actors.hosts.agents._server.probe import PROBE_SESSION
from hookit_actors.hosts.agents._server.work_trees import WorkTreeSessions, is_of_session

_TAKEOVER_SECONDS = 2.0  # How long a process that resumes a session waits for the requests of the one before it.
_HELD_BACK = "hookit: {} Only the user can approve it. Tell the user so in your answer, and go on with the task."


@attrs.define(kw_only=True, eq=False)
class ServedSession(AgentSession):
    """A session under the files in force in its directory."""

    directory: str
    environment: Mapping[str, str]
    work_trees: WorkTreeSessions
    allowance_store: AllowanceStore

    objection: str | None = None
    """Why no Event of this session can be judged. It lasts, since the agent keeps the variables that it has loaded."""

    stored_carryover: Carryover | None = None
    """What the store has of its `carryover`. None until that has been read."""

    users: int = 0
    """How many requests are under way. This and the fields below are guarded by the lock of `Sessions`."""

    is_over: bool = False
    """Whether it is to be closed as soon as no request is under way."""

    last_used: float = 0

    def current(self, cwd: str | None) -> Session:
        """Return the Engine's session for an Event in this folder, under the files as they are now.

        Raises CatalogError while they are broken, and HookitError if the project has tried to choose them.
        """
        if self.objection:
            raise HookitError(self.objection)
        with self.lock:
            session = self._loaded(self.work_trees.first)
            if entered := self.work_trees.entered(cwd):
                in_entered = self._loaded(entered)
                # A work tree that lies elsewhere may be under fewer files, and the model chooses where it goes.
                if {hook.ref for hook in session.hooks} <= {hook.ref for hook in in_entered.hooks}:
                    return in_entered
            return session

    def first(self) -> Session:
        return self.work_trees.first.session

    def allowances(self) -> SessionAllowances:
        """They belong to the project in which the agent began, where the person is."""
        with self.lock:
            return SessionAllowances(self.allowance_store, self.first().project, f"{self.host.name}:{self.id}")

    def _loaded(self, guarded: GuardedSession) -> Session:
        if not guarded.is_current():
            told = guarded.notices
            guarded.load(keep_last_good=False, remember=self.id != PROBE_SESSION)
            self.notices += [f"hookit: {notice}" for notice in guarded.notices if notice not in told]
            # A headless run shows the user no notice, and the server cannot tell which runs are headless.
            held_back = guarded.in_force.held_back.values() if guarded.in_force else ()
            self.carryover.context += [_HELD_BACK.format(notice) for notice in held_back if notice not in told]
        return guarded.session


class Sessions:
    """For any thread. A session opens with whichever of its Events comes first, so one that was put away resumes."""

    def __init__(self, store: CarryoverStore, allowance_store: AllowanceStore) -> None:
        self._store = store
        self._allowance_store = allowance_store
        self._lock = threading.Lock()
        self._closed_one = threading.Condition(self._lock)
        self._open: dict[str, ServedSession] = {}
        self._untold: collections.deque[str] = collections.deque(maxlen=MAX_UNTOLD)

    @contextlib.contextmanager
    def use(self, engine: Engine, host: Host, request: AgentRequest) -> Iterator[ServedSession]:
        parent = host.parent_session(request.payload)
        id = parent or request.payload[host.keys.session_id]
        directory = os.path.abspath(os.path.join(request.cwd, host.session_directory(request)))
        key = f"{host.name}:{id}:{directory}"
        objection = None
        if key not in self._open or request.event == "session_start":  # Files are not read under the lock.
            objection = moved_folder(host.project_variables(Path(directory), request.environment), request.environment)
        with self._lock:
            earlier = self._open.get(key)
            if earlier and _is_taken_over(earlier, request):
                earlier.is_over = True
                self._close_if_over(key)
                self._closed_one.wait_for(lambda: self._open.get(key) is not earlier, _TAKEOVER_SECONDS)
            session = self._open.get(key)
            if session is None:
                session = self._open[key] = ServedSession(
                    host=host,
                    id=id,
                    directory=directory,
                    environment=request.environment,
                    work_trees=WorkTreeSessions(engine, directory=directory, id=key, environment=request.environment),
                    allowance_store=self._allowance_store,
                    objection=objection,
                    notices=[host.first_notice] if host.first_notice else [],
                    side_channel=host.side_channel(),
                    added_directories=AddedDirectories(host.directory_records),
                )
            session.users += 1
        try:
            self._restore(key, session)
            yield session
            self._save(key, session)
        finally:
            with self._lock:
                session.users -= 1
                session.last_used = time.monotonic()
                if (request.event == "session_end" and not parent) or id == PROBE_SESSION:
                    session.is_over = True
                self._close_if_over(key)

    def put_away(self, *, idle_seconds: float) -> None:
        """Close the sessions of agents that seem to have gone without a word."""
        long_ago = time.monotonic() - idle_seconds
        with self._lock:
            for key, session in list(self._open.items()):
                if not session.users and session.last_used < long_ago:
                    self._close(key)

    def warn(self, text: str, key: str | None) -> None:
        """Tell the user of this session, or of every one. It takes no lock, since the Engine's threads call it."""
        sessions = [session for each, session in self._open.copy().items() if key is None or is_of_session(key, each)]
        for session in sessions:
            session.notices.append(f"hookit: {text}")
        if not sessions:
            self.tell_next([f"hookit: {text}"])

    def tell_next(self, notices: Iterable[str]) -> None:
        """Keep notices that have no session to go to, for the next one that opens."""
        self._untold.extend(notices)

    def store_untold(self) -> None:
        """Let the notices that `tell_next` has kept outlast this server."""
        notices = self._take_untold()
        if notices and not self._store.add_untold(notices):
            self.tell_next(notices)

    def describe(self) -> list[Json]:
        with self._lock:
            sessions = list(self._open.values())
        return [{"agent": each.host.name, "id": each.id, "directory": each.directory} for each in sessions]

    def _restore(self, key: str, session: ServedSession) -> None:
        with session.lock:
            if session.stored_carryover is None:
                session.stored_carryover = self._store.load(key)
                session.carryover = copy.deepcopy(session.stored_carryover)
                if session.id != PROBE_SESSION:
                    session.notices += [*self._store.take_untold(), *self._take_untold()]

    def _save(self, key: str, session: ServedSession) -> None:
        with session.lock:
            if session.carryover != session.stored_carryover:
                self._store.save(key, session.carryover)
                session.stored_carryover = copy.deepcopy(session.carryover)
        self.store_untold()

    def _take_untold(self) -> list[str]:
        notices = []
        with contextlib.suppress(IndexError):  # Other threads take and add at the same time.
            while True:
                notices.append(self._untold.popleft())
        return notices

    def _close_if_over(self, key: str) -> None:
        session = self._open[key]
        if session.is_over and not session.users:
            self._close(key)

    def _close(self, key: str) -> None:
        self._open.pop(key).work_trees.close()
        self._closed_one.notify_all()


def _is_taken_over(session: ServedSession, request: AgentRequest) -> bool:
    """Whether another process of the agent resumes the session, and its commands must get that one's environment."""
    is_start = request.event == "session_start" and request.payload.get("source") != "compact"
    return is_start and request.environment != session.environment
