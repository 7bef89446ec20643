"""The course of a run: its start, its turns, compaction and its end."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic_ai import (
    AgentRunResult,
    CallToolsNode,
    DeferredToolRequests,
    ModelRequest,
    ModelRequestNode,
    ModelResponse,
    RunContext,
    UserPromptNode,
    UserPromptPart,
)
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.messages import AgentStreamEvent, CompactionPart, CompactionStartEvent, ModelMessage
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.output import PendingModelResponse
from pydantic_graph import End

from hookit_actors.hosts._frameworks.errors import PromptBlockedError
from hookit_actors.hosts._frameworks.guard import Guard
from hookit_actors.hosts.pydantic_ai._deferred import DeferredCalls
from hookit_actors.hosts.pydantic_ai._native import check_tools
from hookit_actors.hosts.pydantic_ai._questions import ApprovalQuestions
from hookit_actors.hosts.pydantic_ai._results import text_of


class Turns(AbstractCapability[Any]):
    """Tells the Guard where the run is, and adds the Hooks' messages to it."""

    def __init__(self, guard: Guard, questions: ApprovalQuestions, deferred_calls: DeferredCalls) -> None:
        self._guard = guard
        self._questions = questions
        self._deferred_calls = deferred_calls
        self._compaction: CompactionPart | None = None  # the latest in the history

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")

    async def wrap_run(self, ctx: RunContext[Any], *, handler: Any) -> AgentRunResult[Any]:
        async with self._guard.running():
            await self._start(ctx)
            result: AgentRunResult[Any] = await handler()
            if not _is_pause(result.output):
                await self._guard.settle()
            return result

    async def before_node_run(self, ctx: RunContext[Any], *, node: Any) -> Any:
        if isinstance(node, CallToolsNode) and node.tool_call_results is not None:
            self._questions.resume(node.model_response)
        return node

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        await self._stop_if_interrupted(ctx)
        self._guard.begin_turn()
        return request_context

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        check_tools(self._guard, ctx, request_context)
        self._guard.set_model(request_context.model.model_name, request_context.model.system)
        return request_context

    async def after_node_run(self, ctx: RunContext[Any], *, node: Any, result: Any) -> Any:
        if isinstance(node, ModelRequestNode):
            await self._note_compaction(ctx)
        if isinstance(node, CallToolsNode):
            request = result.request if isinstance(result, ModelRequestNode) else ctx.messages[-1]
            if isinstance(request, ModelRequest):
                self._questions.record_denials(request)
                await self._deferred_calls.judge_supplied_results(node, request)
        if isinstance(result, End) and _is_pause(result.data.output):
            await self._pause(ctx, result.data.output)
            return result
        self._deferred_calls.end_turn()
        for message in await self._messages_after(ctx, node, result):
            ctx.enqueue(message)
        return result

    async def _start(self, ctx: RunContext[Any]) -> None:
        self._compaction = _latest_compaction(ctx.messages)
        await self._guard.start(has_history=any(isinstance(message, ModelResponse) for message in ctx.messages))
        for prompt in _prompts(ctx):
            if reason := await self._guard.blocks_prompt(text_of(prompt)):
                await self._guard.never_began()
                raise PromptBlockedError(reason)

    async def _messages_after(self, ctx: RunContext[Any], node: object, result: object) -> list[str]:
        # `run_stream` has shown its answer by the time it ends, which is on a node of another kind.
        called_tools = isinstance(node, CallToolsNode)
        if isinstance(result, End) and not (called_tools and ctx.pending_messages):
            return await self._guard.at_end(can_go_on=called_tools)
        if called_tools or (isinstance(node, UserPromptNode) and isinstance(result, ModelRequestNode)):
            return await self._guard.before_request()
        return []

    async def _pause(self, ctx: RunContext[Any], output: object) -> None:
        await self._stop_if_interrupted(ctx)
        if isinstance(output, DeferredToolRequests):
            self._deferred_calls.hand_over(output)
            self._questions.pause([*output.approvals, *output.calls])

    async def _note_compaction(self, ctx: RunContext[Any]) -> None:
        latest = _latest_compaction(ctx.messages)
        if latest is not None and latest != self._compaction:
            self._compaction = latest
            await self._guard.compacted()

    async def _stop_if_interrupted(self, ctx: RunContext[Any]) -> None:
        if self._guard.interruption:
            await self._guard.settle()
            ctx.cancel()
            raise asyncio.CancelledError  # the cancellation takes a few steps to get here: time enough for a request


class Compaction(AbstractCapability[Any]):
    """Lets Hooks cancel a compaction."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def listens_to(self, event: AgentStreamEvent) -> bool:
        return isinstance(event, CompactionStartEvent)

    async def on_event(self, ctx: RunContext[Any], *, event: AgentStreamEvent) -> None:
        if not isinstance(event, CompactionStartEvent):
            return
        if reason := await self._guard.cancels_compaction("manual" if event.reason == "manual" else "auto"):
            event.cancel(reason)


def _is_pause(output: object) -> bool:
    return isinstance(output, DeferredToolRequests | PendingModelResponse)


def _prompts(ctx: RunContext[Any]) -> Iterator[object]:
    """What the user says in this run. An adapter for a user interface passes it at the end of the history."""
    unanswered: list[ModelRequest] = []
    for message in ctx.messages:
        unanswered = [*unanswered, message] if isinstance(message, ModelRequest) else []
    for request in unanswered:
        if request.run_id in (None, ctx.run_id):  # an earlier run's request holds what tools and Hooks said
            yield from (part.content for part in request.parts if isinstance(part, UserPromptPart))
    if ctx.prompt is not None:
        yield ctx.prompt


def _latest_compaction(messages: Sequence[ModelMessage]) -> CompactionPart | None:
    parts = (part for message in reversed(messages) for part in reversed(message.parts))
    return next((part for part in parts if isinstance(part, CompactionPart)), None)
