"""Can a Hook's filter ever match? Judged by specimens of each Event, and of each of Pi's tools."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hookit_actors import Hook
from hookit_actors._model.entries import conditions
from hookit_actors._model.filters import Condition
from hookit_actors._model.jsonvalue import freeze
from hookit_actors._model.text import quoted, suggestion
from hookit_actors._rules.matching import MISSING, look_up

# "" and 0 stand for any string and any number, and True for either boolean.
_TOOLS: Mapping[str, Mapping[str, Any]] = freeze(
    {
        "bash": {"command": "", "timeout": 0},
        "read": {"path": "", "offset": 0, "limit": 0},
        "write": {"path": "", "content": ""},
        "edit": {"path": "", "edits": [{"oldText": "", "newText": ""}]},
        "grep": {"pattern": "", "path": "", "glob": "", "ignoreCase": True, "literal": True, "context": 0, "limit": 0},
        "find": {"pattern": "", "path": "", "limit": 0},
        "ls": {"path": "", "limit": 0},
        "codemode": {"code": ""},
    }
)
_EVENTS: Mapping[str, Sequence[Mapping[str, Any]]] = {
    "turn_end": [{"turnIndex": 0}],
    "session_before_switch": [{"reason": reason, "targetSessionFile": ""} for reason in ("new", "resume")],
    "session_before_fork": [{"entryId": "", "position": position} for position in ("before", "at")],
}


def _may_hold(condition: Condition, specimen: Any) -> bool:
    if isinstance(specimen, str):
        return bool(condition.holds(specimen) if specimen else condition.patterns)
    kinds = {is_boolean for is_boolean, value in condition.values if isinstance(value, int | float)}
    return isinstance(specimen, int) and isinstance(specimen, bool) in kinds


def _dead_key(condition: Condition, specimens: Sequence[Mapping[str, Any]], subject: str) -> str | None:
    path = tuple(re.sub(r"^[1-9]\d*$", "0", step) for step in condition.path)
    values = [value for specimen in specimens if (value := look_up(specimen, path)) is not MISSING]
    if not values:
        known = list(dict.fromkeys(key for specimen in specimens for key in specimen))
        hint = suggestion(path[-1], known) or f" (there are {', '.join(known)})"
        return f"is not a field of {subject}{hint}"
    if any(_may_hold(condition, value) for value in values):
        return None
    if isinstance(values[0], str) and values[0]:
        return f"matches none of {', '.join(dict.fromkeys(values))}"
    kinds = {str: "a string", bool: "true or false", int: "a number"}
    return f"can never match: the field is {kinds.get(type(values[0]), 'a list or an object; use a dotted key')}"


def dead_filter(hook: Hook, refs: Sequence[str], other_tools: Sequence[str]) -> Iterator[str]:
    """`refs` are the Hooks that one could react to. Of `other_tools` only the names are known."""
    keys = {condition.key: condition for condition in conditions(hook)}
    for key, condition in list(keys.items()):
        if not condition.patterns and not condition.values:
            yield f"filter.{quoted(key)}: is an empty list, which matches nothing"
            return
        if any("\b" in pattern.source for pattern in condition.patterns):
            yield f'filter.{quoted(key)}: holds a backspace; in JSON a word boundary is written "\\\\b"'
    if hook.event == "hook_result":
        if "hookRef" in keys and not any(map(keys["hookRef"].holds, refs)):
            yield 'filter."hookRef": matches no Hook of a Native Event in the Catalog'
        return
    subject: str = hook.event
    specimens = [{"event": hook.event, **each} for each in _EVENTS.get(hook.event, [{}])]
    if hook.event in ("tool_call", "tool_result"):
        if any(map(hook.may_match_tool, other_tools)):
            return
        tools = [name for name in _TOOLS if hook.may_match_tool(name)]
        if not tools:
            near = [name for name in _TOOLS if hook.may_match_tool(name.title()) or hook.may_match_tool(name.upper())]
            hint = f'did you mean "^{near[0]}$"?' if near else "name a tool of your own with --tool"
            yield f'filter."toolName": matches no known tool ({", ".join([*_TOOLS, *other_tools])}); {hint}'
            return
        subject = " or ".join(tools) if len(tools) < len(_TOOLS) else "any known tool"
        specimens = [{"toolName": name, **_TOOLS[name]} for name in tools]
    problems = {key: problem for key in keys if (problem := _dead_key(keys[key], specimens, subject))}
    yield from (f"filter.{quoted(key)}: {problem}" for key, problem in problems.items())
    if not problems and all(any(_dead_key(each, [one], "") for each in keys.values()) for one in specimens):
        yield f"filter: every key must match, and no known tool has all of {', '.join(map(quoted, keys))}"
