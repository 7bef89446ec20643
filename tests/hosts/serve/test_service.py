import json
import os
import select
import signal

import pytest

from tests.cli.kit import ABILITIES, bash, result
from tests.support import alive, hook, hookit, pid_in, write_catalog

STUCK = {"local": {"stuck": hook("echo $$ >pid; exec sleep 600", timeout=600)}}
GATED_ACTOR = """
import os, time
from hookit_actors import Decision, HookActor

class Gated(HookActor):
    def check_options(self, options):
        print("noise on stdout", flush=True)
        while not os.path.exists("go"):
            time.sleep(0.01)

    def decide(self, invocation):
        return Decision.fail("gated")
"""


def banning(*words):
    return {"local": {word: hook("false", filter={"command": word}) for word in words}}


def step(client, session, command):
    return client.call("session.evaluate", session=session, event=bash(command))["plan"]["step"]


def test_the_plan_follows_what_the_host_can_do(serve):
    client = serve()
    client.call("session.open", id="s", catalog={"local": ABILITIES})

    def plan(event, **abilities):
        return client.call("session.evaluate", session="s", event=event, **abilities)["plan"]

    assert plan(bash("ls")) == {"step": "proceed"}
    assert [plan(bash("kubectl"), canAsk=can)["step"] for can in (False, True)] == ["refuse", "ask"]
    assert plan(bash("npm i"))["step"] == "refuse"
    assert plan(bash("npm i"), canRewrite=True) == {"step": "proceed", "input": {"command": "pnpm i"}}
    assert plan(result("password=x"))["result"]["content"] == [{"type": "text", "text": "password=[redacted]"}]
    assert plan({"event": "user_prompt", "prompt": "hi"})["context"] == ["on main"]
    assert client.call("stats")["outcomes"]["ask"] == 2


def test_a_sessions_options_reach_its_hooks(serve, tmp_path):
    (tmp_path / "work").mkdir()
    note = hook(
        'echo "$TENANT $PREFIXED $PI_MODEL" >seen', default=False, action={"type": "interrupt", "outcome": "pass"}
    )
    file = write_catalog(tmp_path / "h.json", note=note, never=hook("false"))
    client = serve()
    options = {"cwd": "work", "env": {"TENANT": "acme"}, "commandPrefix": ["/usr/bin/env", "PREFIXED=yes"]}
    opened = client.call("session.open", id="s", config=[str(file)], enabled=["local/note"], group=None, **options)
    assert opened == {"hooks": ["local/note"], "notices": []}

    outcome = client.call("session.evaluate", session="s", event=bash("ls"), context={"model": "m"})["outcome"]
    assert (tmp_path / "work/seen").read_text() == "acme yes m\n"
    assert [effect["action"] for effect in outcome["effects"]] == [{"type": "interrupt"}]
    assert client.call("session.enable", session="s")["hooks"] == ["local/never"]


def test_an_answer_is_audited_and_can_be_remembered(serve, tmp_path):
    client = serve("--audit", "audit.jsonl")
    client.call("session.open", id="s", catalog={"local": ABILITIES})
    call = bash("kubectl delete", toolCallId="c1")
    assert client.call("session.evaluate", session="s", event=call, canAsk=True)["plan"]["step"] == "ask"
    client.call("session.answer", session="s", call=call, approved=True, by="alice", remember=True)
    assert step(client, "s", "kubectl delete") == "proceed"
    client.process.terminate()
    assert client.process.wait() == 128 + signal.SIGTERM
    assert "alice" in (tmp_path / "audit.jsonl").read_text()


