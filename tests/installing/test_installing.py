"""Installing with uv and pipx, outside the checkout, and guarding the real agents across upgrades."""

import contextlib
import itertools
import json
import shutil
import subprocess
import zipfile

import psutil
import pytest

from tests.hosts.agents import driver, kit
from tests.hosts.agents.driver import AGENTS, Shell
from tests.hosts.agents.kit import refusal
from tests.hosts.pi.driver import Bench, bash
from tests.installing.kit import Installation, LastRelease, run, source_files
from tests.support import ROOT, alive, hook, until, write_catalog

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
            done = self.machine.run(agent, [Shell("touch forbidden"), Shell(f"touch {allowed}")])
            assert done.told(REASON), (agent, done.output)
            assert (self.pi.made("forbidden"), self.pi.made(allowed)) == (False, True), (agent, done.output)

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


@pytest.mark.timeout(900)
@pytest.mark.parametrize("way", [("uv", "git")], ids="-".join)
def test_an_upgrade_from_the_last_release_needs_no_new_setup(releases, user, installation, tmp_path, request):
    agents = ["claude", "codex", "gemini", "copilot", "opencode"]
    user.machine.add(*agents)
    installation.install(LastRelease(tmp_path))
    user.hookit("init")
    guard = hook("false", description=REASON, match={"writes": "forbidden"})
    write_catalog(user.machine.project / ".pi/hookit-drafts/guard.json", guard=guard)
    user.hookit("adopt", "--yes")
    user.hookit("setup", *agents, "pi", "--yes")
    user.assert_guarded(["claude"])
    until(lambda: user.hookit("log", "--json"))
    old_server = psutil.Process(user.server()["pid"])  # It gets no more calls, and would end after half an hour.
    request.addfinalizer(lambda: old_server.is_running() and old_server.terminate())

    installation.upgrade(releases[0])
    user.assert_guarded(agents)
    user.assert_pi_guarded(user.pi.rpc())
    user.hookit("doctor", *agents, "pi")
    until(lambda: user.hookit("log", "--json").count("local/guard") >= len(agents) + 2)  # with the old release's entry

    user.hookit("update", "--yes")
    assert "use" in json.loads((user.machine.project / ".pi/hookit.json").read_text())
    user.assert_guarded(["claude"])


@pytest.mark.timeout(600)
@pytest.mark.parametrize("way", [("uv", "wheel")], ids="-".join)
def test_a_plugin_works_in_real_agents_with_no_code_but_its_own(releases, user, installation):
    machine = user.machine
    plugin = shutil.copytree(ROOT / "docs/examples/plugin", machine.home / "plugin")
    refusals = machine.home / "refusals.jsonl"
    run(machine.home, "uv", "tool", "install", releases[0].wheel, "--with", plugin)
    machine.add("claude")
    ticket = hook(None, actor="needs-ticket", match={"writes": "forbidden"}, description=REASON)
    write_catalog(machine.home / ".pi/agent/hookit.json", ticket=ticket)
    user.hookit("setup", "claude", "pi", "--yes")

    user.assert_guarded(["claude"])
    assert not refusals.exists()

    user.hookit("actors", "enable", "refusals")
    user.assert_guarded(["claude"])
    user.assert_pi_guarded(user.pi.rpc())
    until(lambda: refusals.read_text().count("\n") == 2)
    noted = [json.loads(line) for line in refusals.read_text().splitlines()]
    assert noted == [{"agent": agent, "hooks": ["local/ticket"]} for agent in ("claude", "pi")]

    machine.environment["TICKET"] = "7"
    machine.run("claude", [Shell("touch forbidden")])
    assert user.pi.made("forbidden")


@pytest.mark.parametrize("way", [("uv", "wheel")], ids="-".join)
def test_the_running_server_gives_way_when_only_a_plugin_is_upgraded(releases, installation, lone_caller, monkeypatch):
    home = installation.command.parents[2]
    installation.install(releases[0])
    python = installation.command.resolve().with_name("python")
    plugin = shutil.copytree(ROOT / "docs/examples/plugin", home / "plugin")
    run(home, "uv", "pip", "install", "--python", python, plugin)
    monkeypatch.setattr(kit, "hook_command", lambda *given, **options: command_of(python, *given, **options))
    lone_caller.catalog(ticket=hook(None, actor="needs-ticket"))
    assert "This needs a ticket" in refusal(lone_caller.call())

    code = plugin / "acme_hooks.py"
    code.write_text(code.read_text().replace("This needs", "The new code needs"))
    run(home, "uv", "pip", "install", "--python", python, "--reinstall", plugin)
    assert "The new code needs a ticket" in refusal(lone_caller.call())


def command_of(python, *given, **options):
    """The command that this Python's own install would register."""
    module = "hookit_actors.hosts.agents._setup.command"
    code = f"from {module} import hook_command; print(hook_command(*{given!r}, **{options!r}))"
    return subprocess.check_output([python, "-I", "-c", code], text=True)


@pytest.mark.parametrize("way", [("uv", "wheel")], ids="-".join)
def test_bench_works_from_a_wheel(releases, user, installation):
    installation.install(releases[0])
    user.hookit("init")
    found = json.loads(user.hookit("bench", "--rate", "50", "--seconds", "0.2", "--json"))
    assert [(step["offered"], step["faults"]) for step in found["steps"]] == [(50, 0)]
    assert found["hooks"][0]["hookRef"].startswith("hookit/starter/")
