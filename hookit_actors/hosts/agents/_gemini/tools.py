"""Gemini CLI's tools."""

import contextlib
import os
import re
from urllib.parse import unquote

from hookit_actors import EventError
from hookit_actors._model.text import quoted
from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.blind_spots import BlindSpot
from hookit_actors.hosts.agents._common.host import AgentRequest, ToolOutput
from hookit_actors.hosts.agents._common.results import llm_content_blocks
from hookit_actors.hosts.agents._common.tools import Part, Tool, mcp_tool, one_for_each, texts_in

_MALFORMED_ESCAPE = re.compile("%(?![0-9a-fA-F]{2})")


def _decoded(path: str) -> list[str]:
    """It reads `%76` as `v`, on some roads twice. One malformed escape leaves the whole path as it is."""
    paths = []
    for _ in range(2):
        if not _MALFORMED_ESCAPE.search(path):
            with contextlib.suppress(UnicodeDecodeError):
                path = unquote(path, errors="strict")
        paths.append(path)
    return paths


def _file(arguments: Json) -> list[Json]:
    """It drops each NUL, and takes `@/x` from the project unless the project has a folder `@`."""
    path = arguments.get("file_path")
    if not isinstance(path, str):
        return [arguments]
    path = path.replace("\0", "")
    spellings = [path[1:].lstrip("/\\"), f"./{path}"] if path.startswith(("@/", "@\\")) else [path]
    return one_for_each(arguments, "file_path", (each for spelling in spellings for each in _decoded(spelling)))


def _folder(arguments: Json) -> list[Json]:
    paths = [each for path in texts_in(arguments.get("dir_path")) for each in _decoded(path)]
    return one_for_each(arguments, "dir_path", paths)


def _each_included(arguments: Json) -> list[Json]:
    return one_for_each(arguments, "include", texts_in(arguments.get("include")))


def _each_address(arguments: Json) -> list[Json]:
    """It fetches each word of the prompt that is an address."""
    words = [word for prompt in texts_in(arguments.get("prompt")) for word in re.split(r"[\s\ufeff]+", prompt)]
    return one_for_each(arguments, "url", [*texts_in(arguments.get("url")), *(word for word in words if "://" in word)])


TOOLS = {
    "run_shell_command": Tool("bash", cwd_field="dir_path"),
    "read_file": Tool("read", {"file_path": "path"}, readings=_file),
    "read_many_files": Tool("read", {"include": "path"}, readings=_each_included),
    "write_file": Tool("write", {"file_path": "path"}, readings=_file),
    "replace": Tool("edit", {"file_path": "path", "old_string": "oldText", "new_string": "newText"}, readings=_file),
    "grep_search": Tool("grep", {"dir_path": "path", "include_pattern": "glob"}, readings=_folder),
    "glob": Tool("find", {"dir_path": "path"}, readings=_folder),
    "list_directory": Tool("ls", {"dir_path": "path"}),
    "web_fetch": Tool("web_fetch", readings=_each_address),
}
OTHER_TOOLS = (
    "activate_skill",
    "ask_user",
    "enter_plan_mode",
    "exit_plan_mode",
    "get_internal_docs",
    "google_web_search",
    "invoke_agent",
    "list_background_processes",
    "list_mcp_resources",
    "read_background_output",
    "read_mcp_resource",
    "update_topic",
    "write_todos",
)


def find_tool(request: AgentRequest) -> Tool | None:
    context = request.payload.get("mcp_context")
    return mcp_tool(context["server_name"], context["tool_name"]) if context else None


def read_result(payload: Json) -> ToolOutput:
    response = payload["tool_response"]
    return ToolOutput(llm_content_blocks(response), is_error=bool(response.get("error")))


def blind_spot(request: AgentRequest) -> BlindSpot:
    tool = request.payload["tool_name"]
    arguments = request.payload["tool_input"]
    if tool == "replace" and arguments.get("old_string") != "":
        path = _file(arguments)[0]["file_path"]
        starts = [os.path.join(request.payload["cwd"], each) for each in (path, path.removeprefix("@"))]
        if not (os.path.isabs(path) or any(map(os.path.exists, starts))):
            raise EventError(f"there is no {quoted(path)} here, and Gemini CLI would guess one. Give the whole path")
    patterns = texts_in(arguments.get("include")) if tool == "read_many_files" else []
    return BlindSpot([Part("grep", {"glob": pattern}) for pattern in patterns if re.search(r"[*?\[{]", pattern)])
