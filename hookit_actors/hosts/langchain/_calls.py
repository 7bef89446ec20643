"""One tool call, from its judging to its result."""

from collections.abc import Awaitable, Callable
from typing import Any

from langgraph.errors import GraphBubbleUp, ParentCommand
from langgraph.prebuilt.tool_node import ToolCallRequest

from hookit_actors.hosts._frameworks.calls import CallDecision, FrameworkCall, NewResult, error_text
from hookit_actors.hosts._frameworks.guard import Guard
from hookit_actors.hosts.langchain import _asking, _results
from hookit_actors.hosts.langchain._schemas import as_sent, as_tool_gets

Handler = Callable[[ToolCallRequest], Awaitable[Any]]


async def run_guarded(guard: Guard, request: ToolCallRequest, handler: Handler) -> list[Any]:
    """Run the call if Hooks allow it, and return the results that the model may read."""
    sent = request.tool_call
    tool = request.tool
    call = FrameworkCall(
        tool=tool.name if tool else sent["name"],
        id=sent["id"],
        arguments=lambda: as_tool_gets(tool, sent["args"]),
        rewrite=lambda arguments: as_tool_gets(tool, as_sent(tool, arguments)),
    )
    decision = await _decide(guard, call)
    if decision.step != "proceed":
        return [_results.error_message(sent, decision.reason)]
    if decision.arguments is not None:
        request = request.override(tool_call={**sent, "args": as_sent(tool, decision.arguments)})
    return await _run(guard, call.as_run(decision), request, handler)


async def _decide(guard: Guard, call: FrameworkCall) -> CallDecision:
    """Judge the call, and ask a person if a Hook wants that."""
    question = _asking.stored_question()
    if question is None:
        decision = await guard.judge.call(call, can_ask=_asking.can_ask())
        if decision.step != "ask":
            return decision
        paused = guard.judge.pause(call, decision)
        question = _asking.StoredQuestion(call=paused, held=tuple(guard.evaluator.held.take()))
        _asking.store_question(question)

    decision = question.call.decision
    answer = _asking.ask(question, call.tool, call.as_run(decision).arguments())
    if _asking.note_answer():
        guard.evaluator.held.outcomes.extend(question.held)
        guard.judge.record_answer(decision, approved=answer.approved, by=answer.by)
    if answer.approved:
        return await guard.judge.resume(call, question.call)
    lines = ["A person was asked about this call, and did not approve it.", answer.message, decision.reason]
    return CallDecision.refusal("\n".join(filter(None, lines)))


async def _run(guard: Guard, call: FrameworkCall, request: ToolCallRequest, handler: Handler) -> list[Any]:
    sent = request.tool_call
    try:
        result = await handler(request)
    except ParentCommand as leaving:
        results = [leaving.args[0]]
        if replacement := await _judge_results(guard, call, results):
            return [_results.replaced(sent, results, replacement)]
        raise
    except GraphBubbleUp:  # a pause, not a failure
        raise
    except Exception as error:
        text = error_text(error)
        if replacement := await guard.judge.result(call, lambda: text, is_error=True):
            return [_results.error_message(sent, replacement.text)]
        raise
    results = result if isinstance(result, list) else [result]
    if replacement := await _judge_results(guard, call, results):
        return [_results.replaced(sent, results, replacement)]
    return results


async def _judge_results(guard: Guard, call: FrameworkCall, results: list[Any]) -> NewResult | None:
    return await guard.judge.result(call, lambda: _results.content(results), is_error=_results.is_error(results))
