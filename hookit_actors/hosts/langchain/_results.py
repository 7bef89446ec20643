"""What a tool's result shows to the model. A result is a list of ToolMessages and Commands."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from langchain_core.messages import ToolCall, ToolMessage, convert_to_messages
from langgraph.types import Command, Send

from hookit_actors.hosts._arguments import as_declared
from hookit_actors.hosts._frameworks.calls import NewResult, text_block


def is_error(results: list[Any]) -> bool:
    return any(isinstance(message, ToolMessage) and message.status == "error" for message in _messages(results))


def content(results: list[Any]) -> list[Mapping[str, Any]]:
    """The Event's content blocks."""
    return [as_declared(block, {}) if _is_media(block) else text_block(_text(block)) for block in _blocks(results)]


def error_message(call: ToolCall, text: str) -> ToolMessage:
    return ToolMessage(text, name=call["name"], tool_call_id=call["id"], status="error")


def replaced(call: ToolCall, results: list[Any], replacement: NewResult) -> ToolMessage:
    """One message in place of all the results. Artifacts and state updates go too, since they may hold raw copies."""
    if replacement.withheld:
        return error_message(call, replacement.text)
    media = [block for block in _blocks(results) if _is_media(block)]
    new_content = [text_block(replacement.text), *media] if media else replacement.text
    status = "error" if is_error(results) else "success"
    return ToolMessage(new_content, name=call["name"], tool_call_id=call["id"], status=status)


def _messages(results: list[Any]) -> Iterator[Any]:
    """The messages that the results add to the conversation."""
    for result in results:
        if isinstance(result, list):
            yield from _messages(result)
        elif isinstance(result, Command):
            targets = result.goto if isinstance(result.goto, list | tuple) else [result.goto]
            yield from _added_by(result.update)
            for target in targets:
                if isinstance(target, Send):
                    yield from _added_by(target.arg)
        else:
            yield result


def _added_by(update: Any) -> list[Any]:
    if isinstance(update, list | tuple):
        update = dict(update)
    added = update.get("messages") if isinstance(update, Mapping) else getattr(update, "messages", None)
    added = getattr(added, "value", added)  # an Overwrite
    if not added:
        return []
    return convert_to_messages(added if isinstance(added, list) else [added])


def _blocks(results: list[Any]) -> Iterator[Any]:
    for message in _messages(results):
        if isinstance(message.content, str):
            yield message.content
        else:
            yield from message.content


def _is_media(block: Any) -> bool:
    if isinstance(block, str) or "text" in block:
        return False
    return block.get("type") in ("image", "image_url", "audio", "video", "file")


def _text(block: Any) -> str:
    if isinstance(block, str):
        return block
    text = block.get("text")
    if block.get("type") in ("text", "text-plain") and isinstance(text, str):
        return text
    return json.dumps(block, ensure_ascii=False, default=str)  # search results, documents and JSON are text to a model
