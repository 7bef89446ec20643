"""Qwen Code's Events, and what it can do.

It sends an empty prompt before each request that follows tool calls. Refusing that is the one way to stop its run.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

from hookit_actors._catalog.files import expand_home
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.host import Host, PayloadKeys
from hookit_actors.hosts.agents._common.variables import ProjectVariable, dotenv_variables, settings_variables
from hookit_actors.hosts.agents._qwen import tools
from hookit_actors.hosts.agents._qwen.replies import REPLIES, is_failed_command


def _failed_calls(payload: Json) -> list[str]:
    return [call["tool_call_id"] for call in payload["tool_calls"] if is_failed_command(call)]


def _project_variables(folder: Path, environment: Mapping[str, str]) -> Iterator[ProjectVariable]:
    home = expand_home("~", environment).resolve()
    yield from dotenv_variables(folder, ".qwen", home=home)
    if folder.resolve() != home:
        yield from settings_variables(folder / ".qwen/settings.json")


HOST = Host(
    name="qwen",
    replies=REPLIES,
    events={
        "SessionStart": "session_start",
        "UserPromptSubmit": "user_prompt",
        "PreToolUse": "tool_call",
        "PostToolUse": "tool_result",
        "PostToolUseFailure": "tool_result",
        "PostToolBatch": "turn_end",
        "Stop": "agent_end",
        "Notification": "agent_waiting",
        "SessionEnd": "session_end",
    },
    tools=tools.TOOLS,
    other_tools=tools.OTHER_TOOLS,
    takes_context_at={"session_start", "user_prompt", "tool_result", "turn_end"},
    can_halt_at={"user_prompt", "tool_call", "tool_result", "turn_end", "agent_end"},
    hides_notices_at={"session_start", "user_prompt", "tool_call", "tool_result", "turn_end", "agent_waiting"},
    keys=PayloadKeys(call_id="tool_call_id"),  # The end of a turn lists its calls by this one.
    is_own_prompt=lambda payload: payload["prompt"] == "" and "submitted_prompt" not in payload,
    directory_variable="QWEN_PROJECT_DIR",
    shows_whole_refusal=True,
    read_result=tools.read_result,
    can_ask=lambda request, tool: True,  # With nobody there, it denies the call by itself.
    can_rewrite=False,
    failed_calls=_failed_calls,
    blind_spot=tools.blind_spot,
    project_variables=_project_variables,
)
