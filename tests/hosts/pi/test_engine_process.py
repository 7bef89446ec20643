"""The engine process, spoken to directly."""

import json
import subprocess
import sys

from tests.support import hook, write_catalog

MALFORMED = {
    b"": None,
    b"ping": None,
    b"x ping {}": None,
    b"9" * 5000 + b" ping {}": None,
    b"1 ping": 1,
    b"2 nothing {}": 2,
    b"3 \xff {}": 3,
    b"4 ping {": 4,
    b"5 ping []": 5,
    b'6 ping {"extra": "\xff"}': 6,
    b"7 evaluate {}": 7,
    b'8 evaluate {"key": 8, "event": 1, "context": {}, "can_ask": false}': 8,
    b'9 restore {"stored": 1}': 9,
    b"10 ping " + b"[" * 1_000_000: 10,
}


def test_a_malformed_request_fails_alone(agent_dir, tmp_path):
    write_catalog(agent_dir / "hookit.json", guard=hook("false"))
    load = {"cwd": str(tmp_path), "id": "s", "trusted": True, "stored": []}
    call = {"key": 1, "event": {"type": "tool_call", "toolName": "bash", "input": {}}, "context": {}, "can_ask": False}
    lines = [f"100 load {json.dumps(load)}".encode(), *MALFORMED, f"101 evaluate {json.dumps(call)}".encode()]

    command = [sys.executable, "-m", "hookit_actors.hosts.pi"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as engine:
        engine.stdin.write(b"\n".join(lines) + b"\n")
        engine.stdin.flush()
        replies = (message for message in map(json.loads, engine.stdout) if message["type"] == "reply")
        _, *refusals, last = [next(replies) for _ in lines]

    assert [(reply["id"], "error" in reply) for reply in refusals] == [(id, True) for id in MALFORMED.values()]
    assert "local/guard" in json.dumps(last["result"])
    assert engine.returncode == 0
