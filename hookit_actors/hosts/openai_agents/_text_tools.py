"""Guarding the tools that take a patch or a free text: `ApplyPatchTool`, `CustomTool` and the sandbox's patch tool."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
from agents import ApplyPatchOperation, ApplyPatchResult, ApplyPatchTool, CustomTool, Tool
from agents.sandbox.capabilities.tools import SandboxApplyPatchTool
from agents.tool_context import ToolContext

from hookit_actors._operations.patches import PatchedFile, read_patch
from hookit_actors.hosts._frameworks.calls import FrameworkCall
from hookit_actors.hosts._tools import Arguments
from hookit_actors.hosts.openai_agents._copies import guarded_copy, lasting_copy
from hookit_actors.hosts.openai_agents._executors import (
    TEXT,
    Output,
    ResultFormat,
    execute_guarded,
    needing_approval,
    only_strings,
)


def guard_custom(tool: CustomTool) -> Tool:
    def parts_of(text: str, call_id: str) -> list[FrameworkCall]:
        changes = _file_changes(tool, text)
        if not changes:
            # A rewrite could turn a patch tool's text into a patch whose files no Hook has seen.
            rewrite = None if tool.name == "apply_patch" else only_strings("input")
            return [attrs.evolve(_call(tool, call_id, {"input": text}), rewrite=rewrite)]
        return [_call(tool, call_id, {"input": text, **input}) for change in changes for input in _inputs(change)]

    async def on_invoke_tool(context: ToolContext[Any], text: str) -> Any:
        def run(parts: Sequence[FrameworkCall]) -> Any:
            context.tool_arguments = parts[0].arguments()["input"]
            return tool.on_invoke_tool(context, context.tool_arguments)

        return await execute_guarded(parts_of(text, context.tool_call_id), run, result_format=TEXT)

    needs_approval = needing_approval(tool.runtime_needs_approval(), parts_of)
    return guarded_copy(tool, on_invoke_tool=on_invoke_tool, runtime_needs_approval=lambda: needs_approval)


def _file_changes(tool: CustomTool, text: str) -> list[PatchedFile]:
    if not isinstance(tool, SandboxApplyPatchTool):
        return read_patch(text) if tool.name == "apply_patch" else []
    try:
        operations = tool.parse_custom_input(text)  # which also takes JSON
    except ValueError:
        return []  # the tool will fail in the same way, before it touches a file
    return [_file_change(operation) for operation in operations]


def _inputs(change: PatchedFile) -> list[dict[str, str]]:
    """Return the `input` of each Event that stands for this change. A move has one for each of its ends."""
    fields = {"type": change.type, "path": change.path}
    if change.diff is not None:
        fields["diff"] = change.diff
    if not change.move_to:
        return [fields]
    return [{**fields, "moveTo": change.move_to}, {**fields, "path": change.move_to}]


def guard_apply_patch(tool: ApplyPatchTool) -> Tool:
    editor = _GuardedEditor(tool)
    return lasting_copy(tool, editor=editor, needs_approval=needing_approval(tool.needs_approval, editor.parts_of))


@attrs.frozen
class _GuardedEditor:
    tool: ApplyPatchTool

    def parts_of(self, operation: ApplyPatchOperation, call_id: str | None) -> list[FrameworkCall]:
        calls = [_call(self.tool, call_id, input) for input in _inputs(_file_change(operation))]
        if operation.move_to:
            return calls

        def rewrite(arguments: Arguments) -> Arguments:
            [input] = _inputs(_file_change(_with_arguments(operation, arguments)))
            return input

        return [attrs.evolve(calls[0], rewrite=rewrite)]

    async def apply(self, operation: ApplyPatchOperation) -> Any:
        def run(parts: Sequence[FrameworkCall]) -> Any:
            edit = getattr(self.tool.editor, operation.type)
            return edit(_with_arguments(operation, parts[0].arguments()))

        return await execute_guarded(self.parts_of(operation, operation.call_id), run, result_format=_EDIT)

    create_file = update_file = delete_file = apply


def _with_arguments(operation: ApplyPatchOperation, arguments: Arguments) -> ApplyPatchOperation:
    names = ["path"] if operation.diff is None else ["path", "diff"]
    return dataclasses.replace(operation, **only_strings(*names)(arguments))


def _file_change(operation: ApplyPatchOperation) -> PatchedFile:
    return PatchedFile(type=operation.type, path=operation.path, diff=operation.diff, move_to=operation.move_to)


def _call(tool: Tool, call_id: str | None, arguments: Arguments) -> FrameworkCall:
    return FrameworkCall(tool=tool.name, id=call_id, arguments=lambda: arguments)


def _read_edit(result: object) -> Output:
    if isinstance(result, ApplyPatchResult):
        result = dataclasses.asdict(result)
    if isinstance(result, Mapping):
        return Output(text=str(result.get("output") or ""), is_error=result.get("status") == "failed")
    return Output(text="" if result is None else str(result))


def _write_edit(output: Output) -> ApplyPatchResult:
    return ApplyPatchResult(status="failed" if output.is_error else "completed", output=output.text)


_EDIT = ResultFormat(read=_read_edit, write=_write_edit)
