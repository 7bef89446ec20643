"""No process is signalled unless it is known to be one that we started."""

import os
import signal
import subprocess
import time

import pytest

from hookit_actors._process import commands
from hookit_actors._process.loop import Loop
from hookit_actors._process.messages import SlotRow
from hookit_actors._process.supervision import RunningShell


@pytest.fixture
def group():
    with subprocess.Popen(["sleep", "100"], process_group=0) as process:
        yield process
        process.kill()


def was_left_alone(process):
    process.send_signal(signal.SIGUSR1)
    return process.wait() == -signal.SIGUSR1


def test_a_lost_spawners_group_is_killed(group):
    commands._kill_group_if_ours(SlotRow(group.pid, 1, time.time()))
    assert not was_left_alone(group)


def test_a_stranger_with_the_number_of_a_lost_spawners_group_is_left_alone(group):
    commands._kill_group_if_ours(SlotRow(group.pid, 1, time.time() - 5))
    assert was_left_alone(group)


@pytest.mark.parametrize("number", [0, 1])
def test_no_group_of_one_or_less_is_signalled(monkeypatch, number):
    sent = []
    monkeypatch.setattr(os, "killpg", lambda *arguments: sent.append(arguments))
    commands._kill_group_if_ours(SlotRow(number, 1, time.time()))
    assert sent == []


def test_a_stranger_with_the_number_of_a_reaped_shell_is_left_alone(group, monkeypatch):
    loop = Loop(on_error=pytest.fail)
    shell = RunningShell(loop, group.pid, time.monotonic(), 60, lambda _: loop.stop())
    with monkeypatch.context() as before_the_stranger:
        before_the_stranger.setattr(os, "killpg", lambda *_: None)
        before_the_stranger.setattr(os, "kill", lambda *_: (_ for _ in ()).throw(ProcessLookupError()))
        shell.stop("timeout")
        shell.reaped(signal.SIGTERM)  # and a child of it lives on, so KILL is still to come
    loop.run()
    assert was_left_alone(group)
