"""Guarding a tool that takes no guardrails, by wrapping the function that carries out its calls."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import attrs
from agents import RunContextWrapper
from agents.util._approvals import evaluate_needs_approval_setting

from hookit_actors.hosts._frameworks.calls import FrameworkCall, NewResult, error_text
from hookit_actors.hosts.openai_agents._scope import SCOPE


@attrs.frozen(kw_only=True)
class Output:
    """A result as the model reads it."""

    text: str
    is_error: bool = False


@attrs.frozen(kw_only=True)
class ResultFormat:
    """How to read the results of one kind of tool, and how to make one."""

    read: Callable[[Any], Output]
    write: Callable[[Output], object]


TEXT = ResultFormat(read=lambda result: Output(text=str(result)), write=lambda output: output.text)


def needing_approval(own_setting: Any, parts_of: Callable[[Any, str], Sequence[FrameworkCall]]) -> object:
    """A `needs_approval` that holds if the tool's own does, or if a Hook asks. `parts_of` gets what it is given."""

    async def needs_approval(context: RunContextWrapper[Any], subject: Any, call_id: str) -> bool:
        own = await evaluate_needs_approval_setting(own_setting, context, subject, call_id)
        hook_asks = await SCOPE.get().approvals.are_needed(parts_of(subject, call_id), call_id)
        return hook_asks or own

    return needs_approval


async def execute_guarded(
    parts: Sequence[FrameworkCall],
    execute: Callable[[Sequence[FrameworkCall]], Any],
    *,
    result_format: ResultFormat,
    result_calls: Callable[[Sequence[FrameworkCall]], Sequence[FrameworkCall]] = lambda parts: parts,
) -> Any:
    """Each of a call's `parts` must pass. `execute` gets them as they are to run.

    The result is judged once for each of `result_calls`, which are by default those same parts.
    """
    allowed = []
    for part in parts:
        decision = await SCOPE.get().approvals.decision(part)
        if decision.step != "proceed":
            return result_format.write(Output(text=decision.reason, is_error=True))
        allowed.append(part.as_run(decision))

    try:
        result = execute(allowed)
        if inspect.isawaitable(result):
            result = await result
        output = result_format.read(result)
    except Exception as error:
        failure = Output(text=error_text(error), is_error=True)
        if replaced := await _judge_output(result_calls(allowed), failure):
            return result_format.write(replaced)
        raise
    replaced = await _judge_output(result_calls(allowed), output)
    return result_format.write(replaced) if replaced else result


async def _judge_output(calls: Sequence[FrameworkCall], original: Output) -> Output | None:
    """None if the model may read the output as it is. Each call's Hooks see what the one before left."""
    output = original
    for call in calls:
        replacement = await _judge_text(call, output)
        if replacement and replacement.withheld:
            return Output(text=replacement.text, is_error=True)
        if replacement:
            output = attrs.evolve(output, text=replacement.text)
    return None if output is original else output


async def _judge_text(call: FrameworkCall, output: Output) -> NewResult | None:
    return await SCOPE.get().guard.judge.result(call, lambda: output.text, is_error=output.is_error)


def only_strings(*names: str) -> Callable[[Any], dict[str, Any]]:
    """A `FrameworkCall.rewrite` for a tool that takes these strings and nothing else."""

    def rewrite(arguments: Any) -> dict[str, Any]:
        if not all(isinstance(arguments[name], str) for name in names):
            raise TypeError("the tool takes strings")
        return {name: arguments[name] for name in names}

    return rewrite
