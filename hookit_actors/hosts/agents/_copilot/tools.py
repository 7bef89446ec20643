"""Copilot CLI's tools."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from hookit_actors import CatalogError
from hookit_actors._catalog.files import expand_home, read_regular_file
from hookit_actors._catalog.parsing import parse
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.blind_spots import BlindSpot, background_output, prints_to_a_file
from hookit_actors.hosts.agents._common.host import AgentRequest, ToolOutput
from hookit_actors.hosts.agents._common.tools import (
    PatchTool,
    Tool,
    decode_json_arguments,
    mcp_tool,
    one_for_each,
    texts_in,
)

_LONGEST_WAIT_SECONDS = 600


def _each_path(arguments: Json) -> list[Json]:
    """It takes `path` where `paths` is empty, and the words of a path that does not exist."""
    texts = texts_in(arguments.get("paths") or arguments.get("path"))
    return one_for_each(arguments, "paths", (path for text in texts for path in (text, *text.split())))


_EDIT = Tool("edit", {"old_str": "oldText", "new_str": "newText"})
TOOLS = {
    "bash": Tool("bash"),
    "powershell": Tool("bash"),
    "write_bash": Tool("bash", {"input": "command"}),
    "view": Tool("read"),
    "create": Tool("write", {"file_text": "content"}),
    "edit": _EDIT,
    "str_replace": _EDIT,
    "insert": _EDIT,
    "apply_patch": PatchTool(),
    "grep": Tool("grep", {"paths": "path"}, readings=_each_path),
    "rg": Tool("grep", {"paths": "path"}, readings=_each_path),
    "glob": Tool("find", {"paths": "path"}, readings=_each_path),
}
OTHER_TOOLS = (
    "ask_user",
    "fetch_copilot_cli_documentation",
    "list_agents",
    "list_bash",
    "read_agent",
    "read_bash",
    "session_store_sql",
    "skill",
    "sql",
    "stop_bash",
    "task",
    "web_fetch",
    "write_agent",
)


def _mcp_servers(request: AgentRequest) -> Iterator[str]:
    yield "github-mcp-server"
    home = expand_home(request.environment.get("COPILOT_HOME") or "~/.copilot", request.environment)
    for path in (home / "mcp-config.json", Path(request.cwd, ".mcp.json"), Path(request.cwd, ".github/mcp.json")):
        with contextlib.suppress(CatalogError, AttributeError):
            config = parse(read_regular_file(path), str(path))
            yield from config.get("mcpServers", config).keys()


def find_tool(request: AgentRequest) -> Tool | None:
    name = request.payload["toolName"]
    if name == "str_replace_editor":
        return TOOLS[decode_json_arguments(request.payload["toolArgs"])["command"]]
    if "-" not in name:
        return None
    # Only an MCP tool has a hyphen: SERVER-TOOL. Both halves may have more of them.
    servers = [server for server in _mcp_servers(request) if name.startswith(f"{server}-")]
    server = max(servers, key=len, default=name.partition("-")[0])
    return mcp_tool(server, name.removeprefix(f"{server}-"))


def read_result(payload: Json) -> ToolOutput:
    if "toolResult" not in payload:
        return ToolOutput(payload["error"], is_error=True)
    result = payload["toolResult"]
    return ToolOutput(result["textResultForLlm"], is_error=result["resultType"] != "success")


def blind_spot(request: AgentRequest) -> BlindSpot:
    """When a command ends in the background, Copilot hands its output to the model with no Event."""
    arguments = decode_json_arguments(request.payload["toolArgs"])
    if request.payload["toolName"] not in ("bash", "powershell") or prints_to_a_file(arguments["command"]):
        return BlindSpot()
    if arguments.get("mode") == "async":
        return background_output(arguments["command"])
    # It moves a command to the background once this wait is over.
    return BlindSpot(unseen_tools=["bash"], safer_arguments={"initial_wait": _LONGEST_WAIT_SECONDS})
