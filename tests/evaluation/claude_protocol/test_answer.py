"""What the answers of a Hook with `"protocol": "claude"` come to."""

import json
import shlex

import pytest

from hookit_actors import AgentEnd, Catalog, CatalogError, SessionStart, ToolCall, ToolResult, UserPrompt
from tests.support import CALL, ROOT, catalog, codes, effects, hook, hookit, write_catalog

EDIT = ToolCall("edit", {"path": "a", "edits": [{"oldText": "1", "newText": "2"}]})


def prints(**reply):
    return f"printf %s {shlex.quote(json.dumps(reply))}"


def specific(**members):
    return prints(hookSpecificOutput={"hookEventName": "PreToolUse", **members})


@pytest.fixture
def judge(engine, tmp_path):
    def judge(shell, event=CALL, others=None, **fields):
        entries = catalog(a=hook(shell, event.name, protocol="claude", **fields), **(others or {}))
        return engine.session(entries, cwd=tmp_path).evaluate(event)

    return judge


@pytest.mark.parametrize(
    "shell",
    [
        "echo noise; echo WHY >&2; exit 2",
        "echo WHY; exit 2",
        prints(decision="block", reason="WHY") + "; exit 2",
        specific(permissionDecision="allow") + "; echo WHY >&2; exit 2",
        specific(permissionDecision="deny", permissionDecisionReason="WHY"),
        "echo noise >&2; printf '\\357\\273\\277'; " + prints(decision="block", reason="WHY"),
        prints(decision="block", reason="WHY", hookSpecificOutput={"permissionDecision": "allow"}),
        prints(**{"continue": False, "stopReason": "WHY"}),
    ],
)
def test_a_refusal_has_its_reason(judge, shell):
    outcome = judge(shell)
    plan = outcome.plan(can_ask=True)
    assert (plan.step, codes(outcome)) == ("refuse", [2])
    assert plan.reason.split("\n")[1:] == ["WHY"]


@pytest.mark.parametrize(
    "shell", ["exit 0", "echo fine", "cat", prints(), prints(decision="approve"), specific(permissionDecision="allow")]
)
def test_a_pass_has_no_effect(judge, shell):
    outcome = judge(shell)
    assert (outcome.passed, outcome.effects) == (True, ())


@pytest.mark.parametrize(
    ("shell", "words"),
    [
        ("echo Traceback >&2; exit 1", "exit code 1"),
        ("no-such-program", "not found"),
        ("echo '{\"decision\": '", "not a JSON object"),
        ("echo checked; " + prints(**{"continue": False}), "not a JSON object"),
        ("echo checking; " + specific(permissionDecision="deny"), "not a JSON object"),
        (specific(permissionDecision="Deny"), '"Deny"'),
        (prints(hookSpecificOutput="deny"), "not an object"),
        (specific(updatedInput={"command": "pwd"}), 'lacks "output": "input"'),
    ],
)
def test_what_is_no_answer_fails_closed(judge, shell, words):
    outcome = judge(shell, onFail="ask")
    assert (outcome.plan(can_ask=True).step, codes(outcome)) == ("refuse", ["error"])
    assert words in outcome.native.reason


def test_a_question(judge):
    asks = specific(permissionDecision="ask", permissionDecisionReason="WHY")
    outcome = judge(asks)
    assert [outcome.plan(can_ask=can_ask).step for can_ask in (True, False)] == ["ask", "refuse"]
    assert "WHY" in outcome.native.reason
    assert judge(asks, others={"no": hook("false")}).plan(can_ask=True).step == "refuse"
    assert judge(asks, UserPrompt("hello")).plan(can_ask=True).step == "refuse"
    assert judge(asks, onFail="log").passed


