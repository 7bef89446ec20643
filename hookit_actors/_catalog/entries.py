"""Validating one entry. Every problem is found, not just the first."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from hookit_actors._catalog.actions import read_action
from hookit_actors._model import claude_names
from hookit_actors._model.codec import json_fields, kind_of, read_fields, unknown_fields
from hookit_actors._model.context import Context
from hookit_actors._model.entries import Entry, Hook, Preset
from hookit_actors._model.filters import filter_problems
from hookit_actors._model.jsonvalue import JsonObject, measured
from hookit_actors._model.kinds import KINDS
from hookit_actors._model.scripts import script_problems
from hookit_actors._model.text import quoted, suggestion
from hookit_actors._pattern.pattern import MAX_CHARACTERS, compile_pattern

REPOSITORY = re.compile(r"[^/\0\s]+/[^/\0\s]+")
NAME = re.compile(r"[^/\0]+")
REFERENCE = re.compile(f"(?:local|{REPOSITORY.pattern})/{NAME.pattern}")
NOT_WITH_THEN = ("shell", "onFail", "actor", "redact", "output")
PROTOCOL_EVENTS = tuple(dict.fromkeys(claude_names.EVENTS.values()))
IMPLIED_BY_PROTOCOL = ("stdin", "showOutput")
CHANGES_TAKE_NO_ON_FAIL = "a Hook that changes the Event takes none, since a change that fails must fail the Event"
_DEFAULTS_WITH_THEN = {"event": "tool_call", "default": True}
_MAX_REFERENCE = 2**20  # matching a longer one would hold the GIL for long
_HOOK_FIELDS = ["with" if key == "options" else key for key in json_fields(Hook) if key != "ref"]
_PRESET_FIELDS = [key for key in json_fields(Preset) if key != "ref"]


def source_of(ref: str) -> str:
    return ref.rpartition("/")[0]


def name_of(ref: str) -> str:
    return ref.rpartition("/")[2]


def _clashes(data: JsonObject, event: str | None) -> Iterator[str]:
    if not data.keys() & {"then", "shell", "action", "actor", "redact"}:
        yield "does nothing: give it a then, a shell, an action, an actor or patterns to redact"
    if "actor" in data and "shell" in data:
        yield "actor: takes the shell's place, so a Hook cannot have both"
    if "with" in data and "actor" not in data:
        yield "with: holds an actor's options, but there is no actor"
    if "with" in data and not isinstance(data["with"], Mapping):
        yield f"with: must be an object, not {kind_of(data['with'])}"
    if "retries" in data and event not in (None, "agent_end"):
        yield "retries: is for agent_end Hooks only"


def _then_problems(data: JsonObject, event: str | None) -> Iterator[str]:
    for key in NOT_WITH_THEN:
        if key in data:
            yield f"then: says all that happens when the Hook applies, so it cannot also have {quoted(key)}"
    if not any(data.get(key) for key in ("match", "filter", "when")):
        yield "then: would apply to every Event; say to which with a match, a filter or a when"
    if data["then"] == "ask":
        yield from (f"then: {problem}" for problem in asking_problems(event, has_action="action" in data))


def asking_problems(event: str | None, *, has_action: bool) -> Iterator[str]:
    """Why a Hook cannot ask a person."""
    if event not in (None, "tool_call"):
        yield '"ask" is for tool_call Hooks only'
    if has_action:
        yield '"ask" takes no action, which would be carried out whatever the person answers'


def _protocol_problems(data: JsonObject, event: str | None) -> Iterator[str]:
    if "shell" not in data:
        yield "protocol: says how a shell answers, but there is no shell"
    if event and event not in PROTOCOL_EVENTS:
        yield f"protocol: has no {event} Event; it is for Hooks of {', '.join(PROTOCOL_EVENTS)}"
    for key in IMPLIED_BY_PROTOCOL:
        if data.get(key) is False:
            yield f"{key}: is always true for a Hook with a protocol"


def _where_problems(where: JsonObject) -> Iterator[str]:
    fields = json_fields(Context)
    for key in where:
        field, dot, _ = key.partition(".")
        if field not in fields:
            hint = suggestion(field, fields) or f", which has {', '.join(fields)}"
            yield f"where.{quoted(key)}: is not a field of the Context{hint}"
        elif dot and field != "extra":
            yield f"where.{quoted(key)}: only extra has fields of its own"
    yield from (f"where.{problem}" for problem in filter_problems(where, None))


def _misplaced(values: Mapping[str, Any], data: JsonObject) -> Iterator[str]:
    """Problems of `onFail`, `output` and `redact`, which each suit only some Hooks."""
    event = values.get("event")
    output = values.get("output")
    if values.get("on_fail") == "ask":
        yield from (f"onFail: {problem}" for problem in asking_problems(event, has_action="action" in data))
    if "onFail" in data and ("redact" in data or output in ("input", "result")):
        yield f"onFail: {CHANGES_TAKE_NO_ON_FAIL}"
    if output and event and output not in KINDS[event].outputs:
        suited = ", ".join(name for name, kind in KINDS.items() if output in kind.outputs)
        yield f"output: {quoted(output)} is for Hooks of {suited}"
    if output and not data.keys() & {"shell", "actor", "redact"}:
        yield "output: comes from a shell or an actor, but there is neither"
    if "redact" in data:
        if event not in (None, "tool_result"):
            yield "redact: is for tool_result Hooks only"
        for key in ("shell", "actor", "output"):
            if key in data:
                yield f"redact: takes the shell's place, so a Hook cannot also have {quoted(key)}"


def _match_problems(match: Any, event: str | None) -> Iterable[str]:
    from hookit_actors._operations.validation import Wording, match_problems  # many Catalogs have none

    if measured(match) > MAX_CHARACTERS:
        return [f"is longer than the limit of {MAX_CHARACTERS:,} characters"]
    return match_problems(match, event, Wording(quoted, suggestion, kind_of))


def path_list_problems(paths: Any) -> Iterable[str]:
    from hookit_actors._operations import validation  # many Catalogs have none

    if measured(paths) > MAX_CHARACTERS:
        return [f"is longer than the limit of {MAX_CHARACTERS:,} characters"]
    return validation.path_list_problems(paths, validation.Wording(quoted, suggestion, kind_of))


def _pattern_problems(patterns: Sequence[str]) -> Iterator[str]:
    if sum(map(len, patterns)) > MAX_CHARACTERS:
        yield f"redact: is longer than the limit of {MAX_CHARACTERS:,} characters"
        return
    for source in patterns:
        try:
            compile_pattern(source)
        except ValueError as error:
            yield f"redact: {quoted(source)} is not a JavaScript regular expression: {error}"


def _hook(ref: str, data: JsonObject) -> Hook | list[str]:
    if "then" in data:
        data = {**_DEFAULTS_WITH_THEN, **data}
    values, problems = read_fields(Hook, data, skip=("ref", "action", "options", "scripts", "match"))
    event = values.get("event")
    problems += unknown_fields(data, _HOOK_FIELDS)
    problems += _clashes(data, event)
    problems += _misplaced(values, data)
    problems += _pattern_problems(values.get("redact", ()))
    problems += (f"filter.{problem}" for problem in filter_problems(values.get("filter", {}), event))
    problems += _where_problems(values.get("where", {}))
    if "then" in data:
        problems += _then_problems(data, event)
        values["shell"] = "false"
        values["on_fail"] = "enforce" if data["then"] == "block" else data["then"]
    if values.get("protocol"):
        problems += _protocol_problems(data, event)
        values["stdin"] = values["show_output"] = True
    if "action" in data:
        values["action"], values["selector"], found = read_action(data["action"], event)
        problems += found
    if "with" in data:
        values["options"] = data["with"]
    if "match" in data:
        values["match"] = data["match"]
        problems += (f"match: {problem}" for problem in _match_problems(data["match"], event))
    if "scripts" in data:
        values["scripts"] = data["scripts"]
        problems += script_problems(data["scripts"])
    if not data.keys() & {"actor", "redact"}:
        values.setdefault("shell", "true")
    values["when"] = values.get("when") or None
    return problems or Hook(ref=ref, **values)


def _preset(ref: str, data: JsonObject) -> Preset | list[str]:
    values, problems = read_fields(Preset, data, skip=("ref",))
    problems += unknown_fields(data, _PRESET_FIELDS)
    for member, count in Counter(values.get("preset", ())).items():
        if len(member) > _MAX_REFERENCE or not REFERENCE.fullmatch(member):
            problems.append(f"preset: {quoted(member)} is not a Hook Reference: write local/name or owner/repo/name")
        if count > 1:
            problems.append(f"preset: {quoted(member)} is listed more than once")
    return problems or Preset(ref=ref, **values)


def read_entry(ref: str, data: Any) -> Entry | list[str]:
    """The entry, or its problems. `data` is frozen JSON."""
    if not isinstance(data, Mapping):
        return [f"must be an object, not {kind_of(data)}"]
    return _preset(ref, data) if "preset" in data else _hook(ref, data)
