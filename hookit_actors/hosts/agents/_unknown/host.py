"""What is assumed of a caller that we do not know."""

from typing import Any

from hookit_actors import EventError
from hookit_actors._model import claude_names
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.guessing import guessing_all_but
from hookit_actors.hosts.agents._common.host import AgentRequest, Host, ToolOutput
from hookit_actors.hosts.agents._common.results import strings_in
from hookit_actors.hosts.agents._common.tools import decode_json_arguments
from hookit_actors.hosts.agents._unknown.replies import REPLIES

_SPELLINGS = {
    "session_id": ("session_id", "sessionId", "conversation_id"),
    "cwd": ("cwd", "working_dir"),
    "tool_name": ("tool_name", "toolName"),
    "tool_input": ("tool_input", "toolInput", "toolArgs"),
    "tool_use_id": ("tool_use_id", "tool_call_id"),
}
_RESULT_KEYS = ("tool_response", "tool_output", "tool_result", "toolResult", "output", "result", "error")
_EVENTS = ("session_start", "user_prompt", "tool_call", "tool_result", "agent_end", "session_end")


def _first(payload: Json, keys: tuple[str, ...]) -> Any:
    return next((payload[key] for key in keys if payload.get(key) not in (None, "")), None)


def _normalise(request: AgentRequest) -> Json:
    payload = request.payload
    found = {key: value for key, spellings in _SPELLINGS.items() if (value := _first(payload, spellings)) is not None}
    usual = payload | {"session_id": "unnamed", "cwd": request.cwd} | found
    if "tool_input" in found:
        usual["tool_input"] = decode_json_arguments(found["tool_input"])
    if "prompt" in payload:
        usual["prompt"] = "\n".join(strings_in(payload["prompt"]))
    return usual


def _read_result(payload: Json) -> ToolOutput:
    results = [payload[key] for key in _RESULT_KEYS if key in payload]
    if not results:
        raise EventError("the payload has no field that looks like a result")
    return ToolOutput("\n".join(strings_in(results)), is_error=bool(payload.get("error")))


HOST = Host(
    name="unknown",
    replies=REPLIES,
    events={name: name for name in _EVENTS},
    tools={},
    other_tools=(),
    takes_context_at={"session_start", "user_prompt", "tool_result"},
    can_halt_at={"tool_result"},
    normalise=_normalise,
    directory_variable=claude_names.PROJECT_VARIABLE,
    find_tool=guessing_all_but(),
    read_result=_read_result,
    can_rewrite=False,
    first_notice=(
        "hookit: this agent is not known. Hooks judge its commands and whatever looks like a path, "
        "and block where they would ask. Its results cannot be redacted."
    ),
)
