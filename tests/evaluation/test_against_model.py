"""The actor pipeline under concurrent Events, held against a plain sequential reading of the contract."""

import random

import pytest

from hookit_actors import AgentSettled, Decision, Engine, HookActor, SessionBeforeSwitch, ToolCall, ToolResult, TurnEnd
from tests.support import catalog, codes, effects, hook, rows

FAILS_AS = {
    "tool_call": "block",
    "tool_result": "patch",
    "turn_end": "report",
    "agent_settled": "report",
    "session_before_switch": "cancel",
    "hook_result": "report",
}
LOG = 'echo "$PI_HOOK_REF" >> "$PI_MODEL"; '
ENDS = {"true": 0, "false": 1, LOG + "exit 0": 0, LOG + ":": 0, LOG + "exit 7": 7, LOG + "kill -9 $$": "signal"}


class Fixed(HookActor):
    def decide(self, invocation):
        return Decision(code=invocation.options["code"])


def random_hook(rng):
    event = rng.choice([*FAILS_AS, "tool_call", "tool_call", "hook_result"])
    entry = hook(rng.choice(list(ENDS)), event, default=rng.random() < 0.9)
    if rng.random() < 0.2:
        del entry["shell"]
        entry |= {"actor": "fixed", "with": {"code": rng.choice([0, 7])}}
    if rng.random() < 0.4:
        entry["when"] = rng.choice(list(ENDS))
    if rng.random() < 0.5 and event.startswith("tool"):
        entry["filter"] = rng.choice([{"toolName": "^a$"}, {"toolName": "^b$"}, {"n": 1}])
    if rng.random() < 0.6 and event == "hook_result":
        entry["filter"] = rng.choice([{"outcome": "pass"}, {"code": None}, {"code": 7}])
    if rng.random() < 0.5:
        selectors = [{"outcome": "pass"}, {"outcome": FAILS_AS[event]}, {"outcome": FAILS_AS[event], "code": None}]
        entry["action"] = {"type": "interrupt", **rng.choice(selectors)}
    return entry


def random_event(rng):
    tool = rng.choice("ab"), {"n": rng.randrange(2)}
    return rng.choice([ToolCall(*tool), ToolResult(*tool, ""), TurnEnd(0), AgentSettled(), SessionBeforeSwitch("new")])


class Model:
    def __init__(self, entries, event, aborted):
        self.entries, self.log, self.rows, self.effects = entries, [], [], []
        fields = {"toolName": f"^{event.tool_name}$", **event.input} if event.name.startswith("tool") else {}
        results = [] if aborted and event.name == "turn_end" else self.evaluate(event.name, fields, aborted)
        self.codes = [end for _, end, _ in results]
        self.outcomes = [FAILS_AS[event.name] if any(self.codes) else "pass"]
        for name, end, started in results:
            fields = self.record(name, end, started, "")
            reactions = self.evaluate("hook_result", fields, aborted=False)
            for reaction in reactions:
                self.record(*reaction, f" <{name}")
            failed = any(end for _, end, _ in reactions)
            self.outcomes.append("report" if failed else "pass")
            self.effects += ["present"] * failed
        self.effects += ["present"] * (self.outcomes[0] == "report")

    def run(self, name, command):
        self.log += [f"local/{name}"] * command.startswith(LOG)
        return ENDS[command]

    def evaluate(self, event, fields, aborted):
        results = []
        for name, entry in self.entries.items():
            if entry["event"] != event or not entry["default"] or not entry.get("filter", {}).items() <= fields.items():
                continue
            when = "aborted" if aborted else self.run(name, entry.get("when", "true"))
            if isinstance(when, str):
                results.append((name, when, False))
            elif when == 0:
                end = entry["with"]["code"] if "actor" in entry else self.run(name, entry["shell"])
                results.append((name, end, True))
        return results

    def record(self, name, end, started, origin):
        entry = self.entries[name]
        result = {"outcome": FAILS_AS[entry["event"]] if end else "pass", "code": None if isinstance(end, str) else end}
        self.rows += [f"{name} {'failed' if end else 'ok'}{origin}"] * started
        if "action" in entry and entry["action"].items() <= {"type": "interrupt", **result}.items():
            self.rows.append(f"{name} interrupt{origin}")
            self.effects.append(f"{name} interrupt")
        return result


@pytest.mark.parametrize("max_commands", [2, 64])
def test_the_pipeline_agrees_with_the_model(tmp_path, seed, long, max_commands):
    rng = random.Random(seed + max_commands)
    submitted = []
    with Engine(actors={"fixed": Fixed}, max_commands=max_commands, max_queue_time=600) as engine:
        for _ in range(400 if long else 30):
            entries = {f"h{n}": random_hook(rng) for n in range(rng.randrange(14))}
            session = engine.session(catalog(**entries), cwd=tmp_path, group=rng.choice([None, "g"]))
            for _ in range(10):
                event, aborted, log = random_event(rng), rng.random() < 0.1, tmp_path / str(len(submitted))
                log.touch()
                pending = session.submit(event, context={"model": log.name, "aborted": aborted})
                submitted.append((pending, log, Model(entries, event, aborted)))
        for pending, log, model in submitted:
            outcome = pending.result()
            assert [each.outcome for each in outcome.event_outcomes] == model.outcomes
            assert (codes(outcome), rows(outcome), effects(outcome)) == (model.codes, model.rows, model.effects)
            assert log.read_text().split() == model.log
    assert {code for _, _, model in submitted for code in model.codes} == {0, 1, 7, "signal", "aborted"}
