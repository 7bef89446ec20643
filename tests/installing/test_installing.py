"""Installing with uv and pipx, outside the checkout, and guarding the real agents across upgrades."""

import contextlib
import itertools
import json
import zipfile

import pytest

from tests.hosts.agents import driver
from tests.hosts.agents.driver import AGENTS, Shell
from tests.hosts.pi.driver import Bench, bash
from tests.installing.kit import Installation, source_files
from tests.support import alive, hook, until, write_catalog

REASON = "No file may have that name"
WAYS = list(itertools.product(["uv", "pipx"], ["wheel", "git", "clone"]))
QUICK = {("uv", "git"): "claude", ("pipx", "wheel"): "codex"}  # the ways that are always tried, each with one agent


class User:
    """Someone who runs `hookit` and the agents, Pi included, on one machine."""

    def __init__(self, machine, pi):
        self.machine = machine
        self.pi = pi
        self._names = (f"allowed-{number}" for number in itertools.count())

    def hookit(self, *arguments):
        done = self.machine.hookit(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def server(self):
        return json.loads(self.hookit("server", "status", "--json"))

    def assert_guarded(self, agents):
        """Each agent makes one call that a Hook forbids, and one that none does."""
        for agent in agents:
            allowed = next(self._names)
            run = self.machine.run(agent, [Shell("touch forbidden"), Shell(f"touch {allowed}")])
            assert run.told(REASON), (agent, run.output)
            assert (self.pi.made("forbidden"), self.pi.made(allowed)) == (False, True), (agent, run.output)

    def assert_pi_guarded(self, session):
        allowed = next(self._names)
        session.run([bash("touch forbidden")], [bash(f"touch {allowed}")])
        assert REASON in json.dumps(session.seen(type="tool_execution_end")[-2])
        assert (self.pi.made("forbidden"), self.pi.made(allowed)) == (False, True)


@pytest.fixture
def user(machine, agents_cache):
    with contextlib.ExitStack() as cleanup:
        pi = Bench(machine.home, machine.project, agents_cache, cleanup)
        pi.extensions = []  # so that Pi has only what `hookit setup` gives it
        yield User(machine, pi)


@pytest.fixture(params=WAYS, ids="-".join)
def way(request, long):
    if not long and request.param not in QUICK:
        pytest.skip("only with --long")
    return request.param


@pytest.fixture
def installation(way, machine):
    """The machine's `hookit` is this one, until the checkout's own stops the server at the end."""
    installation = Installation(machine.home, *way)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(driver, "HOOKIT", str(installation.command))
        yield installation


def test_the_wheel_holds_every_file_of_the_package(releases):
    with zipfile.ZipFile(releases[0].wheel) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == {name for name in source_files() if name.startswith("hookit_actors/")}
    assert "hookit_actors/skills/hookit/SKILL.md" in packed


@pytest.mark.timeout(900)
def test_the_agents_stay_guarded(way, releases, user, installation, long):
    agents = AGENTS if long and way in QUICK else [QUICK.get(way, "claude")]
    first, second = releases
    user.machine.add(*agents)

    installation.install(first)
    user.hookit("init")
    guard = hook("false", description=REASON, match={"writes": "forbidden"})
    write_catalog(user.machine.project / ".pi/hookit-drafts/guard.json", guard=guard)
    user.hookit("adopt", "--yes")
    user.hookit("setup", *agents, "pi", "--yes")
    user.assert_guarded(agents)
    open_pi = user.pi.rpc()
    user.assert_pi_guarded(open_pi)

    for change in [installation.upgrade, installation.reinstall] if long else [installation.upgrade]:
        old_server = user.server()["pid"]
        change(second)
        assert second.version in user.hookit("--version")
        user.assert_guarded(agents)
        user.assert_pi_guarded(open_pi)
        user.assert_pi_guarded(user.pi.rpc())
        until(lambda pid=old_server: not alive(pid))
        assert user.server()["python"].startswith(str(user.machine.home))
        user.hookit("doctor", *agents, "pi")

    installation.uninstall()
    assert "blocked" in user.machine.run(agents[0], [Shell("touch unjudged")]).output.lower()
    assert "cannot be loaded" in user.pi.print([bash("touch unjudged")]).stderr
    assert not user.pi.made("unjudged")
