"""A guarded copy of each kind of tool. The copies belong to no run: they find the current one in `SCOPE`."""

import copy
import dataclasses
import inspect
import json
import shlex
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

import attrs
from agents import (
    ApplyPatchOperation,
    ApplyPatchResult,
    ApplyPatchTool,
    ComputerTool,
    CustomTool,
    FunctionTool,
    ItemHelpers,
    LocalShellCommandRequest,
    LocalShellTool,
    ProgrammaticToolCallingTool,
    ShellCallOutcome,
    ShellCommandOutput,
    ShellCommandRequest,
    ShellResult,
    ShellTool,
    Tool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    ToolOutputGuardrail,
    ToolOutputGuardrailData,
    ToolSearchTool,
)
from agents.tool import (
    default_tool_error_function,
    default_tool_timeout_error_message,
    resolve_function_tool_failure_error_function,
    set_function_tool_failure_error_function,
)
from agents.tool_context import ToolContext

from hookit_actors import EventError
from hookit_actors.hosts._arguments import as_declared
from hookit_actors.hosts._guard import Call, Content, Guard, error_text, text_block

T = TypeVar("T")


@attrs.frozen
class Scope:
    """A guarded run, with the runs that its tools start."""

    guard: Guard
    schemas: dict[str, Mapping[str, Any]] = attrs.field(factory=dict)
    listed: dict[int, bool] = attrs.field(factory=dict)  # by agent: whether `schemas` has all its tools yet
    errors: dict[str, BaseException] = attrs.field(factory=dict)  # by call id: what the SDK has turned into a string


SCOPE: ContextVar[Scope] = ContextVar("hookit_scope")


