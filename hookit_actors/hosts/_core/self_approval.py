"""Only a person can allow a call. This is no Hook, so that it holds whatever the Catalog says."""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

from hookit_actors import Operation, ToolCall
from hookit_actors._operations.bash.limits import ScriptTooComplex
from hookit_actors._operations.call_view import CallView
from hookit_actors._operations.match import compile_match
from hookit_actors._operations.operation import Surroundings
from hookit_actors._operations.reading import SCRIPT_KEYS, read_operations
from hookit_actors.hosts._core.allowing import ALLOW_PROMPT
from hookit_actors.hosts.agents._table import AGENTS

SELF_APPROVAL = "Blocked by hookit: only a person can use `hookit allow`. Tell the user what was stopped, and why."

_FILE_TOOLS = ("read", "write", "edit", "apply_patch", "delete", "grep", "find", "ls")
_SEARCH_KEYS = ("pattern", "query")
_ONLY_LOOKS = ("--list", "--help", "-h")
_ANYWHERE = Surroundings(cwd="/", home="", tmpdir="/tmp", project="/")
_MENTION = re.compile(r"hookit|allow", re.IGNORECASE)
_PROMPTS_AN_AGENT = {
    # A package's name, as `npx` takes it, may go on after the agent's. The others type into a terminal.
    "runs": [*AGENTS, *(f"{name}-*" for name in AGENTS), "tmux", "screen", "zellij", "expect", "osascript"],
    "text": r"hookit\s+allow\b(?!\s+(?:--list|--help|-h)\b)",
}


def approves_itself(call: ToolCall) -> bool:
    """Whether the call runs `hookit allow`, or sends that to an agent as a prompt."""
    if call.tool_name in _FILE_TOOLS:
        return False
    if any(ALLOW_PROMPT.fullmatch(text) for text in _texts(call.input)):  # as to a subagent, or on a schedule
        return True
    script = " ".join(_texts([call.input.get(key) for key in SCRIPT_KEYS]))
    if not _MENTION.search(script):  # Most scripts need not be read.
        return False
    try:
        operations = read_operations(call.tool_name, call.input, _ANYWHERE)
    except ScriptTooComplex:
        return "hookit" in script and "allow" in script
    if any(map(_runs_allow, operations)):
        return True
    return compile_match(_PROMPTS_AN_AGENT).apply(CallView(operations, _ANYWHERE)).holds


def _runs_allow(operation: Operation) -> bool:
    subcommand = operation.operands[0] if operation.operands else ""
    if "hookit" in operation.program.lower():
        may_allow = subcommand == "allow" or (operation.unknown and not subcommand.isalpha())
    else:
        may_allow = subcommand == "allow" and operation.program.startswith("$")  # A variable may name hookit.
    words = itertools.pairwise(operation.words)
    only_looks = any(word in _ONLY_LOOKS and before != "--cwd" for before, word in words)
    return may_allow and not only_looks


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        for key, member in value.items():
            if key not in _SEARCH_KEYS:
                yield from _texts(member)
    elif isinstance(value, tuple | list):
        for member in value:
            yield from _texts(member)
