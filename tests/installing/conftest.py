import os

import pytest

from tests.hosts.agents.conftest import agents_cache, lone_caller, machine  # noqa: F401
from tests.installing.kit import WHEELS, Release


@pytest.fixture(scope="session")
def releases(tmp_path_factory):
    """This tree as a release, and as a later one."""
    if not WHEELS.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run tests/installing/install")
    return [Release(tmp_path_factory.mktemp("release"), version) for version in ("900.1", "900.2")]
