"""A stress test that runs away, or signals the wrong process, is stopped."""

import subprocess
import sys

import pytest

from tests.confinement import can_confine
from tests.support import ROOT

pytestmark = pytest.mark.skipif(not can_confine(), reason="it needs a PID namespace")


def confined(code, *, seconds=60, env=None):
    program = f"import os, time; from tests.confinement import confine; confine(seconds={seconds}); {code}"
    return subprocess.run([sys.executable, "-c", program], cwd=ROOT, env=env, capture_output=True, text=True)


def test_it_sees_only_its_own_processes_and_keeps_its_exit_code():
    done = confined("import psutil; print(len(psutil.pids()), os.getsid(0) == os.getpid()); exit(7)")
    assert (done.stdout, done.returncode) == ("3 True\n", 7)


def test_it_refuses_to_run_without_a_namespace():
    done = confined("print('ran')", env={"PATH": ""})
    assert not done.stdout
    assert "only in a PID namespace" in done.stderr


@pytest.mark.parametrize(
    ("code", "seconds", "complaint"),
    [
        ("time.sleep(600)", 1, "took more than 1 s"),
        ("bytearray(3 * 2**30)", 60, "MemoryError"),
        ("import psutil; psutil.Process(1).children()[0].kill(); time.sleep(600)", 60, "had not started"),
    ],
)
def test_it_is_stopped(code, seconds, complaint):
    done = confined(code, seconds=seconds)
    assert done.returncode == 1
    assert complaint in done.stderr
