"""What a command is told: its environment variables and its stdin."""

import math
import os
from collections.abc import Generator, Mapping

import attrs

from hookit_actors._model.context import Context
from hookit_actors._model.entries import Hook
from hookit_actors._model.events import Event, ToolCall, ToolResult, payload
from hookit_actors._model.jsonvalue import json_chunks, number_text, stringify
from hookit_actors.errors import EngineError

Environment = Mapping[bytes, bytes]
MAX_VARIABLE = 128 * 1024  # Linux's limit on NAME=value, kept everywhere so that a Catalog behaves the same

_CONTEXT = {
    b"PI_SESSION_ID": "session_id",
    b"PI_SESSION_FILE": "session_file",
    b"PI_SESSION_NAME": "session_name",
    b"PI_SESSION_LEAF_ID": "leaf_id",
    b"PI_PROVIDER": "provider",
    b"PI_MODEL": "model",
    b"PI_REASONING_LEVEL": "reasoning_level",
    b"PI_MODE": "mode",
    b"PI_PROJECT_TRUSTED": "project_trusted",
    b"PI_CONTEXT_TOKENS": "context_tokens",
    b"PI_CONTEXT_WINDOW": "context_window",
    b"PI_CONTEXT_PERCENT": "context_percent",
    b"HOOKIT_HOST": "host",
}
_MANAGED = {
    *_CONTEXT,
    *b"PI_HOOK_REF PI_HOOK_EVENT PI_HOOK_INVOCATION_ID PI_HOOK_RUN_ID PI_EVENT PI_CWD PI_EVENT_PAYLOAD PWD".split(),
    *b"PI_TOOL_NAME PI_TOOL_CALL_ID PI_TOOL_INPUT PI_TOOL_RESULT PI_TOOL_IS_ERROR".split(),
}


@attrs.frozen
class Briefing:
    """What all the commands of one Event share."""

    variables: Environment
    uncarried: Environment  # the variables that an environment cannot carry
    stdin: bytes


Draft = Generator[None, None, Briefing]


def encode(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def cannot_carry(name: bytes, value: bytes) -> str | None:
    if len(name) + 1 + len(value) >= MAX_VARIABLE:
        return "is 128 KiB or more"
    return "holds a NUL character" if b"\0" in value else None


def inherited(given: Mapping[str, str], option: str) -> Environment:
    """A host's variables, less those that the engine manages."""
    variables = {}
    for name, value in given.items():
        if not isinstance(name, str) or not isinstance(value, str) or not name or "=" in name or "\0" in name:
            raise EngineError(f"{option}: {name!r} must be a variable's name, with a string for its value")
        variables[os.fsencode(name)] = os.fsencode(value)
        if problem := cannot_carry(os.fsencode(name), os.fsencode(value)):
            raise EngineError(f"{option}: {name!r} {problem}, which an environment cannot carry")
    return {name: value for name, value in variables.items() if name not in _MANAGED}


def _text(value: str | float | None) -> bytes:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return b""
    if isinstance(value, bool):
        return b"true" if value else b"false"
    return encode(value if isinstance(value, str) else number_text(value))


def _write(value: object, enough: float = math.inf) -> Generator[None, None, bytes]:
    chunks: list[bytes] = []
    size = 0
    for chunk in json_chunks(value):
        chunks.append(chunk)
        size += len(chunk)
        if size >= enough:
            break
        yield
    return b"".join(chunks)


def brief(event: Event, context: Context, session_id: str | None, cwd: str, *, stdin: bool, whole: bool) -> Draft:
    """Yields often, so that a large Event can be written a little at a time.

    Unless `stdin` or `whole` is set, writing stops once it is clear that a variable is too large to carry.
    """
    variables = {b"PI_EVENT": event.name.encode(), b"PI_CWD": os.fsencode(cwd)}
    fields = payload(event)
    if isinstance(event, ToolCall | ToolResult):
        tool_input = yield from _write(event.input, math.inf if stdin or whole else MAX_VARIABLE)
        variables |= {b"PI_TOOL_NAME": encode(event.tool_name), b"PI_TOOL_INPUT": tool_input}
        if event.tool_call_id:
            variables[b"PI_TOOL_CALL_ID"] = encode(event.tool_call_id)
        if isinstance(event, ToolResult):
            variables |= {b"PI_TOOL_RESULT": encode(event.text), b"PI_TOOL_IS_ERROR": _text(event.is_error)}
        parts = []
        if stdin:
            parts = [stringify({key: fields[key] for key in ("event", "toolName", "toolCallId") if key in fields})[:-1]]
            parts += [b',"input":', tool_input]
            if isinstance(event, ToolResult):
                parts += [b',"content":', (yield from _write(event.content)), b',"isError":', _text(event.is_error)]
            parts.append(b"}")
    else:
        parts = [(yield from _write(fields))]
        variables[b"PI_EVENT_PAYLOAD"] = parts[0]
    if session_id:
        variables[b"PI_SESSION_ID"] = encode(session_id)
    for name, field in _CONTEXT.items():
        if (value := getattr(context, field)) is not None and (text := _text(value)):
            variables[name] = text
    uncarried = {name: variables.pop(name) for name, value in list(variables.items()) if cannot_carry(name, value)}
    return Briefing(variables, uncarried, b"".join([*parts, b"\n"]) if stdin else b"")


def finish(draft: Draft) -> Briefing:
    while True:
        try:
            next(draft)
        except StopIteration as done:
            briefing: Briefing = done.value
            return briefing


def obstacle(briefing: Briefing, hook: Hook) -> str | None:
    """Why the Hook's commands cannot start. A variable that was cut or left out quietly could defeat a guard."""
    if hook.stdin or not briefing.uncarried:
        return None
    causes = " and ".join(f"{name.decode()} {cannot_carry(name, value)}" for name, value in briefing.uncarried.items())
    return f'{causes}, which an environment cannot carry; with "stdin": true the Hook reads the Event from stdin'


def invocation_variables(hook: Hook, invocation_id: str) -> dict[bytes, bytes]:
    return {
        b"PI_HOOK_REF": encode(hook.ref),
        b"PI_HOOK_EVENT": hook.event.encode(),
        b"PI_HOOK_INVOCATION_ID": invocation_id.encode(),
    }
