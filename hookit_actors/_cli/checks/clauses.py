"""Parts of a `match` that are valid, but cannot mean what their author meant."""

import re
from collections.abc import Iterator
from typing import Any

import attrs

from hookit_actors import Hook
from hookit_actors._cli.checks.filters import FILE_TOOLS, matching_tools
from hookit_actors._model.jsonvalue import JsonObject
from hookit_actors._model.text import quoted
from hookit_actors._operations.bash import nodes, simple_commands, tree
from hookit_actors._operations.clause import PATH_KEYS, members

PATTERN_KEYS = ("text", "result")
_COMMAND_KEYS = ("runs", "flags", "fedBy")
_LIKE_A_PATTERN = re.compile(r"^!?\^|.\$$|\\[.bsdw]|\(.*\|.*\)|\w\|\w")


@attrs.frozen
class Value:
    """One string of a `match`."""

    place: str
    """Where it is, such as `match.unless.flags`."""

    key: str
    text: str


def values(match: Any, place: str = "match") -> Iterator[Value]:
    for clause in members(match):
        for key, given in clause.items():
            if key == "unless":
                yield from values(given, f"{place}.{key}")
            else:
                yield from (Value(f"{place}.{key}", key, text) for text in members(given) if isinstance(text, str))


def dead_match(hook: Hook, written: JsonObject, *, has_other_tools: bool) -> Iterator[str]:
    """With `has_other_tools`, the filter may let through a tool that we know nothing of."""
    for value in values(written.get("match", ())):
        if problem := _value_problem(value):
            yield f"{value.place}: {quoted(value.text)} {problem}"
    tools = matching_tools(hook)
    if has_other_tools or not tools or not all(tool in FILE_TOOLS for tool in tools):
        return
    for clause in members(written.get("match", ())):
        if keys := [key for key in _COMMAND_KEYS if key in clause]:
            yield f"match.{keys[0]}: is for commands, but the filter lets only {' and '.join(tools)} through"


def _value_problem(value: Value) -> str | None:
    if value.key in (*PATTERN_KEYS, "flags"):
        return None
    if _LIKE_A_PATTERN.search(value.text):
        return "looks like a regular expression, but is read as a glob; give a list for alternatives"
    if value.key == "args" and re.match(r"--?[a-zA-Z]", value.text):
        return 'looks like an option, which is no operand; it goes in "flags"'
    if value.key in PATH_KEYS and value.text.endswith("/") and value.text.strip("!/"):
        return f"names a folder and not what is in it; write {quoted(value.text + '**')}"
    return None


def lacks_arguments(script: tree.Script, written: JsonObject) -> bool:
    """Whether a command of a Hook with `match` uses "$@", though no clause gives it paths."""
    if "match" not in written or any(value.key in PATH_KEYS for value in values(written["match"])):
        return False
    sets_its_own = any(command.words[0].literal == "set" for command in simple_commands(script) if command.words)
    if sets_its_own or any(isinstance(node, tree.Function) for node in nodes(script)):
        return False
    return any(isinstance(node, tree.Parameter) and node.name in ("@", "*", "1") for node in nodes(script))
