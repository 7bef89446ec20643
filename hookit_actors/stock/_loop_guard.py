"""The `loop-guard` actor."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from hookit_actors import Decision, HookActor, HookResultEvent, Invocation, ToolCall, ToolResult
from hookit_actors.stock._options import check, whole_number

_DEFAULT_MAX = 3
_MAX_VALUES = 2000


def _leaves(value: Any, path: int = 0) -> Iterator[object]:
    if isinstance(value, Mapping | tuple):
        yield path, isinstance(value, tuple), len(value)
        for key, item in enumerate(value) if isinstance(value, tuple) else value.items():
            yield from _leaves(item, hash((path, key)))
    else:
        yield (path, value) if isinstance(value, str) else (path, None, repr(value).removesuffix(".0"))


def _fingerprint(value: Any) -> int:
    """Blind to the order of keys, and brief even for a huge input, since all sessions wait for this actor."""
    return hash(frozenset(itertools.islice(_leaves(value), _MAX_VALUES)))


class LoopGuard(HookActor):
    """Allows the same call `max` times in a row, among those that its Hook sees in one session."""

    def __init__(self) -> None:
        self._streaks: dict[str, dict[str, tuple[int, int]]] = {}

    def check_options(self, options: Mapping[str, Any]) -> None:
        check(options, {"max": whole_number(1)})

    def decide(self, invocation: Invocation) -> Decision:
        event = invocation.event
        if isinstance(event, ToolCall | ToolResult):
            call = _fingerprint((event.tool_name, event.input))
        elif isinstance(event, HookResultEvent):
            call = _fingerprint((event.hook_ref, event.outcome, event.code))
        else:
            call = _fingerprint(event.name)
        streaks = self._streaks.setdefault(invocation.session_id, {})
        last, count = streaks.get(invocation.hook.ref, (None, 0))
        count = count + 1 if call == last else 1
        streaks[invocation.hook.ref] = (call, count)
        if count > invocation.options.get("max", _DEFAULT_MAX):
            return Decision.fail(f"the same call came {count} times in a row; try something else")
        return Decision.ok()

    def session_closed(self, session_id: str) -> None:
        self._streaks.pop(session_id, None)
