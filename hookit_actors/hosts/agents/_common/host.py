"""What the server must know about an agent. The defaults are what most agents do."""

from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import attrs

from hookit_actors._model.kinds import WaitingReason
from hookit_actors.hosts.agents._common.added_directories import DirectoryRecords
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.blind_spots import BlindSpot, SideChannel
from hookit_actors.hosts.agents._common.replies import Replies
from hookit_actors.hosts.agents._common.tools import Tool
from hookit_actors.hosts.agents._common.variables import ProjectVariable
from hookit_actors.hosts.agents._table import AGENTS

OPTIONAL_EVENTS = frozenset({"agent_waiting"})
"""No guard depends on these, so an agent that was set up without them is still guarded."""

_WAITING_BY_NOTIFICATION: Mapping[str, WaitingReason] = {
    "permission_prompt": "permission",
    "idle_prompt": "input",
    "elicitation_dialog": "input",
}


class AgentRequest(NamedTuple):
    """One Event as the client hands it over."""

    event: str
    """Our name for it."""

    payload: Json
    cwd: str
    """Where the agent started the client."""

    environment: Mapping[str, str]
    parent_pid: int
    """The shell that started the client."""


class ToolOutput(NamedTuple):
    """What the model would read of a tool's result."""

    content: Any
    """A text, or a list of blocks."""

    is_error: bool = False


class PayloadKeys(NamedTuple):
    session_id: str = "session_id"
    transcript: str = "transcript_path"
    tool_name: str = "tool_name"
    arguments: str = "tool_input"
    call_id: str = "tool_use_id"
    subagent_id: str = "agent_id"


def _cwd_in_payload(request: AgentRequest) -> str:
    return str(request.payload.get("cwd") or request.cwd)


def _waiting_in_notification(payload: Json) -> WaitingReason | None:
    return _WAITING_BY_NOTIFICATION.get(payload.get("notification_type", ""))


@attrs.frozen(kw_only=True)
class Host:
    name: str
    replies: Replies

    events: Mapping[str, str]
    """Our name for each Event that is registered with the agent."""

    tools: Mapping[str, Tool]
    """The tools that need translating, by the agent's names."""

    other_tools: Collection[str]
    """Its other built-in tools, which Hooks see as they are."""

    takes_context_at: Collection[str]
    """The Events whose answer can carry text for the model. At the others, it waits for the next of these."""

    can_halt_at: Collection[str] = ()
    """The Events whose answer can make the agent stop working."""

    hides_notices_at: Collection[str] = ("agent_waiting",)
    """The Events at which it would not show the user a notice. There, the notice waits for another Event."""

    keys: PayloadKeys = attrs.field(factory=PayloadKeys)

    skips: Callable[[AgentRequest], bool] = lambda request: False
    """Whether the request only bears an Event's name, and is not that Event."""

    normalise: Callable[[AgentRequest], Json] = lambda request: request.payload
    """Return the payload with what it lacks of `keys` and `cwd`. All that follows is given this one."""

    is_own_prompt: Callable[[Json], bool] = lambda payload: False
    """Whether the agent has sent this prompt by itself. No Hook sees it, but refusing it carries out a halt."""

    first_notice: str | None = None
    """What the user is told once in each session."""

    directory: Callable[[AgentRequest], str] = _cwd_in_payload
    """The session's directory, which decides the files in force. No call of the model's may be able to move it."""

    directory_variable: str | None = None
    """A variable in which the agent names that directory. It counts before `directory`."""

    find_tool: Callable[[AgentRequest], Tool | None] = lambda request: None
    """For tools that cannot be told by their name alone."""

    decode_arguments: Callable[[Any], Any] = lambda arguments: arguments
    read_result: Callable[[Json], ToolOutput]
    can_ask: Callable[[AgentRequest, Tool], bool] = lambda request, tool: False

    can_rewrite: bool = True
    """Whether it runs a call with the input that a hook gives it."""

    shows_whole_refusal: bool = False
    """Whether a person sees all of the reason for a refused call, and not just its start."""

    merges_rewrite: bool = False
    """Whether it lays a rewritten input over the old one, so that no field can be removed."""

    blind_spot: Callable[[AgentRequest], BlindSpot] = lambda request: BlindSpot()
    """For a tool call that is about to run. Raises EventError if there is no telling what the call will do."""

    side_channel: Callable[[], SideChannel] = SideChannel
    directory_records: DirectoryRecords | None = None

    project_variables: Callable[[Path, Mapping[str, str]], Iterable[ProjectVariable]] = lambda folder, environment: ()
    """What the files of the project in this folder put into the environment of the agent's hooks."""

    failed_calls: Callable[[Json], Collection[str]] = lambda payload: ()
    """At the end of a turn, the ids of its calls that ran and failed."""

    parent_session: Callable[[Json], str | None] = lambda payload: None
    """Where subagents have sessions of their own, the one that this subagent works for."""

    waiting_reason: Callable[[Json], WaitingReason | None] = _waiting_in_notification
    """At `agent_waiting`, what the agent waits for. None for a notification of anything else."""

    @property
    def title(self) -> str:
        return AGENTS[self.name]

    def is_subagent(self, payload: Json) -> bool:
        return bool(self.parent_session(payload) or payload.get(self.keys.subagent_id))

    def session_directory(self, request: AgentRequest) -> str:
        named = self.directory_variable and request.environment.get(self.directory_variable)
        return named or self.directory(request)
