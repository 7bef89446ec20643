"""After the real Pi has run, `hookit log` tells what happened."""

import json

from tests.hosts.pi.driver import bash
from tests.support import hook, until

BLOCK = hook("false", filter={"command": "blocked"})


def logged(pi, *arguments):
    done = pi.hookit("log", "--json", *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_run_is_in_the_history_once_pi_has_ended(pi):
    hide = hook(None, "tool_result", redact=["(?<=key=)\\S+"])
    pi.hooks(block=BLOCK, hide=hide, last=hook("false", "agent_settled", onFail="log"))
    (pi.project / "config").write_text("key=s3cret\nport=1\n")
    edit = ["edit", {"path": "config", "edits": [{"oldText": "port=1", "newText": "port=2"}]}]
    pi.print([bash("touch blocked key=s3cret")], [edit], [["read", {"path": "config"}]])

    found = [(each["agent"], each["event"], each["toolName"], each["outcome"]) for each in logged(pi, "--all")]
    assert found == [
        ("pi", "tool_call", "bash", "block"),
        ("pi", "tool_result", "edit", "pass"),
        ("pi", "tool_result", "read", "change"),
        ("pi", "agent_settled", None, "log"),
    ]
    shown = pi.hookit("log").stdout
    assert pi.project.name[:30] in shown
    assert "bash: touch blocked key=[redacted]\n          ✗ local/block blocked it" in shown
    assert not any(b"s3cret" in path.read_bytes() for path in pi.agent_dir.glob("hookit-history*"))


def test_a_persons_answers_are_shown_with_their_calls(pi):
    pi.hooks(confirm=hook("false", onFail="ask"))
    rpc = pi.rpc()
    finished = rpc.begin([bash("touch yes"), bash("touch no")])
    rpc.answer(rpc.dialog(1), True)
    rpc.answer(rpc.dialog(2), False)
    finished()
    rpc.quit()
    found = [(each["input"]["command"], each["answer"]["approved"]) for each in logged(pi)]
    assert found == [("touch yes", True), ("touch no", False)]


def test_the_user_is_told_once_that_the_history_cannot_be_written(pi):
    pi.hooks(block=BLOCK, fine=hook())
    (pi.agent_dir / "hookit-history.sqlite").mkdir()
    rpc = pi.rpc()
    rpc.run([bash("touch blocked")], [bash("touch passed")])
    assert len(until(lambda: [each for each in rpc.notices() if "cannot be written" in each])) == 1
    assert (pi.made("blocked"), pi.made("passed")) == (False, True)
