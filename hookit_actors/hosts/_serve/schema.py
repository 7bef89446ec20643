"""The JSON Schema of `hookit serve`, made from the classes that it reads and writes."""

import inspect
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import attrs

from hookit_actors import Context, Event
from hookit_actors._model.codec import camel_case
from hookit_actors._model.events import NATIVE_EVENTS
from hookit_actors.hosts._serve import protocol

Schema = dict[str, Any]
_TEXT_OR_BLOCKS = {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "object", "required": ["type"]}}]}
_SIMPLE: dict[Any, Schema] = {
    Any: {},
    NoneType: {"type": "null"},
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    float: {"type": "number"},
    str: {"type": "string"},
    protocol.CatalogJson: {"type": "object", "description": "What a hookit.json holds: see `hookit schema`."},
    protocol.IdOfRequest: {"type": ["string", "number"]},
    protocol.Variables: {"type": "object", "additionalProperties": {"type": "string"}},
}


def schema() -> Schema:
    """Its properties are the methods, each with its `params` and `result`."""
    writer = _SchemaWriter()
    methods = {
        name: _object({"params": writer.of(signature.params), "result": writer.of(signature.result)})
        for name, signature in protocol.SIGNATURES.items()
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Methods",
        "description": "The JSON-RPC methods of `hookit serve`.",
        **_object(methods),
        "definitions": writer.definitions,
    }


def _object(properties: Schema, required: list[str] | None = None) -> Schema:
    required = list(properties) if required is None else required
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


class _SchemaWriter:
    """Gives the Schema of a type, and collects a definition for each class that it meets."""

    def __init__(self) -> None:
        self.definitions: dict[str, Schema] = {}

    def of(self, kind: Any) -> Schema:
        origin: Any = get_origin(kind)
        members = get_args(kind)
        if kind in _SIMPLE:
            return _SIMPLE[kind]
        if kind is protocol.ContextJson:
            return self.of(Context)
        if kind is protocol.EventJson:
            return self._define("Event", {"anyOf": [self.of(event) for event in NATIVE_EVENTS.values()]})
        if origin is Literal:
            return {"enum": list(members)}
        if origin in (Union, UnionType):
            return {"anyOf": [self.of(member) for member in members]}
        if origin is tuple:
            return {"type": "array", "items": self.of(members[0])}
        if origin in (Mapping, dict):
            return {"type": "object", "additionalProperties": self.of(members[1])}
        return self._define(kind.__name__, self._of_class(kind))

    def _define(self, name: str, definition: Schema) -> Schema:
        self.definitions[name] = definition
        return {"$ref": f"#/definitions/{name}"}

    def _of_class(self, cls: type) -> Schema:
        properties: Schema = {}
        required = []
        if issubclass(cls, Event):
            properties["event"] = {"const": cls.name}
            required.append("event")
        for field in attrs.fields(cls):
            if field.name.startswith("_"):
                continue
            key = field.metadata.get("json") or camel_case(field.name)
            is_tool_content = issubclass(cls, Event) and key == "content"
            properties[key] = _TEXT_OR_BLOCKS if is_tool_content else self.of(field.type)
            if field.default is attrs.NOTHING or not field.init:  # The latter is a union's tag.
                required.append(key)
        summary = inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]
        return {"description": summary, **_object(properties, required)}
