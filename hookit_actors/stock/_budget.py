"""The `budget` actor."""

import time
from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple

from hookit_actors import Decision, HookActor, Invocation
from hookit_actors.stock._options import Rule, check, whole_number

_RULES: dict[str, Rule] = {
    "max": whole_number(0),
    "per": (lambda value: value in ("session", "group"), '"session" or "group"'),
    "window": (lambda value: type(value) in (int, float) and value > 0, "a number of seconds above 0"),
}


class _Owner(NamedTuple):
    """Whose budget it is."""

    kind: str  # "session" or "group"
    name: str


class _Call(NamedTuple):
    invocation_id: str
    at: float


class _Count:
    """The calls that one Hook has let through for one owner."""

    def __init__(self) -> None:
        self.calls = 0
        self.recent: deque[_Call] = deque()  # only with a window


class Budget(HookActor):
    """Allows `max` calls per session or group, in total or in any `window` seconds. Each Hook has its own count."""

    def __init__(self) -> None:
        self._counts: dict[_Owner, dict[tuple[str, float], _Count]] = {}

    def check_options(self, options: Mapping[str, Any]) -> None:
        check(options, _RULES, required=("max",))

    def decide(self, invocation: Invocation) -> Decision:
        limit = invocation.options["max"]
        window = invocation.options.get("window", 0)
        owner = _owner(invocation)
        count = self._counts.setdefault(owner, {}).setdefault((invocation.hook.ref, window), _Count())
        now = time.monotonic()
        while count.recent and count.recent[0].at + window <= now:
            count.recent.popleft()
            count.calls -= 1
        if count.calls >= limit:
            period = f" in {window:g} s" if window else ""
            retry = f"; the next is possible in {count.recent[0].at + window - now:.1f} s" if count.recent else ""
            return Decision.fail(f"this {owner.kind}'s budget of {int(limit)} calls{period} is used up{retry}")
        # Counted at once, so that parallel calls cannot all take the last place.
        count.calls += 1
        if window:
            count.recent.append(_Call(invocation.id, now))
        return Decision.ok()

    def overruled(self, invocation: Invocation) -> None:
        window = invocation.options.get("window", 0)
        count = self._counts.get(_owner(invocation), {}).get((invocation.hook.ref, window))
        if count is None:
            return
        if not window:
            count.calls = max(0, count.calls - 1)
            return
        for back, call in enumerate(reversed(count.recent), start=1):
            if call.invocation_id == invocation.id:
                del count.recent[-back]
                count.calls -= 1
                return

    def session_closed(self, session_id: str) -> None:
        # A group's count outlives its sessions, or reconnecting would refill it.
        self._counts.pop(_Owner("session", session_id), None)


def _owner(invocation: Invocation) -> _Owner:
    if invocation.options.get("per") == "group" and invocation.group is not None:
        return _Owner("group", invocation.group)
    return _Owner("session", invocation.session_id)
