"""Ray never starts in this process. Whatever needs it runs in a network namespace that has only loopback."""

import inspect
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from docs.examples import ray_loopback
from hookit_actors import Engine, Pending, Session
from tests.support import ROOT

pytest.importorskip("ray")
pytestmark = pytest.mark.timeout(900)

from hookit_actors.hosts.ray import RayEngine, RayPending, RaySession  # noqa: E402

CAPTURED = {"cwd": ROOT, "capture_output": True, "text": True, "timeout": 840}


def python_inside(*arguments):
    try:
        return ray_loopback.run_inside([sys.executable, *map(str, arguments)], **CAPTURED)
    except ray_loopback.NoNamespace as reason:
        pytest.skip(str(reason))


def python(*arguments, **options):
    """For programs that make their own namespace."""
    done = subprocess.run([sys.executable, *arguments], **CAPTURED, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_on_a_two_node_cluster(tmp_path):
    files = [Path(__file__).with_name(f"inside_{name}.py") for name in ("sessions", "engine", "losses")]
    done = python_inside("-m", "pytest", "-p", "no:cacheprovider", "--basetemp", tmp_path, "--show-capture=log", *files)
    if done.returncode or not re.search(r"= \d+ passed", done.stdout):
        pytest.fail(done.stdout + done.stderr, pytrace=False)


def test_without_a_cluster_none_is_started():
    program = """if True:
        import ray
        from hookit_actors import EngineError
        from hookit_actors.hosts.ray import RayEngine
        try:
            RayEngine()
        except EngineError as error:
            print(error, ray.is_initialized())
    """
    assert python_inside("-c", program).stdout.endswith("call ray.init first False\n")


def parameters(function):
    return {name: (each.kind, each.default) for name, each in inspect.signature(function).parameters.items()}


@pytest.mark.parametrize(("local", "remote"), [(Engine, RayEngine), (Session, RaySession), (Pending, RayPending)])
def test_it_offers_what_the_local_class_does(local, remote):
    names = {name for name in dir(local) if not name.startswith("_") or name.endswith("__")}
    assert names <= set(dir(remote))
    for name in names - ({"__init__"} if local is not Engine else set()):
        if inspect.isfunction(getattr(local, name)):
            offered = parameters(getattr(remote, name))
            offered.pop("node", None)
            assert offered == parameters(getattr(local, name)), name


def test_the_example_prints_what_the_page_shows():
    printed = python("docs/examples/ray_fleet.py")
    if printed.startswith("skipped"):
        pytest.skip(printed)
    assert printed == "shop: pass\nbilling: block\n"
    page, example = (ROOT / "docs/ray.md").read_text(), (ROOT / "docs/examples/ray_fleet.py").read_text()
    assert printed in page
    (block,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert all(part in example for part in block.split("\n\n\n"))


def test_the_benchmark_runs():
    figures = json.loads(python("-m", "benchmarks.ray_overhead", "--tiny"))
    if "skipped" in figures:
        pytest.skip(figures["skipped"])
    for case in ("filter_miss", "one_command"):
        assert set(figures["latency_ms"][case]) == {"local", "ray", "added"}
        assert set(figures["latency_ms"][case]["added"]) == {"p50", "p99"}
        assert figures["one_node"][case]["events"] > 0
    assert set(figures["idle_sessions"]) >= {"driver_bytes_each", "node_bytes_each"}


@pytest.mark.parametrize("program", [["docs/examples/ray_fleet.py"], ["-m", "benchmarks.ray_overhead"]], ids=str)
@pytest.mark.parametrize("unshare", [None, "echo 'Operation not permitted' >&2; exit 1"], ids=["missing", "refusing"])
def test_without_a_namespace_programs_say_why_they_skip(tmp_path, program, unshare):
    if unshare:
        (tmp_path / "unshare").write_text(f"#!/bin/sh\n{unshare}\n")
        (tmp_path / "unshare").chmod(0o755)
    # Inside a real one all the same, in case they do not skip.
    done = python_inside("-c", WITH_PATH, tmp_path, *program)
    assert (done.returncode, "skipped" in done.stdout) == (0, True), done.stderr
    assert ("not permitted" if unshare else "`unshare` command") in done.stdout


WITH_PATH = """if True:
    import os, sys
    del os.environ["HOOKIT_RAY_LOOPBACK"]
    os.execve(sys.executable, [sys.executable, *sys.argv[2:]], {**os.environ, "PATH": sys.argv[1]})
"""
