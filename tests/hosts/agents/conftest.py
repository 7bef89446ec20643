import contextlib
import os

import pytest

from tests.hosts.agents.driver import AGENTS, NODE, TMUX, Machine, program, unshare
from tests.hosts.agents.kit import Caller


def _need(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


@pytest.fixture(scope="session")
def agents_cache(tmp_path_factory):
    _need(NODE.exists() and all(map(program, AGENTS)), "the agents are not installed: run tests/hosts/agents/install")
    _need(unshare(), "agents run only in network and mount namespaces of their own, and none can be made here")
    return tmp_path_factory.mktemp("agents-cache")


@pytest.fixture
def machine(agents_cache, tmp_path_factory):
    """Where the real agents and `hookit setup` run. Its path is short, since agents keep sockets there."""
    with contextlib.ExitStack() as cleanup:
        yield Machine(tmp_path_factory.mktemp("m").resolve(), agents_cache, cleanup)


@pytest.fixture
def tmux():
    _need(TMUX, "tmux is not installed")


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory):
    """A home whose server serves all the tests of a file."""
    home = tmp_path_factory.mktemp("shared-home")
    yield home
    Caller(home, home).hookit("server", "stop")


@pytest.fixture
def caller(shared_home, tmp_path):
    """Plays an agent's part, in a project of its own."""
    return Caller(shared_home, tmp_path.resolve())


@pytest.fixture
def lone_caller(agent_dir, tmp_path):
    """The same, with a server that the test may break."""
    caller = Caller(agent_dir.parents[1], tmp_path.resolve())
    yield caller
    caller.hookit("server", "stop")
