"""What a command is told: its variables and its stdin."""

import json

import pytest

from hookit_actors import Engine, EngineError, SessionBeforeSwitch, ToolResult
from tests.support import CALL, catalog, codes, hook

DUMP = "env -0 > env"


def managed(tmp_path):
    pairs = (item.partition("=") for item in (tmp_path / "env").read_text().split("\0"))
    return {name: value for name, _, value in pairs if name.startswith("PI_") and name != "PI_HOOK_INVOCATION_ID"}


def test_the_whole_environment_table(engine, tmp_path):
    context = {
        "sessionId": "s",
        "sessionFile": "f",
        "sessionName": "n\ud800",
        "leafId": "l",
        "provider": "p",
        "model": "m",
        "reasoningLevel": "r",
        "mode": "tui",
        "projectTrusted": True,
        "contextTokens": 10**22,
        "contextWindow": 50.0,
        "contextPercent": 1e-7,
    }
    event = ToolResult("t", {"2": 10**22, "1": [float("nan"), "\ud83d" + "\ude00"]}, [], tool_call_id="c")
    engine.session(catalog(a=hook(DUMP, "tool_result")), cwd=tmp_path, id="x").evaluate(event, context=context)
    assert managed(tmp_path) == {
        "PI_HOOK_REF": "local/a",
        "PI_HOOK_EVENT": "tool_result",
        "PI_EVENT": "tool_result",
        "PI_CWD": str(tmp_path),
        "PI_TOOL_NAME": "t",
        "PI_TOOL_CALL_ID": "c",
        "PI_TOOL_RESULT": "",
        "PI_TOOL_IS_ERROR": "false",
        "PI_TOOL_INPUT": '{"2":10000000000000000000000,"1":[null,"😀"]}',
        "PI_SESSION_ID": "s",
        "PI_SESSION_FILE": "f",
        "PI_SESSION_NAME": "n\ufffd",
        "PI_SESSION_LEAF_ID": "l",
        "PI_PROVIDER": "p",
        "PI_MODEL": "m",
        "PI_REASONING_LEVEL": "r",
        "PI_MODE": "tui",
        "PI_PROJECT_TRUSTED": "true",
        "PI_CONTEXT_TOKENS": "10000000000000000000000",
        "PI_CONTEXT_WINDOW": "50",
        "PI_CONTEXT_PERCENT": "1e-7",
    }


def test_layers_of_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("PI_SECRET", "the host's")
    base = {"PI_A": "base", "PI_B": "base", "PI_MODEL": "stale", "PI_HOOK_RUN_ID": "stale", "PWD": "/stale"}
    with Engine(base_env=base) as engine:
        entries = catalog(a=hook(DUMP + '; test "$PWD" = "$PI_CWD"', "session_before_switch"))
        session = engine.session(entries, cwd=tmp_path, env={"PI_B": "own", "PI_TOOL_NAME": "forged"})
        assert session.evaluate(SessionBeforeSwitch("new"), context={"contextPercent": float("inf"), "mode": ""}).passed
    assert {name: value for name, value in managed(tmp_path).items() if "HOOK_EVENT" not in name} == {
        "PI_A": "base",
        "PI_B": "own",
        "PI_HOOK_REF": "local/a",
        "PI_EVENT": "session_before_switch",
        "PI_CWD": str(tmp_path),
        "PI_EVENT_PAYLOAD": '{"event":"session_before_switch","reason":"new"}',
    }


def test_the_ambient_environment_is_that_of_the_start(monkeypatch):
    monkeypatch.setenv("X", "3")
    with Engine() as engine:
        monkeypatch.setenv("X", "4")
        assert codes(engine.session(catalog(a=hook("exit $X"))).evaluate(CALL)) == [3]


@pytest.mark.parametrize("env", [{"A": 1}, {"A=B": ""}, {"A": "\0"}, {"A": "x" * 2**17}])
def test_an_impossible_addition_is_refused(engine, env):
    with pytest.raises(EngineError, match="env: 'A"):
        engine.session(catalog(), env=env)


@pytest.mark.parametrize(
    ("text", "carried"),
    [("x" * (2**17 - 16), True), ("x" * (2**17 - 15), False), ("a\0b", False)],
    ids=["fits", "large", "NUL"],
)
def test_a_value_is_never_cut(session_of, text, carried):
    session = session_of(
        a=hook(f"test ${{#PI_TOOL_RESULT}} = {len(text)}", "tool_result"),
        b=hook('test -z "${PI_TOOL_RESULT+set}" -a -n "$PI_TOOL_INPUT"', "tool_result", stdin=True),
        c=hook("false", "tool_result", when="true"),
    )
    outcome = session.evaluate(ToolResult("t", {}, text))
    assert codes(outcome) == ([0, 1, 1] if carried else ["not-started", 0, 1])
    assert ("PI_TOOL_RESULT" in outcome.native.reason) != carried


@pytest.mark.parametrize("count", [1, 100_000])
def test_stdin_carries_the_whole_event(session_of, tmp_path, count):
    event = ToolResult("t", {"items": [{"é": n} for n in range(count)]}, "a\0b", tool_call_id="c")
    session = session_of(
        a=hook("cat > shell", "tool_result", when="cat > when", stdin=True, timeout=60),
        unread=hook(":", "tool_result", stdin=True),
        stalled=hook("sleep 60", "tool_result", stdin=True, timeout=0.1),
        r=hook("cat > reactive", "hook_result", stdin=True, filter={"code": None}),
    )
    outcome = session.evaluate(event)
    assert codes(outcome) == [0, 0, "timeout"]
    assert (
        json.loads((tmp_path / "when").read_text()) == json.loads((tmp_path / "shell").read_text()) == event.to_dict()
    )
    assert json.loads((tmp_path / "reactive").read_text()) == {
        "event": "hook_result",
        "hookRef": "local/stalled",
        "outcome": "patch",
        "code": None,
        "invocationId": outcome.results[2].invocation_id,
    }
