"""Groups: a tenant's policy, remembered for the sessions that it has open and those that it will open."""

import contextlib
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from hookit_actors._catalog.catalog import Catalog
from hookit_actors._engine.admission import NO_LIMITS, Limits
from hookit_actors._engine.open_sessions import Change, OpenSessions
from hookit_actors._engine.options import expect, session_policy
from hookit_actors._engine.policy import Policy, make_policy, requiring
from hookit_actors._engine.session import Session
from hookit_actors._model.text import quoted, suggestion
from hookit_actors.errors import EngineError

if TYPE_CHECKING:
    from hookit_actors._engine.engine import BaseEngine


class Group:
    """A tenant's Catalog, required Hooks and Limits. `Engine.group` makes it, and any thread may use it.

    Opening a session and reloading take turns, so no session can start with a policy that a reload has replaced.
    """

    def __init__(self, groups: "Groups", name: str, policy: Policy, limits: Limits) -> None:
        self._groups = groups
        self._name = name
        self._policy = policy
        self._limits = limits
        self._lock = threading.RLock()
        self._is_closed = False

    @property
    def name(self) -> str:
        return self._name

    @property
    def catalog(self) -> Catalog:
        return self._policy.catalog

    @property
    def required(self) -> Catalog | None:
        return self._policy.required

    @property
    def limits(self) -> Limits:
        return self._limits

    def session(self, **options: Any) -> Session:
        """Open a session under the group's policy. It takes the other options of `Engine.session`."""
        if fixed := options.keys() & {"catalog", "required", "limits", "group"}:
            raise EngineError(f"{min(fixed)} is the group's, and no option of one of its sessions")
        with self._lock:
            self._check_open()
            engine = self._groups.engine
            return engine.session(self.catalog, required=self.required, limits=self.limits, group=self.name, **options)

    def sessions(self) -> list[Session]:
        """Its open sessions, in the order they were opened."""
        return self._groups.engine.sessions(group=self.name)

    def reload(self, catalog: Catalog | None = None, *, required: Catalog | None = None) -> int:
        """Swap whichever is given, in its open sessions and for later ones. Returns how many sessions that changed.

        If the new policy is refused, nothing changes.
        """
        expect("catalog", catalog, Catalog)
        expect("required", required, Catalog)
        with self._lock:
            self._check_open()
            return self._groups.reload([self], self.sessions(), _swapping(catalog, required))

    def close(self) -> None:
        """Close its sessions, and have the Engine forget it."""
        with self._lock:
            if not self._is_closed:
                self._is_closed = True
                for session in self.sessions():
                    session.close()
                self._groups.forget(self)

    def __repr__(self) -> str:
        return f"<Group {self.name!r}>"

    def _check_open(self) -> None:
        if self._is_closed:
            raise EngineError(f"the group {quoted(self.name)} is closed")


class Groups:
    """An Engine's Groups, by name."""

    def __init__(self, engine: "BaseEngine[Any]", sessions: OpenSessions) -> None:
        self.engine = engine
        self._sessions = sessions
        self._by_name: dict[str, Group] = {}

    def get(self, name: str) -> Group:
        if group := self._by_name.get(name):
            return group
        raise EngineError(f"no group is named {quoted(name)}{suggestion(name, list(self._by_name))}")

    def set(self, name: str, catalog: Catalog, required: Catalog | None, limits: Limits | None) -> Group:
        """Make the Group, or reload the one of that name."""
        if name not in self._by_name:
            if self.engine.sessions(group=name):
                raise EngineError(f"the group {quoted(name)} has sessions that were opened without engine.group")
            new = Group(self, name, session_policy(catalog, None, required), limits or NO_LIMITS)
            self._admit(new._policy, new.limits)
            if self._by_name.setdefault(name, new) is new:
                return new
        group = self.get(name)
        if limits is not None and limits != group.limits:
            raise EngineError(f"the limits of the group {quoted(name)} cannot change; close it, and make it anew")
        group.reload(catalog, required=required)
        return group

    def forget(self, group: Group) -> None:
        del self._by_name[group.name]

    @contextlib.contextmanager
    def opening(self, name: str | None, required: Catalog | None, limits: Limits) -> Iterator[None]:
        """Around the opening of a session, which must not get round the policy of the Group that it joins."""
        group = None if name is None else self._by_name.get(name)
        with group._lock if group else contextlib.nullcontext():
            if group and (required != group.required or limits != group.limits):
                raise EngineError(f"open this session with engine.group({name!r}).session(), which has its policy")
            yield

    @contextlib.contextmanager
    def held(self, *, name: str | None = None, required: Catalog | None = None) -> Iterator[list[Group]]:
        """The Groups with this name or this required Catalog, kept from opening sessions meanwhile."""

        def is_wanted(group: Group) -> bool:
            return group.name == name or (required is not None and group.required == required)

        with contextlib.ExitStack() as locks:
            groups = [group for _, group in sorted(self._by_name.items()) if is_wanted(group)]
            for group in groups:  # always in the order of their names, so that two reloads cannot deadlock
                locks.enter_context(group._lock)
            yield list(filter(is_wanted, groups))

    def reload(self, groups: list[Group], sessions: list[Session], change: Change) -> int:
        """Change these held Groups and these sessions: all of them, or none. Returns how many sessions changed."""
        policies = {group: change(group._policy) for group in groups}
        with_sessions = {session.group for session in sessions}
        for group, policy in policies.items():
            if group.name not in with_sessions:
                self._admit(policy, group.limits)
        count = self._sessions.reload_all(sessions, change)
        for group, policy in policies.items():
            group._policy = policy
        return count

    def _admit(self, policy: Policy, limits: Limits) -> None:
        """Raises CatalogError. Only the place where Hooks run knows its actors, so a session is opened to ask it."""
        self.engine.session(policy.catalog, required=policy.required, limits=limits).close()


def _swapping(catalog: Catalog | None, required: Catalog | None) -> Change:
    if catalog is None and required is not None:
        return requiring(required)
    return lambda policy: make_policy(catalog or policy.catalog, policy.choice, required or policy.required)
