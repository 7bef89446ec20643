from tests.hosts.agents.transcripts.samples import home
from tests.hosts.pi.conftest import pi, pi_cache

__all__ = ["home", "pi", "pi_cache"]
