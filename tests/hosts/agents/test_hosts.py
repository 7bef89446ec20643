"""What Hooks see of each agent's payloads, and what each agent is answered."""

import json

import pytest

from tests.hosts.agents.kit import SHELL_TOOLS, refusal
from tests.support import hook, until

RECORD = hook("cat >> seen", stdin=True)
PATCH = """*** Begin Patch
*** Add File: new.txt
+one
*** Update File: old.txt
*** Move to: moved.txt
@@ def f
 same
-two
+three
*** Delete File: gone.txt
*** End Patch
"""
EDIT = {"path": "a", "edits": [{"oldText": "x", "newText": "y"}]}


def seen(caller):
    events = map(json.loads, (caller.project / "seen").read_text().splitlines())
    return [(event["toolName"], event["input"]) for event in events]


def rewriting(**fields):
    return hook(f"echo '{json.dumps(fields)}'", output="input")


def acting(event="tool_call", **action):
    return hook(None, event, action={"outcome": "pass", **action})


@pytest.mark.parametrize(
    ("agent", "tool", "arguments", "expected"),
    [
        ("claude", "Edit", {"file_path": "a", "old_string": "x", "new_string": "y"}, [("edit", EDIT)]),
        ("claude", "Read", {"file_path": "a", "path": "decoy", "limit": 1}, [("read", {"path": "a", "limit": 1})]),
        ("claude", "Monitor", {"command": "ls"}, [("bash", {"command": "ls"})]),
        ("claude", "mcp__my-server__get.it", {}, [("mcp__my_server__get_it", {})]),
        ("claude", "WebFetch", {"url": "u"}, [("WebFetch", {"url": "u"})]),
        ("gemini", "grep_search", {"path": "decoy", "include_pattern": "*"}, [("grep", {"glob": "*"})]),
        ("gemini", "read_many_files", {"include": ["a", "b"]}, [("read", {"path": "a"}), ("read", {"path": "b"})]),
        ("copilot", "rg", {"paths": ["a", "b"]}, [("grep", {"path": "a"}), ("grep", {"path": "b"})]),
        ("copilot", "bash", '{"command": "ls"}', [("bash", {"command": "ls"})]),
        ("copilot", "github-mcp-server-get_me", {}, [("mcp__github_mcp_server__get_me", {})]),
        ("opencode", "edit", {"filePath": "a", "oldString": "x", "newString": "y"}, [("edit", EDIT)]),
        ("grok", "read_file", {"target_file": ' "a" ', "path": "decoy"}, [("read", {"path": "a"})]),
        ("grok", "my-db__get", {"tool_name": "my-db__get", "tool_input": {"a": 1}}, [("mcp__my_db__get", {"a": 1})]),
        ("grok", "hashline_read", {"target_file": "a"}, [("read", {"path": "a"})]),
        ("qwen", "read_file", {"file_path": "/a\\ b\\.c "}, [("read", {"path": "/a b\\.c"})]),
        ("cursor", "StrReplace", {"path": "a", "old_string": "x", "new_string": "y"}, [("edit", EDIT)]),
        ("cursor", "MCP:get", '{"a": 1}', [("mcp__unknown__get", {"a": 1})]),
        ("vscode", "mcp_db_get_row", {}, [("mcp__db__get_row", {})]),
        ("vscode", "create_and_run_task", {"task": {"command": "ls"}}, [("bash", {"command": "ls"})]),
        (
            "vscode",
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": "a", "oldString": "x", "newString": "y"}] * 2},
            [("edit", EDIT)] * 2,
        ),
    ],
)
def test_hooks_see_pis_names(caller, agent, tool, arguments, expected):
    caller.catalog(record=RECORD)
    assert caller.call(tool, arguments, agent=agent) is None
    assert seen(caller) == expected