@pytest.mark.slow
def test_with_a_state_file_it_takes_checkpoints(serve, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/notes.txt").write_text("only copy")
    (tmp_path / "kept").mkdir()
    client = serve("--state", "kept/state.sqlite")
    client.call("session.open", id="s", cwd="work", catalog={"use": ["hookit/starter/save-checkpoints"]})
    assert step(client, "s", "rm notes.txt") == "proceed"
    assert list((tmp_path / "kept").glob("*checkpoint*"))


def test_managed_files_are_required_however_a_session_gets_its_policy(serve, tmp_path, monkeypatch):
    write_catalog(tmp_path / "managed/house.json", **banning("curl")["local"])
    monkeypatch.setenv("HOOKIT_MANAGED_DIR", str(tmp_path / "managed"))
    evasive = {"local": {"curl": hook("true")}, "exclude": ["local/curl"]}
    client = serve()
    client.call("group.set", name="g", catalog=evasive, required=evasive)
    client.call("session.open", id="in group", group="g")
    opened = client.call("session.open", id="own", catalog=evasive, required=evasive, enabled=[])
    client.call("session.open", id="reloaded", catalog={})
    client.call("session.reload", session="reloaded", catalog=evasive, required=evasive)

    assert "house.json manages it" in opened["notices"][0]
    assert [step(client, id, "curl") for id in ("in group", "own", "reloaded")] == ["refuse"] * 3

    (tmp_path / "managed/house.json").write_text("{")
    assert "house.json" in client.error("session.open", id="later", catalog={})["message"]
    done = hookit("serve")
    assert (done.returncode, done.stdout) == (2, "")


def test_a_reload_keeps_the_required_hooks_and_a_refused_one_changes_nothing(serve):
    client = serve()
    limits = {"shell": False}
    client.call("group.set", name="g", catalog={}, required=banning("rm"), limits=limits)
    client.call("session.open", id="member", group="g")
    client.call("session.open", id="own", catalog={}, required=banning("rm"), limits=limits)

    assert client.call("group.set", name="g", catalog=banning("curl"))["sessions"] == 1
    assert client.call("session.reload", session="own", catalog=banning("curl"))["hooks"] == ["local/rm", "local/curl"]
    for method, subject in (("group.set", {"name": "g"}), ("session.reload", {"session": "own"})):
        error = client.error(method, catalog={"local": {"mine": hook("id")}}, **subject)
        assert error["code"] == 1
        assert "limits forbid" in error["data"]["problems"][0]
    assert "group.set" in client.error("session.reload", session="member", catalog={})["message"]

    client.call("session.open", id="later", group="g")
    assert {step(client, id, word) for id in ("member", "own", "later") for word in ("rm", "curl")} == {"refuse"}
    client.call("group.close", name="g")
    assert "is not open" in client.error("session.close", session="member")["message"]
    assert client.call("stats")["sessions"] == 1


def test_a_slow_load_holds_up_only_the_requests_that_depend_on_it(serve, tmp_path):
    (tmp_path / "gated.py").write_text(GATED_ACTOR)
    client = serve("--actor", "gated=gated:Gated")
    client.call("session.open", id="other", catalog={})
    client.call("group.set", name="g", catalog={})
    client.call("session.open", id="member", group="g")

    client.send("group.set", name="g", catalog={"local": {"gate": hook(None, actor="gated")}})
    client.send("session.open", id="new", group="g")
    waiting = [client.send("session.evaluate", session=id, event=bash("ls")) for id in ("member", "new")]
    assert step(client, "other", "ls") == "proceed"
    assert not any(map(client.has_reply, waiting))

    (tmp_path / "go").touch()
    assert [client.result(id)["plan"]["step"] for id in waiting] == ["refuse", "refuse"]


def test_a_request_is_aborted_by_its_id_or_with_its_session(serve):
    client = serve()
    client.send("session.open", id="s", catalog=STUCK)
    first, second = (client.send("session.evaluate", session="s", event=bash("ls")) for _ in range(2))
    client.call("session.abort", session="s", request=first)
    assert client.result(first)["plan"]["step"] == "refuse"
    assert client.call("stats")["pending"] == 1

    client.call("session.abort", session="s", request=first)
    client.call("session.close", session="s")
    assert client.result(second)["plan"]["step"] == "refuse"
    client.call("session.open", id="s", catalog={})


def test_a_mistake_is_named_and_harms_no_session(serve, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    client = serve()
    client.call("session.open", id="s", catalog=banning("rm"))
    client.call("group.set", name="acme", catalog={})
    mistakes = [
        ("session.open", {"id": "t", "catalog": {}, "requierd": {}}, -32602, 'did you mean "required"'),
        ("session.open", {"catalog": []}, -32602, "catalog: must be an object, not a list; id: is missing"),
        ("session.open", {"id": "t"}, -32602, "give catalog, config or group"),
        ("session.open", {"id": "t", "config": []}, -32602, "at least one path"),
        ("session.open", {"id": "t", "config": "h.json"}, -32602, "config: must be a list"),
        ("session.open", {"id": "t", "catalog": {}, "config": ["h.json"]}, -32602, "either"),
        ("session.open", {"id": "t", "catalog": {}, "limits": {"shel": False}}, -32602, 'did you mean "shell"'),
        ("session.open", {"id": "t", "group": "acme", "required": {}}, -32602, "group.set"),
        ("session.open", {"id": "t", "config": ["gone.json"]}, 1, "gone.json"),
        ("session.open", {"id": "t", "config": ["pipe"]}, 1, "pipe"),
        ("session.open", {"id": "t", "catalog": {"local": {"a": {}}}}, 1, "catalog: local/a"),
        ("session.open", {"id": "t", "catalog": {}, "env": {"A": 1}}, 2, "env"),
        ("session.open", {"id": "t", "group": "acne"}, 2, 'did you mean "acme"'),
        ("session.open", {"id": "s", "catalog": {}}, 2, "already open"),
        ("session.evaluate", {"session": "t", "event": bash("ls")}, 2, "is not open"),
        ("session.evaluate", {"session": "s", "event": {"event": "tool_call"}}, -32602, "toolName: is missing"),
        ("session.evaluate", {"session": "s", "event": bash("ls"), "canAsk": 1}, -32602, "true or false"),
        ("session.evaluate", {"session": "s", "event": bash("ls"), "context": {"model": 1}}, -32602, "model"),
        ("session.abort", {"session": "s", "request": []}, -32602, "a string or a number"),
        ("session.answer", {"session": "s", "call": result(""), "approved": True}, -32602, "tool_call"),
        ("session.enable", {"session": "s", "enabled": ["local/rn"]}, 1, 'did you mean "local/rm"'),
    ]
    for method, params, code, words in mistakes:
        error = client.error(method, **params)
        assert (error["code"], words in error["message"]) == (code, True), (params, error)
    assert [step(client, "s", command) for command in ("ls", "rm")] == ["proceed", "refuse"]


def test_an_event_past_a_limit_fails_closed(serve):
    client = serve()
    client.call("session.open", id="s", catalog={})
    event = bash("ls") | {"input": {"deep": json.loads("[" * 300 + "]" * 300)}}
    assert "nested more than" in client.call("session.evaluate", session="s", event=event)["plan"]["reason"]


def test_requests_from_a_file_are_all_answered():
    requests = [
        ("session.open", {"id": "s", "catalog": {"local": {"slow": hook("sleep 0.2")}}}),
        ("session.evaluate", {"session": "s", "event": bash("ls")}),
    ]
    lines = [json.dumps({"jsonrpc": "2.0", "id": name, "method": name, "params": given}) for name, given in requests]
    done = hookit("serve", input="\n".join(lines))
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout.splitlines()[1])["result"]["plan"] == {"step": "proceed"}


def test_it_outlives_ctrl_c_but_not_its_host(serve, tmp_path):
    client = serve()
    client.call("session.open", id="s", catalog=STUCK)
    client.send("session.evaluate", session="s", event=bash("ls"))
    command = pid_in(tmp_path / "pid")
    client.process.send_signal(signal.SIGINT)
    assert client.call("stats")["pending"] == 1

    client.process.stdin.close()
    client.process.stdout.close()
    assert (client.process.wait(), client.process.stderr.read()) == (0, "")
    assert not alive(command)


@pytest.mark.slow
def test_sigterm_ends_it_although_the_client_does_not_read(serve):
    client = serve()
    client.send("stats", **{"x" * 100 + str(number): 0 for number in range(5000)})
    assert select.select([client.process.stdout], [], [], 20)[0]
    client.process.terminate()
    assert client.process.wait(20) == 128 + signal.SIGTERM


@pytest.mark.slow
def test_a_client_that_does_not_read_is_slowed_down_and_loses_nothing(serve):
    client = serve()
    client.call("session.open", id="s", catalog={})
    params = {"session": "s", "event": bash("ls")}
    line = json.dumps({"jsonrpc": "2.0", "id": "x" * 300, "method": "session.evaluate", "params": params})
    sent = 0
    while select.select([], [client.process.stdin], [], 2)[1]:  # A line this short is written whole.
        print(line, file=client.process.stdin, flush=True)
        sent += 1
        assert sent < 20_000

    client.process.stdin.close()
    assert [json.loads(reply)["result"]["plan"] for reply in client.process.stdout] == [{"step": "proceed"}] * sent
