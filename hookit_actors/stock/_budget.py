"""The `budget` actor."""

import bisect
import time
from collections.abc import Mapping
from typing import Any

from hookit_actors import Decision, HookActor, Invocation
from hookit_actors.stock._counts import Counts, Scope
from hookit_actors.stock._options import Rule, check, whole_number

_RULES: dict[str, Rule] = {
    "max": whole_number(0),
    "per": (lambda value: value in ("session", "group"), '"session" or "group"'),
    "window": (lambda value: type(value) in (int, float) and value > 0, "a number of seconds above 0"),
}


class Budget(HookActor):
    """Allows `max` calls per session or group, in total or in any `window` seconds. Each Hook has its own count.

    A count is `{"calls": N}` or, with a window, `{"recent": [{"at": SECONDS, "id": INVOCATION}, …]}`.
    """

    def __init__(self) -> None:
        self._counts = Counts()

    def check_options(self, options: Mapping[str, Any]) -> None:
        check(options, _RULES, required=("max",))

    def decide(self, invocation: Invocation) -> Decision:
        """A call is counted at once, so that parallel calls cannot all take the last place."""
        options = invocation.options
        limit = options["max"]
        window = options.get("window")
        scope = _scope(invocation)
        with self._counts.open(invocation, scope, _key(invocation, window)) as count:
            if window is None:
                if count.get("calls", 0) >= limit:
                    return Decision.fail(f"this {scope}'s budget of {int(limit)} calls is used up")
                count["calls"] = count.get("calls", 0) + 1
                return Decision.ok()
            now = time.time() if invocation.has_durable_state else time.monotonic()  # only one means the same tomorrow
            recent = count.setdefault("recent", [])
            del recent[: bisect.bisect_right(recent, now - window, key=lambda call: call["at"])]
            if len(recent) >= limit:
                retry = f"; the next is possible in {recent[0]['at'] + window - now:.1f} s" if recent else ""
                return Decision.fail(f"this {scope}'s budget of {int(limit)} calls in {window:g} s is used up{retry}")
            recent.append({"at": now, "id": invocation.id})
            return Decision.ok()

    def overruled(self, invocation: Invocation) -> None:
        scope = _scope(invocation)
        if not self._counts.is_known(invocation, scope):
            return
        with self._counts.open(invocation, scope, _key(invocation, invocation.options.get("window"))) as count:
            if count.get("calls"):
                count["calls"] -= 1
            recent = count.get("recent", [])
            for place in reversed(range(len(recent))):
                if recent[place]["id"] == invocation.id:
                    del recent[place]
                    break

    def session_closed(self, session_id: str) -> None:
        self._counts.forget_session(session_id)


def _scope(invocation: Invocation) -> Scope:
    return "group" if invocation.group is not None and invocation.options.get("per") == "group" else "session"


def _key(invocation: Invocation, window: float | None) -> str:
    return f"{invocation.hook.ref} {window or 0:g}"
