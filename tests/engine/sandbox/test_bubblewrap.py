"""The manual's recipe for `command_prefix`, with the real bubblewrap."""

import os
import runpy
import socket
import subprocess
import sys
import uuid

import pytest

from hookit_actors import Engine, ToolCall
from tests.support import CALL, ROOT, catalog, codes, hook, processes, until

BWRAP = ROOT / ".venv/bubblewrap/bin/bwrap"
RECIPE = ROOT / "docs/examples/bubblewrap.py"
sandbox = runpy.run_path(str(RECIPE))["sandbox"]


@pytest.fixture(scope="module", autouse=True)
def bubblewrap():
    if sys.platform != "linux":
        pytest.skip("bubblewrap is for Linux")
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    if not BWRAP.exists():
        give_up("run tests/engine/sandbox/install to get bubblewrap")
    tried = subprocess.run([BWRAP, "--unshare-all", "--ro-bind", "/", "/", "true"], capture_output=True, text=True)
    if tried.returncode:
        give_up(f"this machine lets bubblewrap make no namespaces: {tried.stderr}")


@pytest.fixture
def engine():
    with Engine(base_env={"PATH": "/usr/bin:/bin"}) as engine:
        yield engine


@pytest.fixture
def workspace(tmp_path):
    for tenant in ("acme", "globex"):
        (tmp_path / tenant).mkdir()
        (tmp_path / tenant / "notes").write_text(tenant)
    return tmp_path / "acme"


@pytest.fixture
def confined(engine, workspace):
    prefix = sandbox(workspace, str(BWRAP))
    return lambda **entries: engine.session(catalog(**entries), cwd=workspace, command_prefix=prefix)


@pytest.fixture
def sleeper():
    """A command that leaves its process group and ignores TERM, and a function that tells whether it is running."""
    seconds = f"60.{uuid.uuid4().int % 10**9}"

    def is_running():
        return any(line.split() == ["sleep", seconds] for *_, line in processes())

    return f"trap '' TERM; setsid sleep {seconds} & wait", is_running


def test_the_page_shows_the_recipe_that_is_tested():
    assert "def sandbox" + RECIPE.read_text().partition("def sandbox")[2] in (ROOT / "docs/embedding.md").read_text()


def test_a_tenant_has_its_own_folder(confined, workspace):
    assert codes(confined(a=hook("awk 1 notes >copy")).evaluate(CALL)) == [0]
    assert (workspace / "copy").read_text() == "acme\n"


@pytest.mark.parametrize("path", ["../globex/notes", "{other}/notes", "link/notes", "/proc/{host}/root{other}/notes"])
def test_a_tenant_cannot_read_anothers_folder(engine, confined, workspace, path):
    other = workspace.with_name("globex")
    (workspace / "link").symlink_to(other)
    reads = hook(f"cat {path.format(other=other, host=os.getpid())}")
    assert codes(engine.session(catalog(a=reads), cwd=workspace).evaluate(CALL)) == [0]
    assert codes(confined(a=reads).evaluate(CALL)) == [1]


def test_required_hooks_and_preconditions_are_confined_too(engine, workspace):
    house = catalog(shell=hook("test -e ../globex"), when=hook("false", when="test -e ../globex"))
    session = engine.session(catalog(), required=house, cwd=workspace, command_prefix=sandbox(workspace, str(BWRAP)))
    assert [(result.hook_ref, result.code) for result in session.evaluate(CALL).results] == [("local/shell", 1)]


def test_the_hosts_process_and_ports_are_out_of_reach(engine, confined):
    with socket.create_server(("127.0.0.1", 0)) as server:
        entries = {
            "process": hook(f"kill -0 {os.getpid()}"),
            "port": hook(f"bash -c ': </dev/tcp/127.0.0.1/{server.getsockname()[1]}'"),
        }
        assert codes(engine.session(catalog(**entries)).evaluate(CALL)) == [0, 0]
        assert codes(confined(**entries).evaluate(CALL)) == [1, 1]


HOST_ON_A_TERMINAL = """
import os, sys
from hookit_actors import Engine
from tests.support import CALL, catalog, hook

os.open(sys.argv[1], os.O_RDWR)  # which makes it the controlling terminal
has_terminal = catalog(a=hook("test -t 3 3>/dev/tty"))
with Engine() as engine:
    for prefix in ([], sys.argv[2:]):
        print(engine.session(has_terminal, command_prefix=prefix).evaluate(CALL).results[0].code)
"""


