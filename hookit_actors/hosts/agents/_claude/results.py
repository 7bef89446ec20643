"""Claude Code's tool results. It takes a replacement only in the tool's own shape, and else shows the original."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from .._common.answer import Blocks, Json, mcp_blocks, text_of
from .._common.results import is_tag, strings_in

WRITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


class Replacement(NamedTuple):
    output: Any
    beside: str | None = None
    """The new text, where the output has no place for it."""


def _emptied(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: member if is_tag(name, member) else _emptied(member) for name, member in value.items()}
    if isinstance(value, list):
        return []
    return "" if isinstance(value, str) else value


def read(payload: Json) -> Any:
    """What the model would read, as a text or a list of blocks."""
    if "error" in payload:
        return payload["error"]
    tool = payload["tool_name"]
    response = payload["tool_response"]
    if isinstance(response, str):
        return response
    if tool.startswith("mcp__"):
        return mcp_blocks(response) if isinstance(response, list) else json.dumps(response, ensure_ascii=False)
    if tool in WRITING_TOOLS:  # The response holds the whole file, but the model is only told that it worked.
        return "The file was written."
    if tool == "Read" and response.get("type") == "text":
        return response["file"]["content"]
    if tool in ("Agent", "Task") and "content" in response:
        return response["content"]
    return "\n".join(strings_in(response))


def is_failed_command(call: Json) -> bool:
    """For one of the calls that are listed at the end of a turn."""
    return str(call.get("tool_response")).startswith("Exit code ")


def _shell(response: Json, text: str) -> Json:
    return {"stdout": text, "stderr": "", "interrupted": False}


def _file(response: Json, text: str) -> Json:
    lines = text.count("\n") + 1
    place = {"filePath": "", "startLine": 1, "totalLines": lines}
    place |= {name: value for name, value in response.get("file", {}).items() if name in place}
    return {"type": "text", "file": {**place, "content": text, "numLines": lines}}


def _matches(response: Json, text: str) -> Json:
    return {"mode": "content", "content": text, "filenames": [], "numFiles": 0}


def _file_names(response: Json, text: str) -> Json:
    return {**_emptied(response), "filenames": text.split("\n")}


def _page(response: Json, text: str) -> Json:
    return {**_emptied(response), "result": text}


def _report(response: Json, text: str) -> Json:
    return {**_emptied(response), "content": [{"type": "text", "text": text}]}


_SHAPES: dict[str, Callable[[Json, str], Json]] = {
    "Bash": _shell,
    "PowerShell": _shell,
    "Read": _file,
    "Grep": _matches,
    "Glob": _file_names,
    "WebFetch": _page,
    "Agent": _report,
    "Task": _report,
}


def is_common_tool(name: str) -> bool:
    return name.startswith("mcp__") or name in _SHAPES or name in WRITING_TOOLS


def can_replace(payload: Json) -> bool:
    """False for a call that failed, and for a result whose shape is not known here."""
    tool = str(payload.get("tool_name"))
    if tool.startswith("mcp__"):
        return "tool_response" in payload
    return is_common_tool(tool) and isinstance(payload.get("tool_response"), dict)


def replace(payload: Json, blocks: Blocks) -> Replacement:
    tool = str(payload.get("tool_name"))
    text = text_of(blocks)
    if "tool_response" not in payload:
        return Replacement(None, beside=text)
    response = payload["tool_response"]
    if tool.startswith("mcp__"):
        return Replacement(blocks)
    if tool in _SHAPES and isinstance(response, dict):
        return Replacement(_SHAPES[tool](response, text))
    if tool in WRITING_TOOLS:
        return Replacement(None, beside=text)
    return Replacement(_emptied(response), beside=text)
