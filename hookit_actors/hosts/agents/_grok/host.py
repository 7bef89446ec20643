"""Grok CLI's Events, and what it can do. It may approve a call that we ask about by itself, so it never asks."""

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.host import AgentRequest, Host
from hookit_actors.hosts.agents._grok import sessions, tools
from hookit_actors.hosts.agents._grok.replies import REPLIES


def _skips(request: AgentRequest) -> bool:
    """It sends one more stop as it shuts down."""
    return request.event == "agent_end" and request.payload.get("reason") in ("shutdown", "channel_closed")


def _normalise(request: AgentRequest) -> Json:
    """A subagent has a session of its own, in whichever folder the model chose. It stays under its parent's Hooks."""
    payload = request.payload | {"notification_type": request.payload.get("notificationType", "")}
    if "subagentType" not in payload:
        return payload
    parent = sessions.first_ancestor(sessions.sessions_folder(request.environment), payload["session_id"])
    return payload | {"parent_session_id": parent.name, "parent_directory": sessions.directory_of(parent)}


HOST = Host(
    name="grok",
    replies=REPLIES,
    events={
        "SessionStart": "session_start",
        "UserPromptSubmit": "user_prompt",
        "PreToolUse": "tool_call",
        "PostToolUse": "tool_result",
        "PostToolUseFailure": "tool_result",
        "Stop": "agent_end",
        "Notification": "agent_waiting",
        "SessionEnd": "session_end",
    },
    tools=tools.TOOLS,
    other_tools=tools.OTHER_TOOLS,
    takes_context_at={"tool_call", "tool_result"},
    can_halt_at={"agent_end"},
    skips=_skips,
    normalise=_normalise,
    # It wakes the model with a prompt when a background task ends.
    is_own_prompt=lambda payload: "-completed-" in payload.get("promptId", ""),
    directory=lambda request: request.payload.get("parent_directory") or request.payload["cwd"],
    find_tool=tools.find_tool,
    shows_whole_refusal=True,
    read_result=tools.read_result,
    parent_session=lambda payload: payload.get("parent_session_id"),
    blind_spot=tools.blind_spot,
)
