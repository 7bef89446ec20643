"""Events. Each checks and freezes its data when it is built."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Literal

import attrs
from immutabledict import immutabledict

from hookit_actors._model.codec import expect, field_readers, json_fields, kind_of, rule
from hookit_actors._model.jsonvalue import EMPTY, Freezer, JsonObject, OverLimit, measured, thaw
from hookit_actors._model.kinds import EventName, OutcomeName, WaitingReason
from hookit_actors._model.text import quoted, suggestion
from hookit_actors.errors import EventError

_VALUE_WEIGHT = 200  # writing one value takes about as long as writing this many bytes


def _blocks(content: object) -> object:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    if not isinstance(content, list | tuple):
        raise ValueError(f"must be a string or a list of blocks, not {kind_of(content)}")
    for block in content:
        # A block that is not understood would hide its text from every guard.
        if not isinstance(block, Mapping) or not isinstance(block.get("type"), str):
            raise ValueError('each block must be an object with a "type"')
        if block["type"] == "text" and not isinstance(block.get("text"), str):
            raise ValueError('a text block must have a string "text"')
    return content


# In place of their readers, which would freeze a payload a second time and refuse a code of None.
_CHECKS: dict[str, Callable[[Any], Any]] = {
    "input": lambda value: value if type(value) is dict else expect(value, Mapping),
    "content": _blocks,
    "code": lambda value: value,
}


def _stand_in(key: str, value: object) -> object:
    """What an Event that is past a limit keeps of a field."""
    if key == "input":
        return EMPTY
    if key == "content":
        return ()
    return value[:200] if isinstance(value, str) else 0


@attrs.frozen
class Event:
    """What Hooks judge. Build one of the subclasses, or use `from_dict`."""

    name: ClassVar[EventName]
    _fields: JsonObject = attrs.field(init=False, repr=False, eq=False)  # by JSON name, those that have a value
    _size: int = attrs.field(init=False, repr=False, eq=False)  # about the bytes of its JSON
    _weight: int = attrs.field(init=False, repr=False, eq=False)
    _over_limit: str | None = attrs.field(init=False, repr=False, default=None)

    def __attrs_post_init__(self) -> None:
        freezer = Freezer()
        fields: dict[str, Any] = {}
        problems = []
        for field in field_readers(type(self)):
            value = getattr(self, field.name)
            if value is None and field.default is None:
                continue
            try:
                value = _CHECKS.get(field.key, field.read)(value)
                value = freezer.freeze(value)
            except OverLimit as error:  # the model's doing, not the host's: evaluating it fails closed
                object.__setattr__(self, "_over_limit", f"the Event {error}")
                value = _stand_in(field.key, value)
            except ValueError as error:
                problems.append(f"{field.key}: {error}")
            fields[field.key] = value
            object.__setattr__(self, field.name, value)
        if problems:
            raise EventError(f"{self.name}: " + "; ".join(problems))
        object.__setattr__(self, "_fields", fields)
        object.__setattr__(self, "_size", freezer.size)
        object.__setattr__(self, "_weight", freezer.size + freezer.values * _VALUE_WEIGHT)

    @staticmethod
    def from_dict(data: JsonObject) -> "Event":
        """Read a Native Event from its JSON form. `type` may stand for `event`, and other fields are dropped."""
        if not isinstance(data, Mapping):
            raise EventError(f"an Event must be an object, not {kind_of(data)}")
        name = data.get("event", data.get("type"))
        if not isinstance(name, str):
            raise EventError('an Event needs its name in "event", such as "tool_call"')
        if name == HookResultEvent.name:
            raise EventError("hook_result Events are made by the engine only")
        if name not in NATIVE_EVENTS:
            raise EventError(
                f"{quoted(name)} is not one of {', '.join(NATIVE_EVENTS)}{suggestion(name, NATIVE_EVENTS)}"
            )
        fields = json_fields(NATIVE_EVENTS[name])
        missing = [key for key, field in fields.items() if key not in data and field.default is attrs.NOTHING]
        if missing:
            raise EventError(f"{name}: " + "; ".join(f"{key}: is missing" for key in missing))
        return NATIVE_EVENTS[name](**{field.name: data[key] for key, field in fields.items() if key in data})

    def to_dict(self) -> dict[str, Any]:
        if self._over_limit:  # without its data, it must not come back as an Event that could pass
            raise EventError(self._over_limit)
        return {"event": self.name, **{key: thaw(value) for key, value in self._fields.items()}}


@attrs.frozen
class ToolCall(Event):
    """The agent is about to call a tool."""

    name = "tool_call"
    tool_name: str = attrs.field(metadata=rule(bool, "must not be empty"))
    input: JsonObject
    tool_call_id: str | None = attrs.field(default=None, kw_only=True)


@attrs.frozen
class ToolResult(Event):
    """A tool has answered. A string given as `content` becomes one text block."""

    name = "tool_result"
    tool_name: str = attrs.field(metadata=rule(bool, "must not be empty"))
    input: JsonObject
    content: Any  # given as str or Sequence[JsonObject]; kept as a tuple of blocks
    is_error: bool = attrs.field(default=False, kw_only=True)
    tool_call_id: str | None = attrs.field(default=None, kw_only=True)
    _text: str = attrs.field(init=False, repr=False, eq=False)
    _other_blocks: tuple[JsonObject, ...] = attrs.field(init=False, repr=False, eq=False)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        # Sorted out on the caller's thread, since a result of very many blocks would hold up a stage.
        blocks: Sequence[JsonObject] = self.content
        object.__setattr__(self, "_text", "\n".join([block["text"] for block in blocks if block["type"] == "text"]))
        object.__setattr__(self, "_other_blocks", tuple([block for block in blocks if block["type"] != "text"]))

    @property
    def text(self) -> str:
        """The text blocks, joined by newlines."""
        return self._text


@attrs.frozen
class TurnEnd(Event):
    """The model has answered once, and that answer's tool calls are done."""

    name = "turn_end"
    turn_index: int


