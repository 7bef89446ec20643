"""What makes two tool calls the same one, to a person who has allowed the first."""

import hashlib
import json
import os

from hookit_actors._model.events import ToolCall
from hookit_actors._model.jsonvalue import thaw

_COMMAND_KEYS = ("command", "cmd")
# A model words these afresh each time. Beside a command they change nothing of what runs.
_INCIDENTAL_KEYS = ("description", "explanation", "justification", "timeout", "timeout_ms", "yield_time_ms")


def call_digest(call: ToolCall, folder: str) -> str:
    """A digest of the tool, the folder, and the command or input."""
    tool_input = thaw(call.input)
    if any(key in tool_input for key in _COMMAND_KEYS):
        tool_input = {key: value for key, value in tool_input.items() if key not in _INCIDENTAL_KEYS}
    identity = json.dumps([call.tool_name, os.path.normpath(folder), tool_input], sort_keys=True)
    return hashlib.sha256(identity.encode()).hexdigest()
