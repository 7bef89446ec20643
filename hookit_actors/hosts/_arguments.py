"""A call's arguments as the tool gets them.

Every framework reads `"force": "yes"` as true and fills in defaults. Judged as the model wrote it, such a call would
slip past the filter `{"force": true}`.
"""

import contextlib
import itertools
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

Schema = Mapping[str, Any]
_ANY: TypeAdapter[Any] = TypeAdapter(Any)
_SCALAR_TYPES: dict[type, str] = {str: "string", bool: "boolean", int: "integer", float: "number"}
_COERCED: dict[str, TypeAdapter[Any]] = {
    "integer": TypeAdapter(int),
    "number": TypeAdapter(float),
    "boolean": TypeAdapter(bool),
}


def as_validated(sent: Any, validated: Any) -> Any:
    """For a framework that shows the validated values: those, as JSON."""
    return _merge(sent, _ANY.dump_python(validated, by_alias=True))


def _merge(sent: Any, value: Any) -> Any:
    """The validated value as JSON. What JSON has no type for stays as it was sent."""
    if isinstance(value, Mapping):
        sent = sent if isinstance(sent, Mapping) else {}
        keys = to_jsonable_python(dict.fromkeys(value), serialize_unknown=True)
        return {**sent, **{key: _merge(sent.get(key), item) for key, item in zip(keys, value.values(), strict=True)}}
    if isinstance(value, list | tuple):
        sent = sent if isinstance(sent, list) and len(sent) == len(value) else [None] * len(value)
        return list(map(_merge, sent, value))
    if sent is not None and not isinstance(value, str | int | float | None):
        return sent  # written out again, a secret would be stars, bytes base64, and an iterator used up
    return to_jsonable_python(value, serialize_unknown=True, bytes_mode="base64")


def as_declared(sent: Any, schema: Schema, root: Schema | None = None) -> Any:
    """For a framework that validates after Hooks have run: what validation will make of it, going by the schema."""
    root = root or schema
    options = list(_options(schema, root))
    if isinstance(sent, Mapping):
        objects = [option for option in options if "object" in _types(option) or "properties" in option]
        best = min(objects, key=lambda option: _misfit(sent, option), default={})
        return _object(sent, best, root)
    if isinstance(sent, list):
        array = next((option for option in options if "array" in _types(option)), {})
        return _array(sent, array, root)
    if type(sent) in _SCALAR_TYPES:
        return _scalar(sent, [name for option in options for name in _types(option)])
    return to_jsonable_python(sent, serialize_unknown=True, bytes_mode="base64")


def _scalar(sent: Any, declared_types: list[str]) -> Any:
    sent_type = _SCALAR_TYPES[type(sent)]
    if sent_type in declared_types or (sent_type == "integer" and "number" in declared_types):
        return sent
    for name in declared_types:
        if name in _COERCED:
            with contextlib.suppress(ValidationError):
                return _COERCED[name].validate_python(sent)
    return sent


def _array(sent: list[Any], schema: Schema, root: Schema) -> list[Any]:
    item_schemas = itertools.chain(schema.get("prefixItems", ()), itertools.repeat(schema.get("items", {})))
    return [as_declared(item, item_schema, root) for item, item_schema in zip(sent, item_schemas, strict=False)]


def _object(sent: Mapping[str, Any], schema: Schema, root: Schema) -> dict[str, Any]:
    fields = _fields(schema)
    other_fields = schema.get("additionalProperties", {})
    given = {key: as_declared(value, fields.get(key) or other_fields, root) for key, value in sent.items()}
    defaults = {key: field.get("default") for key, field in fields.items() if key not in sent}
    return given | {key: default for key, default in defaults.items() if default is not None}


class _Misfit(NamedTuple):
    """How badly an object fits one member of a union of models. The least is the best."""

    wrong_tag: bool
    unknown_fields: int


def _misfit(sent: Mapping[str, Any], option: Schema) -> _Misfit:
    fields = _fields(option)
    wrong_tag = any(sent[key] != field.get("const", sent[key]) for key, field in fields.items() if key in sent)
    return _Misfit(wrong_tag=wrong_tag, unknown_fields=len(sent.keys() - fields.keys()))


def _fields(option: Schema) -> dict[str, Schema]:
    return {key: field for key, field in option.get("properties", {}).items() if isinstance(field, Mapping)}


def _types(option: Schema) -> list[str]:
    declared = option.get("type", [])
    return [declared] if isinstance(declared, str) else list(declared)


def _options(schema: object, root: Schema) -> Iterator[Schema]:
    """The schema itself, and all that it refers to or is a union of."""
    if not isinstance(schema, Mapping):  # `true` is a schema too
        return
    yield schema
    if name := schema.get("$ref", "").rpartition("/")[2]:
        yield from _options(root.get("$defs", root.get("definitions", {})).get(name), root)
    for keyword in ("anyOf", "oneOf", "allOf"):
        for member in schema.get(keyword, ()):
            yield from _options(member, root)
