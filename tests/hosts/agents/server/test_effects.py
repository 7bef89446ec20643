import pytest

from tests.hosts.agents.kit import refusal
from tests.hosts.core.late_messages import LATE_MESSAGES
from tests.support import hook


@pytest.mark.parametrize(("event", "fields", "starts_turn"), LATE_MESSAGES)
def test_a_late_message_starts_a_turn_as_in_every_host(caller, event, fields, starts_turn):
    caller.catalog(note=hook(event=event, action={"type": "message", "outcome": "pass", "message": "NOTE", **fields}))
    at_stop = caller.send("agent_end", agent="codex")
    at_prompt = caller.send("user_prompt", agent="codex", prompt="Go on.")
    if starts_turn:
        assert (refusal(at_stop), at_prompt) == ("NOTE", None)
    else:
        assert (at_stop, at_prompt["hookSpecificOutput"]["additionalContext"]) == (None, "NOTE")
