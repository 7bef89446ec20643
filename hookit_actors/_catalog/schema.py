"""The JSON Schema of a Catalog file. Fields and their types come from the model.

`hookit.schema.json` beside this file is the output of `hookit schema`.
"""

from typing import Any, Literal, get_args, get_origin

import attrs

from hookit_actors._catalog import starters
from hookit_actors._catalog.entries import (
    IMPLIED_BY_PROTOCOL,
    NAME,
    NOT_WITH_THEN,
    PROTOCOL_EVENTS,
    REFERENCE,
    REPOSITORY,
)
from hookit_actors._catalog.roots import MAX_ROOTS
from hookit_actors._model.actions import ACTIONS
from hookit_actors._model.codec import json_fields, without_none
from hookit_actors._model.context import Context
from hookit_actors._model.entries import Hook, Preset
from hookit_actors._model.events import HookResultEvent
from hookit_actors._model.jsonvalue import JsonObject
from hookit_actors._model.kinds import KINDS, OnFail, OutcomeName
from hookit_actors._operations.clause import KEYS, Syntax

Schema = dict[str, Any]
_TYPES: dict[Any, str] = {str: "string", bool: "boolean", int: "integer", float: "number", JsonObject: "object"}
_NOT_BLANK = {"pattern": r"\S"}
_SCALAR = {"type": ["string", "number", "boolean", "null"]}
_NAMED_LIST = {"$ref": "#/definitions/namedList"}
_CODE = {"type": ["number", "null"]}
_OUTCOME = {"enum": list(get_args(OutcomeName))}
_HELP = {
    "description": "What the entry is for. The model reads it when a Hook fails.",
    "event": "The Event that the Hook judges.",
    "filter": "Every key must match. A string is a JavaScript regular expression; a list means any of its members.",
    "where": "A filter on the Context's fields, such as host, model or subagent.",
    "match": "Holds if some clause holds for one Operation of the call. The matched paths are the commands' arguments.",
    "when": "A command. The Hook applies only if it exits with 0.",
    "shell": "The command that decides: exit 0 passes, anything else fails.",
    "protocol": "claude: the shell is a Claude Code command hook. It gets that JSON on stdin, and answers that way.",
    "then": "What happens whenever the Hook applies. It stands in place of shell and onFail.",
    "action": "What to ask of the host when this Hook has a certain result.",
    "default": "Whether the entry is enabled in a session that has made no choice of its own.",
    "timeout": "Seconds for each of the Hook's commands.",
    "showOutput": "Add the end of a failing shell's output to the failure's text.",
    "stdin": "Give the commands the Event as JSON on stdin. Needed for Events of 128 KiB or more.",
    "retries": "How many corrective turns a failure of this agent_end Hook may ask for.",
    "actor": "The custom actor that decides, in place of a shell.",
    "with": "The actor's options.",
    "onFail": "What a failure does: fail the Event (enforce), ask a person, warn the model and the user, or only log.",
    "output": "What a passing shell's stdout is: context for the model, keys for the call's input, or the new result.",
    "redact": "JavaScript regular expressions. Each match in a tool's result becomes [redacted].",
    "scripts": "Files that the Hook's commands find in $HOOKIT_SCRIPTS, each as a list of lines.",
    "preset": "The Hooks that this Preset enables: local/name or owner/repo/name.",
    "outcome": "The outcomes of this Hook for which the Action is requested.",
    "code": "The exit codes for which the Action is requested; null is a command that could not finish.",
}


def _text(pattern: str) -> Schema:
    return {"type": "string", "pattern": f"^(?:{pattern})$"}


def _one_or_many(member: Schema, **more: int) -> Schema:
    return {"anyOf": [member, {"type": "array", "items": member, **more}]}


def _with_named_lists(member: Schema, **more: int) -> Schema:
    return _one_or_many({"anyOf": [member, _NAMED_LIST]}, **more)


def _includes(member: Schema) -> Schema:
    return {"if": {"type": "array"}, "then": {"contains": member}, "else": member}


def _has(**fields: Schema | bool) -> Schema:
    return {"properties": fields, "required": list(fields)}


