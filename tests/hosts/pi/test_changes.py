"""Hooks that ask, warn, add context, rewrite and redact."""

import json
import sys

import pytest

from tests.hosts.pi.driver import bash, codemode, json_lines, said
from tests.support import hook, until

HIDE = hook(None, "tool_result", redact=["s3cret"])

# Stands in for Python, and gives the engine process an audit log.
AUDITING_PYTHON = """#!{python}
import runpy
from hookit_actors import Engine, stock

init = Engine.__init__
audit = lambda: stock.AuditLog({log!r})
Engine.__init__ = lambda self, observers=(), **rest: init(self, observers=[*observers, audit], **rest)
runpy.run_module("hookit_actors.hosts.pi", run_name="__main__")
"""


def asks(word, **more):
    return hook("false", filter={"command": word}, onFail="ask", description="A person decides", **more)


def rewrites(word, **input):
    return hook(f"echo '{json.dumps(input)}'", filter={"command": word}, output="input")


def rows(pi):
    return [row for wave in pi.stored("hookit-execution") for segment in wave["segments"] for row in segment["rows"]]


def test_the_user_is_asked_unless_another_hook_blocks(pi):
    pi.hooks(confirm=asks("touch"), never=hook("false", filter={"command": "never"}))
    rpc = pi.rpc()
    finished = rpc.begin([bash("touch yes"), bash("touch never"), bash("touch no")])
    first = rpc.dialog(1)
    assert "local/confirm: A person decides" in first["title"]
    assert first["message"] == "tool_call bash\n  command: touch yes"
    rpc.answer(first, True)
    assert "touch no" in rpc.dialog(2)["message"]
    rpc.answer(rpc.dialog(2), False)
    finished()

    assert [pi.made(name) for name in ("yes", "never", "no")] == [True, False, False]
    assert "The user was asked, and did not allow it" in pi.results()[2]
    (wave,) = pi.stored("hookit-execution")
    assert [segment.get("approved") for segment in wave["segments"]] == [True, None, False]


@pytest.mark.usefixtures("tmux")
def test_in_a_terminal_answers_are_recorded_and_reports_show_what_hooks_did(pi):
    python, log = pi.home / "python", pi.home / "audit.jsonl"
    python.write_text(AUDITING_PYTHON.format(python=sys.executable, log=str(log)))
    python.chmod(0o755)
    pi.launch_with(sys.executable, str(python))
    pi.env["USER"] = "tester"
    lint = hook("false", "tool_result", filter={"toolName": "edit"}, onFail="warn")
    pi.hooks(swap=rewrites("old", command="touch new"), confirm=asks("touch"), lint=lint, hide=HIDE)
    (pi.project / "secret").write_text("key=s3cret\nport=1\n")
    edit = ["edit", {"path": "secret", "edits": [{"oldText": "port=1", "newText": "port=2"}]}]
    pi.script([bash("touch old", "a"), bash("touch no", "b"), edit])
    terminal = pi.terminal(size=(120, 90))
    terminal.wait("hooks: 4 of 4 enabled")
    terminal.submit("go")
    terminal.wait("A person decides", "command: touch new")
    terminal.choose("Yes")
    terminal.wait("command: touch no")
    terminal.choose("No")
    terminal.wait("1 made a change · 1 allowed by the user · 1 not enforced · 1 failed", "All done.")
    terminal.press("C-o")
    terminal.wait("✎ local/swap", "? local/confirm", "(call 2) · declined by the user", "! local/lint")

    assert [pi.made(name) for name in ("old", "new", "no")] == [False, True, False]
    until(lambda: json_lines(log)[-1]["event"] == "agent_settled")
    answers = [entry for entry in json_lines(log) if entry["event"] == "answer"]
    assert [(each["toolCallId"], each["approved"], each["by"]) for each in answers] == [
        ("a", True, "tester"),
        ("b", False, "tester"),
    ]


def test_a_claude_code_hook_refuses_and_asks(pi):
    asks = """echo '{"hookSpecificOutput": {"permissionDecision": "ask"}}'"""
    script = f"""! grep -q '"command":"touch never' || {{ echo NOT-THAT >&2; exit 2; }}; {asks}"""
    pi.hooks(theirs=hook(script, protocol="claude"))
    rpc = pi.rpc()
    finished = rpc.begin([bash("touch never"), bash("touch yes")])
    rpc.answer(rpc.dialog(), True)
    finished()
    assert [pi.made(name) for name in ("never", "yes")] == [False, True]
    assert "NOT-THAT" in pi.results()[0]


def test_a_call_is_blocked_where_nobody_can_be_asked(pi):
    pi.hooks(confirm=asks("touch"))
    pi.print([bash("touch ran")])
    assert not pi.made("ran")
    assert "local/confirm" in pi.results()[0]


def test_an_abort_takes_the_question_down(pi):
    pi.hooks(confirm=asks("touch"))
    rpc = pi.rpc()
    finished = rpc.begin([bash("touch ran")])
    dialog = rpc.dialog()
    rpc.call("abort")
    finished()
    rpc.answer(dialog, True)
    rpc.run()
    assert not pi.made("ran")
    assert "approved" not in json.dumps(pi.stored("hookit-execution"))


