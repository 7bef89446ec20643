"""The JSON boundary: one cattrs converter that never coerces, and a reader that finds every problem of an object."""

import functools
import math
from collections.abc import Callable, Iterator, Mapping
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

import attrs
import cattrs
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

from hookit_actors._model.jsonvalue import JsonObject, freeze, thaw
from hookit_actors._model.text import Suggester, quoted, suggestion

converter = cattrs.Converter(detailed_validation=False, unstruct_collection_overrides={tuple: list})

_origin: Callable[[Any], object] = get_origin
_KINDS: dict[Any, str] = {
    NoneType: "null",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "a string",
    list | tuple: "a list",
    Mapping: "an object",
}


def kind_of(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return next((name for kind, name in _KINDS.items() if isinstance(value, kind)), f"a {type(value).__name__}")


def expect(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        raise ValueError(f"must be {_KINDS[kind]}, not {kind_of(value)}")
    return value


def _number(value: Any, kind: type) -> Any:
    if kind is int and isinstance(value, float) and math.isfinite(value) and value == int(value):
        return int(value)  # JSON does not tell 3.0 from 3
    return value if type(value) is int else expect(value, kind)


def _literal(value: Any, kind: Any) -> Any:
    known = get_args(kind)
    if expect(value, str) not in known:
        raise ValueError(f"{quoted(value)} is not one of {', '.join(known)}{suggestion(value, known)}")
    return value


for _kind in (str, bool):
    converter.register_structure_hook(_kind, expect)
for _number_kind in (int, float):
    converter.register_structure_hook(_number_kind, _number)
converter.register_structure_hook_func(lambda kind: _origin(kind) is Literal, _literal)
converter.register_structure_hook_func(lambda kind: kind == JsonObject, lambda value, _: freeze(expect(value, Mapping)))
converter.register_unstructure_hook_func(lambda kind: kind in (JsonObject, JsonObject | None, Any), thaw)
converter.register_structure_hook_func(
    lambda kind: _origin(kind) is tuple,
    lambda value, kind: tuple(converter.structure(item, get_args(kind)[0]) for item in expect(value, list | tuple)),
)


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))


def _overrides(cls: type) -> dict[str, Any]:
    return {
        field.name: override(
            rename=field.metadata.get("json") or camel_case(field.name),
            omit=field.name.startswith("_"),
            omit_if_default=field.init and field.default is not attrs.NOTHING,
        )
        for field in attrs.fields(cls)
    }


def unstructure_fn(cls: type) -> Callable[[Any], dict[str, Any]]:
    return make_dict_unstructure_fn(cls, converter, _cattrs_include_init_false=True, **_overrides(cls))


def structure_fn(cls: type) -> Callable[[Any, Any], Any]:
    given = {name: rule for name, rule in _overrides(cls).items() if attrs.fields_dict(cls)[name].init}
    return make_dict_structure_fn(cls, converter, **given)


# Not as decorators, which return None in cattrs 25.
converter.register_unstructure_hook_factory(attrs.has, unstructure_fn)
converter.register_structure_hook_factory(attrs.has, structure_fn)


def by_type_tag(union: Any) -> dict[str, type]:
    """Have the converter tell a union's members apart by their `type` field, and return them by that name."""
    members = {attrs.fields(member).type.default: member for member in get_args(union)}
    converter.register_structure_hook_func(
        lambda kind: kind == union, lambda data, _: converter.structure(data, members[data["type"]])
    )
    return members


def rule(holds: Callable[[Any], object], says: str) -> dict[str, Any]:
    """Metadata for a field whose value, when read from JSON, must pass a test."""
    return {"rule": (holds, says)}


def without_none(kind: Any) -> Any:
    members = get_args(kind) if get_origin(kind) in (Union, UnionType) else ()
    return members[0] if len(members) == 2 and members[1] is NoneType else kind


def json_fields(cls: type) -> "dict[str, attrs.Attribute[Any]]":
    """The fields that an object of this class has in JSON, by their name there."""
    return _json_fields(cls)


@functools.cache
def _json_fields(cls: type) -> "dict[str, attrs.Attribute[Any]]":
    given = [field for field in attrs.fields(cls) if field.init and not field.name.startswith("_")]
    return {camel_case(field.name): field for field in given}


class FieldReader(NamedTuple):
    """How one field is read from JSON."""

    key: str  # its name there
    name: str
    default: Any  # attrs.NOTHING if it must be given
    read: Callable[[Any], Any]  # raises ValueError, in words that follow the key


def field_readers(cls: type) -> tuple[FieldReader, ...]:
    return _field_readers(cls)


@functools.cache
def _field_readers(cls: type) -> tuple[FieldReader, ...]:
    return tuple(FieldReader(key, field.name, field.default, _reader(field)) for key, field in json_fields(cls).items())


def _reader(field: "attrs.Attribute[Any]") -> Callable[[Any], Any]:
    kind = without_none(field.type)
    structure = converter.get_structure_hook(kind)
    holds, says = field.metadata.get("rule", (None, ""))

    def read(given: Any) -> Any:
        value = structure(given, kind)
        if holds and not holds(value):
            raise ValueError(says)
        return value

    return read


def read_fields(cls: type, data: JsonObject, skip: tuple[str, ...] = ()) -> tuple[dict[str, Any], list[str]]:
    """The good values by argument name, and a `field: cause` for each bad or missing one. `null` is no value."""
    values: dict[str, Any] = {}
    problems: list[str] = []
    present = set(data)
    for field in field_readers(cls):
        if field.key in skip:
            continue
        if field.key in present:
            try:
                values[field.name] = field.read(data[field.key])
            except ValueError as error:
                problems.append(f"{field.key}: {error}")
        elif field.default is attrs.NOTHING:
            problems.append(f"{field.key}: is missing")
    return values, problems


def unknown_fields(data: JsonObject, known: list[str]) -> Iterator[str]:
    if unknown := [key for key in data if key not in known]:
        suggester = Suggester(known)
        yield from (f"{quoted(key)}: is not a field{suggester.suggestion(key)}" for key in unknown)
