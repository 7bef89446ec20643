"""Devin CLI's Events and tools."""

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.guessing import guessing_all_but
from hookit_actors.hosts.agents._common.host import AgentRequest, Host, ToolOutput
from hookit_actors.hosts.agents._common.results import strings_in
from hookit_actors.hosts.agents._common.settings_files import member
from hookit_actors.hosts.agents._common.tools import PatchTool, Tool
from hookit_actors.hosts.agents._devin.replies import REPLIES

_TOOLS = {
    "exec": Tool("bash", cwd_field="workdir"),
    "write_to_process": Tool("bash", {"text_input": "command"}, needs_subject=False),
    "read": Tool("read", {"file_path": "path"}),
    "write": Tool("write", {"file_path": "path"}),
    "edit": Tool("edit", {"file_path": "path", "old_string": "oldText", "new_string": "newText"}),
    "apply_patch": PatchTool(),
    "grep": Tool("grep"),
    "glob": Tool("find"),
}


def _normalise(request: AgentRequest) -> Json:
    return {"session_id": "unnamed", "cwd": request.environment["DEVIN_PROJECT_DIR"]} | request.payload


def _read_result(payload: Json) -> ToolOutput:
    response = payload["tool_response"]
    return ToolOutput("\n".join(strings_in(response)), is_error=member(response, "success") is False)


HOST = Host(
    name="devin",
    replies=REPLIES,
    events={
        "SessionStart": "session_start",
        "UserPromptSubmit": "user_prompt",
        "PreToolUse": "tool_call",
        "PostToolUse": "tool_result",
        "Stop": "agent_end",
        "SessionEnd": "session_end",
    },
    tools=_TOOLS,
    other_tools=(),
    takes_context_at={"session_start", "user_prompt", "tool_result"},
    normalise=_normalise,
    directory_variable="DEVIN_PROJECT_DIR",
    find_tool=guessing_all_but(_TOOLS),
    read_result=_read_result,
    can_rewrite=False,
)
