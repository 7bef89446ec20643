"""A function tool's call and result, as Hooks see them."""

import json
from collections.abc import Mapping
from typing import Any

from agents import FunctionTool, ItemHelpers, ToolOutputGuardrailData, ToolOutputText
from agents.sandbox.capabilities.tools import ExecCommandTool, WriteStdinTool

from hookit_actors import EventError
from hookit_actors.hosts._arguments import as_declared
from hookit_actors.hosts._frameworks.calls import Content, FrameworkCall, text_block
from hookit_actors.hosts._tools import Arguments


def function_call(tool: FunctionTool, call_id: str, text: str, *, can_rewrite: bool) -> FrameworkCall:
    """`text` is the arguments as JSON."""
    script_argument = _script_argument(tool)

    def as_tool_gets(sent: Any) -> Arguments:
        arguments: Arguments = as_declared(sent, tool.params_json_schema)
        if script_argument and isinstance(arguments, Mapping):
            return {**arguments, "command": arguments.get(script_argument, "")}
        return arguments

    def arguments() -> Arguments:
        try:
            return as_tool_gets(json.loads(text or "{}"))
        except json.JSONDecodeError as error:
            raise EventError(f"its arguments are not JSON ({error})") from None

    def rewrite(changed: Arguments) -> Arguments:
        if script_argument and changed["command"] != arguments()["command"]:
            changed = {**changed, script_argument: changed["command"]}
        return as_tool_gets(changed)

    return FrameworkCall(
        tool=tool.name,
        id=call_id,
        arguments=arguments,
        rewrite=rewrite if can_rewrite else None,
        cwd_argument="workdir" if isinstance(tool, ExecCommandTool) else None,
    )


def _script_argument(tool: FunctionTool) -> str | None:
    """The argument of a sandbox's tool that a shell reads. Hooks also get it as `command`, where they look for it."""
    if isinstance(tool, ExecCommandTool):
        return "cmd"
    return "chars" if isinstance(tool, WriteStdinTool) else None


def content(tool: FunctionTool, data: ToolOutputGuardrailData) -> Content:
    """A result as the model reads it."""
    assert data.context.tool_call is not None
    item: Any = ItemHelpers.tool_call_output_item(
        data.context.tool_call,
        data.output,
        output_json_schema=tool.output_json_schema,
        output_type_adapter=tool._output_type_adapter,
    )
    output = item["output"]
    if isinstance(output, str):
        return output
    return [text_block(block["text"]) if block["type"] == "input_text" else block for block in output]


def changed_output(tool: FunctionTool, data: ToolOutputGuardrailData, text: str) -> Any:
    """The new text, with the result's images and files."""
    blocks = content(tool, data)
    if isinstance(blocks, str):
        return text
    outputs = data.output if isinstance(data.output, list | tuple) else [data.output]
    media = [output for output, block in zip(outputs, blocks, strict=True) if block["type"] != "text"]
    return [ToolOutputText(text=text), *media] if media else text
