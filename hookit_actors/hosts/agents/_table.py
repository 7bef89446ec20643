"""The table of agents. Help texts, completion, `setup`, `doctor` and `backtest` all follow from it.

The agent NAME has the folder `_NAME`, with these modules. Each is imported only by the command that needs it.

| Module          | Defines        | Which says                                                    |
|-----------------|----------------|---------------------------------------------------------------|
| `host.py`       | `HOST`         | how to read its Events and tools, and what it can do          |
| `replies.py`    | `REPLIES`      | how to answer it. The client uses this too, to fail closed    |
| `setup.py`      | `REGISTRATION` | how to register with it, and which of its files to protect    |
| `transcript.py` | `READER`       | how to read its past sessions                                 |

An agent lacks the modules that do not apply to it. The client imports this file, so it imports only the standard
library.
"""

import functools
import importlib
import importlib.util
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._common.answer import Json
    from ._common.host import Host
    from ._common.replies import Replies
    from ._setup.registration import Registration
    from ._transcripts.database import DatabaseTranscript
    from ._transcripts.lines import LineReader

AGENTS = {
    "claude": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "copilot": "Copilot CLI",
    "opencode": "OpenCode",
    "grok": "Grok CLI",
    "qwen": "Qwen Code",
    "pi": "Pi",
    "cursor": "Cursor",
    "vscode": "VS Code",
    "devin": "Devin CLI",
    "unknown": "an unknown agent",
}
"""Each agent's name and title. Users' settings, Catalogs and the history hold the names, so they never change."""

_BORROWERS = {
    "claude": ("cursor", "grok", "qwen", "devin", "vscode"),
    "copilot": ("vscode",),
    "cursor": ("grok",),
    "vscode": ("copilot",),
}
"""For an agent's entries, the other agents that run them too. The first that recognises a payload has sent it."""

_READ_BY_STRANGERS = ("claude", "copilot")
"""The agents whose hook files have become a convention, so that agents which we have never heard of read them."""

_PIS_TOOLS = ("bash", "powershell", "read", "write", "edit", "grep", "find", "ls", "delete")  # A patch may `delete`.


def hosts() -> "Mapping[str, Host]":
    return _load("host", "HOST")


def replies() -> "Mapping[str, Replies]":
    return _load("replies", "REPLIES")


def registrations() -> "Mapping[str, Registration]":
    return _load("setup", "REGISTRATION")


def transcript_readers() -> "Mapping[str, type[LineReader] | type[DatabaseTranscript]]":
    return _load("transcript", "READER")


def tool_names() -> frozenset[str]:
    """Return every name under which Hooks see a built-in tool of some agent. MCP tools start with `mcp__`."""
    names = set(_PIS_TOOLS)
    for host in hosts().values():
        names.update(host.other_tools, (tool.name for tool in host.tools.values()))
    return frozenset(names)


def caller_of(entry_owner: str, payload: "Json", environment: Mapping[str, str]) -> str | None:
    """Return the agent that sent this payload through an entry that was registered with `entry_owner`.

    None if the payload is a translated copy of one that goes to the caller's own entry.
    """
    if entry_owner not in _BORROWERS or not payload:
        return entry_owner
    if any(each.is_copy(payload, environment) for each in replies().values()):
        return None
    for name in (*_BORROWERS[entry_owner], entry_owner):
        if replies()[name].recognises(payload, environment):
            return name
    return "unknown" if entry_owner in _READ_BY_STRANGERS else entry_owner


def may_call_twice(agent: str) -> bool:
    """Whether this agent may find us in more than one file."""
    return agent == "unknown" or any(agent in borrowers for borrowers in _BORROWERS.values())


@functools.cache
def _load(module: str, attribute: str) -> dict[str, Any]:
    paths = {name: f"{__package__}._{name}.{module}" for name in AGENTS}
    present = {name: path for name, path in paths.items() if importlib.util.find_spec(path)}
    return {name: getattr(importlib.import_module(path), attribute) for name, path in present.items()}
