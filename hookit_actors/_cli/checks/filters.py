"""Can a Hook's filter ever match? Judged by specimens of each Event, and of each of Pi's tools."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

from hookit_actors import Context, Hook
from hookit_actors._evaluation.matching import MISSING, look_up
from hookit_actors._model.codec import json_fields, without_none
from hookit_actors._model.entries import conditions, where_conditions
from hookit_actors._model.events import NATIVE_EVENTS
from hookit_actors._model.filters import Condition
from hookit_actors._model.jsonvalue import freeze
from hookit_actors._model.text import quoted, suggestion
from hookit_actors.hosts.agents import _table

Specimen = Mapping[str, Any]  # "" and 0 stand for any string and any number, and True for either boolean

_TOOLS: Mapping[str, Specimen] = freeze(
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
FILE_TOOLS = [name for name, specimen in _TOOLS.items() if "path" in specimen]
_MCP_PREFIX = "mcp__"
_SPECIMEN_VALUES = {str: "", int: 0, float: 0, bool: True}
_ADVICE_BY_RESULT_FIELD = {
    "content": 'write "match": {"result": PATTERN}',
    "isError": 'test $PI_TOOL_IS_ERROR in "when"',
}


def matching_tools(hook: Hook) -> list[str]:
    """Those of Pi's tools that the filter's `toolName` lets through."""
    return [name for name in _TOOLS if hook.may_match_tool(name)]


def lets_other_tools_through(hook: Hook, other_tools: Sequence[str]) -> bool:
    """Whether the filter is meant for a tool whose fields we do not know."""
    if any(map(hook.may_match_tool, other_tools)):
        return True
    agents_tools = _table.tool_names() - _TOOLS.keys()
    if any(_names_tool(hook, name) for name in (*agents_tools, _MCP_PREFIX)):
        return True
    # A loose pattern may match another agent's tool by chance, so that counts only if nothing else can be meant.
    suits_no_specimen = "url" in hook.filter or not (matching_tools(hook) or _meant_tools(hook))
    return suits_no_specimen and any(map(hook.may_match_tool, agents_tools))


def _meant_tools(hook: Hook) -> list[str]:
    """The names that Hooks see, for the tools that the filter names in another case or as their agent does."""
    spellings = {spelling: name for name in _TOOLS for spelling in (name.title(), name.upper())}
    renamed = {
        own: tool.name for host in _table.hosts().values() for own, tool in host.tools.items() if own != tool.name
    }
    meant = [name for spelling, name in spellings.items() if hook.may_match_tool(spelling)]
    return meant + [name for own, name in renamed.items() if _names_tool(hook, own)]


def dead_filter(hook: Hook, native_refs: Sequence[str], other_tools: Sequence[str]) -> Iterator[str]:
    """`native_refs` are the Hooks that one could react to. Of `other_tools` only the names are known."""
    by_key = {condition.key: condition for condition in conditions(hook)}
    for key, condition in by_key.items():
        if not condition.patterns and not condition.values:
            yield f"filter.{quoted(key)}: is an empty list, which matches nothing"
            return
    if hook.event == "hook_result":
        if "hookRef" in by_key and not any(map(by_key["hookRef"].holds, native_refs)):
            yield 'filter."hookRef": matches no Hook of a Native Event in the Catalog'
    elif hook.event in ("tool_call", "tool_result"):
        yield from _dead_tool_filter(hook, other_tools)
    else:
        yield from _dead_keys(hook, _event_specimens(hook.event), hook.event)


def _event_specimens(event: str) -> list[Specimen]:
    """One for each choice among the values that the Event's class allows its fields."""
    kinds = {key: without_none(field.type) for key, field in json_fields(NATIVE_EVENTS[event]).items()}
    choices = [get_args(kind) or (_SPECIMEN_VALUES[kind],) for kind in kinds.values()]
    return [{"event": event, **dict(zip(kinds, values, strict=True))} for values in itertools.product(*choices)]


def dead_where(hook: Hook) -> Iterator[str]:
    """Keys of `where` whose values are of another type than the Context's field."""
    for condition in where_conditions(hook):
        kind = without_none(json_fields(Context)[condition.path[0]].type)
        if kind in _SPECIMEN_VALUES and not _may_hold(condition, _SPECIMEN_VALUES[kind]):
            yield f"where.{quoted(condition.key)}: {_mismatch([_SPECIMEN_VALUES[kind]])}"


