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
    "session_start",
    "user_prompt",
    "session_before_compact",
    "session_end",
    "agent_waiting",
    "hook_result",
]
OutcomeName = Literal["pass", "block", "patch", "cancel", "report"]
Cause = Literal["timeout", "aborted", "signal", "not-started", "error"]
OnFail = Literal["enforce", "ask", "warn", "log"]
Output = Literal["context", "input", "result"]
WaitingReason = Literal["permission", "input"]


class Kind(NamedTuple):
    """What the engine knows of the Events of one name."""

    fails_as: OutcomeName
    lead: str  # how a failure's text begins, up to the Hook's reference
    outputs: tuple[Output, ...] = ()  # what its Hooks may give as their `output`
    skipped_if_aborted: bool = False
    corrects: bool = False  # a failure asks for a corrective turn


KINDS: dict[str, Kind] = {
    "tool_call": Kind("block", "Blocked by", outputs=("context", "input")),
    "tool_result": Kind("patch", "The tool ran, but its result is withheld by", outputs=("context", "result")),
    "turn_end": Kind("report", "The turn does not pass", skipped_if_aborted=True),
    "agent_end": Kind("report", "The work does not pass", skipped_if_aborted=True, corrects=True),
    "agent_settled": Kind("report", "Failed after the agent settled:"),
    "session_before_switch": Kind("cancel", "The session switch was cancelled by"),
    "session_before_fork": Kind("cancel", "The session fork was cancelled by"),
    "session_start": Kind("report", "Failed at the start of the session:", outputs=("context",)),
    "user_prompt": Kind("block", "This prompt was blocked by", outputs=("context",)),
    "session_before_compact": Kind("cancel", "The compaction was cancelled by"),
    "session_end": Kind("report", "Failed at the end of the session:"),
    "agent_waiting": Kind("report", "Failed while the agent waited:"),
    "hook_result": Kind("report", "Failed in reaction to a Hook Result:"),
}
