"""What a command is told: its environment variables and its stdin."""

import math
import os
from collections.abc import Generator, Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from hookit_actors._model.context import Context
from hookit_actors._model.entries import Hook
from hookit_actors._model.events import Event, ToolCall, ToolResult, payload
from hookit_actors._model.jsonvalue import JsonObject, json_chunks, number_text, stringify
from hookit_actors.errors import EngineError

Variables = MappingProxyType[bytes, bytes]
NO_VARIABLES: Variables = MappingProxyType({})
MAX_VARIABLE = 128 * 1024  # Linux's limit on NAME=value, kept everywhere so that a Catalog behaves the same
MAX_DEPTH = 3  # of agents that Hooks' commands start inside each other

_DEPTH = b"HOOKIT_DEPTH"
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


class CommandInput(NamedTuple):
    """What all the commands that judge one version of an Event share."""

    variables: Variables
    uncarried: Variables  # the variables that an environment cannot carry
    stdin: bytes
    protocol_stdin: bytes = b""  # for the Hooks that have a protocol


Encoding = Generator[None, None, CommandInput]
"""The work of making a CommandInput. It yields often, so that a large Event can be written a little at a time."""


def encode(text: str) -> bytes:
    """UTF-8, with U+FFFD for a lone surrogate."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def cannot_carry(name: bytes, value: bytes) -> str | None:
    if len(name) + 1 + len(value) >= MAX_VARIABLE:
        return "is 128 KiB or more"
    return "holds a NUL character" if b"\0" in value else None


def inherited(given: Mapping[str, str], option: str) -> Variables:
    """A host's variables, less those that the engine manages. `option` names them in an EngineError."""
    variables = {}
    for name, value in given.items():
        if not isinstance(name, str) or not isinstance(value, str) or not name or "=" in name or "\0" in name:
            raise EngineError(f"{option}: {name!r} must be a variable's name, with a string for its value")
        raw_name = os.fsencode(name)
        raw_value = os.fsencode(value)
        if problem := cannot_carry(raw_name, raw_value):
            raise EngineError(f"{option}: {name!r} {problem}, which an environment cannot carry")
        if raw_name not in _MANAGED:
            variables[raw_name] = raw_value
    return MappingProxyType(variables) if variables else NO_VARIABLES


def depth_in(env: Variables, ambient: Variables) -> int:
    """The HOOKIT_DEPTH of a session with these variables. What is not a whole number counts as 0."""
    text = env.get(_DEPTH, ambient.get(_DEPTH, b"")).strip()
    return int(text[-9:]) if text.isdigit() else 0


def start_encoding(
    event: Event,
    context: Context,
    session_id: str | None,
    cwd: str,
    hooks: Iterable[Hook],
    *,
    whole: bool = False,
    protocol_payload: JsonObject | None = None,
) -> Encoding:
    """Unless a Hook reads stdin or `whole` is set, writing stops once a variable is too large to carry."""
    needs_stdin = any(hook.stdin and not hook.protocol for hook in hooks)
    variables = {b"PI_EVENT": event.name.encode(), b"PI_CWD": os.fsencode(cwd)}
    if isinstance(event, ToolCall | ToolResult):
        tool_input = yield from write_json(event.input, math.inf if needs_stdin or whole else MAX_VARIABLE)
        variables.update(_tool_variables(event, tool_input))
        as_json = (yield from _write_tool_event(event, tool_input)) if needs_stdin else b""
    else:
        as_json = yield from write_json(payload(event))
        variables[b"PI_EVENT_PAYLOAD"] = as_json
    if session_id:
        variables[b"PI_SESSION_ID"] = encode(session_id)
    for name, field in _CONTEXT.items():
        value = getattr(context, field)
        if value is not None and (text := _text(value)):
            variables[name] = text
    uncarried = {name: value for name, value in variables.items() if cannot_carry(name, value)}
    for name in uncarried:
        del variables[name]
    stdin = as_json + b"\n" if needs_stdin else b""
    protocol_stdin = (yield from write_json(protocol_payload)) + b"\n" if protocol_payload else b""
    return CommandInput(MappingProxyType(variables), MappingProxyType(uncarried), stdin, protocol_stdin)


def finish(encoding: Encoding) -> CommandInput:
    """Do all of the work at once."""
    while True:
        try:
            next(encoding)
        except StopIteration as done:
            command_input: CommandInput = done.value
            return command_input


def obstacle(command_input: CommandInput, hook: Hook, depth: int) -> str | None:
    """Why the Hook's commands cannot start, if they cannot."""
    if depth >= MAX_DEPTH:
        return f"HOOKIT_DEPTH is {depth}, so Hooks have started agents inside each other that often"
    if hook.stdin or not command_input.uncarried:
        return None
    # A variable that was cut or left out quietly could defeat a guard.
    causes = " and ".join(
        f"{name.decode()} {cannot_carry(name, value)}" for name, value in command_input.uncarried.items()
    )
    return f'{causes}, which an environment cannot carry; with "stdin": true the Hook reads the Event from stdin'


def invocation_variables(hook: Hook, invocation_id: str, depth: int) -> dict[bytes, bytes]:
    return {
        b"PI_HOOK_REF": encode(hook.ref),
        b"PI_HOOK_EVENT": hook.event.encode(),
        b"PI_HOOK_INVOCATION_ID": invocation_id.encode(),
        _DEPTH: b"%d" % (depth + 1),
    }


def _tool_variables(event: ToolCall | ToolResult, tool_input: bytes) -> dict[bytes, bytes]:
    variables = {b"PI_TOOL_NAME": encode(event.tool_name), b"PI_TOOL_INPUT": tool_input}
    if event.tool_call_id:
        variables[b"PI_TOOL_CALL_ID"] = encode(event.tool_call_id)
    if isinstance(event, ToolResult):
        variables[b"PI_TOOL_RESULT"] = encode(event.text)
        variables[b"PI_TOOL_IS_ERROR"] = _text(event.is_error)
    return variables


def _write_tool_event(event: ToolCall | ToolResult, tool_input: bytes) -> Generator[None, None, bytes]:
    """The Event's JSON, around the JSON of its input, which has been written already."""
    fields = payload(event)
    names = {key: fields[key] for key in ("event", "toolName", "toolCallId") if key in fields}
    parts = [stringify(names).removesuffix(b"}"), b',"input":', tool_input]
    if isinstance(event, ToolResult):
        content = yield from write_json(event.content)
        parts += [b',"content":', content, b',"isError":', _text(event.is_error)]
    return b"".join([*parts, b"}"])


def write_json(value: object, enough: float = math.inf) -> Generator[None, None, bytes]:
    """A frozen value's JSON, or at least `enough` bytes of it."""
    chunks: list[bytes] = []
    size = 0
    for chunk in json_chunks(value):
        chunks.append(chunk)
        size += len(chunk)
        if size >= enough:
            break
        yield
    return b"".join(chunks)


def _text(value: str | float) -> bytes:
    if isinstance(value, float) and not math.isfinite(value):
        return b""
    if isinstance(value, bool):
        return b"true" if value else b"false"
    return encode(value if isinstance(value, str) else number_text(value))
