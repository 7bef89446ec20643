"""Validating one entry. Every problem is found, not just the first."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from hookit_actors._catalog.actions import read_action
from hookit_actors._model.codec import json_fields, kind_of, read_fields, unknown_fields
from hookit_actors._model.entries import Entry, Hook, Preset
from hookit_actors._model.filters import filter_problems
from hookit_actors._model.jsonvalue import JsonObject
from hookit_actors._model.text import quoted

REPOSITORY = re.compile(r"[^/\0\s]+/[^/\0\s]+")
NAME = re.compile(r"[^/\0]+")
REFERENCE = re.compile(f"(?:local|{REPOSITORY.pattern})/{NAME.pattern}")
_HOOK_FIELDS = ["with" if key == "options" else key for key in json_fields(Hook) if key != "ref"]
_PRESET_FIELDS = [key for key in json_fields(Preset) if key != "ref"]


def _clashes(data: JsonObject, event: str | None) -> Iterator[str]:
    if not data.keys() & {"shell", "action", "actor"}:
        yield "does nothing: give it a shell, an action or an actor"
    if "actor" in data and "shell" in data:
        yield "actor: takes the shell's place, so a Hook cannot have both"
    if "with" in data and "actor" not in data:
        yield "with: holds an actor's options, but there is no actor"
    if "with" in data and not isinstance(data["with"], Mapping):
        yield f"with: must be an object, not {kind_of(data['with'])}"
    if "retries" in data and event not in (None, "agent_end"):
        yield "retries: is for agent_end Hooks only"


def _hook(ref: str, data: JsonObject) -> Hook | list[str]:
    values, problems = read_fields(Hook, data, skip=("ref", "action", "options"))
    event = values.get("event")
    problems += unknown_fields(data, _HOOK_FIELDS)
    problems += _clashes(data, event)
    problems += (f"filter.{problem}" for problem in filter_problems(values.get("filter", {}), event))
    if "action" in data:
        values["action"], values["selector"], found = read_action(data["action"], event)
        problems += found
    if "with" in data:
        values["options"] = data["with"]
    if "actor" not in data:
        values.setdefault("shell", "true")
    values["when"] = values.get("when") or None
    return problems or Hook(ref=ref, **values)


def _preset(ref: str, data: JsonObject) -> Preset | list[str]:
    values, problems = read_fields(Preset, data, skip=("ref",))
    problems += unknown_fields(data, _PRESET_FIELDS)
    for member, count in Counter(values.get("preset", ())).items():
        if not REFERENCE.fullmatch(member):
            problems.append(f"preset: {quoted(member)} is not a Hook Reference: write local/name or owner/repo/name")
        if count > 1:
            problems.append(f"preset: {quoted(member)} is listed more than once")
    return problems or Preset(ref=ref, **values)


def read_entry(ref: str, data: Any) -> Entry | list[str]:
    """The entry, or its problems. `data` is frozen JSON."""
    if not isinstance(data, Mapping):
        return [f"must be an object, not {kind_of(data)}"]
    return _preset(ref, data) if "preset" in data else _hook(ref, data)
