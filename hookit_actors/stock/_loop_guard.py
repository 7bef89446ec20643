"""The `loop-guard` actor."""

import hashlib
import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from hookit_actors import Decision, HookActor, HookResultEvent, Invocation, ToolCall, ToolResult, UserPrompt
from hookit_actors.stock._options import check, help_for, whole_number

_DEFAULT_MAX = 3
_MAX_VALUES = 2000
_RULES = {"max": whole_number(1)}


def _digest(place: bytes, text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16, key=place).digest()


def _leaves(value: Any, place: bytes = b"") -> Iterator[bytes]:
    """A digest of each value together with its place."""
    if isinstance(value, str):
        yield _digest(place, f"text {value}")
    elif isinstance(value, Mapping | tuple):
        yield _digest(place, f"{'list' if isinstance(value, tuple) else 'object'} {len(value)}")
        for key, item in enumerate(value) if isinstance(value, tuple) else value.items():
            yield from _leaves(item, _digest(place, f"key {key}"))
    else:
        yield _digest(place, repr(value).removesuffix(".0"))


def _fingerprint(value: Any) -> str:
    """The same in every process, blind to the order of keys, and brief even for a huge input."""
    leaves = sorted(itertools.islice(_leaves(value), _MAX_VALUES))
    return hashlib.blake2b(b"".join(leaves), digest_size=16).hexdigest()


class LoopGuard(HookActor):
    """Allows the same call `max` times in a row, among those that its Hook sees in one session."""

    option_help = help_for(_RULES)

    def check_options(self, options: Mapping[str, Any]) -> None:
        check(options, _RULES)

    def decide(self, invocation: Invocation) -> Decision:
        event = invocation.event
        if isinstance(event, ToolCall | ToolResult):
            call = _fingerprint((event.tool_name, event.input))
        elif isinstance(event, HookResultEvent):
            call = _fingerprint((event.hook_ref, event.outcome, event.code))
        elif isinstance(event, UserPrompt):
            call = _fingerprint(event.prompt)
        else:
            call = _fingerprint(event.name)
        with invocation.state() as streak:
            count = streak["count"] + 1 if streak.get("call") == call else 1
            streak.update(call=call, count=count)
        if count > invocation.options.get("max", _DEFAULT_MAX):
            return Decision.fail(f"the same call came {count} times in a row; try something else")
        return Decision.ok()
