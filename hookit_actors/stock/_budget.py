"""The `budget` actor."""

import time
from collections import deque
from collections.abc import Mapping
from typing import Any

from hookit_actors import Decision, HookActor, Invocation
from hookit_actors.stock._options import Rule, check, whole_number

_RULES: dict[str, Rule] = {
    "max": whole_number(0),
    "per": (lambda value: value in ("session", "group"), '"session" or "group"'),
    "window": (lambda value: type(value) in (int, float) and value > 0, "a number of seconds above 0"),
}


class _Spending:
    def __init__(self) -> None:
        self.calls = 0
        self.times: deque[float] = deque()  # only with a window


class Budget(HookActor):
    """Allows `max` calls per session or group, in total or in any `window` seconds. Each Hook has its own count."""

    def __init__(self) -> None:
        self._spent: dict[tuple[str, str], dict[tuple[str, float], _Spending]] = {}

    def check_options(self, options: Mapping[str, Any]) -> None:
        check(options, _RULES, required=("max",))

    def decide(self, invocation: Invocation) -> Decision:
        options, group = invocation.options, invocation.group
        limit, window = options["max"], options.get("window", 0)
        shared = options.get("per") == "group" and group is not None
        owner = ("group", str(group)) if shared else ("session", invocation.session_id)
        spent = self._spent.setdefault(owner, {}).setdefault((invocation.hook.ref, window), _Spending())
        now = time.monotonic()
        while spent.times and spent.times[0] + window <= now:
            spent.times.popleft()
            spent.calls -= 1
        if spent.calls >= limit:
            period = f" in {window:g} s" if window else ""
            retry = f"; the next is possible in {spent.times[0] + window - now:.1f} s" if spent.times else ""
            return Decision.fail(f"this {owner[0]}'s budget of {int(limit)} calls{period} is used up{retry}")
        if not any(result.outcome in ("block", "cancel") for result in invocation.earlier):  # those never happen
            spent.calls += 1
            if window:
                spent.times.append(now)
        return Decision.ok()

    def session_closed(self, session_id: str) -> None:
        # A group's count outlives its sessions, or reconnecting would refill it.
        self._spent.pop(("session", session_id), None)
