"""Learning which Hooks can match the Events of each tool, once for all of those Events."""

from collections.abc import Callable, Generator, Iterator
from typing import NamedTuple

from hookit_actors._actors.slices import TimeSlice
from hookit_actors._evaluation import clues
from hookit_actors._evaluation.hook_set import HookSet, Phase
from hookit_actors._model.entries import Hook
from hookit_actors._model.events import Event, ToolCall, ToolResult

_MAX_TOOLS = 64
_MAX_TOOL_NAME = 256
_LEARNING_SECONDS = 0.002

Phases = tuple[Phase, ...]


class Tool(NamedTuple):
    event: str
    name: str


class HookIndex:
    """A HookSet, and what has been learnt about it. Any thread may use it.

    A tool's first Event begins the learning, but only briefly, since its caller may be a loop that all sessions share.
    """

    __slots__ = ("__weakref__", "_learning", "_phases", "hooks")

    def __init__(self, hooks: HookSet) -> None:
        self.hooks = hooks
        self._phases: dict[Tool, Phases] = {}  # the best so far
        self._learning: dict[Tool, Iterator[Phases | None]] = {}  # a thread takes one out while it works on it

    def phases_for(self, event: Event, on_unfinished: "Callable[[HookIndex, Tool], object]") -> Phases:
        """The Event's Phases, less the Hooks that are known to miss on the tool's name alone."""
        phases = self.hooks.phases.get(event.name, ())
        if not phases or not isinstance(event, ToolCall | ToolResult) or len(event.tool_name) > _MAX_TOOL_NAME:
            return phases
        tool = Tool(event.name, event.tool_name)
        if tool not in self._phases:
            if len(self._phases) >= _MAX_TOOLS:
                self._phases.clear()
                self._learning.clear()
            self._phases[tool] = phases
            self._learning[tool] = _improvements(phases, tool.name)
            if not self.learn(tool):
                on_unfinished(self, tool)
        return self._phases.get(tool, phases)

    def learn(self, tool: Tool) -> bool:
        """Go on for a slice of time. False if there is more to do."""
        work = self._learning.pop(tool, None)
        if work is None:
            return True
        time_slice = TimeSlice(_LEARNING_SECONDS)
        for better in work:
            if better is not None:
                self._phases[tool] = better
            if time_slice.is_over():
                self._learning[tool] = work
                return False
        return True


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
