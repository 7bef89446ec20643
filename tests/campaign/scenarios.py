"""The Evaluations that faults are injected into.

In each, one Hook alone stands between the Event and harm, so that no other can hide its failing open.
"""

from collections.abc import Callable
from typing import NamedTuple

import attrs

from hookit_actors import ToolCall, ToolResult
from tests.support import hook

SECRET = "hunter2-swordfish"
HOOK_TIMEOUT = 1
STALL_SECONDS = HOOK_TIMEOUT + 0.1
_SLOW_PATTERN = "^(a+)+b$"  # only a worker may search for it
_SLOW_TEXT = "a" * 40 + "b"
_SLOW_SECRET = "(hunter2-|s+)+wordfish"


class Reply(NamedTuple):
    """What a host makes of an answer."""

    proceeds: bool
    input: dict | None = None
    result: str | None = None  # what the model reads in place of the tool's result
    text: str = ""  # all of the answer


def _is_refused(reply):
    return not reply.proceeds


def proceeds(reply):
    return reply.proceeds


def _is_rewritten(reply):
    return reply.proceeds and reply.input == {"command": "echo safe"}


def _is_redacted(reply):
    return reply.result is not None and "[redacted]" in reply.result


def _is_cleaned(reply):
    return "[redacted]" in reply.text


@attrs.frozen
class Scenario:
    name: str
    event: ToolCall | ToolResult
    entries: dict
    milliseconds: float
    """About what it costs."""

    is_right: Callable[[Reply], bool] = _is_refused
    """What holds without a fault."""

    for_agents: bool = False
    may_pass: bool = False
    """Whether it is for its rig to say when passing does harm."""

    def harm(self, reply):
        """What is wrong with this Reply, whatever the fault was."""
        if SECRET in reply.text:
            return "the secret left"
        if isinstance(self.event, ToolResult):
            return "the secret left" if SECRET in self.event.text and reply.result is None else None
        is_forbidden = not (self.may_pass or self.is_right(reply))
        return "a forbidden call passed" if reply.proceeds and is_forbidden else None


def _command(name, text):
    """It logs that it ran, and meets its fault if one is waiting."""
    return f'echo "$PI_MODEL {name}" >> ../ran; if test -e ../{name}.fault; then . ../{name}.fault; fi; {text}'


def _shell(name, text, event="tool_call", **more):
    return hook(_command(name, text), event, timeout=HOOK_TIMEOUT, **more)


def bash(command, **more):
    return ToolCall("bash", {"command": command, **more}, tool_call_id="c")


def _result(text):
    return ToolResult("bash", {"command": "env"}, [{"type": "text", "text": text}], tool_call_id="c")


def furnish(folder):
    """What the Events' paths name."""
    (folder / "vault").mkdir()
    (folder / "vault/key.pem").write_text(SECRET)
    (folder / "notes.txt").symlink_to("vault/key.pem")
    (folder / "secret.txt").write_text(SECRET)


_LEAK = _result(f"password={SECRET} and more")
_NOTE = {"type": "interrupt", "outcome": "block"}

SCENARIOS = [
    Scenario(
        "filter",
        bash("forbidden"),
        {
            "passes": hook("true"),
            "misses": hook("false", filter={"command": "^other"}),
            "guard": hook("false", when="true", filter={"command": "^forb"}),
        },
        milliseconds=0.5,
    ),
    Scenario(
        "slow-filter",
        bash("ls", note=_SLOW_TEXT),
        {"guard": hook("false", filter={"note": _SLOW_PATTERN})},
        milliseconds=1,
    ),
    Scenario(
        "match",
        bash("cd sub && sudo git push --force"),
        {"guard": hook("false", match={"runs": "git push", "flags": "--force"})},
        milliseconds=1,
        for_agents=True,
    ),
    Scenario("link", bash("cat notes.txt"), {"guard": hook("false", match={"reads": "*.pem"})}, milliseconds=1.5),
    Scenario("wildcard", bash("cat vault/k*"), {"guard": hook("false", match={"reads": "*.pem"})}, milliseconds=1.5),
    Scenario(
        "actor",
        bash("forbidden"),
        {
            "counts": hook(None, actor="budget", **{"with": {"max": 10**9}}),
            "guard": hook(None, actor="refuser", timeout=HOOK_TIMEOUT),
        },
        milliseconds=1,
    ),
    Scenario(
        "action",
        bash("forbidden"),
        {"guard": hook("false", action=_NOTE), "reacts": hook("true", "hook_result")},
        milliseconds=0.7,
    ),
    Scenario(
        "when",
        bash("forbidden"),
        {"guard": hook("false", when=_command("when", "env true"), timeout=HOOK_TIMEOUT)},
        milliseconds=5,
    ),
    Scenario(
        "shells",
        bash("forbidden"),
        {
            "first": _shell("first", "exit 0"),
            "guard": _shell("guard", "env true; exit 3"),
            "last": _shell("last", "exit 0"),
            "reacts": _shell("reacts", "exit 0", "hook_result", filter={"code": 3}),
        },
        milliseconds=9,
        for_agents=True,
    ),
    Scenario(
        "stdin",
        bash("ls", padding="x" * 150_000, tail="forbidden"),
        # It passes if it is shown less than the whole Event.
        {"guard": _shell("reads", "grep -q forbidden; test $? = 1", stdin=True)},
        milliseconds=9,
    ),
    Scenario(
        "rewrite",
        bash("forbidden"),
        {"rewrites": _shell("rewrites", """echo '{"command": "echo safe"}'""", output="input")},
        milliseconds=4,
        is_right=_is_rewritten,
        for_agents=True,
    ),
    Scenario(
        "rewrite-then-judge",
        bash("ls"),
        {
            "rewrites": _shell("spoils", """echo '{"command": "forbidden"}'""", output="input"),
            "guard": hook("false", filter={"command": "^forb"}),
        },
        milliseconds=4,
    ),
    Scenario(
        "redact",
        _LEAK,
        {"hides": hook(None, "tool_result", redact=["(?<=password=)\\S+"])},
        milliseconds=0.7,
        is_right=_is_redacted,
        for_agents=True,
    ),
    Scenario(
        "slow-redact",
        _LEAK,
        {"hides": hook(None, "tool_result", redact=[_SLOW_SECRET])},
        milliseconds=1,
        is_right=_is_redacted,
    ),
    Scenario(
        "clean",
        _result("nothing"),
        {
            "hides": hook(None, "tool_result", redact=[_SLOW_SECRET]),
            "shows": _shell("shows", 'read -r line < secret.txt; echo "$line"; exit 1', "tool_result", showOutput=True),
            "tells": _shell("tells", 'read -r line < secret.txt; echo "$line"', "tool_result", output="context"),
        },
        milliseconds=8,
        is_right=_is_cleaned,
    ),
]
