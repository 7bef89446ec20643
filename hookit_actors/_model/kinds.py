"""What differs between Events, as one table."""

from typing import Literal, NamedTuple

EventName = Literal[
    "tool_call",
    "tool_result",
    "turn_end",
    "agent_end",
    "agent_settled",
    "session_before_switch",
    "session_before_fork",
    "hook_result",
]
OutcomeName = Literal["pass", "block", "patch", "cancel", "report"]
Cause = Literal["timeout", "aborted", "signal", "not-started", "error"]


class Kind(NamedTuple):
    fails_as: OutcomeName
    headline: str
    skipped_if_aborted: bool = False
    corrects: bool = False  # a failure asks for a corrective turn


KINDS: dict[str, Kind] = {
    "tool_call": Kind("block", "This tool call was blocked by policy."),
    "tool_result": Kind("patch", "The tool ran, but its result is withheld by policy."),
    "turn_end": Kind("report", "Checks failed at the end of the turn.", skipped_if_aborted=True),
    "agent_end": Kind("report", "The work does not pass its checks.", skipped_if_aborted=True, corrects=True),
    "agent_settled": Kind("report", "Checks failed after the agent settled."),
    "session_before_switch": Kind("cancel", "The session switch was cancelled by policy."),
    "session_before_fork": Kind("cancel", "The session fork was cancelled by policy."),
    "hook_result": Kind("report", "A reaction to a Hook Result failed."),
}
