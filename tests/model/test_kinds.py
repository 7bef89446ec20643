"""What differs between Events."""

import json

import pytest

from hookit_actors import (
    CatalogError,
    Event,
    EventError,
    SessionBeforeCompact,
    SessionStart,
    ToolCall,
    UserPrompt,
)
from tests.changing import contexts, redacts
from tests.support import catalog, effects, hook


class TestEvents:
    @pytest.mark.parametrize(
        ("fields", "fails_as", "shown"),
        [
            ({"event": "session_start", "reason": "compact"}, "report", ["present"]),
            ({"event": "user_prompt", "prompt": "hello"}, "block", []),
            ({"event": "session_before_compact", "reason": "auto"}, "cancel", []),
            ({"event": "session_end"}, "report", ["present"]),
            ({"event": "agent_waiting", "reason": "permission"}, "report", ["present"]),
        ],
    )
    def test_a_filter_and_a_command_see_every_field(self, judge, tmp_path, fields, fails_as, shown):
        entry = hook('echo "$PI_EVENT_PAYLOAD" > payload; exit 1', fields["event"], filter=fields)
        outcome = judge(Event.from_dict(fields), a=entry)
        assert (outcome.native.outcome, effects(outcome)) == (fails_as, shown)
        assert json.loads((tmp_path / "payload").read_text()) == fields

    def test_the_reason_for_blocking_a_prompt_does_not_hold_it(self, judge):
        assert "key12" not in judge(UserPrompt("key12"), a=hook("false", "user_prompt")).native.reason

    @pytest.mark.parametrize("kind", [SessionStart, SessionBeforeCompact])
    def test_an_unknown_reason_is_refused(self, kind):
        with pytest.raises(EventError, match="reason"):
            kind("later")

    def test_relative_paths_start_at_the_contexts_cwd(self, judge, tmp_path):
        entry = hook('echo "$@" "$PWD"', match={"reads": "*.txt"}, output="context")
        outcome = judge(ToolCall("read", {"path": "a.txt"}), context={"cwd": str(tmp_path / "sub")}, a=entry)
        assert contexts(outcome) == [f"{tmp_path}/sub/a.txt {tmp_path}"]


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (hook(onFail="wran"), 'did you mean "warn"'),
        (hook(onFail="ask", action={"type": "interrupt", "outcome": "block"}), "takes no action"),
        (hook(event="user_prompt", onFail="ask"), "for tool_call Hooks only"),
        (hook(output="input", onFail="enforce"), "onFail: a Hook that changes"),
        (hook(event="tool_result", output="result", onFail="warn"), "onFail: a Hook that changes"),
        (redacts("a", onFail="log"), "onFail: a Hook that changes"),
        (hook(event="agent_end", output="context"), "tool_call, tool_result, session_start, user_prompt"),
        (hook(event="tool_result", output="input"), "for Hooks of tool_call"),
        (hook(None, output="context", action={"type": "interrupt", "outcome": "pass"}), "there is neither"),
        (hook(None, redact=["a"]), "for tool_result Hooks only"),
        (redacts("a", actor="budget"), 'cannot also have "actor"'),
        (redacts("a", output="result"), 'cannot also have "output"'),
        (hook(":", "tool_result", redact=["a"]), 'cannot also have "shell"'),
        (redacts("("), "not a JavaScript regular expression"),
        (redacts(), "redact"),
        (hook(None, "tool_result", redact="a"), "redact"),
    ],
)
def test_catalog_errors(entry, words):
    with pytest.raises(CatalogError) as raised:
        catalog(a=entry)
    assert words in str(raised.value)