async def resolved(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value


def is_guarded(tool: Tool) -> bool:
    return vars(tool).get("_hookit_guarded") == id(tool)  # a copy, which may have been changed since, is not


def guarded(tool: Tool) -> Tool:
    if is_guarded(tool) or isinstance(tool, ToolSearchTool | ProgrammaticToolCallingTool):  # these only reach tools
        return tool
    if isinstance(tool, FunctionTool):
        return _function(tool)
    if isinstance(tool, CustomTool):
        return _copy(tool, on_invoke_tool=_custom(tool))
    if isinstance(tool, LocalShellTool):
        return _copy(tool, executor=_local_shell(tool))
    if isinstance(tool, ShellTool) and tool.executor:
        return _lasting_copy(tool, executor=_shell(tool))
    if isinstance(tool, ApplyPatchTool):
        return _lasting_copy(tool, editor=_Editor(tool))
    if isinstance(tool, ComputerTool):
        SCOPE.get().guard.tools.refuse(tool.name, "its only answer is a screenshot, which cannot carry a refusal")
    else:
        SCOPE.get().guard.tools.refuse(tool.name)
    return tool


def _copy(tool: T, **changes: object) -> T:
    copied = copy.copy(tool)
    vars(copied).update(changes, _hookit_guarded=id(copied))
    return copied


def _lasting_copy(tool: ShellTool | ApplyPatchTool, **changes: object) -> Tool:
    """The SDK resumes a call that waited for approval only with the very same tool."""
    fields = [id(tool), *(getattr(tool, field.name) for field in dataclasses.fields(tool))]
    if vars(tool).get("_hookit_copy", [None])[0] != fields:
        vars(tool)["_hookit_copy"] = (fields, _copy(tool, **changes))
    copied: Tool = vars(tool)["_hookit_copy"][1]
    return copied


def _function(tool: FunctionTool) -> FunctionTool:
    def call(context: ToolContext[Any]) -> Call:
        return Call(tool.name, lambda: _arguments(tool, context.tool_arguments), context.tool_call_id)

    async def before(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        return _verdict(await SCOPE.get().guard.blocks(call(data.context)))

    async def after(data: ToolOutputGuardrailData) -> ToolGuardrailFunctionOutput:
        scope = SCOPE.get()
        error = scope.errors.pop(data.context.tool_call_id, None)
        failed = error is not None or _is_stock_error(tool, data)

        def content() -> Content:
            if failed:
                return str(data.output) + (f"\n{error_text(error)}" if error else "")
            return _output(tool, data)

        return _verdict(await scope.guard.patches(call(data.context), content, is_error=failed))

    copied = _copy(
        tool,
        tool_input_guardrails=[*(tool.tool_input_guardrails or ()), ToolInputGuardrail(before, name="hookit")],
        tool_output_guardrails=[ToolOutputGuardrail(after, name="hookit"), *(tool.tool_output_guardrails or ())],
        timeout_error_function=tool.timeout_error_function and _noting(tool.timeout_error_function),
    )
    describe = resolve_function_tool_failure_error_function(tool)
    if describe and describe is not default_tool_error_function:  # the default one reports to the run's formatter
        set_function_tool_failure_error_function(copied, _noting(describe))
    return copied


def _noting(describe: Callable[[Any, Exception], Any]) -> Callable[[Any, Exception], Any]:
    def note(context: Any, error: Exception) -> Any:
        SCOPE.get().errors[getattr(context, "tool_call_id", "")] = error
        return describe(context, error)

    return note


def _is_stock_error(tool: FunctionTool, data: ToolOutputGuardrailData) -> bool:
    return isinstance(data.output, str) and data.output in (
        default_tool_error_function(data.context, Exception()),
        default_tool_timeout_error_message(tool_name=tool.name, timeout_seconds=tool.timeout_seconds or 0),
    )


def _verdict(refusal: str | None) -> ToolGuardrailFunctionOutput:
    return ToolGuardrailFunctionOutput.reject_content(refusal) if refusal else ToolGuardrailFunctionOutput.allow()


def _arguments(tool: FunctionTool, text: str) -> Any:
    try:
        return as_declared(json.loads(text or "{}"), tool.params_json_schema)
    except json.JSONDecodeError as error:
        raise EventError(f"its arguments are not JSON ({error})") from None


def _output(tool: FunctionTool, data: ToolOutputGuardrailData) -> Content:
    """A result as the model reads it."""
    assert data.context.tool_call is not None
    output: Any = ItemHelpers.tool_call_output_item(
        data.context.tool_call,
        data.output,
        output_json_schema=tool.output_json_schema,
        output_type_adapter=tool._output_type_adapter,
    )["output"]
    if isinstance(output, str):
        return output
    return [text_block(block["text"]) if block["type"] == "input_text" else block for block in output]


async def _invoke(
    calls: Sequence[Call],
    whole: Call,
    invoke: Callable[[], Any],
    read: Callable[[Any], tuple[str, bool]] = lambda result: (str(result), False),
    refuse: Callable[[str], object] = str,
) -> Any:
    """Guard a tool that takes no guardrails. Each of `calls` must pass; the result is judged as that of `whole`."""
    guard = SCOPE.get().guard
    for call in calls:
        if reason := await guard.blocks(call):
            return refuse(reason)
    try:
        result = await resolved(invoke())
        text, failed = read(result)
    except Exception as error:
        text = error_text(error)
        if patch := await guard.patches(whole, lambda: text, is_error=True):
            return refuse(patch)
        raise
    patch = await guard.patches(whole, lambda: text, is_error=failed)
    return refuse(patch) if patch else result


def _call(tool: Tool, call_id: str | None, **arguments: object) -> Call:
    return Call(tool.name, lambda: {key: value for key, value in arguments.items() if value is not None}, call_id)


def _custom(tool: CustomTool) -> object:
    async def on_invoke_tool(context: ToolContext[Any], text: str) -> Any:
        call = _call(tool, context.tool_call_id, input=text)
        return await _invoke([call], call, lambda: tool.on_invoke_tool(context, text))

    return on_invoke_tool


def _local_shell(tool: LocalShellTool) -> object:
    async def execute(request: LocalShellCommandRequest) -> Any:
        action = request.data.action
        call = _call(
            tool, request.data.call_id, command=shlex.join(action.command), env=action.env, cwd=action.working_directory
        )
        return await _invoke([call], call, lambda: tool.executor(request))

    return execute


def _shell(tool: ShellTool) -> object:
    executor: Any = tool.executor

    async def execute(request: ShellCommandRequest) -> Any:
        commands, call_id = request.data.action.commands, request.data.call_id
        calls = [_call(tool, call_id, command=command) for command in commands]  # apart, so that `^` finds each
        whole = _call(tool, call_id, command="\n".join(commands))
        return await _invoke(calls, whole, lambda: executor(request), _read_shell, _refuse_shell)

    return execute


def _read_shell(result: object) -> tuple[str, bool]:
    if not isinstance(result, ShellResult):
        return str(result), False
    entries: list[Any] = result.output
    outputs = [entry if isinstance(entry, Mapping) else dataclasses.asdict(entry) for entry in entries]
    text = "\n".join(str(output[key]) for output in outputs for key in ("stdout", "stderr") if output.get(key))
    endings = [output["outcome"] if isinstance(output.get("outcome"), Mapping) else output for output in outputs]
    return text, any(ending.get("exit_code") or ending.get("type") == "timeout" for ending in endings)


def _refuse_shell(reason: str) -> ShellResult:
    return ShellResult([ShellCommandOutput(stderr=reason, outcome=ShellCallOutcome("exit", 1))])


@attrs.frozen
class _Editor:
    tool: ApplyPatchTool

    async def apply(self, operation: ApplyPatchOperation) -> Any:
        calls = [
            _call(self.tool, operation.call_id, type=operation.type, path=path, diff=operation.diff)
            for path in ([operation.path, operation.move_to] if operation.move_to else [operation.path])
        ]
        edit = getattr(self.tool.editor, operation.type)
        return await _invoke(
            calls, calls[0], lambda: edit(operation), _read_edit, lambda reason: ApplyPatchResult("failed", reason)
        )

    create_file = update_file = delete_file = apply


def _read_edit(result: object) -> tuple[str, bool]:
    if isinstance(result, ApplyPatchResult):
        result = dataclasses.asdict(result)
    if isinstance(result, Mapping):
        return str(result.get("output") or ""), result.get("status") == "failed"
    return "" if result is None else str(result), False
