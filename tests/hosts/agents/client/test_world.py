"""A session is judged in its own world, whichever agent started a server before it."""

import os
import subprocess

import pytest

from hookit_actors.hosts.agents._setup.command import CLIENT
from tests.hosts.agents.kit import copy_of_client, needs_namespaces, refusal
from tests.support import hook


@pytest.mark.parametrize(
    ("first", "probe"),
    [
        ({"edit": lambda text: f"umask 000; {text}"}, "umask"),
        ({"edit": lambda text: f"ulimit -n 200; {text}"}, "ulimit -Hn"),
        ({"edit": lambda text: f"ulimit -f 100000; {text}"}, "ulimit -f"),
        ({"wrapper": ["nice", "-n", "3"]}, "nice"),
    ],
    ids=["umask", "descriptors", "file size", "priority"],
)
def test_commands_get_their_own_agents_limits(lone_caller, first, probe):
    caller = lone_caller
    caller.catalog(probe=hook(f"{probe} >> seen"))
    assert caller.call(session="first", **first) is None
    assert caller.call(session="second") is None
    of_first, of_second = (caller.project / "seen").read_text().splitlines()
    assert of_second == subprocess.check_output(["/bin/sh", "-c", probe], text=True).strip()
    assert of_first != of_second


def test_an_agent_in_a_sandbox_and_one_outside_are_each_judged_by_their_own_files(lone_caller):
    caller = lone_caller
    (caller.project / "app").mkdir()
    (caller.project / "app/LOCKED").touch()
    caller.catalog(lock=hook("false", when="test -e app/LOCKED"))
    sandbox = needs_namespaces("--mount")
    assert caller.call(wrapper=sandbox, edit=lambda text: f"mount -t tmpfs none app || exit; {text}") is None
    assert "local/lock" in refusal(caller.call())


def test_another_host_name_is_the_same_world(lone_caller):
    caller = lone_caller
    twice = "cat > payload; for name in cafe office; do hostname $name || exit; {{ {}; }} < payload; done"
    assert caller.call(wrapper=needs_namespaces("--uts"), edit=twice.format) is None
    assert len(caller.status()["servers"]) == 1


def test_a_sandbox_that_only_a_variable_tells_of_is_another_world(lone_caller):
    lone_caller.call(env={"SANDBOX": "sandbox-exec"})
    lone_caller.call()
    assert len(lone_caller.status()["servers"]) == 2


def test_each_install_has_its_own_server_and_stop_ends_them_all(lone_caller, tmp_path):
    caller = lone_caller
    other = copy_of_client(tmp_path / "other")
    edits = [str, lambda text: text.replace(str(CLIENT), other)] * 4
    calls = [caller.start_call(session=f"s{number}", edit=edit) for number, edit in enumerate(edits)]
    assert list(map(caller.finish, calls)) == [None] * 8
    assert [len(server["sessions"]) for server in caller.status()["servers"]] == [4, 4]
    assert len(caller.status()["sessions"]) == 8
    assert caller.hookit("server", "stop").stdout.count("Stopped") == 2
    assert caller.status() == {"running": False}


def test_an_upgrade_gets_a_new_server_at_once(lone_caller, tmp_path):
    caller = lone_caller
    client = copy_of_client(tmp_path / "install")
    caller.call(session="before", edit=lambda text: text.replace(str(CLIENT), client))
    old = caller.server_pid()
    os.utime(client)
    caller.call(session="after", edit=lambda text: text.replace(str(CLIENT), client))
    (new,) = [server for server in caller.status()["servers"] if server["pid"] != old]
    assert [session["id"] for session in new["sessions"]] == ["after"]
