"""The Enabled Hook Set."""

import time

from hookit_actors._model.entries import Hook
from hookit_actors._model.events import Event, ToolCall, ToolResult

_MAX_TOOLS = 256
_MAX_TOOL_NAME = 256
_NARROWING_SECONDS = 0.005


class HookSet:
    """Enabled Hooks, indexed by Event and tool. Sessions with the same Catalog and choice share one."""

    def __init__(self, hooks: tuple[Hook, ...], digest: str) -> None:
        self.hooks = hooks
        self.digest = digest
        events = {hook.event for hook in hooks}
        self._by_event = {event: tuple(hook for hook in hooks if hook.event == event) for event in events}
        self._by_tool: dict[tuple[str, str], tuple[tuple[Hook, ...], int]] = {}
        self.reacts = "hook_result" in events

    def candidates(self, event: Event) -> tuple[Hook, ...]:
        """The Event's Hooks, less those known to miss on the tool's name alone."""
        hooks = self._by_event.get(event.name, ())
        if not isinstance(event, ToolCall | ToolResult) or len(event.tool_name) > _MAX_TOOL_NAME:
            return hooks
        key = (event.name, event.tool_name)
        kept, examined = self._by_tool.get(key, ((), 0))
        if examined == len(hooks):
            return kept
        # A huge Catalog is narrowed a little at each Event, so that the Filter stage is never held up.
        deadline = time.monotonic() + _NARROWING_SECONDS
        more = []
        while examined < len(hooks) and time.monotonic() < deadline:
            if hooks[examined].may_match_tool(event.tool_name):
                more.append(hooks[examined])
            examined += 1
        if len(self._by_tool) >= _MAX_TOOLS:
            self._by_tool.clear()
        kept += tuple(more)
        self._by_tool[key] = (kept, examined)
        return kept + hooks[examined:]
