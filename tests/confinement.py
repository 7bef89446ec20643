"""Runs a stress test where it cannot take the machine with it: in namespaces of its own, under caps on memory and time.

The PID namespace keeps its signals from other processes, and ends all of its processes together. This module is that
namespace's first process.
"""

import contextlib
import os
import resource
import shutil
import subprocess
import sys
import time

import psutil

SCRATCH = "/dev/shm"  # covered with an empty file system, which goes with the namespace
_SCRATCH_MIB = 512
_MAX_MIB = 2048
_MAX_PROCESSES = 500
_CHECK_SECONDS = 0.5
_NAMESPACES = ["--pid", "--fork", "--mount-proc", "--kill-child", "--net"]
_INSIDE = "HOOKIT_TESTS_CONFINED"


def _unshare():
    return ["unshare", *_NAMESPACES, *(["--map-current-user", "--keep-caps"] if os.geteuid() else [])]


def can_confine():
    return bool(shutil.which("unshare")) and subprocess.run([*_unshare(), "true"], capture_output=True).returncode == 0


def confine(*, seconds):
    """Start this program again, confined. It returns only in there."""
    if os.environ.get(_INSIDE) and os.getppid() == 1:
        return
    if not can_confine():
        sys.exit(f"This runs only in a PID namespace of its own, and `{' '.join(_unshare())}` does not work here.")
    program = [sys.executable, *sys.orig_argv[1:]]
    os.execvp("unshare", [*_unshare(), sys.executable, "-P", __file__, str(seconds), *program])


def mount_disk(folder, *, mib):
    """An empty file system in memory, which only the namespace sees."""
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={mib}m", "scratch", folder], check=True)


def _excess():
    """Which cap the processes have passed together, if any."""
    pids = psutil.pids()
    if len(pids) > _MAX_PROCESSES:
        return f"it has more than {_MAX_PROCESSES} processes"
    used = 0
    for pid in pids:
        with contextlib.suppress(psutil.Error):
            memory = psutil.Process(pid).memory_info()
            used += memory.rss - memory.shared
    return f"it uses more than {_MAX_MIB} MiB" if used > _MAX_MIB * 2**20 else None


def _supervise(seconds, program):
    assert os.getpid() == 1
    mount_disk(SCRATCH, mib=_SCRATCH_MIB)
    resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MIB * 2**20,) * 2)  # One process can outgrow a cap between checks.
    # A signal to "every process" would end this one. A signal to the program's own group stays in its new session.
    bystander = os.posix_spawnp("sleep", ["sleep", "infinity"], os.environ)
    worker = os.posix_spawnp("setsid", ["setsid", *program], os.environ | {_INSIDE: "1", "TMPDIR": SCRATCH})
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        time.sleep(_CHECK_SECONDS)
        ended = dict(_reap())
        if bystander in ended:
            sys.exit("Stopped: it signalled a process that it had not started.")
        if worker in ended:
            code = os.waitstatus_to_exitcode(ended[worker])
            sys.exit(code if code >= 0 else f"Stopped: it was ended by signal {-code}.")
        if excess := _excess():
            sys.exit(f"Stopped: {excess}.")
    sys.exit(f"Stopped: it took more than {seconds:g} s.")


def _reap():
    """The pid and status of each child that has ended. Orphans are children too."""
    with contextlib.suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG)) != (0, 0):
            yield ended


if __name__ == "__main__":
    _supervise(float(sys.argv[1]), sys.argv[2:])
