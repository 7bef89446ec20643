"""One guarded run as a series of the SDK's runs. The SDK cannot go on after an answer, so each correction is one."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any

from agents import (
    Agent,
    ItemHelpers,
    RunConfig,
    RunContextWrapper,
    RunHooks,
    RunResult,
    RunResultStreaming,
    RunState,
    ToolErrorFormatterArgs,
    TResponseInputItem,
)
from agents.run import DEFAULT_MAX_TURNS

from hookit_actors.hosts._frameworks.adapter import AdapterOptions
from hookit_actors.hosts._frameworks.errors import PromptBlockedError
from hookit_actors.hosts._frameworks.guard import Guard
from hookit_actors.hosts.openai_agents._discovery import prepare
from hookit_actors.hosts.openai_agents._scope import SCOPE, Scope
from hookit_actors.hosts.openai_agents._turns import TurnHooks, stop_if_interrupted, user_messages

Input = str | list[TResponseInputItem] | RunState[Any]


class RunSteps:
    """Holds the arguments for the SDK's next run, in `agent`, `input` and `options`."""

    def __init__(self, guard: Guard, agent: Agent[Any], input: Input, options: dict[str, Any]) -> None:
        self.guard = guard
        self.agent = agent
        self.input = input
        self._scope = Scope(guard)
        self._max_turns = options.get("max_turns", DEFAULT_MAX_TURNS)
        config = _noting_errors(options.get("run_config"), self._scope)
        hooks = TurnHooks(self._scope, config, options.get("hooks") or RunHooks())
        self.options = {**options, "run_config": config, "hooks": hooks}

    @classmethod
    async def open(
        cls, adapter: AdapterOptions[Any], agent: Agent[Any], input: Input, options: dict[str, Any]
    ) -> "RunSteps":
        context = options.get("context")
        if context is None and isinstance(input, RunState):
            context = input._context
        if isinstance(context, RunContextWrapper):
            context = context.context
        return cls(await adapter.guard(context), agent, input, options)

    async def start(self) -> None:
        """Judge the prompt, and add the context for it to the input, which the history keeps."""
        if isinstance(self.input, RunState):
            self._scope.approvals.resume(self.input.get_interruptions())
            await self.guard.start(has_history=True)
            return
        if not self.guard.has_hooks_for("session_start") and not self.guard.has_hooks_for("user_prompt"):
            return
        items = ItemHelpers.input_to_new_input_list(self.input)
        unanswered = _unanswered(items)
        await self.guard.start(has_history=len(unanswered) < len(items) or await self._has_stored_history())
        for item in unanswered:
            if item["role"] == "user" and (reason := await self.guard.blocks_prompt(_text_of(item))):
                await self.guard.never_began()
                raise PromptBlockedError(reason)
        if messages := await self.guard.before_request():
            self.input = [*items, *user_messages(messages)]

    @contextlib.contextmanager
    def scoped(self) -> Iterator[None]:
        token = SCOPE.set(self._scope)
        try:
            prepare(self.agent, self.input)
            yield
        finally:
            SCOPE.reset(token)

    async def go_on(self, result: RunResult | RunResultStreaming) -> bool:
        """End the run, or set up the one that carries on from `result`."""
        if result.interruptions:  # paused for an approval
            stop_if_interrupted(self.guard)
            self._scope.approvals.pause(result.interruptions)
            return False
        self._scope.approvals.end_turn()
        turns_left = None if self._max_turns is None else max(self._max_turns - self.guard.turns, 0)
        messages = await self.guard.at_end(can_go_on=turns_left != 0)
        if not messages:
            await self.guard.settle()
            return False

        options = self.options
        options["context"] = result.context_wrapper  # which adds up the usage
        options["max_turns"] = turns_left
        is_chained = options.get("previous_response_id") or options.get("auto_previous_response_id")
        if is_chained:
            options["previous_response_id"] = result.last_response_id
        is_stored = is_chained or options.get("conversation_id") or options.get("session") is not None
        history = [] if is_stored else result.to_input_list(mode="normalized")
        self.agent = result.last_agent
        self.input = [*history, *user_messages(messages)]
        return True

    async def _has_stored_history(self) -> bool:
        if self.options.get("previous_response_id") or self.options.get("conversation_id"):
            return True
        store = self.options.get("session")
        return store is not None and bool(await store.get_items(limit=1))


def _unanswered(items: list[Any]) -> list[Any]:
    """The messages after the last thing that the agent said or did."""
    start = len(items)
    while start and items[start - 1].get("role") in ("user", "system", "developer"):
        start -= 1
    return items[start:]


def _text_of(message: Any) -> str:
    content = message["content"]
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content if "text" in block)


def _noting_errors(given: RunConfig | dict[str, Any] | None, scope: Scope) -> RunConfig:
    """The formatter is the one place where the SDK shows an exception that it words itself."""
    config = copy.copy(given) if isinstance(given, RunConfig) else RunConfig(**given or {})
    theirs = config.tool_error_formatter

    def note(failure: ToolErrorFormatterArgs[Any]) -> Any:
        if failure.error is not None:
            scope.errors[failure.call_id] = failure.error
        return theirs(failure) if theirs else None

    config.tool_error_formatter = note
    return config