@attrs.frozen
class AgentEnd(Event):
    """The agent has finished its work, and is about to stop."""

    name = "agent_end"


@attrs.frozen
class AgentSettled(Event):
    """The agent has stopped, and no further turn follows."""

    name = "agent_settled"


@attrs.frozen
class SessionBeforeSwitch(Event):
    """The user is about to leave the session for a new or an earlier one."""

    name = "session_before_switch"
    reason: Literal["new", "resume"]
    target_session_file: str | None = attrs.field(default=None, kw_only=True)


@attrs.frozen
class SessionBeforeFork(Event):
    """The session is about to be forked at one of its entries."""

    name = "session_before_fork"
    entry_id: str
    position: Literal["before", "at"]


@attrs.frozen
class SessionStart(Event):
    """A session begins, is taken up again, or goes on after its history was compacted."""

    name = "session_start"
    reason: Literal["new", "resume", "compact"]


@attrs.frozen
class UserPrompt(Event):
    """The user has sent a prompt, which the model has not seen yet."""

    name = "user_prompt"
    prompt: str


@attrs.frozen
class SessionBeforeCompact(Event):
    """The session's history is about to be compacted."""

    name = "session_before_compact"
    reason: Literal["manual", "auto"]


@attrs.frozen
class SessionEnd(Event):
    """The session is over."""

    name = "session_end"


@attrs.frozen
class AgentWaiting(Event):
    """The agent waits for a person, to give a permission or some input."""

    name = "agent_waiting"
    reason: WaitingReason


@attrs.frozen
class HookResultEvent(Event):
    """What reactive Hooks judge. The engine makes one for each Hook Result of a Native Event."""

    name = "hook_result"
    hook_ref: str
    invocation_id: str
    outcome: OutcomeName
    code: int | None


NATIVE_EVENTS: dict[str, type[Event]] = {
    cls.name: cls
    for cls in (
        ToolCall,
        ToolResult,
        TurnEnd,
        AgentEnd,
        AgentSettled,
        SessionBeforeSwitch,
        SessionBeforeFork,
        SessionStart,
        UserPrompt,
        SessionBeforeCompact,
        SessionEnd,
        AgentWaiting,
    )
}
_NATIVE_CLASSES = frozenset(NATIVE_EVENTS.values())


def payload(event: Event) -> JsonObject:
    """The frozen JSON form, which is also the filter candidate of all but the tool Events."""
    return {"event": event.name, **event._fields}


def weight(event: Event) -> int:
    """The cost of writing the Event as JSON, in bytes of plain text."""
    return event._weight


def over_limit(event: Event) -> str | None:
    return event._over_limit


def check_native(event: object) -> None:
    """Raises EventError unless this is an Event that a host may submit."""
    if type(event) in _NATIVE_CLASSES:
        return
    name = getattr(event, "name", None)
    # Tool Events are told by their class, so a look-alike would slip past every filter.
    expected = NATIVE_EVENTS[name] if name in (ToolCall.name, ToolResult.name) else Event
    if not (isinstance(event, expected) and isinstance(name, str) and name in NATIVE_EVENTS):
        named = f", whose name is {quoted(name)}" if isinstance(event, Event) and isinstance(name, str) else ""
        raise EventError(f"a session takes a Native Event such as ToolCall, not {type(event).__name__}{named}")


def with_input(call: ToolCall, changes: JsonObject) -> Event:
    """A copy in which these keys replace the input's. Raises OverLimit."""
    freezer = Freezer(size=call._size - measured({key: call.input[key] for key in changes if key in call.input}))
    return _copy_with(call, "input", immutabledict({**call.input, **freezer.freeze(changes)}), freezer)


def with_text(result: ToolResult, text: str) -> Event:
    """A copy in which one block with this text replaces all the text blocks. Raises OverLimit."""
    freezer = Freezer(size=result._size - len(result.text))
    block = freezer.freeze({"type": "text", "text": text})
    changed = _copy_with(result, "content", (block, *result._other_blocks), freezer)
    object.__setattr__(changed, "_text", block["text"])
    return changed


def _copy_with(event: Event, key: str, value: object, freezer: Freezer) -> Event:
    """Building the Event anew would copy all of its data again, which takes seconds for a huge one."""
    changed = copy.copy(event)
    object.__setattr__(changed, key, value)
    object.__setattr__(changed, "_fields", {**event._fields, key: value})
    object.__setattr__(changed, "_size", freezer.size)
    object.__setattr__(changed, "_weight", event._weight + freezer.size - event._size + freezer.values * _VALUE_WEIGHT)
    return changed
