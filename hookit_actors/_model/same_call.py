"""What makes two tool calls the same one, to a person who has allowed the first."""

import hashlib
import json
import os

from hookit_actors._model.events import ToolCall
from hookit_actors._model.jsonvalue import thaw

_SUBJECT_KEYS = ("command", "cmd", "edits")
# A model words these afresh each time. Beside a command or an edit they change nothing of what it does.
_INCIDENTAL_KEYS = (
    "description",
    "explanation",
    "instruction",
    "justification",
    "timeout",
    "timeout_ms",
    "initial_wait",
    "yield_time_ms",
)


def call_digest(call: ToolCall, folder: str) -> str:
    """A digest of the tool, the folder, and the command or input."""
    tool_input = thaw(call.input)
    if any(key in tool_input for key in _SUBJECT_KEYS):
        tool_input = {key: value for key, value in tool_input.items() if key not in _INCIDENTAL_KEYS}
    identity = json.dumps([call.tool_name, os.path.normpath(folder), tool_input], sort_keys=True)
    return hashlib.sha256(identity.encode()).hexdigest()
