"""A session on a node, and its Evaluations, as their callers see them."""

from hookit_actors import Pending, Session
from hookit_actors.hosts.ray._remote_session import RemoteSession


class RayPending(Pending):
    """A Pending of a RaySession."""

    __slots__ = ()


class RaySession(Session):
    """A Session whose Hooks run on a node. `RayEngine.session` makes it, and `reload` waits for the node."""

    __slots__ = ()
    _open: RemoteSession
    _pending_class = RayPending

    @property
    def node(self) -> str:
        """The id of the Ray node on which its Hooks run."""
        return self._open.link.node

    def __repr__(self) -> str:
        return f"<RaySession {self.id!r} on node {self.node}>"