def test_a_warning_reaches_both_and_a_logged_failure_neither(pi):
    pi.hooks(
        lint=hook("echo line 3; false", "tool_result", onFail="warn", showOutput=True),
        trial=hook("false", onFail="log"),
    )
    rpc = pi.rpc()
    rpc.run([bash("echo ran")])
    assert pi.results() == ["ran\n"]
    (warning,) = rpc.seen(method="notify")
    assert (warning["notifyType"], "line 3" in warning["message"]) == ("warning", True)
    assert len(pi.shown()) == 2
    assert "line 3" in said(pi.shown()[1])[-1]
    assert "local/trial" not in json.dumps(pi.shown())
    assert [(row["hookRef"], row["enforced"]) for row in rows(pi)] == [("local/trial", False), ("local/lint", False)]


def test_context_follows_the_results_of_its_turn(pi):
    pi.hooks(
        before=hook('echo "before $PI_TOOL_CALL_ID"', output="context"),
        after=hook('echo "after $PI_TOOL_CALL_ID"', "tool_result", output="context"),
        guard=hook("false", filter={"command": "forbidden"}),
    )
    pi.print([bash("forbidden", "a"), bash("true", "b")])
    _, request = pi.shown()
    assert [message["role"] for message in request[-5:]] == ["toolResult"] * 2 + ["user"] * 3
    assert said(request) == ["go", "before a", "before b", "after b"]


def test_the_rewritten_call_is_what_is_judged_asked_about_and_run(pi):
    pi.hooks(
        swap=rewrites("old", command="touch new"),
        sneak=rewrites("sneak", command="touch forbidden"),
        risky=rewrites("risky", command="touch asked"),
        guard=hook("false", filter={"command": "forbidden"}),
        confirm=asks("asked"),
        log=hook('echo "$PI_TOOL_INPUT" >>ran', "tool_result"),
    )
    rpc = pi.rpc()
    finished = rpc.begin([bash("touch old")], [bash("touch sneak")], [bash("touch risky")])
    assert rpc.dialog()["message"].endswith("command: touch asked")
    rpc.answer(rpc.dialog(), True)
    finished()

    assert sorted(path.name for path in pi.project.iterdir()) == ["asked", "new", "ran"]
    assert (pi.project / "ran").read_text() == '{"command":"touch new"}\n{"command":"touch asked"}\n'
    assert rpc.notices()[0].endswith("command: touch new")
    assert (rows(pi)[0]["hookRef"], rows(pi)[0]["changed"]) == ("local/swap", True)


def test_a_changed_result_leaves_no_raw_copy(pi):
    pi.hooks(hide=HIDE, shout=hook("printf LOUD", "tool_result", filter={"command": "quiet"}, output="result"))
    (pi.project / "key").write_text("key=s3cret\n" * 5000)  # Long enough for Pi to keep a part in `details`.
    calls = [bash("head -1 key; false"), bash("cat key"), ["read", {"path": "key"}], ["odd", {"kind": "details"}]]
    done = pi.print([*calls, bash("echo quiet")])

    failed, long, read, odd, changed = pi.results()
    assert failed.startswith("key=[redacted]\n")
    assert "key=[redacted]\n" * 100 in long
    assert "key=[redacted]\n" * 100 in read
    assert (odd, changed) == ("[redacted]", "LOUD")
    assert [message["isError"] for message in pi.shown()[-1] if message["role"] == "toolResult"] == [True] + [False] * 4
    assert "s3cret" not in json.dumps([pi.transcript(), pi.shown(), done.stdout])
    assert done.stderr == ""


@pytest.mark.parametrize("only", [{}, {"filter": {"toolName": "^read$"}}])
def test_an_edits_diff_is_dropped_if_it_shows_a_secret(pi, only):
    pi.hooks(hide=HIDE | only)
    (pi.project / "plain").write_text("nearby line\nport=1\n")
    (pi.project / "secret").write_text("key=s3cret\nport=1\n")
    edits = [{"oldText": "port=1", "newText": "port=2"}]
    pi.print(*([["edit", {"path": path, "edits": edits}]] for path in ("plain", "secret")))

    assert (pi.project / "secret").read_text() == "key=s3cret\nport=2\n"
    assert "Successfully replaced" in pi.results()[1]
    transcript = pi.transcript_file().read_text()
    assert "nearby line" in transcript
    assert "s3cret" not in transcript


def test_a_script_gets_the_redacted_result(pi):
    pi.settings(defaultTools=["+codemode"])
    pi.hooks(hide=HIDE | {"filter": {"toolName": "bash|odd"}})
    (pi.project / "long").write_text("key=s3cret\n" + "filler\n" * 5000)
    shell = "const { output, exit_code } = await tools.bash({ command: 'cat long; exit 3' });"
    shell += "return [output.slice(0, 14), output.slice(-7), exit_code]"
    pi.print([codemode(shell)], [codemode("return await tools.odd({ kind: 'structured' })")])

    assert '["key=[redacted]","filler\\n",3]' in pi.results()[0]
    assert "first line\n[redacted]" in pi.results()[1]
    assert "s3cret" not in pi.transcript_file().read_text()
