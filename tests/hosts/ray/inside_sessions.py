import asyncio
import gc
import json
import os
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from hookit_actors import (
    AgentEnd,
    Catalog,
    CatalogError,
    EngineError,
    Event,
    EventError,
    HookitError,
    HookResultEvent,
    Limits,
    SessionStart,
    ToolCall,
    ToolResult,
)
from tests.hosts.ray.actors import PROBE_HOOK, SLOW, SLOW_HOOK, probe
from tests.support import CALL, ROOT, alive, catalog, codes, effects, hook, pid_in, until, write_catalog


def comparable(outcome):
    return re.sub(r'"(invocationId|durationMs)": [^,}]+', "", json.dumps(outcome.to_dict()))


def test_overrides_roots_and_where_reach_the_node(open_session):
    session = open_session(Catalog.load(ROOT / "tests/formats/hookit-use.json"))
    for case in map(json.loads, (ROOT / "tests/formats/cases-use.jsonl").read_text().splitlines()):
        outcome = session.evaluate(ToolCall(case["toolName"], case["input"]), context=case.get("context"))
        assert outcome.passed == (case["expect"] == "pass"), case


def test_outcomes_are_those_of_a_local_session(open_session, engine, tmp_path):
    examples = ROOT / "docs" / "examples"
    policies = Catalog.load(examples / "hookit.json")
    lines = (examples / "events.jsonl").read_text() + (ROOT / "tests" / "data" / "pi-events.jsonl").read_text()
    known = ("tool_call", "tool_result", "turn_end", "agent_end")
    records = [json.loads(line) for line in lines.splitlines()]
    events = [Event.from_dict(each) for each in records if each.get("event", each.get("type")) in known]
    remote, local = open_session(policies), engine.session(policies, cwd=tmp_path)
    outcomes = [remote.evaluate(event) for event in events]
    assert [comparable(each) for each in outcomes] == [comparable(local.evaluate(event)) for event in events]
    assert {each.native.outcome for each in outcomes} == {"pass", "block", "patch"}


def test_hooks_run_on_the_chosen_node_in_the_sessions_directory(open_session, nodes, tmp_path):
    policies = catalog(where=hook('echo "$TENANT $PI_SESSION_ID $PI_MODEL" > where'), probe=PROBE_HOOK)
    for name, node in zip("ab", nodes, strict=True):
        (tmp_path / name).mkdir()
        session = open_session(policies, node=node, cwd=tmp_path / name, id=name, env={"TENANT": "t"}, group="g")
        assert session.evaluate(CALL, context={"model": "m"}).passed
        assert (tmp_path / name / "where").read_text() == f"t {name} m\n"
        assert probe(session, ask="node") == session.node == node
        assert (session.id, session.group, session.cwd, session.catalog) == (name, "g", str(tmp_path / name), policies)


def test_other_work_on_a_node_does_not_come_before_the_engine(open_session):
    assert int(probe(open_session(catalog(probe=PROBE_HOOK)), ask="niceness")) <= os.nice(0)


def test_sessions_without_a_node_are_spread(open_session, nodes):
    with ThreadPoolExecutor(8) as pool:
        sessions = list(pool.map(lambda _: open_session(catalog(probe=PROBE_HOOK), node=None), range(8)))
    assert Counter(probe(session, ask="node") for session in sessions) == dict.fromkeys(nodes, 4)
    assert len({session.id for session in sessions}) == 8


def test_a_catalog_crosses_once_per_node(open_session, nodes, monkeypatch):
    crossings = []
    pickled = Catalog.__reduce__
    monkeypatch.setattr(Catalog, "__reduce__", lambda self: crossings.append(self) or pickled(self))

    def use(number):
        with open_session(catalog(once=hook("false")), node=nodes[number % 2]) as session:
            return codes(session.evaluate(CALL)) + codes(session.evaluate(CALL))

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(use, range(12))) == [[1, 1]] * 12
    assert len(crossings) == 2


def test_a_node_lets_go_of_catalogs_that_nobody_uses(fleet, open_session, nodes):
    watcher = open_session(catalog(probe=PROBE_HOOK))
    for number in range(40):
        fleet.session(catalog(**{f"short-lived-{number}": hook()}), node=nodes[1]).close()
    gc.collect()
    until(lambda: probe(watcher, holding="local/short-lived-0") == "0")
    assert probe(watcher, holding="local/short-lived-39") == probe(watcher, holding="local/probe") == "1"


def test_an_event_is_judged_by_the_hooks_enabled_when_it_was_submitted(open_session):
    session = open_session(catalog(a=hook("exit 1"), b=hook("exit 2", default=False)))
    pending = []
    for choice in [None, ["local/b"], []] * 10:
        session.set_enabled(choice)
        pending.append(session.submit(CALL))
    assert [codes(each.result()) for each in pending] == [[1], [2], []] * 10
    with pytest.raises(CatalogError, match="local/c"):
        session.set_enabled(["local/c"])
    assert (session.enabled, session.hooks) == (frozenset(), ())