def test_context(judge):
    assert judge(specific(additionalContext="NOTE")).plan().context == ("NOTE",)
    assert judge("echo NOTE", SessionStart("new")).plan().context == ("NOTE",)
    assert judge("echo NOTE; echo noise >&2", UserPrompt("hello")).plan().context == ("NOTE",)
    assert judge("echo NOTE", ToolResult("bash", {}, "")).plan().context == ()
    assert [effect.message for effect in judge(prints(systemMessage="LOOK")).effects] == ["LOOK"]


def test_its_texts_are_redacted(judge):
    hide = {"hide": hook(None, "tool_result", redact=["key-\\d+"])}
    assert "key-1" not in judge(prints(decision="block", reason="key-1"), others=hide).native.reason
    assert judge(specific(additionalContext="key-1"), others=hide).plan().context == ("[redacted]",)


def test_a_new_input_is_judged_and_run(judge):
    swaps = specific(permissionDecision="allow", updatedInput={"command": "pwd"}, additionalContext="NOTE")
    plan = judge(swaps, output="input").plan(can_rewrite=True)
    assert (plan.step, plan.input, plan.context) == ("proceed", {"command": "pwd"}, ("NOTE",))
    guard = {"no": hook("false", filter={"command": "pwd"})}
    assert judge(swaps, others=guard, output="input").plan(can_rewrite=True).step == "refuse"
    asks = specific(permissionDecision="ask", updatedInput={"command": "pwd"})
    plan = judge(asks, output="input").plan(can_ask=True, can_rewrite=True)
    assert (plan.step, plan.input) == ("ask", {"command": "pwd"})


def test_a_new_edit_gets_the_names_that_hooks_know(judge, tmp_path):
    same = {"file_path": str(tmp_path / "a"), "old_string": "1", "new_string": "2"}
    assert judge(specific(updatedInput=same), EDIT, output="input").passed
    changes = specific(updatedInput=same | {"file_path": "/b", "new_string": "3"})
    changed = judge(changes, EDIT, output="input").native.input
    assert changed == {"path": "/b", "edits": ({"oldText": "1", "newText": "3"},)}
    twice = ToolCall("edit", {"path": "a", "edits": EDIT.input["edits"] * 2})
    assert codes(judge(changes, twice, output="input")) == ["error"]


def test_a_new_result(judge):
    result = ToolResult("bash", {"command": "env"}, "KEY=1")
    cleans = specific(updatedToolOutput={"stdout": "KEY=*", "stderr": ""})
    assert judge(cleans, result, output="result").plan().result.content[0]["text"] == "KEY=*"
    assert judge(cleans, result).plan().step == "refuse"


def test_at_a_stop(judge):
    assert effects(judge(prints(decision="block", reason="WHY"), AgentEnd())) == ["request-corrective-turn"]
    assert judge(prints(**{"continue": False, "decision": "block"}), AgentEnd()).passed


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (hook(protocol="codex"), "protocol"),
        (hook(None, protocol="claude", then="block", match={"runs": "x"}), "there is no shell"),
        (hook(event="hook_result", protocol="claude"), "has no hook_result Event"),
        (hook(protocol="claude", stdin=False), "stdin: is always true"),
    ],
)
def test_catalog_errors(entry, words):
    with pytest.raises(CatalogError, match=words):
        catalog(a=entry)


def test_an_unapproved_file_runs_no_such_command(engine, tmp_path):
    entries = {"runs": hook("touch ran; exit 2", protocol="claude"), "refuses": hook("false")}
    write_catalog(tmp_path / ".pi/hookit.json", **entries)
    outcome = engine.session(Catalog.discover(tmp_path), cwd=tmp_path).evaluate(CALL)
    assert "local/runs" not in [result.hook_ref for result in outcome.results]
    assert not (tmp_path / "ran").exists()


def test_the_sample_of_the_format(tmp_path):
    files = [ROOT / "tests/formats" / name for name in ("hookit-protocol.json", "cases-protocol.jsonl")]
    done = hookit("test", "--json", "--config", *files, cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["passed"]) == (0, 3)