def _given(condition: Schema, **fields: Schema | bool) -> Schema:
    return {"if": condition, "then": {"properties": fields}}


def _object(cls: type, more: dict[str, Schema], required: tuple[str, ...] = ()) -> Schema:
    """`more` has what a field's type does not tell, and the fields that the class lacks."""
    fields = {"with" if key == "options" else key: field for key, field in json_fields(cls).items() if key != "ref"}
    properties: dict[str, Schema] = {}
    for key in {**fields, **more}:
        kind: Any = without_none(fields[key].type) if key in fields else None
        properties[key] = {"description": _HELP[key]} if key in _HELP else {}
        if kind in _TYPES:
            properties[key]["type"] = _TYPES[kind]
        elif get_origin(kind) is Literal:
            properties[key]["enum"] = list(get_args(kind))
        properties[key] |= more.get(key, {})
    needed = [key for key, field in fields.items() if field.default is attrs.NOTHING]
    return {"type": "object", "properties": properties, "required": [*required, *needed], "additionalProperties": False}


def _action() -> Schema:
    selector = {"outcome": _one_or_many(_OUTCOME, minItems=1), "code": _one_or_many(_CODE, minItems=1)}
    texts = {"message": {"message": _NOT_BLANK}, "emit-custom-event": {"name": _NOT_BLANK}}
    passes = {"const": "pass"}
    zero = {"const": 0}
    return {
        "anyOf": [
            _object(cls, {"type": {"const": name}, **selector, **texts.get(name, {})}, ("type", "outcome"))
            for name, cls in ACTIONS.items()
        ],
        "allOf": [
            _given(_has(sendAs={"const": "user"}), delivery={"not": {"const": "nextTurn"}}, triggerTurn=False),
            _given(_has(delivery={"const": "nextTurn"}), triggerTurn={"const": False}),
            _given({"not": _has(outcome=_includes(passes))}, code=_includes({"not": zero})),
            _given({"not": _has(outcome=_includes({"not": passes}))}, code=_includes(zero)),
        ],
    }


def _clause(*, in_unless: bool) -> Schema:
    strings = _with_named_lists({"type": "string"}, minItems=1)
    others: dict[Syntax, Schema] = {
        Syntax.TRUE: {"const": True},
        Syntax.CLAUSES: _one_or_many({"$ref": "#/definitions/exemption"}, minItems=1),
    }
    properties = {
        name: {"description": key.help, **others.get(key.syntax, strings)}
        for name, key in KEYS.items()
        if key.can_exempt or not in_unless
    }
    return {"type": "object", "properties": properties, "minProperties": 1, "additionalProperties": False}


def _event_is(name: str) -> Schema:
    """A Hook that names no Event has `then`, and is for tool_call."""
    return {"properties": {"event": {"const": name}}} if name == "tool_call" else _has(event={"const": name})