def test_reload_keeps_the_choice_and_a_refused_one_keeps_the_catalog(open_session):
    first = catalog(a=hook("exit 1"), b=hook("exit 2"))
    second = catalog(b=hook("exit 3"), c=hook("exit 4"))
    session = open_session(first, enabled=iter(["local/a", "local/b"]), required=catalog(house=hook()))
    before = session.submit(ToolCall("write", {"rows": [{"n": n} for n in range(30_000)]}))  # the reload overtakes it
    session.reload(second)
    assert codes(session.evaluate(CALL)) == [0, 3]
    assert [row.hook_ref for row in before.result().results] == ["local/house", "local/a", "local/b"]
    with pytest.raises(CatalogError, match="no actor is named"):
        session.reload(catalog(b=hook(None, actor="nobody")))
    assert session.catalog is second
    assert [each.ref for each in session.hooks] == ["local/house", "local/b"]
    assert codes(session.evaluate(CALL)) == [0, 3]
    session.reload(first)
    assert codes(session.evaluate(CALL)) == [0, 1, 2]


@pytest.mark.parametrize(
    "options",
    [
        {"limits": Limits(shell=False)},
        {"limits": "none"},
        {"required": catalog(a=hook())},
        {"enabled": "local/a"},
        {"enabled": ["local/b"]},
        {"env": {"A": 1}},
        {"env": ["A"]},
        {"id": 1},
        {"group": ["g"]},
    ],
    ids=str,
)
def test_a_session_is_refused_as_a_local_one_is(open_session, engine, options):
    policies = catalog(a=hook("exit 1"))
    with pytest.raises(HookitError) as local:
        engine.session(policies, **{"id": "refused", **options})
    with pytest.raises(HookitError) as remote:
        open_session(policies, **{"id": "refused", **options})
    assert (type(remote.value), str(remote.value)) == (type(local.value), str(local.value))
    assert codes(open_session(policies, id="refused").evaluate(CALL)) == [1]


def test_bad_input_names_its_cause(open_session, nodes):
    for node, cause in (("elsewhere", "not the id of a live node"), ({"NodeID": nodes[0]}, "node must be a str")):
        with pytest.raises(EngineError, match=cause):
            open_session(catalog(), node=node)
    with pytest.raises(EngineError, match="must be a Catalog"):
        open_session("hookit.json")
    for event in ({"event": "agent_end"}, HookResultEvent("local/a", "i", "pass", 0)):
        with pytest.raises(HookitError, match="takes a Native Event"):
            open_session(catalog()).submit(event)


def test_a_refusal_names_the_tenants_own_file(open_session, tmp_path):
    for tenant in "ab":
        path = write_catalog(tmp_path / tenant / "hookit.json", same=hook("exit 1"))
        with pytest.raises(CatalogError, match=re.escape(str(path))):
            open_session(Catalog.load(path), limits=Limits(shell=False))


def test_an_id_is_unique_across_nodes_and_free_as_soon_as_it_is_closed(open_session, nodes):
    budget = catalog(budget=hook(None, actor="budget", **{"with": {"max": 1}}))
    for _ in range(10):
        with open_session(budget, id="alice") as session:
            assert [session.evaluate(CALL).passed for _ in range(2)] == [True, False]
            with pytest.raises(EngineError, match="already open"):
                open_session(budget, id="alice", node=nodes[0])
    with pytest.raises(EngineError, match="already open"):
        open_session(budget, id=open_session(budget).id, node=nodes[0])


def test_an_actors_state_is_per_node(open_session, nodes):
    budget = catalog(budget=hook(None, actor="budget", **{"with": {"max": 1, "per": "group"}}))
    sessions = [open_session(budget, node=node, group="per-node") for node in (*nodes, *nodes)]
    assert [session.evaluate(CALL).passed for session in sessions] == [True, True, False, False]


def test_corrective_turns_are_counted_per_session(open_session):
    session = open_session(catalog(tests=hook("false", "agent_end")))
    assert [effects(session.evaluate(AgentEnd())) for _ in range(2)] == [["request-corrective-turn"], ["present"]]


def test_abort_kills_the_command(open_session, tmp_path):
    pending = open_session(catalog(slow=SLOW_HOOK, later=hook())).submit(SLOW)
    pid = pid_in(tmp_path / "pid")
    with pytest.raises(TimeoutError):
        pending.result(0)
    assert not pending.done()
    pending.abort()
    assert codes(pending.result(20)) == ["aborted", "aborted"]
    assert pending.done()
    assert not alive(pid)


@pytest.mark.parametrize("size", [0, 4_000_000])
def test_an_abort_that_overtakes_its_event_still_counts(open_session, size):
    session = open_session(catalog(slow={**SLOW_HOOK, "stdin": True}))
    event = ToolCall("slow", {"padding": "x" * size})
    for steps in range(10):
        pending = session.submit(event)
        for _ in range(steps):
            session.evaluate(CALL)
        pending.abort()
        assert "aborted" in pending.result(20).native.reason


