"""OpenCode. Its payloads are made by our plugin, `plugin.js`, which gives them the usual keys."""

from hookit_actors.hosts.agents._common.host import Host
from hookit_actors.hosts.agents._opencode import tools
from hookit_actors.hosts.agents._opencode.replies import REPLIES

_EVENTS = ("session_start", "user_prompt", "tool_call", "tool_result", "agent_end", "agent_waiting", "session_end")

HOST = Host(
    name="opencode",
    replies=REPLIES,
    events={name: name for name in _EVENTS},
    tools=tools.TOOLS,
    other_tools=tools.OTHER_TOOLS,
    takes_context_at={"user_prompt", "tool_result"},
    can_halt_at={"tool_call", "tool_result", "agent_end"},
    find_tool=tools.find_tool,
    shows_whole_refusal=True,
    read_result=tools.read_result,
    parent_session=lambda payload: payload.get("parent_session_id"),
    waiting_reason=lambda payload: payload.get("reason"),
    blind_spot=tools.blind_spot,
)
