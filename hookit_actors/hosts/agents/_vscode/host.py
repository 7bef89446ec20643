"""VS Code's Events and tools. Its payloads do not say whether it approves calls by itself, so it never asks."""

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.guessing import guessing_all_but
from hookit_actors.hosts.agents._common.host import AgentRequest, Host, ToolOutput
from hookit_actors.hosts.agents._common.results import strings_in
from hookit_actors.hosts.agents._common.tools import PatchTool, Tool, mcp_tool, one_for_each, texts_in
from hookit_actors.hosts.agents._vscode.replies import REPLIES

_PATH = {"filePath": "path"}
_EDIT = {**_PATH, "oldString": "oldText", "newString": "newText"}
_TOOLS = {
    "run_in_terminal": Tool("bash"),
    "send_to_terminal": Tool("bash"),
    "read_file": Tool("read", _PATH),
    "create_file": Tool("write", _PATH),
    "replace_string_in_file": Tool("edit", _EDIT),
    "multi_replace_string_in_file": Tool("edit", _EDIT, readings=lambda arguments: arguments["replacements"]),
    "insert_edit_into_file": Tool("edit", {**_PATH, "code": "newText"}),
    "apply_patch": PatchTool(),
    "grep_search": Tool("grep", {"query": "pattern", "includePattern": "glob"}),
    "file_search": Tool("find", {"query": "pattern"}),
    "list_dir": Tool("ls"),
    "fetch_webpage": Tool(
        "fetch_webpage", readings=lambda arguments: one_for_each(arguments, "url", texts_in(arguments.get("urls")))
    ),
}
_OTHER_TOOLS = ("get_errors", "manage_todo_list", "memory", "runSubagent", "runTests", "semantic_search")
_guess = guessing_all_but(_TOOLS, _OTHER_TOOLS)


def _find_tool(request: AgentRequest) -> Tool | None:
    name = request.payload["tool_name"]
    if name.startswith("mcp_") and not name.startswith("mcp__"):
        server, _, tool = name.removeprefix("mcp_").partition("_")
        return mcp_tool(server, tool)
    return _guess(request)


def _normalise(request: AgentRequest) -> Json:
    """With no folder open, it sends no `cwd`."""
    return {"cwd": request.cwd} | request.payload


HOST = Host(
    name="vscode",
    replies=REPLIES,
    events={
        "sessionStart": "session_start",
        "userPromptSubmitted": "user_prompt",
        "preToolUse": "tool_call",
        "postToolUse": "tool_result",
        "agentStop": "agent_end",
    },
    tools=_TOOLS,
    other_tools=_OTHER_TOOLS,
    takes_context_at={"session_start", "user_prompt", "tool_call", "tool_result"},
    can_halt_at={"tool_result"},
    normalise=_normalise,
    find_tool=_find_tool,
    read_result=lambda payload: ToolOutput("\n".join(strings_in(payload["tool_response"]))),
)
