"""Each Native Event, through the real Pi."""

import json

from tests.hosts.pi.driver import bash, json_lines, text_of
from tests.support import alive, hook, pid_in, until

NATIVE = [
    "tool_call",
    "tool_result",
    "turn_end",
    "agent_end",
    "agent_settled",
    "session_before_switch",
    "session_before_fork",
]


def test_hooks_see_every_event_and_the_sessions_metadata(pi):
    dump = f"{pi.command()[0]} -p 'JSON.stringify(process.env)' >>seen.jsonl"
    pi.hooks(**{event: hook(dump, event, timeout=60) for event in NATIVE})
    rpc = pi.rpc("--thinking", "high")
    rpc.call("set_session_name", name="a name")
    state = rpc.call("get_state")
    rpc.run([bash("echo é", "c1")])
    entry = rpc.call("get_fork_messages")["messages"][0]["entryId"]
    assert not rpc.call("fork", entryId=entry)["cancelled"]
    assert not rpc.call("switch_session", sessionPath=state["sessionFile"])["cancelled"]

    call, result, *others = json_lines(pi.project / "seen.jsonl")
    assert [json.loads(env["PI_EVENT_PAYLOAD"]) for env in others] == [
        {"event": "turn_end", "turnIndex": 0},
        {"event": "turn_end", "turnIndex": 1},
        {"event": "agent_end"},
        {"event": "agent_settled"},
        {"event": "session_before_fork", "entryId": entry, "position": "before"},
        {"event": "session_before_switch", "reason": "resume", "targetSessionFile": state["sessionFile"]},
    ]
    expected = {
        "PI_EVENT": "tool_call",
        "PI_CWD": str(pi.project),
        "PI_TOOL_NAME": "bash",
        "PI_TOOL_CALL_ID": "c1",
        "PI_TOOL_INPUT": '{"command":"echo é"}',
        "PI_SESSION_ID": state["sessionId"],
        "PI_SESSION_FILE": state["sessionFile"],
        "PI_SESSION_NAME": "a name",
        "PI_PROVIDER": "scripted",
        "PI_MODEL": "m",
        "PI_REASONING_LEVEL": "high",
        "PI_MODE": "rpc",
        "PI_PROJECT_TRUSTED": "true",
        "PI_CONTEXT_WINDOW": "200000",
    }
    assert {name: call.get(name) for name in expected} == expected
    assert 0 < float(call["PI_CONTEXT_PERCENT"]) == int(call["PI_CONTEXT_TOKENS"]) / 200000 * 100
    assert call["PI_SESSION_LEAF_ID"] in [entry["id"] for entry in rpc.call("get_entries")["entries"]]
    assert (result["PI_TOOL_RESULT"], result["PI_TOOL_IS_ERROR"]) == ("é\n", "false")
    assert others[-1]["PI_SESSION_ID"] != state["sessionId"]
    assert rpc.notices() == []


def test_a_blocked_call_does_not_run_and_a_patched_result_goes_nowhere(pi):
    pi.hooks(
        guard=hook("false", filter={"command": "forbidden|inner"}, description="Not that"),
        scan=hook("! grep -q s3cret", "tool_result", stdin=True, description="No secrets"),
    )
    (pi.project / "key").write_text("s3cret\n" * 5000)  # long enough for Pi to keep a part in `details`
    odd = [["odd", {"kind": kind}] for kind in ("details", "nested", "empty", "huge", "unwritable")]
    done = pi.print([bash("touch forbidden"), bash("touch allowed"), bash("cat key"), ["read", {"path": "key"}]], odd)

    assert (done.returncode, done.stdout) == (0, "All done.\n")
    assert [pi.made(name) for name in ("forbidden", "allowed", "inner")] == [False, True, False]
    blocked, _, *patched, nested, empty, huge, unwritable = pi.results()
    assert "local/guard: Not that" in blocked
    assert "local/guard: Not that" in nested
    assert ["local/scan: No secrets" in text for text in patched] == [True] * 3
    assert "policy" not in empty
    assert "32 MiB" in huge
    assert "fails closed" in unwritable
    assert "s3cret" not in json.dumps([pi.transcript(), pi.shown()])
    assert "Not that" in json.dumps(pi.shown()[-1])
    assert "local/guard: Not that" in done.stderr


def test_session_changes_are_cancelled_with_a_reason(pi):
    pi.hooks(stay=hook("false", "session_before_switch"), single=hook("false", "session_before_fork"))
    rpc = pi.rpc()
    rpc.run()
    session = rpc.call("get_state")["sessionId"]
    assert rpc.call("new_session")["cancelled"]
    assert rpc.call("clone")["cancelled"]
    assert rpc.call("get_state")["sessionId"] == session
    switch, fork = rpc.notices()
    assert "local/stay" in switch
    assert "local/single" in fork


