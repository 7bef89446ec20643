"""Helpers that all the tests share."""

import gc
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

from hookit_actors import Catalog, HookRow, RequestAction, ToolCall

ROOT = Path(__file__).parents[1]
HOOKIT = str(Path(sys.executable).with_name("hookit"))
LAST_RELEASE = "0bcb488"  # 0.2.0
CALL = ToolCall("bash", {"command": "ls"}, tool_call_id="c1")


def hook(shell="true", event="tool_call", **more):
    entry = {"description": "a test Hook", "event": event, "default": True, **more}
    return entry if shell is None else {**entry, "shell": shell}


def catalog(**entries):
    return Catalog.from_dict({"local": entries})


def write_catalog(path, **entries):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"local": entries}))
    return path


def install_example_plugin(folder):
    """Put the manual's plugin into a folder as an installer would, and return its module's file."""
    source = ROOT / "docs/examples/plugin"
    groups = tomllib.loads((source / "pyproject.toml").read_text())["project"]["entry-points"]
    sections = [
        f"[{group}]\n{name} = {target}\n" for group, points in groups.items() for name, target in points.items()
    ]
    metadata = folder / "acme_hooks-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: acme-hooks\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("".join(sections))
    return Path(shutil.copy(source / "acme_hooks.py", folder))


def hookit(*arguments, input="", **options):
    """Run the real command."""
    command = [HOOKIT, *map(str, arguments)]
    text = isinstance(input, str)
    return subprocess.run(command, input=input, capture_output=True, text=text, timeout=60, **options)


def unpack_last_release(folder):
    """Put the last release's files into the folder, from git's history."""
    archive = subprocess.run(["git", "archive", LAST_RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        import pytest  # here, since the programs that tests start import this module too

        pytest.skip("this copy of the project lacks git's history")
    folder.mkdir(exist_ok=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def codes(outcome):
    """Each originating result's code, or its cause if it has none."""
    return [result.cause or result.code for result in outcome.results]


def rows(outcome):
    """Such as "a ok", "a failed", "a interrupt" and "r ok <a"."""
    lines = []
    for row in outcome.report.rows if outcome.report else ():
        what = ("ok" if row.passed else "failed") if isinstance(row, HookRow) else row.action_type
        lines.append(f"{row.hook_ref} {what}" + (f" <{row.origin.hook_ref}" if row.origin else ""))
    return [line.replace("local/", "") for line in lines]


def effects(outcome):
    return [
        f"{effect.hook_ref.removeprefix('local/')} {effect.action.type}"
        if isinstance(effect, RequestAction)
        else effect.type
        for effect in outcome.effects
    ]


def until(condition, seconds=20):
    """Wait for a condition, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.005)
    return value


def pid_in(path):
    """Wait until a command has written a pid to the file."""
    return int(until(lambda: path.exists() and path.read_text().strip()))


def processes():
    """Every process as (pid, parent, state, command line)."""
    with subprocess.Popen(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], stdout=subprocess.PIPE) as ps:
        lines = [line.decode(errors="replace").split(None, 3) for line in ps.stdout]
    return [(int(pid), int(parent), state, line) for pid, parent, state, line in lines if int(pid) != ps.pid]


def alive(pid):
    return any(each == pid and not state.startswith("Z") for each, _, state, _ in processes())


def suspend(pid):
    """Stop a process, and wait for that: its threads go on until one of them has taken the signal."""
    os.kill(pid, signal.SIGSTOP)
    until(lambda: any(each == pid and state.startswith("T") for each, _, state, _ in processes()))


def end_group(process, *, after):
    """Wait up to `after` seconds for a group's leader to exit, then kill its group. Returns whether it had exited.

    The leader is reaped only afterwards, so that the group's number cannot have passed to a stranger.
    """
    deadline = time.monotonic() + after
    try:
        while not (exited := os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)):
            if time.monotonic() > deadline:
                break
            time.sleep(0.002)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    return exited is not None


def children(pid, containing=""):
    return [each for each, parent, _, line in processes() if parent == pid and containing in line]


def cpu_seconds(work, clock=time.process_time):
    """Without the collector, whose passes depend on all else that the process holds."""
    gc.collect()
    gc.disable()
    try:
        start = clock()
        work()
        return clock() - start
    finally:
        gc.enable()
