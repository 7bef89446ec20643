"""Which Event each of Pi's own events stands for."""

from collections.abc import Container, Mapping
from typing import Any

from hookit_actors import Event

_EVENT_NAMES = {
    "tool_call": "tool_call",
    "tool_result": "tool_result",
    "turn_end": "turn_end",
    "agent_end": "agent_end",
    "agent_settled": "agent_settled",
    "session_before_switch": "session_before_switch",
    "session_before_fork": "session_before_fork",
    "session_before_compact": "session_before_compact",
    "input": "user_prompt",
    "session_start": "session_start",
    "session_compact": "session_start",
    "session_shutdown": "session_end",
    "ui_prompt_start": "agent_waiting",
}
# The fields that an Execution Report keeps. None of them holds anything of the conversation.
_LABELS = ("toolName", "toolCallId", "turnIndex", "reason", "position")


def read_event(sent: Mapping[str, Any]) -> Event:
    return Event.from_dict(_fields(sent))


def labels(sent: Mapping[str, Any]) -> dict[str, Any]:
    """The `eventContext` of an Execution Report."""
    fields = _fields(sent)
    return {key: fields[key] for key in ("event", *_LABELS) if key in fields}


def pi_names(event_names: Container[str]) -> list[str]:
    """The events of Pi's that stand for these Events."""
    return [pi_name for pi_name, name in _EVENT_NAMES.items() if name in event_names]


def _fields(sent: Mapping[str, Any]) -> dict[str, Any]:
    fields = {**sent, "event": _EVENT_NAMES[sent["type"]]}
    match sent["type"]:
        case "input":
            fields["prompt"] = sent["text"]
        case "session_start":
            fields["reason"] = "resume" if sent["hasHistory"] else "new"
        case "session_compact":
            fields["reason"] = "compact"
        case "session_before_compact":
            fields["reason"] = "manual" if sent["reason"] == "manual" else "auto"
        case "session_shutdown":
            fields.pop("reason", None)
        case "ui_prompt_start":
            fields["reason"] = "permission" if sent["kind"] == "confirm" else "input"
    return fields
