"""Learning which Hooks can match the Events of each tool, once for all of those Events."""

import time
from collections.abc import Generator, Iterator
from typing import NamedTuple

from hookit_actors._evaluation import clues
from hookit_actors._evaluation.hook_set import HookSet, Phase
from hookit_actors._model.entries import Hook
from hookit_actors._model.events import Event, ToolCall, ToolResult

_MAX_TOOLS = 64
_MAX_TOOL_NAME = 256
_LEARNING_SECONDS = 0.002

Phases = tuple[Phase, ...]


class _Tool(NamedTuple):
    event: str
    name: str


class HookIndex:
    """A HookSet, and what has been learnt about it. Any thread may use it.

    A huge Catalog is learnt a little at each Event, since the caller may be a loop that all sessions share.
    """

    __slots__ = ("__weakref__", "_learning", "_phases", "hooks")

    def __init__(self, hooks: HookSet) -> None:
        self.hooks = hooks
        self._phases: dict[_Tool, Phases] = {}  # the best so far
        self._learning: dict[_Tool, Iterator[Phases | None]] = {}  # a thread takes one out while it works on it

    def phases_for(self, event: Event) -> Phases:
        """The Event's Phases, less the Hooks that are known to miss on the tool's name alone."""
        phases = self.hooks.phases.get(event.name, ())
        if not phases or not isinstance(event, ToolCall | ToolResult) or len(event.tool_name) > _MAX_TOOL_NAME:
            return phases
        tool = _Tool(event.name, event.tool_name)
        if tool not in self._phases:
            if len(self._phases) >= _MAX_TOOLS:
                self._phases.clear()
                self._learning.clear()
            self._phases[tool] = phases
            self._learning[tool] = _improvements(phases, tool.name)
        if self._learning:
            self._learn(tool)
        return self._phases.get(tool, phases)

    def _learn(self, tool: _Tool) -> None:
        work = self._learning.pop(tool, None)
        if work is None:
            return
        deadline = time.monotonic() + _LEARNING_SECONDS
        for better in work:
            if better is not None:
                self._phases[tool] = better
            if time.monotonic() > deadline:
                self._learning[tool] = work
                return


def _improvements(phases: Phases, tool: str) -> Iterator[Phases | None]:
    """Yields ever better Phases, and None often in between."""
    narrowed = []
    for phase in phases:
        if hooks := (yield from _for_tool(phase.hooks, tool)):
            narrowed.append(Phase(hooks))
    yield tuple(narrowed)
    for number, phase in enumerate(narrowed):
        if len(phase.hooks) >= clues.MIN_HOOKS:
            narrowed[number] = phase._replace(clues=(yield from clues.build_index(phase.hooks)))
    yield tuple(narrowed)


def _for_tool(hooks: tuple[Hook, ...], tool: str) -> Generator[None, None, tuple[Hook, ...]]:
    kept = []
    for hook in hooks:
        if hook.may_match_tool(tool):
            kept.append(hook)
        yield
    return tuple(kept)
