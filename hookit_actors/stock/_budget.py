"""The `budget` actor."""

import bisect
import time
from collections.abc import Mapping
from typing import Any, Literal

from hookit_actors import Decision, HookActor, Invocation
from hookit_actors.stock._options import Rule, check, help_for, whole_number

_RULES: dict[str, Rule] = {
    "max": whole_number(0),
    "per": (lambda value: value in ("session", "group"), '"session" or "group"'),
    "window": (lambda value: type(value) in (int, float) and value > 0, "a number of seconds above 0"),
}


class Budget(HookActor):
    """Allows `max` calls per session or group, in total or in any `window` seconds. Each Hook has its own count.

    A count is `{"calls": N}` or, with a window, `{"recent": [{"at": SECONDS, "id": INVOCATION}, …]}`.
    """

    option_help = help_for(_RULES)

    def check_options(self, options: Mapping[str, Any]) -> None:
        check(options, _RULES, required=("max",))

    def decide(self, invocation: Invocation) -> Decision:
        """A call is counted at once, so that parallel calls cannot all take the last place."""
        options = invocation.options
        limit = options["max"]
        window = options.get("window")
        scope = _scope(invocation)
        with invocation.state(per=scope, key=_key(invocation)) as count:
            if window is None:
                if count.get("calls", 0) >= limit:
                    return Decision.fail(f"this {scope}'s budget of {int(limit)} calls is used up")
                count["calls"] = count.get("calls", 0) + 1
                return Decision.ok()
            # A monotonic time means nothing to the next process that reads the state file.
            now = time.time() if invocation.has_durable_state else time.monotonic()
            recent = count.setdefault("recent", [])
            del recent[: bisect.bisect_right(recent, now - window, key=lambda call: call["at"])]
            if len(recent) >= limit:
                retry = f"; the next is possible in {recent[0]['at'] + window - now:.1f} s" if recent else ""
                return Decision.fail(f"this {scope}'s budget of {int(limit)} calls in {window:g} s is used up{retry}")
            recent.append({"at": now, "id": invocation.id})
            return Decision.ok()

    def overruled(self, invocation: Invocation) -> None:
        with invocation.state(per=_scope(invocation), key=_key(invocation)) as count:
            if count.get("calls"):
                count["calls"] -= 1
            recent = count.get("recent", [])
            for place in reversed(range(len(recent))):
                if recent[place]["id"] == invocation.id:
                    del recent[place]
                    break


def _scope(invocation: Invocation) -> Literal["session", "group"]:
    return "group" if invocation.group is not None and invocation.options.get("per") == "group" else "session"


def _key(invocation: Invocation) -> str:
    """A Hook whose window changes starts a new count."""
    return f"{invocation.hook.ref} {invocation.options.get('window', 0):g}"
