"""Ruling Hooks out by the tool's name, once for all the Events of that tool."""

import time
from typing import NamedTuple

from hookit_actors._evaluation.hook_set import HookSet, Phase
from hookit_actors._model.entries import Hook
from hookit_actors._model.events import Event, ToolCall, ToolResult

_MAX_TOOLS = 256
_MAX_TOOL_NAME = 256
_NARROWING_SECONDS = 0.002


class _Narrowed(NamedTuple):
    """An Event's Phases for one tool, and how far they have been narrowed."""

    phases: tuple[Phase, ...]
    phase: int = 0  # the first that is not wholly narrowed
    hook: int = 0  # the first of its Hooks that has not been tried


class HookIndex:
    """A HookSet, and what has been learnt about it. Any thread may use it, since each entry is replaced whole."""

    __slots__ = ("__weakref__", "_by_tool", "hooks")

    def __init__(self, hooks: HookSet) -> None:
        self.hooks = hooks
        self._by_tool: dict[tuple[str, str], _Narrowed] = {}

    def phases_for(self, event: Event) -> tuple[Phase, ...]:
        """The Event's Phases, less the Hooks that are known to miss on the tool's name alone."""
        phases = self.hooks.phases.get(event.name, ())
        if not phases or not isinstance(event, ToolCall | ToolResult) or len(event.tool_name) > _MAX_TOOL_NAME:
            return phases
        key = (event.name, event.tool_name)
        narrowed = self._by_tool.get(key) or _Narrowed(phases)
        if narrowed.phase < len(narrowed.phases):
            narrowed = _narrow(narrowed, event.tool_name)
            if len(self._by_tool) >= _MAX_TOOLS:
                self._by_tool.clear()
            self._by_tool[key] = narrowed
        return narrowed.phases


def _narrow(narrowed: _Narrowed, tool: str) -> _Narrowed:
    """A huge Catalog is narrowed a little at each Event, since the caller may be a loop that all sessions share."""
    deadline = time.monotonic() + _NARROWING_SECONDS
    done = list(narrowed.phases[: narrowed.phase])
    start = narrowed.hook
    for number in range(narrowed.phase, len(narrowed.phases)):
        phase = narrowed.phases[number]
        kept: list[Hook] = list(phase[:start])
        for position in range(start, len(phase)):
            if time.monotonic() > deadline:
                partly = (*kept, *phase[position:])
                return _Narrowed((*done, partly, *narrowed.phases[number + 1 :]), len(done), len(kept))
            if phase[position].may_match_tool(tool):
                kept.append(phase[position])
        if kept:
            done.append(tuple(kept))
        start = 0
    return _Narrowed(tuple(done), len(done))
