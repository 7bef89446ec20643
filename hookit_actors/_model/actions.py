"""Actions: what a Hook asks its host to do."""

from typing import Any, Literal

import attrs

from hookit_actors._model.codec import by_type_tag, converter, rule, unstructure_fn
from hookit_actors._model.jsonvalue import JsonObject, freeze


@attrs.frozen(kw_only=True)
class Interrupt:
    type: Literal["interrupt"] = attrs.field(default="interrupt", init=False, repr=False)


@attrs.frozen(kw_only=True)
class Shutdown:
    type: Literal["shutdown"] = attrs.field(default="shutdown", init=False, repr=False)
    interrupt: bool | None = None


@attrs.frozen(kw_only=True)
class Compact:
    type: Literal["compact"] = attrs.field(default="compact", init=False, repr=False)
    instructions: str | None = None


@attrs.frozen(kw_only=True)
class Message:
    type: Literal["message"] = attrs.field(default="message", init=False, repr=False)
    message: str = attrs.field(metadata=rule(str.strip, "must not be blank"))
    delivery: Literal["steer", "followUp", "nextTurn"]
    send_as: Literal["custom", "user"] | None = None
    trigger_turn: bool | None = None


@attrs.frozen(kw_only=True)
class EmitCustomEvent:
    type: Literal["emit-custom-event"] = attrs.field(default="emit-custom-event", init=False, repr=False)
    name: str = attrs.field(metadata=rule(str.strip, "must not be blank"))
    data: Any = attrs.field(default=None, converter=freeze)
    _null_data: bool = attrs.field(default=False, repr=False, alias="_null_data")  # a listener can tell null from none


Action = Interrupt | Shutdown | Compact | Message | EmitCustomEvent
ACTIONS = by_type_tag(Action)
_write_custom_event = unstructure_fn(EmitCustomEvent)


@converter.register_structure_hook
def _read_event(data: JsonObject, _: object) -> EmitCustomEvent:
    return EmitCustomEvent(name=data["name"], data=data.get("data"), _null_data=data.get("data", ...) is None)


@converter.register_unstructure_hook
def _write_event(action: EmitCustomEvent) -> dict[str, Any]:
    return _write_custom_event(action) | ({"data": None} if action._null_data else {})
