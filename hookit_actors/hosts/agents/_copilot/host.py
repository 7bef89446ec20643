"""Copilot CLI's Events, and what it can do."""

from hookit_actors.hosts.agents._common.host import Host, PayloadKeys
from hookit_actors.hosts.agents._common.tools import decode_json_arguments
from hookit_actors.hosts.agents._copilot import tools
from hookit_actors.hosts.agents._copilot.replies import REPLIES

HOST = Host(
    name="copilot",
    replies=REPLIES,
    events={
        "sessionStart": "session_start",
        "userPromptSubmitted": "user_prompt",
        "preToolUse": "tool_call",
        "postToolUse": "tool_result",
        "postToolUseFailure": "tool_result",
        "agentStop": "agent_end",
        "notification": "agent_waiting",
        "sessionEnd": "session_end",
    },
    tools=tools.TOOLS,
    other_tools=tools.OTHER_TOOLS,
    takes_context_at={"session_start", "user_prompt", "tool_call", "tool_result"},
    keys=PayloadKeys(session_id="sessionId", transcript="transcriptPath", tool_name="toolName", arguments="toolArgs"),
    find_tool=tools.find_tool,
    decode_arguments=decode_json_arguments,
    read_result=tools.read_result,
    can_ask=lambda request, tool: True,  # With nobody there, it denies the call by itself.
    parent_session=lambda payload: payload.get("parentAgentId"),
    blind_spot=tools.blind_spot,
)
