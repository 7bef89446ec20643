"""What the model reads of a failure."""

from hookit_actors import ToolResult
from tests.support import CALL, hook


def test_a_failure_tells_the_model_what_and_why(session_of):
    session = session_of(
        a=hook("exit 7", description="First rule"),
        b=hook(),
        c=hook("sleep 60", description="", timeout=0.05),
        d=hook(when="kill -9 $$"),
    )
    lines = session.evaluate(CALL).native.reason.splitlines()
    assert lines[1:3] == ["- local/a: First rule (exit code 7)", "- local/c: (timed out after 0.05 s)"]
    assert lines[3].startswith("- local/d: a test Hook (its precondition was killed by signal 9")


def test_a_patch_holds_nothing_of_the_result(session_of):
    outcome = session_of(a=hook('echo "$PI_TOOL_RESULT"; false', "tool_result")).evaluate(ToolResult("t", {}, "SECRET"))
    patch = {"content": [{"type": "text", "text": outcome.native.reason}], "isError": True}
    assert outcome.to_dict()["eventOutcomes"][0]["patch"] == patch
    assert "SECRET" not in repr(outcome)
