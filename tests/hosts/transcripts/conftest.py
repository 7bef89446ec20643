from tests.hosts.agents.conftest import agents_cache, machine
from tests.hosts.pi.conftest import pi, pi_cache
from tests.hosts.transcripts.samples import home

__all__ = ["agents_cache", "home", "machine", "pi", "pi_cache"]