def test_parallel_results_overlap_and_make_one_wave(pi):
    # The first result's Hook can end only after the second's has run, which can begin only after the first's has.
    wait = 'touch "$PI_TOOL_CALL_ID"; until test -e b; do sleep 0.02; done; test "$PI_TOOL_CALL_ID" = b'
    pi.hooks(
        guard=hook("false", filter={"command": "forbidden"}),
        scan=hook(wait, "tool_result", timeout=60),
        react=hook(None, "hook_result", filter={"outcome": "block"}, action=emit("pass")),
        end=hook("sleep 0.05", "agent_end"),
    )
    calls = [bash("echo first", "a"), bash("until test -e a; do sleep 0.02; done; echo second", "b")]
    pi.print([*calls, bash("forbidden", "c")], [["ls-unknown", {}]])

    assert ["local/scan" in pi.results()[0], pi.results()[1]] == [True, "second\n"]
    wave, end = pi.stored("hookit-execution")
    assert [tool["toolCallId"] for tool in wave["tools"]] == ["a", "b", "c"]
    assert [
        (each["eventContext"]["toolCallId"], row["hookRef"], row.get("passed", row.get("actionType")))
        for each in wave["segments"]
        for row in each["rows"]
    ] == [
        ("c", "local/guard", False),
        ("c", "local/react", True),
        ("c", "local/react", "emit-custom-event"),
        ("a", "local/scan", False),
        ("b", "local/scan", True),
    ]
    assert wave["durationMs"] >= wave["segments"][1]["rows"][0]["durationMs"]
    assert end["segment"]["eventContext"] == {"event": "agent_end"}
    assert end["durationMs"] >= end["segment"]["rows"][0]["durationMs"] >= 50
    assert not any(word in json.dumps([wave, end]) for word in ("echo", "sleep", "invocationId"))
    assert "local/react" not in json.dumps(pi.shown())
    assert [text_of(message) for message in pi.shown()[-1] if message["role"] == "user"] == ["go"]


def emit(outcome):
    return {"type": "emit-custom-event", "outcome": outcome, "name": "probe"}


def test_abort_kills_the_hook_and_does_not_wait_for_reactions(pi):
    pi.hooks(
        slow=hook("echo $$ >pid; exec sleep 600", timeout=600),
        react=hook("until test -e go; do sleep 0.02; done", "hook_result", timeout=600, action=emit("pass")),
        end=hook("touch ended", "agent_end"),
    )
    rpc = pi.rpc()
    finished = rpc.begin([bash("touch ran")])
    command = pid_in(pi.project / "pid")
    rpc.call("abort")
    finished()
    assert not alive(command)
    assert not pi.made("ran")
    assert not pi.made("ended")
    assert pi.heard() == []
    (pi.project / "go").touch()
    until(pi.heard)


def test_ask_uses_pis_dialog(pi):
    pi.hooks(
        ask=hook(None, actor="ask", filter={"command": "touch"}, timeout=600, **{"with": {"question": "May it?"}}),
        brief=hook(None, actor="ask", filter={"command": "mkdir"}, timeout=0.3),
    )
    rpc = pi.rpc()
    finished = rpc.begin([bash("touch yes"), bash("touch no #\x1b[2J" + "x" * 1000), bash("mkdir late")])
    first = rpc.dialog(1)
    assert (first["title"], first["message"]) == ("May it?", "Asked by local/ask\ntool_call bash\n  command: touch yes")
    rpc.answer(first, True)
    second = rpc.dialog(2)
    assert "#\\x1b[2J" in second["message"]
    assert second["message"].endswith("and 423 more characters, not shown")
    rpc.answer(second, False)
    finished()
    assert [pi.made(name) for name in ("yes", "no", "late")] == [True, False, False]
    assert "did not approve" in pi.results()[1]
    assert "timed out" in pi.results()[2]


def test_without_a_ui_ask_fails_closed_and_notices_go_to_stderr(pi):
    pi.hooks(
        ask=hook(None, actor="ask"),
        off=hook("false", when="no-such-program"),
        stop=hook(None, "agent_end", action={"type": "shutdown", "outcome": "pass"}),
        after=hook(None, "agent_end", action=emit("pass")),
    )
    done = pi.print([bash("touch ran")])
    assert not pi.made("ran")
    assert "no way to ask" in pi.results()[0]
    assert "local/off" in done.stderr
    assert "the shutdown Action of local/stop could not be delivered" in done.stderr
    assert pi.heard() == [{}]