def _hook() -> Schema:
    more: dict[str, Schema] = {
        "filter": {"additionalProperties": _with_named_lists(_SCALAR)},
        "where": {
            "propertyNames": _text("|".join([*json_fields(Context), r"extra\..*"])),
            "additionalProperties": _with_named_lists(_SCALAR),
        },
        "match": _one_or_many({"$ref": "#/definitions/clause"}, minItems=1),
        "shell": _NOT_BLANK,
        "action": _action(),
        "timeout": {"exclusiveMinimum": 0, "maximum": 3600},
        "retries": {"minimum": 1, "maximum": 20},
        "actor": _NOT_BLANK,
        "redact": _with_named_lists({"type": "string"}, minItems=1) | {"not": {"type": "string"}},
        "scripts": {"additionalProperties": {"type": "array", "items": {"type": "string"}}},
    }
    result_filter = {
        "propertyNames": {"enum": ["event", *json_fields(HookResultEvent)]},
        "properties": {"outcome": _one_or_many(_OUTCOME), "code": _one_or_many(_CODE)},
    }
    possible = [
        _given(
            _event_is(name),
            action={"properties": {"outcome": _one_or_many({"enum": ["pass", kind.fails_as]})}},
            output={"enum": list(kind.outputs)} if kind.outputs else False,
        )
        for name, kind in KINDS.items()
    ]
    asks = {"anyOf": [_has(onFail={"const": "ask"}), _has(then={"const": "ask"})]}
    asking = _given(asks, event={"const": "tool_call"}, action=False)
    narrowed = [_has(match=True), _has(filter={"minProperties": 1}), _has(when={"minLength": 1})]
    changing = _given(_has(output={"enum": ["input", "result"]}), onFail=False)
    not_with_redact = dict.fromkeys(("shell", "actor", "output", "onFail"), False)
    with_protocol = {"event": {"enum": list(PROTOCOL_EVENTS)}, **{key: {"const": True} for key in IMPLIED_BY_PROTOCOL}}
    return _object(Hook, more) | {
        "required": ["description"],
        "anyOf": [
            {"required": ["then"]},
            *({"required": ["event", key]} for key in ("shell", "action", "actor", "redact")),
        ],
        "dependencies": {
            "then": {"properties": dict.fromkeys(NOT_WITH_THEN, False), "anyOf": narrowed},
            "with": ["actor"],
            "protocol": {"required": ["shell"], "properties": with_protocol},
            "actor": {"properties": {"shell": False}},
            "retries": _event_is("agent_end"),
            "output": {"anyOf": [{"required": ["shell"]}, {"required": ["actor"]}]},
            "match": {"properties": {"event": {"enum": ["tool_call", "tool_result"]}}},
            "redact": {"properties": {"event": {"const": "tool_result"}, **not_with_redact}},
        },
        "allOf": [_given(_has(event={"const": "hook_result"}), filter=result_filter), asking, changing, *possible],
    }


def _override() -> Schema:
    properties = {
        "onFail": {"description": _HELP["onFail"], "enum": list(get_args(OnFail))},
        "except": {
            "description": "Globs for the paths that the Hook's match does not see.",
            **_with_named_lists({"type": "string"}, minItems=1),
        },
    }
    return {"type": "object", "properties": properties, "minProperties": 1, "additionalProperties": False}


def schema() -> Schema:
    source = {"$ref": "#/definitions/source"}
    members = {"type": "array", "items": _text(REFERENCE.pattern), "uniqueItems": True}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "hookit.json",
        "type": "object",
        "properties": {
            "$schema": {"type": "string"},
            "repos": {"type": "array", "items": _text(REPOSITORY.pattern), "uniqueItems": True},
            "exclude": members | {"description": "Hooks of this file or earlier ones that stay off."},
            "use": {
                "description": "Starter Hooks and Presets that are enabled, as the installed package has them.",
                "type": "array",
                "items": {"enum": list(starters.written_entries())},
                "uniqueItems": True,
            },
            "overrides": {
                "description": "Changes to Hooks of this file or earlier ones, or to each member of a Preset.",
                "type": "object",
                "propertyNames": _text(REFERENCE.pattern),
                "additionalProperties": _override(),
            },
            "roots": {
                "description": "More folders that count as inside the project.",
                "type": "array",
                "items": {"type": "string", **_NOT_BLANK},
                "uniqueItems": True,
                "maxItems": MAX_ROOTS,
            },
            "lists": {
                "description": 'Named lists of strings. In this file, {"list": NAME} stands for the members of one.',
                "type": "object",
                "additionalProperties": {"type": "array", "items": {"type": "string"}},
            },
            "local": source,
        },
        "patternProperties": {_text(REPOSITORY.pattern)["pattern"]: source},
        "additionalProperties": False,
        "definitions": {
            "source": {
                "type": "object",
                "propertyNames": _text(NAME.pattern),
                "additionalProperties": {
                    "if": {"required": ["preset"]},
                    "then": {"$ref": "#/definitions/preset"},
                    "else": {"$ref": "#/definitions/hook"},
                },
            },
            "hook": _hook(),
            "namedList": {"type": "object", **_has(list={"type": "string"}), "additionalProperties": False},
            "clause": _clause(in_unless=False),
            "exemption": _clause(in_unless=True),
            "preset": _object(Preset, {"preset": members}),
        },
    }
