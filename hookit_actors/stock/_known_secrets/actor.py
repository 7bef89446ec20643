"""The `known-secrets` actor."""

from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

from hookit_actors import Decision, HookActor, Invocation, ToolCall, ToolResult
from hookit_actors.stock._options import Rule, check, help_for
from hookit_actors.stock._threads import in_own_thread

_RULES: dict[str, Rule] = {"check": (lambda value: value in ("overwriting", "sharing"), '"overwriting" or "sharing"')}


class KnownSecrets(HookActor):
    """Hides the secret values of the session's environment and of the project's `.env` files.

    On `tool_result`, with `"output": "result"`, it takes them out of the result. On `tool_call` it fails a write that
    would put `[redacted]` into a file that holds a secret. With `{"check": "sharing"}` it instead fails if one of the
    folders that the Hook's `match` selected holds a `.env` file.
    """

    option_help = help_for(_RULES)

    def check_options(self, options: Mapping[str, Any]) -> None:
        check(options, _RULES)

    def session_opened(self, invocation: Invocation) -> None:
        """A prompt or a Hook's output may hold a secret before there is any result."""
        from hookit_actors.stock._known_secrets import calls  # Importing the parser waits until a session needs it.

        if invocation.hook.event == ToolResult.name and not invocation.is_data_only:
            calls.learn_secrets(invocation)

    def decide(self, invocation: Invocation) -> Decision | Future[Decision]:
        from hookit_actors.stock._known_secrets import calls

        if invocation.is_data_only:
            return Decision.ok()
        if isinstance(invocation.event, ToolResult):
            work = calls.clean_result
        elif not isinstance(invocation.event, ToolCall):
            return Decision.ok()
        elif invocation.options.get("check") == "sharing":
            work = calls.check_sharing
        else:
            work = calls.check_overwriting
        return in_own_thread(lambda: work(invocation))
