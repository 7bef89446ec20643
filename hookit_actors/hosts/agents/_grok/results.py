"""Grok CLI's tool results. It takes a replacement only in the tool's own shape, and else shows the original.

A result of over 128 KiB reaches a hook as the start of its JSON text.
"""

import json
from typing import Any

from .._common.answer import Json
from .._common.results import is_tag, strings_in

_START_OF_A_FILE = '{"type":"ReadFile","FileContent":{"content":'
_START_OF_AN_EDIT = '{"type":"SearchReplace"'
# What a command's result must have, for when the real one was cut short.
_COMMAND = {
    "type": "Bash",
    "command": "",
    "exit_code": 0,
    "truncated": False,
    "timed_out": False,
    "current_dir": "",
    "output_file": "",
    "total_bytes": 0,
}


def read(response: Any) -> str | None:
    """Return what the model would read, or None if that was cut off."""
    match response:
        case {"type": "Bash", "output_for_prompt": str(text)}:
            return text
        case {"type": "ReadFile", "FileContent": {"raw_output": str(text)}}:
            return text
        case {"type": "SearchReplace", "EditsApplied": {"tool_output_for_prompt": str(text)}}:
            return text
        case {"type": "GrepSearch", "stdout": list(printed)}:
            return bytes([*printed, *response.get("stderr", [])]).decode(errors="replace")
        case {"type": "MCP" | "SubagentCompleted", "output": output}:
            return "\n".join(strings_in(output))
        case {"type": "TaskOutput", "Result": {"output": str(text)}}:
            return text
        case str() if response.startswith(_START_OF_AN_EDIT):
            return "The file was written."
        case str() if response.startswith(_START_OF_A_FILE):  # It holds the file three times, and this is the first.
            return _first_string(response.removeprefix(_START_OF_A_FILE))
        case str():
            return None
    return "\n".join(strings_in(response))


def _first_string(json_text: str) -> str | None:
    try:
        return str(json.JSONDecoder().raw_decode(json_text)[0])
    except ValueError:
        return None


def replacement(payload: Json, text: str) -> Any:
    """Return a result that has only this text, or None if its shape is not known."""
    response = payload.get("tool_response")
    tool = str(payload.get("tool_name"))
    if response is None:
        return None
    if "__" in tool:  # An MCP tool's result has no shape.
        return text
    if tool == "read_file":
        return _file(text)
    if tool in ("write", "search_replace"):
        return _edit(text)
    if tool == "run_terminal_command" and isinstance(response, str):
        response = _COMMAND
    match response:
        case {"type": "Bash"}:
            return response | {"output": [], "output_for_prompt": text}
        case {"type": "SubagentCompleted"}:
            return response | {"output": text}
        case {"type": "TaskOutput", "Result": dict(task)}:
            return response | {"Result": task | {"output": text}}
        case {"type": "TaskOutput", "MultiResult": {"results": [first, *_]} as tasks}:
            return response | {"MultiResult": _emptied(tasks) | {"results": [_emptied(first) | {"output": text}]}}
        case {"type": "GrepSearch"}:
            return _emptied(response) | {"stdout": list(text.encode(errors="replace")), "stderr": []}
        case dict() if strings := strings_in(response):
            return _emptied(response, {max(strings, key=len): text})
    return None


def _file(text: str) -> Json:
    content = {"content": text, "raw_output": text, "absolute_path": "", "total_lines": text.count("\n") + 1}
    return {"type": "ReadFile", "FileContent": content}


def _edit(text: str) -> Json:
    edit = {"old_string": "", "new_string": "", "absolute_path": "", "edits": {"details": []}}
    return {"type": "SearchReplace", "EditsApplied": {**edit, "tool_output_for_prompt": text}}


def _emptied(value: Any, new_texts: dict[str, str] | None = None) -> Any:
    """Keep the shape and its tags. Each other text is emptied, unless `new_texts` has another for it."""
    if isinstance(value, dict):
        return {name: each if is_tag(name, each) else _emptied(each, new_texts) for name, each in value.items()}
    if isinstance(value, list):
        return [_emptied(each, new_texts) for each in value]
    return (new_texts or {}).get(value, "") if isinstance(value, str) else value
