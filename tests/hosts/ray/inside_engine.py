import asyncio
import functools
import json
import signal
import subprocess
import sys
import threading

import pytest

from hookit_actors import EngineError
from hookit_actors.hosts.ray import RayEngine
from hookit_actors.stock import AuditLog
from tests.hosts.ray.actors import ACTORS, PROBE_HOOK, SLOW, SLOW_HOOK, probe
from tests.support import CALL, ROOT, alive, catalog, codes, hook, pid_in, until


def test_close_waits_for_the_grace_then_aborts_and_drains_each_nodes_observers(nodes, tmp_path):
    waiting = hook("echo $$ > waiting; until test -e go; do sleep 0.01; done", timeout=60)
    engine = RayEngine(actors=ACTORS, observers=[functools.partial(AuditLog, tmp_path / "audit")])
    stuck = engine.session(catalog(slow=SLOW_HOOK, probe=PROBE_HOOK), cwd=tmp_path, node=nodes[0], id="stuck")
    patient = engine.session(catalog(waiting=waiting), cwd=tmp_path, node=nodes[1], id="patient")
    process = int(probe(stuck, ask="pid"))
    pending = stuck.submit(SLOW), patient.submit(CALL)
    command, _ = pid_in(tmp_path / "pid"), pid_in(tmp_path / "waiting")
    closer = threading.Thread(target=engine.close, kwargs={"grace": 600})
    closer.start()
    until(lambda: "the Engine is closed" in (stuck.evaluate(CALL).native.reason or ""))
    (tmp_path / "go").touch()
    assert pending[1].result(20).passed
    assert not pending[0].done()
    engine.close()
    closer.join()
    assert codes(pending[0].result(0)) == ["aborted"]
    assert not alive(command)
    until(lambda: not alive(process))
    records = [json.loads(line) for line in (tmp_path / "audit").read_text().splitlines()]
    assert {(each["session"], each["outcome"]) for each in records} >= {("stuck", "block"), ("patient", "pass")}
    assert any(result.get("cause") == "aborted" for each in records for result in each["results"])
    for use in (lambda: engine.session(catalog()), engine.stats, lambda: stuck.reload(catalog())):
        with pytest.raises(EngineError, match="closed"):
            use()


def test_the_options_hold_on_the_node(nodes, tmp_path):
    policies = catalog(slow=SLOW_HOOK, bare=hook('test "$ONLY/$RAY_TMPDIR" = this/'))

    async def main():
        async with RayEngine(base_env={"ONLY": "this"}, max_pending=4) as engine:
            greedy, other = (engine.session(policies, cwd=tmp_path, node=nodes[0]) for _ in range(2))
            held = [greedy.submit(SLOW) for _ in range(2)]
            assert "max_pending" in (await greedy.aevaluate(CALL)).native.reason
            assert codes(await other.aevaluate(CALL)) == [0]
        return held

    assert [each.result(0).native.outcome for each in asyncio.run(main())] == ["block", "block"]


def test_bad_options_are_refused_at_once(nodes):
    with pytest.raises(EngineError, match="max_pending must be"):
        RayEngine(max_pending=0)
    lock = threading.Lock()
    with pytest.raises(EngineError, match=r"cannot be pickled.*lock"):
        RayEngine(actors={"locked": lambda: lock})


def test_a_factory_that_fails_on_the_node_is_named(nodes):
    with RayEngine(actors={"broken": lambda: 1 / 0}) as engine:
        with pytest.raises(EngineError, match=rf"node {nodes[0]} cannot start: .*broken.*division by zero"):
            engine.session(catalog(), node=nodes[0])
        assert engine.stats() == {}


HOST = """
import sys, ray
from hookit_actors.hosts.ray import RayEngine
from tests.hosts.ray.actors import SLOW, SLOW_HOOK
from tests.support import catalog

ray.init(address=sys.argv[1], _node_ip_address="127.0.0.1")
RayEngine().session(catalog(slow=SLOW_HOOK), cwd=sys.argv[2]).submit(SLOW)
sys.stdin.read()
"""


@pytest.mark.parametrize("status", [0, -signal.SIGKILL], ids=["exits", "is killed"])
def test_no_command_outlives_a_host_that_never_closes(cluster, tmp_path, status):
    with subprocess.Popen(
        [sys.executable, "-c", HOST, cluster.address, tmp_path], stdin=subprocess.PIPE, cwd=ROOT
    ) as host:
        until((tmp_path / "pid").exists, 60)
        command = pid_in(tmp_path / "pid")
        if status:
            host.kill()
    assert host.returncode == status
    until(lambda: not alive(command), 60)
