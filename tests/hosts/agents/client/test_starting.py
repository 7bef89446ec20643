"""A server starts on a slow machine, and in a sandbox such as the one that Gemini CLI uses on macOS."""

import platform
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.hosts.agents.kit import needs_namespaces, refusal
from tests.support import ROOT, hook

BIND_SYSCALL = {"x86_64": 49, "aarch64": 200}
# Runs a command under a seccomp filter that answers one system call with EPERM.
FORBID = """
import ctypes, os, struct, sys
steps = [(0x20, 0, 0, 0), (0x15, 0, 1, int(sys.argv[1])), (0x06, 0, 0, 0x50001), (0x06, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
assert prctl(38, word(1), word(0), word(0), word(0)) == 0
assert prctl(22, word(2), struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
os.execv(sys.argv[2], sys.argv[2:])
"""
SLOW_IMPORTS = """
import os, sys, time
def delay(event, about):
    if event == "import" and about[0] == "pykka":
        with open({starts!r}, "a") as starts:
            print(os.getpid(), file=starts)
        time.sleep(4)
sys.addaudithook(delay)
"""

pytestmark = pytest.mark.slow


@pytest.fixture
def sandboxed(lone_caller, tmp_path_factory):
    """The caller, and the options for a call whose home is read-only."""
    lone_caller.environment["TMPDIR"] = str(tmp_path_factory.mktemp("tmp"))
    read_only = 'mount --bind "$HOME" "$HOME" && mount -o remount,bind,ro "$HOME" && exec "$@"'
    return lone_caller, [*needs_namespaces("--mount"), "/bin/sh", "-c", read_only, "sh"]


@pytest.mark.parametrize("may_listen", [True, False], ids=["read-only home", "and no listening"])
def test_hooks_budgets_and_messages_work_in_a_sandbox(sandboxed, may_listen):
    caller, sandbox = sandboxed
    if not may_listen:
        if platform.machine() not in BIND_SYSCALL:
            pytest.skip("the number of bind(2) is not known here")
        sandbox += [sys.executable, "-c", FORBID, str(BIND_SYSCALL[platform.machine()])]
    later = {"type": "message", "message": "LATER", "delivery": "nextTurn", "outcome": "pass"}
    caller.catalog(budget=hook(None, actor="budget", **{"with": {"max": 1}}), later=hook(None, action=later))

    assert refusal(caller.call(agent="gemini", wrapper=sandbox) or {}) is None
    assert "is used up" in refusal(caller.call(agent="gemini", wrapper=sandbox))
    reply = caller.send("user_prompt", agent="gemini", prompt="", wrapper=sandbox)

    assert reply["hookSpecificOutput"]["additionalContext"] == "LATER"
    assert not caller.server_folder.exists()
    assert caller.status()["running"] is may_listen


def test_undo_finds_the_checkpoints_of_a_sandbox_and_of_other_agents(sandboxed):
    caller, sandbox = sandboxed
    assert caller.hookit("init").returncode == 0
    notes = caller.project / "notes.txt"
    for text, options in (("first", {}), ("second", {"wrapper": sandbox}), ("third", {})):
        notes.write_text(text)
        assert refusal(caller.call(arguments={"command": "rm notes.txt"}, **options) or {}) is None
        notes.unlink()
        assert caller.hookit("undo", "--yes").returncode == 0
        assert notes.read_text() == text


def test_a_temporary_folder_that_is_not_private_is_not_used(sandboxed):
    caller, sandbox = sandboxed
    caller.call(wrapper=sandbox)
    caller.hookit("server", "stop")
    (folder,) = Path(caller.environment["TMPDIR"]).glob("hookit-server-*")
    folder.chmod(0o777)
    assert "is not private" in refusal(caller.call(wrapper=sandbox))


def test_a_slow_start_is_no_hang(lone_caller, tmp_path):
    venv.create(tmp_path / "slow", symlinks=True)
    (site,) = tmp_path.glob("slow/lib/*/site-packages")
    (site / "dependencies.pth").write_text(f"{sysconfig.get_path('purelib')}\n{ROOT}\n")
    (site / "slow_imports.py").write_text(SLOW_IMPORTS.format(starts=str(tmp_path / "starts")))
    (site / "slow.pth").write_text("import slow_imports\n")
    python = str(tmp_path / "slow/bin/python")
    reply = lone_caller.call(edit=lambda text: text.replace(sys.executable, python), env={"HOOKIT_SERVER_TIMEOUT": "3"})
    assert reply is None
    assert set((tmp_path / "starts").read_text().split()) == {str(lone_caller.server_pid())}
