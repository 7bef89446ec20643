import contextlib
import os
import signal

import pytest
import ray

from docs.examples import ray_loopback
from hookit_actors import AgentEnd, EngineError, ToolCall, ToolResult
from hookit_actors.hosts.ray import RayEngine
from tests.hosts.ray.actors import PROBE_HOOK, SLOW, SLOW_HOOK, probe
from tests.support import CALL, alive, catalog, codes, effects, hook, pid_in, suspend, until

PROMISED_SECONDS = 30


@pytest.fixture
def spare(cluster, nodes):
    """A third node, to lose."""
    node = cluster.add_node(**ray_loopback.NODE)
    yield node
    if node in cluster.worker_nodes:
        cluster.remove_node(node, allow_graceful=False)


def test_an_engine_process_that_dies_is_replaced(fleet, open_session, nodes, tmp_path, caplog):
    budget = hook(None, actor="budget", filter={"toolName": "^paid$"}, **{"with": {"max": 1}})
    tenant = hook('test "$TENANT" = t && test -e here', default=False, filter={"toolName": "^bash$"})
    policies = catalog(slow=SLOW_HOOK, probe=PROBE_HOOK, budget=budget, tenant=tenant)
    session = open_session(catalog(), env={"TENANT": "t"}, required=catalog(house=hook()))
    session.reload(policies)
    session.set_enabled(policies.entries)
    plain, name, paid = open_session(catalog(a=hook())), session.id, ToolCall("paid", {})
    (tmp_path / "here").touch()
    assert [session.evaluate(paid).passed for _ in range(2)] == [True, False]
    process, restarts = int(probe(session, ask="pid")), fleet.stats()[nodes[1]].restarts
    pending = session.submit(SLOW)
    command = pid_in(tmp_path / "pid")

    os.kill(process, signal.SIGKILL)
    assert f"node {nodes[1]}" in pending.result(PROMISED_SECONDS).native.reason
    until(lambda: not alive(command))

    refilled = session.evaluate(paid)
    assert refilled.passed
    assert "budgets, have started afresh" in refilled.effects[0].message
    assert "budgets" in caplog.text
    again = session.evaluate(CALL)
    assert (codes(again), again.effects, session.id) == ([0, 0], (), name)
    assert (plain.evaluate(CALL).passed, plain.evaluate(CALL).effects) == (True, ())
    assert (tmp_path / "pid").read_text() == f"{command}\n"
    assert fleet.stats()[nodes[1]].restarts == restarts + 1

    caplog.clear()  # and once more, while it is idle
    os.kill(int(probe(session, ask="pid")), signal.SIGKILL)
    until(lambda: "budgets" in caplog.text)
    assert [codes(each.result()) for each in [session.submit(CALL) for _ in range(5)]] == [[0, 0]] * 5


def test_a_lost_node_fails_closed_and_the_others_go_on(cluster, spare, open_session, nodes, tmp_path):
    policies = catalog(slow=SLOW_HOOK)
    doomed, neighbour = open_session(policies, node=spare.node_id), open_session(policies)
    pending = doomed.submit(SLOW)
    command = pid_in(tmp_path / "pid")

    cluster.remove_node(spare, allow_graceful=False)
    assert f"node {spare.node_id}" in pending.result(PROMISED_SECONDS).native.reason
    later = [doomed.submit(event) for event in (CALL, ToolResult("read", {}, "secret"), AgentEnd())]
    assert neighbour.evaluate(CALL).passed
    assert {open_session(policies, node=None).node for _ in range(6)} == set(nodes)
    outcomes = [each.result(PROMISED_SECONDS) for each in later]
    assert [each.native.outcome for each in outcomes] == ["block", "patch", "report"]
    assert effects(outcomes[2]) == ["present"]
    until(lambda: "has left the cluster" in doomed.evaluate(CALL).native.reason, 60)
    with pytest.raises(EngineError, match=spare.node_id):
        open_session(policies, node=spare.node_id)
    assert (tmp_path / "pid").read_text() == f"{command}\n"
    until(lambda: not alive(command))


def test_a_silent_engine_process_fails_closed_in_time_and_never_runs_what_failed(open_session, nodes, tmp_path):
    """To the driver this is a node that was cut off: no answer, and no word from Ray."""
    policies = catalog(probe=PROBE_HOOK, mark=hook("echo >> ran", filter={"toolName": "^bash$"}))
    session = open_session(policies)
    (tmp_path / "long").mkdir()
    long = open_session(catalog(slow=SLOW_HOOK), node=nodes[0], cwd=tmp_path / "long").submit(SLOW)
    running = open_session(catalog(slow=SLOW_HOOK)).submit(SLOW)
    process, command = int(probe(session, ask="pid")), pid_in(tmp_path / "pid")
    suspend(process)
    try:
        assert "has not answered" in session.submit(CALL).result(PROMISED_SECONDS).native.reason
        assert not running.result(PROMISED_SECONDS).passed
        until(lambda: not alive(process), 60)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, signal.SIGCONT)
    assert not long.done(), "a long command on a healthy node is no silence"
    assert session.evaluate(CALL).passed
    assert (tmp_path / "ran").read_text() == "\n"
    until(lambda: not alive(command))


def test_after_ray_shuts_down_events_fail_closed_and_no_cluster_is_started(fleet, cluster, nodes, tmp_path):
    fleet.close()  # so this test comes last
    with RayEngine() as engine:
        session = engine.session(catalog(slow=SLOW_HOOK), cwd=tmp_path, node=nodes[1])
        pending = session.submit(SLOW)
        command = pid_in(tmp_path / "pid")
        ray.shutdown()
        assert not session.evaluate(CALL).passed
        assert not pending.result(PROMISED_SECONDS).passed
        assert "not connected" in session.evaluate(CALL).native.reason
        with pytest.raises(EngineError, match="not connected"):
            engine.session(catalog())
        assert not ray.is_initialized()
        until(lambda: not alive(command))

        ray.init(address=cluster.address, _node_ip_address="127.0.0.1")
        assert session.evaluate(CALL).passed