def _dead_tool_filter(hook: Hook, other_tools: Sequence[str]) -> Iterator[str]:
    tools = matching_tools(hook)
    if hidden := list(_result_fields(hook, tools)):
        yield from hidden
    elif lets_other_tools_through(hook, other_tools):
        return
    elif not tools:
        yield _no_such_tool(hook)
    elif dead := _dead_for(hook, tools):
        yield from dead
    elif all(_dead_for(hook, [tool]) for tool in tools):
        keys = ", ".join(map(quoted, hook.filter))
        yield f"filter: every key must match, and no known tool has all of {keys}"
    else:
        for tool in tools:
            if _names_tool(hook, tool):
                yield from (f"{problem}, so {tool} is never matched" for problem in _dead_for(hook, [tool], hint=False))


def _names_tool(hook: Hook, tool: str) -> bool:
    """Whether the author wrote this name in `toolName`, and not just a pattern that happens to match it."""
    sources = [pattern.source for each in conditions(hook) if each.key == "toolName" for pattern in each.patterns]
    return any(re.search(rf"(?<![a-zA-Z_]){re.escape(tool)}(?:(?<=_)|(?![a-zA-Z_]))", source) for source in sources)


def _result_fields(hook: Hook, tools: Sequence[str]) -> Iterator[str]:
    """Keys that are meant for the result. `content` is also what the write tool is given, so it is fine for that."""
    if hook.event != "tool_result":
        return
    for condition in conditions(hook):
        field = condition.path[0]
        is_meant_for_result = field == "isError" or any(field not in _TOOLS[tool] for tool in tools)
        if field in _ADVICE_BY_RESULT_FIELD and is_meant_for_result:
            advice = _ADVICE_BY_RESULT_FIELD[field]
            yield f"filter.{quoted(condition.key)}: a filter sees the tool's input and never its result; {advice}"


def _no_such_tool(hook: Hook) -> str:
    near = _meant_tools(hook)
    hint = f'did you mean "^{near[0]}$"?' if near else "name a tool of your own with --tool"
    return f'filter."toolName": matches no known tool of any agent; {hint}'


def _dead_for(hook: Hook, tools: Sequence[str], *, hint: bool = True) -> list[str]:
    """A message for each key that none of these tools can match."""
    subject = " or ".join(tools) if len(tools) < len(_TOOLS) else "any known tool"
    specimens = [{"toolName": name, **_TOOLS[name]} for name in tools]
    return list(_dead_keys(hook, specimens, subject, hint=hint))


def _dead_keys(hook: Hook, specimens: Sequence[Specimen], subject: str, *, hint: bool = True) -> Iterator[str]:
    for condition in conditions(hook):
        path = tuple(re.sub(r"^[1-9]\d*$", "0", step) for step in condition.path)  # a specimen's lists have one member
        values = [value for specimen in specimens if (value := look_up(specimen, path)) is not MISSING]
        if any(_may_hold(condition, value) for value in values):
            continue
        if values:
            problem = _mismatch(values)
        else:
            problem = f"is not a field of {subject}{_field_hint(path[-1], specimens) if hint else ''}"
        yield f"filter.{quoted(condition.key)}: {problem}"


def _may_hold(condition: Condition, specimen_value: Any) -> bool:
    if specimen_value == "":
        return bool(condition.patterns)
    if isinstance(specimen_value, str):
        return bool(condition.holds(specimen_value))
    if not isinstance(specimen_value, int):
        return False
    wants_boolean = {is_boolean for is_boolean, value in condition.values if isinstance(value, int | float)}
    return isinstance(specimen_value, bool) in wants_boolean


def _field_hint(field: str, specimens: Sequence[Specimen]) -> str:
    known = list(dict.fromkeys(key for specimen in specimens for key in specimen))
    return suggestion(field, known) or f" (there are {', '.join(known)})"


def _mismatch(values: Sequence[Any]) -> str:
    if isinstance(values[0], str) and values[0]:
        return f"matches none of {', '.join(dict.fromkeys(values))}"
    kinds = {str: "a string", bool: "true or false", int: "a number"}
    return f"can never match: the field is {kinds.get(type(values[0]), 'a list or an object; use a dotted key')}"
