import pytest

from hookit_actors import Engine
from tests.stock.checkpoints.kit import Project


@pytest.fixture
def folder(tmp_path, agent_dir, monkeypatch):
    """A project that is no repository."""
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return Project(tmp_path.resolve() / "shop", agent_dir)


@pytest.fixture
def project(folder):
    folder.commit({".gitignore": ".env\n*.db*\n*.log\ndata/\nbuild/\n", "app.py": "COMMITTED", "src/cart.py": "CART"})
    return folder


@pytest.fixture
def engine(folder):
    with Engine(state=folder.state_file) as engine:
        yield engine
