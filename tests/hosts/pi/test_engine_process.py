"""The engine process, spoken to directly."""

import json
import subprocess
import sys

from tests.support import hook, write_catalog


def request(id, method, /, **params):
    return json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).encode()


MALFORMED = {
    b"ping": None,
    request(2, "nothing"): 2,
    request(6, "ping", extra="?").replace(b"?", b"\xff"): 6,
    request(7, "evaluate"): 7,
    request(8, "evaluate", key=8, event=1, context={}, can_ask=False): 8,
    request(9, "restore", stored=1): 9,
    request(10, "ping", deep="?").replace(b'"?"', b"[" * 1_000_000): 10,
}


def test_a_malformed_request_fails_alone(agent_dir, tmp_path):
    write_catalog(agent_dir / "hookit.json", guard=hook("false"))
    load = request(100, "load", cwd=str(tmp_path), id="s", trusted=True, stored=[])
    call = {"type": "tool_call", "toolName": "bash", "input": {}}
    lines = [load, *MALFORMED, request(101, "evaluate", key=1, event=call, context={}, can_ask=False)]

    command = [sys.executable, "-m", "hookit_actors.hosts.pi"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as engine:
        engine.stdin.write(b"\n".join(lines) + b"\n")
        engine.stdin.flush()
        replies = (message for message in map(json.loads, engine.stdout) if "id" in message)
        _, *refusals, last = [next(replies) for _ in lines]

    assert [(reply["id"], "error" in reply) for reply in refusals] == [(id, True) for id in MALFORMED.values()]
    assert "local/guard" in json.dumps(last["result"])
    assert engine.returncode == 0