def test_cancelling_a_task_aborts_its_evaluation(open_session, tmp_path):
    session = open_session(catalog(slow=SLOW_HOOK))

    async def main():
        task = asyncio.create_task(session.aevaluate(SLOW))
        pid = await asyncio.to_thread(pid_in, tmp_path / "pid")
        assert (await session.submit(CALL)).passed
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        return pid

    pid = asyncio.run(main())
    until(lambda: not alive(pid))


def test_closing_a_session_aborts_it_and_frees_it_on_the_node(fleet, open_session, nodes, tmp_path):
    session = open_session(catalog(slow=SLOW_HOOK))
    pending = session.submit(SLOW)
    pid_in(tmp_path / "pid")
    until(lambda: fleet.stats()[nodes[1]].sessions == 1)
    session.close()
    assert "the session is closed" in session.evaluate(CALL).native.reason
    assert codes(pending.result(20)) == ["aborted"]
    until(lambda: fleet.stats()[nodes[1]].sessions == 0)


def test_large_and_deep_events_arrive_whole_and_those_past_a_limit_fail_closed(open_session):
    session = open_session(catalog(find=hook("! grep -q needle", "tool_result", stdin=True, timeout=60)))

    def nested(depth):
        value = "needle"
        for _ in range(depth):
            value = {"a": value}
        return value

    assert codes(session.evaluate(ToolResult("read", {}, "x" * 8_000_000 + "needle"))) == [1]
    assert codes(session.evaluate(ToolResult("read", {}, "x" * 8_000_000 + "\ud800"))) == [0]
    assert codes(session.evaluate(ToolResult("read", nested(200), ""))) == [1]
    assert "nested more than" in session.evaluate(ToolResult("read", nested(201), "")).native.reason


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_is_told_to_make_its_own_engine(open_session):
    session = open_session(catalog(a=hook()))
    if not (child := os.fork()):
        try:
            session.evaluate(CALL)
        except EngineError as error:
            os._exit(7 if "fork" in str(error) else 1)
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    assert session.evaluate(CALL).passed


def test_a_framework_adapter_takes_a_ray_session(open_session):
    pytest.importorskip("pydantic_ai")
    from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from hookit_actors.hosts.pydantic_ai import HookitCapability

    ran = []

    def bash(command: str) -> str:
        ran.append(command)
        return "done"

    def model(messages, _):
        if len(messages) == 1:
            return ModelResponse([ToolCallPart("bash", {"command": each}) for each in ("ls", "rm -r src")])
        return ModelResponse([TextPart(" | ".join(str(part.content) for part in messages[-1].parts))])

    session = open_session(catalog(keep=hook("exit 1", filter={"command": "^rm "})))
    agent = Agent(FunctionModel(model), tools=[bash], capabilities=[HookitCapability(session)])
    answer = asyncio.run(agent.run("go")).output
    assert ran == ["ls"]
    assert answer.startswith("done | ")
    assert "local/keep" in answer


def test_matching_asking_and_changing_are_those_of_a_local_session(open_session, engine, tmp_path):
    policies = catalog(
        swap=hook("""echo '{"command": "rm -r ../x"}'""", output="input", match={"runs": "trash"}),
        confirm=hook("false", onFail="ask", match={"deletes": "./x"}),
        note=hook("echo hello", "session_start", output="context"),
        hide=hook(None, "tool_result", redact=["hunter\\d"]),
    )
    events = [ToolCall("bash", {"command": "trash x"}), SessionStart("new"), ToolResult("read", {}, "a hunter2 b")]
    folders = {"cwd": tmp_path / "sub", "project": tmp_path}
    folders["cwd"].mkdir()
    remote, local = open_session(policies, **folders), engine.session(policies, **folders)
    asked, started, redacted = outcomes = [remote.evaluate(event) for event in events]
    assert [comparable(each) for each in outcomes] == [comparable(local.evaluate(event)) for event in events]
    assert (asked.native.ask, started.plan().context, redacted.native.changed) == (True, ("hello",), True)


def test_a_refusal_reaches_the_nodes_budget_before_the_next_call(open_session):
    budget = hook(None, actor="budget", **{"with": {"max": 1}})
    session = open_session(catalog(budget=budget, confirm=hook("false", onFail="ask")))
    for approved in (False, False, True):
        assert session.evaluate(CALL).native.ask
        session.record_answer(CALL, approved=approved)
    assert codes(session.evaluate(CALL)) == [1, 1]


def test_callbacks_and_unknown_events(open_session):
    class Unknown(Event):
        name = "lunch"

    session, outcomes = open_session(catalog(a=hook("exit 3"))), []
    session.submit(CALL).add_done_callback(outcomes.append)
    assert codes(until(lambda: outcomes)[0]) == [3]
    with pytest.raises(EventError, match="lunch"):
        session.submit(Unknown())
