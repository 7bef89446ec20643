import pytest

from tests.hosts.frameworks.kit import Witness
from tests.hosts.frameworks.offline import OFFLINE


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    for name, value in OFFLINE.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def witness(session_of):
    return lambda **entries: Witness(session_of(**entries))
