"""One Engine on each node of a Ray cluster. Needs the extra `ray`."""

try:
    import ray  # noqa: F401
except ImportError as error:
    raise ImportError("hookit_actors.hosts.ray needs the extra `ray`: install hookit-actors[ray]") from error

from hookit_actors.hosts.ray._engine import RayEngine
from hookit_actors.hosts.ray._session import RayPending, RaySession

__all__ = ["RayEngine", "RayPending", "RaySession"]
