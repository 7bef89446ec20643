"""A call's arguments as the tool gets them.

Every framework reads `"force": "yes"` as true and fills in defaults. Judged as the model wrote it, such a call would
slip past the filter `{"force": true}`.
"""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

Schema = Mapping[str, Any]
_ANY: TypeAdapter[Any] = TypeAdapter(Any)
_COERCED: dict[str, TypeAdapter[Any]] = {
    "integer": TypeAdapter(int),
    "number": TypeAdapter(float),
    "boolean": TypeAdapter(bool),
}


def as_validated(sent: Any, validated: Any) -> Any:
    """For a framework that shows the validated values: those, as JSON."""
    return _merge(sent, _ANY.dump_python(validated, by_alias=True))


def _merge(sent: Any, value: Any) -> Any:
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
        return _object(sent, min(objects, key=lambda option: _misfit(sent, option), default={}), root)
    if isinstance(sent, list):
        array = next((option for option in options if "array" in _types(option)), {})
        first = array.get("prefixItems", ())
        return [
            as_declared(item, first[index] if index < len(first) else array.get("items", {}), root)
            for index, item in enumerate(sent)
        ]
    types = [name for option in options for name in _types(option)]
    own = {str: "string", bool: "boolean", int: "integer", float: "number"}.get(type(sent))
    if own and own not in types and not (own == "integer" and "number" in types):
        for name in types:
            if name in _COERCED:
                with contextlib.suppress(ValidationError):
                    return _COERCED[name].validate_python(sent)
    return sent if own else to_jsonable_python(sent, serialize_unknown=True, bytes_mode="base64")


def _object(sent: Mapping[str, Any], schema: Schema, root: Schema) -> dict[str, Any]:
    fields, others = _fields(schema), schema.get("additionalProperties", {})
    given = {key: as_declared(value, fields.get(key) or others, root) for key, value in sent.items()}
    return given | {
        key: field["default"] for key, field in fields.items() if key not in sent and field.get("default") is not None
    }


def _misfit(sent: Mapping[str, Any], option: Schema) -> tuple[bool, int]:
    """Tells the members of a union of models apart: by their tag, then by the fields that they lack."""
    fields = _fields(option)
    wrong_tag = any(sent[key] != field.get("const", sent[key]) for key, field in fields.items() if key in sent)
    return wrong_tag, len(sent.keys() - fields.keys())


def _fields(option: Schema) -> dict[str, Schema]:
    return {key: field for key, field in option.get("properties", {}).items() if isinstance(field, Mapping)}


def _types(option: Schema) -> list[str]:
    declared = option.get("type", [])
    return [declared] if isinstance(declared, str) else list(declared)


def _options(schema: object, root: Schema) -> Iterator[Schema]:
    if not isinstance(schema, Mapping):  # `true` is a schema too
        return
    yield schema
    if name := schema.get("$ref", "").rpartition("/")[2]:
        yield from _options(root.get("$defs", root.get("definitions", {})).get(name), root)
    for keyword in ("anyOf", "oneOf", "allOf"):
        for member in schema.get(keyword, ()):
            yield from _options(member, root)
