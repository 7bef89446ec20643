"""What waits for a session's next answer outlasts the server."""

import json
import os
import signal

import pytest

from hookit_actors._model.state import StateKey
from hookit_actors._state.file import StateFile
from hookit_actors.hosts.agents._server.carryover import Carryover, CarryoverStore
from tests.hosts.agents.kit import refusal
from tests.support import ROOT, alive, hook, until


def says(event, **fields):
    return hook(None, event, action={"type": "message", "message": "REMEMBER", "outcome": "pass", **fields})


@pytest.mark.parametrize("ending", ["idle", "killed"])
@pytest.mark.slow
def test_a_message_reaches_the_next_prompt_once_however_the_server_ended(lone_caller, ending):
    caller = lone_caller
    caller.catalog(note=says("agent_end", delivery="nextTurn"))
    caller.send("agent_end", env={"HOOKIT_SERVER_IDLE": "0.2"} if ending == "idle" else {})
    if ending == "killed":
        os.kill(pid := caller.server_pid(), signal.SIGKILL)
        until(lambda: not alive(pid))
    until(lambda: not caller.status()["running"], 60)
    assert caller.send("user_prompt", prompt="")["hookSpecificOutput"]["additionalContext"] == "REMEMBER"
    caller.hookit("server", "stop")
    assert caller.send("user_prompt", prompt="") is None


@pytest.mark.slow
def test_a_message_at_every_stop_cannot_loop_across_servers(lone_caller):
    caller = lone_caller
    caller.catalog(again=says("agent_end", delivery="followUp"))
    assert [refusal(caller.send("agent_end")) for _ in range(5)] == ["REMEMBER"] * 5
    caller.hookit("server", "stop")
    assert refusal(caller.send("agent_end")) is None


@pytest.mark.slow
def test_what_failed_at_a_sessions_end_is_told_by_the_next_server(lone_caller):
    caller = lone_caller
    caller.catalog(last=hook("false", "session_end"))
    caller.send("session_end")
    until(lambda: not caller.status()["sessions"], 60)
    caller.hookit("server", "stop")
    assert "local/last" in caller.send("session_start", session="next")["systemMessage"]
    assert caller.send("session_start", session="third") is None


def test_a_state_file_that_cannot_be_used_fails_no_event(lone_caller):
    caller = lone_caller
    caller.catalog(note=says("tool_call", delivery="nextTurn"))
    (caller.home / ".pi/agent/hookit-state.sqlite").mkdir()
    assert refusal(caller.call() or {}) is None
    assert caller.send("user_prompt", prompt="")["hookSpecificOutput"]["additionalContext"] == "REMEMBER"


def test_the_stored_format(tmp_path):
    file = StateFile(tmp_path / "state.sqlite")
    for row in json.loads((ROOT / "tests/formats/carryover-rows.json").read_text()):
        with file.open(StateKey(*row["key"])) as values:
            values.update(row["value"])
    store = CarryoverStore(tmp_path / "state.sqlite")
    assert store.load("claude:s:/srv/shop") == Carryover(
        context=["a"], next_turn=["b"], continuation="c", continuations=2
    )
    assert store.take_untold() == ["d"]
