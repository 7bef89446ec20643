"""An Event as the JSON that Claude Code would send."""

import os
from collections.abc import Mapping
from typing import Any

from hookit_actors._evaluation.state import Request
from hookit_actors._model import claude_names as names
from hookit_actors._model.events import AgentEnd, AgentWaiting, Event, SessionEnd, ToolCall, ToolResult, payload
from hookit_actors._model.jsonvalue import JsonObject

_WAITING_MESSAGES = {"permission": "The agent needs your permission", "input": "The agent is waiting for your input"}


def claude_payload(event: Event, request: Request) -> JsonObject:
    from hookit_actors._evaluation.operations import surroundings_of  # It is slow to import.

    context = request.context
    is_failure = isinstance(event, ToolResult) and event.is_error
    fields: dict[str, Any] = {
        "session_id": context.session_id or request.session.id,
        "transcript_path": context.session_file or "",
        "cwd": surroundings_of(request).cwd,
        "permission_mode": "default",
        "hook_event_name": names.FAILED_RESULT if is_failure else _key_of(event.name, names.EVENTS),
    }
    if context.subagent:
        fields |= {"agent_id": "subagent", "agent_type": "general-purpose"}
    if reasons := names.REASONS.get(event.name):
        fields[reasons.field] = _key_of(payload(event)["reason"], reasons.values)
    return {**fields, **_own_fields(event, request)}


def _key_of(value: str, table: Mapping[str, str]) -> str:
    return next(key for key, each in table.items() if each == value)


def _own_fields(event: Event, request: Request) -> JsonObject:
    match event:
        case ToolCall():
            return _call(event, request)
        case ToolResult(is_error=True):
            return {**_call(event, request), "error": event.text}
        case ToolResult():
            call = _call(event, request)
            return {**call, "tool_response": _response(event, call["tool_input"].get("file_path"))}
        case AgentEnd():
            return {"stop_hook_active": request.follows_correction}
        case AgentWaiting():
            return {"message": _WAITING_MESSAGES[event.reason]}
        case SessionEnd():
            return {"reason": "other"}
    return {key: value for key, value in payload(event).items() if key == "prompt"}


def _call(event: ToolCall | ToolResult, request: Request) -> JsonObject:
    known = (name for name, ours in names.TOOLS.items() if event.tool_name in ours)
    return {
        "tool_name": next(known, event.tool_name),
        "tool_input": tool_input(event, request),
        "tool_use_id": event.tool_call_id or "",
    }


def tool_input(event: ToolCall | ToolResult, request: Request) -> dict[str, Any]:
    """The call's input by Claude Code's names. Fields that it has no name for keep their own."""
    fields = dict(event.input)
    if event.tool_name not in names.FILE_TOOLS:
        return fields
    if isinstance(fields.get("path"), str):
        fields["file_path"] = _absolute(fields.pop("path"), request)
    if event.tool_name == "delete":
        fields["content"] = ""
    if event.tool_name == "edit":
        # Most scripts read only one old and one new text, so several edits are joined, and none goes unseen.
        edits = fields.pop("edits") if isinstance(fields.get("edits"), tuple) else (event.input,)
        for name, ours in names.EDIT_FIELDS.items():
            if texts := [str(edit[ours]) for edit in edits if isinstance(edit, Mapping) and ours in edit]:
                fields[name] = "\n".join(texts)
    return fields


def _absolute(path: str, request: Request) -> str:
    """Claude Code's paths are always absolute, and scripts rely on that."""
    from hookit_actors._evaluation.operations import surroundings_of
    from hookit_actors._operations.paths import meant_by_file_tool

    surroundings = surroundings_of(request)
    return os.path.normpath(os.path.join(surroundings.cwd, meant_by_file_tool(path, surroundings.home)))


def _response(result: ToolResult, path: str | None) -> object:
    match result.tool_name:
        case "bash" | "powershell":
            return {"stdout": result.text, "stderr": "", "interrupted": False}
        case "read":
            return {"type": "text", "file": {"filePath": path, "content": result.text}}
        case "write" | "edit" | "delete":
            return {"filePath": path, "success": True}
    return result.content
