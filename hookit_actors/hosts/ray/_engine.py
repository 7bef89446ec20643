"""The RayEngine."""

from collections.abc import Iterable, Mapping, Sequence

from hookit_actors import Catalog, Limits, Stats
from hookit_actors._catalog.files import StrPath
from hookit_actors._engine.engine import BaseEngine
from hookit_actors._engine.options import expect, session_options, session_policy
from hookit_actors._engine.transport import EngineOptions
from hookit_actors.hosts.ray._session import RaySession
from hookit_actors.hosts.ray._transport import RayTransport


class RayEngine(BaseEngine[RayTransport]):
    """One Engine on each node that has sessions, in the Ray cluster to which this process is connected.

    The options are those of `Engine`, and hold for each node on its own. Closing it leaves the cluster up.
    """

    def _start_transport(self, options: EngineOptions) -> RayTransport:
        return RayTransport(options)

    def session(
        self,
        catalog: Catalog,
        *,
        cwd: StrPath = ".",
        id: str | None = None,
        env: Mapping[str, str] | None = None,
        enabled: Iterable[str] | None = None,
        required: Catalog | None = None,
        group: str | None = None,
        limits: Limits | None = None,
        node: str | None = None,
        project: StrPath | None = None,
        command_prefix: Sequence[StrPath] = (),
    ) -> RaySession:
        """Open a session on that node, or else on the live node that has the fewest. Waits for the node."""
        self._transport.check_open()
        expect("node", node, str)
        options = session_options(
            cwd=cwd, project=project, id=id, env=env, group=group, limits=limits, command_prefix=command_prefix
        )
        policy = session_policy(catalog, enabled, required)
        with self._groups.opening(group, required, options.limits):
            return RaySession(self._sessions, self._transport.open_session(options, policy, node), policy)

    def stats(self) -> dict[str, Stats]:
        """By node id, for the nodes whose engine process is running."""
        return self._transport.stats()
