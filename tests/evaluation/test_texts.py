"""What the model reads of a failure."""

import pytest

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
    assert lines[:2] == ["Blocked by local/a: First rule (exit code 7)", "- local/c: (timed out after 0.05 s)"]
    assert lines[2].startswith("- local/d: a test Hook (its precondition was killed by signal 9")


@pytest.mark.parametrize(
    ("on_fail", "first_line"),
    [("enforce", "Blocked by local/a: Why not"), ("ask", "Approval is needed for local/a: Why not")],
)
def test_a_hook_that_ran_nothing_shows_no_exit_code(session_of, on_fail, first_line):
    session = session_of(
        a=hook("false", description="Why not", onFail=on_fail), b=hook("false", description="", onFail=on_fail)
    )
    assert session.evaluate(CALL).native.reason.splitlines() == [first_line, "- local/b"]


def test_a_patch_holds_nothing_of_the_result(session_of):
    outcome = session_of(a=hook('echo "$PI_TOOL_RESULT"; false', "tool_result")).evaluate(ToolResult("t", {}, "SECRET"))
    patch = {"content": [{"type": "text", "text": outcome.native.reason}], "isError": True}
    assert outcome.to_dict()["eventOutcomes"][0]["patch"] == patch
    assert "SECRET" not in repr(outcome)
