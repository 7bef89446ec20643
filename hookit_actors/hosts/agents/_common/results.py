"""Reading tool results of the shapes that several agents share."""

import json
from typing import Any

from .answer import Json, text_blocks, text_of

# Members whose value is one of a fixed few, so that an empty one would spoil the shape.
_TAGS = ("type", "mode", "status", "kind", "cell_type", "edit_mode", "service_tier", "speed")


def is_tag(name: str, member: Any) -> bool:
    return name in _TAGS and isinstance(member, str)


def strings_in(value: Any) -> list[str]:
    """Return the texts at any depth, less tags and images."""
    if isinstance(value, dict):
        value = [member for name, member in value.items() if name != "base64" and not is_tag(name, member)]
    if isinstance(value, list):
        return [text for member in value for text in strings_in(member)]
    return [value] if isinstance(value, str) and value else []


def llm_content_blocks(response: Json) -> list[Json]:
    """For a result whose `llmContent` is a text or a list of parts, and which may have an `error`."""
    content = response["llmContent"]
    blocks: list[Json] = []
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, str):
            blocks += text_blocks(part)
        elif "inlineData" in part:
            blocks.append({"type": "image"})
        else:
            blocks += text_blocks(part["text"] if "text" in part else json.dumps(part, ensure_ascii=False))
    error = response.get("error")
    if error and error["message"] not in text_of(blocks):
        blocks += text_blocks(error["message"])
    return blocks