def test_the_hosts_terminal_is_out_of_reach(workspace):
    master, terminal = os.openpty()
    host = [sys.executable, "-c", HOST_ON_A_TERMINAL, os.ttyname(terminal), *sandbox(workspace, str(BWRAP))]
    with open(master), open(terminal):
        done = subprocess.run(host, cwd=ROOT, start_new_session=True, capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("0\n1\n", "")


def test_the_system_is_read_only(confined):
    session = confined(programs=hook("test -w /usr/bin"), kernel=hook("test -w /proc/sys/kernel/hostname"))
    assert codes(session.evaluate(CALL)) == [1, 1]


def test_a_command_gets_all_that_it_would_outside(confined, workspace):
    session = confined(
        variables=hook('echo "$PI_TOOL_NAME"', output="context"),
        stdin=hook("grep -o tool_call", stdin=True, output="context"),
        paths=hook('echo "$@"', match={"reads": "notes"}, output="context"),
        scripts=hook('"$HOOKIT_SCRIPTS"/say', scripts={"say": ["#!/bin/sh", "echo said"]}, output="context"),
        output=hook("echo wrong >&2; exit 3", showOutput=True),
    )
    plan = session.evaluate(ToolCall("read", {"path": "notes"})).plan()
    assert plan.context == ("read", "tool_call", str(workspace / "notes"), "said")
    assert plan.reason.endswith("(exit code 3)\nwrong")


def test_a_timeout_ends_the_sandboxed_command(confined, sleeper):
    command, is_running = sleeper
    pending = confined(a=hook(command, timeout=3)).submit(CALL)
    until(is_running)
    assert codes(pending.result()) == ["timeout"]
    until(lambda: not is_running())


def test_a_timeout_ends_a_sandbox_that_is_still_starting(confined, sleeper):
    command, is_running = sleeper
    session = confined(**{f"after-{step}": hook(command, timeout=step / 2000) for step in range(1, 25)})
    assert codes(session.evaluate(CALL)) == ["timeout"] * 24
    until(lambda: not is_running())


def test_closing_the_engine_ends_the_sandboxed_command(engine, confined, sleeper):
    command, is_running = sleeper
    pending = confined(a=hook(command, timeout=60)).submit(CALL)
    until(is_running)
    engine.close()
    assert codes(pending.result()) == ["aborted"]
    until(lambda: not is_running())


@pytest.mark.parametrize("entry", [hook("exit 0"), hook("true", when="exit 1")], ids=["shell", "when"])
@pytest.mark.parametrize("missing", ["program", "folder"])
def test_a_sandbox_that_cannot_start_fails_the_hook(engine, confined, workspace, entry, missing):
    gone = workspace / "gone"
    prefix = sandbox(workspace, str(gone)) if missing == "program" else sandbox(gone, str(BWRAP))
    assert confined(a=entry).evaluate(CALL).passed
    outcome = engine.session(catalog(a=entry), cwd=workspace, command_prefix=prefix).evaluate(CALL)
    assert codes(outcome) == ["not-started"]
    assert str(gone) in outcome.native.reason


def test_a_precondition_whose_program_is_not_mounted_fails_the_hook(engine, confined, tmp_path):
    program = tmp_path / "says-no"
    program.write_text("#!/bin/sh\nexit 1\n")
    program.chmod(0o755)
    entry = hook("true", when=str(program))
    assert codes(engine.session(catalog(a=entry)).evaluate(CALL)) == []
    assert codes(confined(a=entry).evaluate(CALL)) == ["not-started"]


@pytest.mark.parametrize("signal", ["TERM", "USR1", "KILL"])
def test_a_precondition_that_dies_in_the_sandbox_fails_the_hook(confined, signal):
    assert codes(confined(a=hook("true", when=f"kill -{signal} $$")).evaluate(CALL)) == ["signal"]


def test_the_multi_tenant_host_confines_its_tenants():
    example = [sys.executable, ROOT / "docs/examples/multi_tenant.py"]
    done = subprocess.run(example, env={"PATH": str(BWRAP.parent)}, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    assert "initech-1: ls -> cat: ../acme/notes.txt: No such file or directory" in done.stdout