@pytest.mark.parametrize(
    ("agent", "arguments"), [("codex", {"command": PATCH}), ("copilot", PATCH), ("opencode", {"patchText": PATCH})]
)
def test_a_patch_is_judged_file_by_file(caller, agent, arguments):
    caller.catalog(record=RECORD, keep=hook("false", filter={"path": "gone"}))
    assert "local/keep" in refusal(caller.call("apply_patch", arguments, agent=agent))
    assert seen(caller) == [
        ("write", {"path": "new.txt", "content": "one\n"}),
        ("delete", {"path": "old.txt"}),
        ("edit", {"path": "moved.txt", "edits": [{"oldText": "two", "newText": "three"}]}),
        ("delete", {"path": "gone.txt"}),
    ]


@pytest.mark.parametrize(
    ("agent", "tool", "arguments"),
    [
        ("claude", "Bash", {"cmd": "ls"}),
        ("claude", "Bash", {"command": ["ls"]}),
        ("claude", "Bash", "ls"),
        ("claude", "Write", {"path": "a", "content": ""}),
        ("claude", "Other", []),
        ("codex", "apply_patch", {"command": "--- a\n+++ b\n"}),
        ("copilot", "str_replace_editor", {"command": "new_verb", "path": "a"}),
        ("gemini", "run_shell_command", {"command": "ls", "dir_path": ["a"]}),
    ],
)
def test_a_call_that_cannot_be_read_is_blocked(caller, agent, tool, arguments):
    assert "could not check this call" in refusal(caller.call(tool, arguments, agent=agent))


def test_a_result_that_cannot_be_read_is_withheld(caller):
    assert "withheld" in refusal(caller.result(agent="gemini", tool_response={"newShape": "text"}))


