"""What a tool's result shows to the model."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic_ai import BinaryContent, ModelRetry, TextContent, ToolFailed, ToolReturn, ToolReturnPart
from pydantic_ai.exceptions import ToolFailedError, ToolRetryError

from hookit_actors.hosts._frameworks.calls import NewResult, error_text, text_block


def content(*results: Any) -> list[Mapping[str, Any]]:
    """The Event's content blocks."""
    return [_block(item) for result in results for item in _items(result)]


def error_content(error: Exception) -> object:
    if isinstance(error, ToolFailedError):
        return error.tool_failed.content
    if isinstance(error, ToolRetryError):
        return error.tool_retry.content
    if isinstance(error, ToolFailed | ModelRetry):
        return error.message
    return error_text(error)


def changed(text: str, *results: Any) -> object:
    """The new text, with the results' images and files. `metadata` is left out, since it may hold a raw copy."""
    media = [item for result in results for item in _items(result) if _text(item) is None]
    return [text, *media] if media else text


def replaced(result: Any, replacement: NewResult) -> object:
    """What a tool returns in place of `result`. A result that is withheld becomes a failure."""
    if replacement.withheld:
        raise ToolFailed(replacement.text) from None
    value = changed(replacement.text, result)
    if isinstance(result, ToolReturn) and result.tools:
        return ToolReturn(value, tools=result.tools)
    return value


def replaced_error(error: Exception, replacement: NewResult) -> Exception:
    """What a tool raises in place of `error`. A request to retry whose text was only changed stays one."""
    if isinstance(error, ModelRetry | ToolRetryError) and not replacement.withheld:
        return ModelRetry(replacement.text)
    return ToolFailed(replacement.text)


def _items(result: Any) -> Iterator[Any]:
    """The result's own text, then its files, then what it adds as a user message."""
    returned = result if isinstance(result, ToolReturn) else ToolReturn(result)
    part = ToolReturnPart("", returned.return_value)
    yield part.model_response_str()
    yield from part.files
    if isinstance(returned.content, str):
        yield returned.content
    else:
        yield from returned.content or ()


def _block(item: Any) -> Mapping[str, Any]:
    text = _text(item)
    if text is not None:
        return text_block(text)
    if isinstance(item, BinaryContent):
        return {"type": "image" if item.is_image else "file", "mimeType": item.media_type, "data": item.base64}
    return {"type": item.kind, "url": getattr(item, "url", None)}


def text_of(content: Any) -> str:
    """All the text in a prompt."""
    items = [content] if isinstance(content, str) else content
    return "\n".join(text for item in items if (text := _text(item)) is not None)


def _text(item: Any) -> str | None:
    if isinstance(item, str):
        return item
    if isinstance(item, TextContent):
        return item.content
    if isinstance(item, BinaryContent) and _is_text(item.media_type):
        return item.data.decode(errors="replace")
    return None


def _is_text(media_type: str) -> bool:
    return media_type.startswith("text/") or media_type.partition(";")[0].endswith(("json", "xml", "yaml"))
