import json
import signal

import pytest

from hookit_actors import Engine, Outcome
from hookit_actors._catalog import managed
from tests.changing import Gives, NamesEarlier
from tests.support import ROOT, catalog

# What --quick leaves out, beside the tests marked slow: those that start a real agent, and these files and folders.
AGENT_FIXTURES = {"agents_cache", "pi_cache"}
SLOW_PATHS = [
    "campaign",
    "catalog/test_size.py",
    "catalog/test_starter_copies.py",
    "cli/completion",
    "cli/importing/test_command.py",
    "cli/recipes",
    "cli/test_adopt.py",
    "cli/test_backtest.py",
    "cli/test_bench.py",
    "cli/test_edits.py",
    "cli/test_install.py",
    "cli/test_scripts.py",
    "cli/test_skill.py",
    "cli/test_starter.py",
    "engine/sandbox",
    "hosts/agents/client/test_world.py",
    "hosts/agents/setup/test_launcher.py",
    "hosts/frameworks",
    "hosts/openai_agents",
    "hosts/ray",
    "installing",
    "pattern/test_against_node.py",
    "process/test_shells.py",
    "test_benchmarks.py",
    "test_last_release.py",
]


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the real agents and the tests marked slow")
    parser.addoption("--long", action="store_true", help="run the seeded and soak tests at full length")
    parser.addoption("--seed", type=int, default=0, help="start the seeded tests from another seed")


def pytest_ignore_collect(collection_path, config):
    is_slow = any(collection_path == ROOT / "tests" / path for path in SLOW_PATHS)
    return True if is_slow and config.getoption("--quick") else None


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        slow = {item for item in items if item.get_closest_marker("slow") or AGENT_FIXTURES & set(item.fixturenames)}
        config.hook.pytest_deselected(items=list(slow))
        items[:] = [item for item in items if item not in slow]


def pytest_configure():
    # A shell starts a background job with SIGINT ignored, and the programs that tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def long(request):
    return request.config.getoption("--long")


@pytest.fixture
def seed(request):
    return request.config.getoption("--seed")


@pytest.fixture(autouse=True)
def agent_dir(tmp_path_factory, monkeypatch):
    """No test sees the real home or agent directory."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("PI_CODING_AGENT_DIR", raising=False)
    monkeypatch.delenv("PIHOOKIT_LOG_ENV", raising=False)
    monkeypatch.delenv("HOOKIT_MANAGED_DIR", raising=False)
    monkeypatch.delenv("HOOKIT_DEPTH", raising=False)
    monkeypatch.setattr(managed, "SYSTEM_FOLDER", type(managed.SYSTEM_FOLDER)(home / "etc"))
    return home / ".pi" / "agent"


@pytest.fixture
def engine(agent_dir):
    with Engine() as engine:
        yield engine


@pytest.fixture
def session_of(engine, tmp_path):
    """Opens a session in the test's directory, with the given local entries."""
    return lambda **entries: engine.session(catalog(**entries), cwd=tmp_path)


@pytest.fixture(scope="module")
def judging_engine():
    with Engine(actors={"gives": Gives, "names-earlier": NamesEarlier}) as engine:
        yield engine


@pytest.fixture
def judge(judging_engine, tmp_path):
    """Evaluates one Event under the Hooks that it is given. Every Outcome must survive being written as JSON."""

    def judge(event, required=None, context=None, **entries):
        house = catalog(**required) if required else None
        with judging_engine.session(catalog(**entries), cwd=tmp_path, required=house) as session:
            outcome = session.evaluate(event, context=context)
        assert Outcome.from_dict(json.loads(json.dumps(outcome.to_dict()))) == outcome
        return outcome

    return judge