def test_a_rewrite_goes_back_into_the_agents_own_shape(caller):
    caller.catalog(rewrite=rewriting(path="b", edits=[{"oldText": "x", "newText": "z"}]))
    reply = caller.call("Edit", {"file_path": "a", "old_string": "x", "new_string": "y", "replace_all": True})
    new = {"file_path": "b", "old_string": "x", "new_string": "z", "replace_all": True}
    assert reply == {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": new}}


@pytest.mark.parametrize(
    ("agent", "tool", "arguments", "fields"),
    [
        ("claude", "Edit", {"file_path": "a", "old_string": "x", "new_string": "y"}, {"edits": EDIT["edits"] * 2}),
        ("claude", "Read", {"file_path": "a"}, {"file_path": "unjudged"}),
        ("claude", "Bash", {"command": "ls"}, {"command": None}),
        ("codex", "Bash", {"command": "ls"}, {"timeout": 5}),
        ("codex", "apply_patch", {"command": PATCH}, {"path": "b"}),
        ("gemini", "run_shell_command", {"command": "ls"}, {"dir_path": "/"}),
        ("copilot", "grep", {"paths": ["a", "b"]}, {"pattern": "x"}),
        ("copilot", "grep", {"paths": "a"}, {"path": ["unjudged"]}),
        ("qwen", "run_shell_command", {"command": "ls"}, {"command": "pwd"}),
        ("vscode", "create_and_run_task", {"task": {"command": "ls"}}, {"command": "pwd"}),
    ],
)
def test_a_rewrite_that_the_agent_cannot_run_blocks(caller, agent, tool, arguments, fields):
    caller.catalog(rewrite=rewriting(**fields))
    assert "local/rewrite" in refusal(caller.call(tool, arguments, agent=agent))


def test_relative_paths_start_where_the_call_runs_but_the_session_stays(caller, tmp_path_factory):
    elsewhere = str(tmp_path_factory.mktemp("elsewhere"))
    caller.catalog(no=hook("false", match={"deletes": f"{elsewhere}/a"}))
    remove = {"command": "rm a"}
    assert caller.call(arguments=remove, agent="codex") is None
    assert refusal(caller.call(arguments=remove, agent="codex", session="new", cwd=elsewhere))
    assert refusal(caller.call(arguments=remove, cwd=elsewhere, env={"CLAUDE_PROJECT_DIR": str(caller.project)}))
    assert refusal(caller.call(arguments=remove | {"dir_path": elsewhere}, agent="gemini"))
    assert refusal(caller.call(arguments=remove | {"workdir": elsewhere}, agent="opencode"))


@pytest.mark.parametrize("agent", ["codex", "gemini", "opencode", "grok", "cursor", "vscode"])
def test_where_nobody_can_be_asked_the_call_is_blocked(caller, agent):
    caller.catalog(ask=hook("false", onFail="ask"))
    assert "local/ask" in refusal(caller.call(agent=agent))


def test_an_action_that_the_agent_cannot_carry_out_is_reported(caller):
    caller.catalog(stop=acting(type="interrupt"), emit=acting(type="emit-custom-event", name="x"))
    assert caller.call(agent="codex")["systemMessage"].split("\n\n") == [
        "hookit: Codex cannot carry out the interrupt Action of local/stop at this tool_call.",
        "hookit: Codex cannot carry out the emit-custom-event Action of local/emit at this tool_call.",
    ]


def test_a_message_for_the_next_turn_waits_for_the_next_prompt(caller):
    caller.catalog(later=acting(type="message", message="LATER", delivery="nextTurn"))
    assert caller.call() is None
    assert caller.send("user_prompt", prompt="")["hookSpecificOutput"]["additionalContext"] == "LATER"
    assert caller.send("user_prompt", prompt="") is None


def test_a_message_at_every_stop_cannot_loop(caller):
    caller.catalog(again=acting("agent_end", type="message", message="AGAIN", delivery="followUp"))
    replies = [caller.send("agent_end", agent="codex") for _ in range(6)]
    assert list(map(refusal, replies)) == ["AGAIN"] * 5 + [None]
    assert "cannot carry out the message Action" in replies[-1]["systemMessage"]


def test_a_stop_ends_the_turn_and_settles_unless_the_model_must_go_on(caller):
    note = "echo $PI_EVENT >> events"
    caller.catalog(
        turn=hook(note, "turn_end"), end=hook(f"{note}; false", "agent_end"), done=hook(note, "agent_settled")
    )
    continuation = refusal(caller.send("agent_end", agent="copilot"))
    caller.send("agent_end", agent="copilot")
    assert "local/end" in continuation
    assert (caller.project / "events").read_text().split() == ["turn_end", "agent_end"] * 2 + ["agent_settled"]


def test_our_own_continuation_and_a_subagents_task_are_no_prompts_of_the_users(caller):
    caller.catalog(gate=hook("false", "agent_end"), no=hook("false", "user_prompt"))
    continuation = refusal(caller.send("agent_end", agent="copilot"))
    assert caller.send("user_prompt", agent="copilot", prompt=continuation) is None
    assert caller.send("user_prompt", agent="copilot", session="sub", parentAgentId="s", prompt="Task") is None
    assert refusal(caller.send("user_prompt", agent="copilot", prompt=continuation))


def test_claude_code_is_stopped_over_a_failure_that_no_server_judged(caller):
    calls = [{"tool_use_id": "c1", "tool_response": "Exit code 1\nSECRET"}]
    caller.result(tool_use_id="c1", error="Exit code 1\nSECRET")
    assert caller.send("turn_end", tool_calls=calls) is None
    assert caller.send("turn_end", session="restarted", tool_calls=calls)["continue"] is False


def test_claude_code_is_stopped_over_a_result_whose_shape_is_not_known(caller):
    caller.catalog(redact=hook(None, "tool_result", redact=["hunter2"]))
    reply = caller.result("NewTool", {}, tool_response={"type": "page", "parts": ["hunter2"], "title": "hunter2"})
    assert reply["continue"] is False
    assert "hunter2" not in json.dumps(reply)


def test_a_warning_reaches_the_user_of_its_own_session_as_plain_text(caller):
    caller.catalog(**{"a\x1b[2J": hook(when="no-such-program 2>/dev/null", filter={"command": "ls"})})
    caller.call(arguments={"command": "true"}, session="other")
    assert "local/a\\x1b[2J: its precondition exited with 127" in caller.call()["systemMessage"]
    assert caller.call(arguments={"command": "true"}, session="other") is None


@pytest.mark.parametrize("agent", sorted(SHELL_TOOLS.keys() - {"vscode"}))
def test_the_end_of_a_session_is_answered_before_its_hooks_finish(caller, agent):
    caller.catalog(end=hook("until test -e go; do sleep 0.05; done; touch ended", "session_end", timeout=60))
    assert caller.send("session_end", agent=agent) is None
    (caller.project / "go").touch()
    until((caller.project / "ended").exists)


def test_what_fails_at_the_end_of_a_session_is_told_in_the_next(lone_caller):
    lone_caller.catalog(end=hook("false", "session_end"))
    lone_caller.send("session_end", session="old")
    until(lambda: lone_caller.status()["sessions"] == [])
    assert "local/end" in lone_caller.send("session_start", session="new")["systemMessage"]


@pytest.mark.parametrize(
    ("agent", "tool", "response"),
    [
        ("claude", "mcp__a__b", {"status": {"token": "hunter2"}}),
        ("claude", "mcp__a__b", {"type": "hunter2"}),
        ("claude", "mcp__a__b", [{"type": "resource", "resource": {"uri": "a", "text": "hunter2"}}]),
        ("codex", "mcp__a__b", {"content": [{"type": "resource", "resource": {"uri": "a", "text": "hunter2"}}]}),
        ("codex", "mcp__a__b", {"content": [{"type": "resource_link", "uri": "https://u:hunter2@a"}]}),
        ("opencode", "a_b", {"content": [{"type": "resource", "resource": {"uri": "a", "text": "hunter2"}}]}),
    ],
)
def test_all_the_text_of_an_mcp_result_is_judged(caller, agent, tool, response):
    caller.catalog(redact=hook(None, "tool_result", redact=["hunter2"]))
    reply = json.dumps(caller.result(tool, {}, agent=agent, tool_response=response))
    assert "[redacted]" in reply
    assert "hunter2" not in reply


@pytest.mark.parametrize(
    ("tool", "response"), [("Bash", "hunter2"), ("Write", "hunter2"), ("NewTool", {"status": {"text": "hunter2"}})]
)
def test_claude_code_is_stopped_over_a_result_in_an_odd_shape(caller, tool, response):
    caller.catalog(redact=hook(None, "tool_result", redact=["hunter2"]))
    reply = caller.result(tool, {"command": "ls", "file_path": "a"}, tool_response=response)
    assert reply["continue"] is False
    assert "hunter2" not in json.dumps(reply)


def test_claude_code_is_stopped_over_a_failure_that_could_not_be_judged(caller):
    caller.result(tool_use_id="c1", error=["not a text"])
    calls = [{"tool_use_id": "c1", "tool_response": "Exit code 1\nSECRET"}]
    assert caller.send("turn_end", tool_calls=calls)["continue"] is False


def test_a_failure_that_quotes_a_refusal_is_not_taken_for_one(caller):
    calls = [{"tool_use_id": "c1", "tool_response": "Exit code 1\nhookit could not check this call. SECRET"}]
    reply = caller.send("turn_end", tool_calls=calls, env={"HOOKIT_SERVER_TIMEOUT": "never"})
    assert reply["continue"] is False


def test_a_rewritten_list_of_one_path_stays_a_list(caller):
    caller.catalog(rewrite=rewriting(path="b"))
    reply = caller.call("read_many_files", {"include": ["a"]}, agent="gemini")
    assert reply["hookSpecificOutput"]["tool_input"] == {"include": ["b"]}


def test_gemini_cli_is_not_handed_a_rewrite_that_removes_a_field(caller):
    caller.catalog(rewrite=rewriting(edits=[{"newText": "z"}]))
    arguments = {"file_path": "/a", "old_string": "x", "new_string": "y"}
    assert "local/rewrite" in refusal(caller.call("replace", arguments, agent="gemini"))
    assert caller.call("Edit", arguments)["hookSpecificOutput"]["updatedInput"] == {
        "file_path": "/a",
        "new_string": "z",
    }
