import contextlib
import os

import pytest

from tests.hosts.pi.driver import NODE, PI, TMUX, Bench


def _need(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


@pytest.fixture(scope="session")
def pi_cache(tmp_path_factory):
    _need(NODE.exists() and PI.exists(), "Pi is not installed: tests/hosts/pi/install needs Node 22.19+ or micromamba")
    return tmp_path_factory.mktemp("pi-cache")


@pytest.fixture
def pi(pi_cache, agent_dir, tmp_path):
    with contextlib.ExitStack() as cleanup:
        yield Bench(agent_dir.parents[1], tmp_path.resolve(), pi_cache, cleanup)


@pytest.fixture
def tmux():
    _need(TMUX, "tmux is not installed")
