"""Fixtures for the `inside_*.py` files, which `test_ray.py` runs in a network namespace that has only loopback."""

import pytest

from docs.examples import ray_loopback


@pytest.fixture(autouse=True)
def agent_dir():
    """In place of a home for each test: the namespace has a throwaway one, with settings that every node needs."""


@pytest.fixture(scope="session")
def cluster():
    if not ray_loopback.inside():
        pytest.skip("Ray starts only in a namespace with nothing but loopback; run tests/hosts/ray/test_ray.py")
    with ray_loopback.cluster() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def nodes(cluster):
    (worker,) = cluster.worker_nodes
    return [cluster.head_node.node_id, worker.node_id]


@pytest.fixture(scope="session")
def fleet(nodes):
    """Shared, since an engine process takes a second or two to start."""
    from hookit_actors.hosts.ray import RayEngine
    from tests.hosts.ray.actors import ACTORS

    with RayEngine(actors=ACTORS) as engine:
        yield engine


@pytest.fixture
def open_session(fleet, nodes, tmp_path):
    """Opens a session in the test's directory, on the second node unless told otherwise."""
    sessions = []

    def open_session(catalog, **options):
        sessions.append(fleet.session(catalog, **{"cwd": tmp_path, "node": nodes[1], **options}))
        return sessions[-1]

    yield open_session
    for session in sessions:
        session.close()
