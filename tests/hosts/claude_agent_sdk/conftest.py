from tests.hosts.agents.conftest import agents_cache, machine  # noqa: F401
