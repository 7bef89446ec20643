"""Guarding `ShellTool` and `LocalShellTool`."""

import dataclasses
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from agents import (
    LocalShellCommandRequest,
    LocalShellTool,
    ShellActionRequest,
    ShellCallOutcome,
    ShellCommandOutput,
    ShellCommandRequest,
    ShellResult,
    ShellTool,
    Tool,
)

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


def guard_shell(tool: ShellTool) -> Tool:
    executor: Any = tool.executor

    def command_call(command: str, call_id: str | None) -> FrameworkCall:
        return FrameworkCall(
            tool=tool.name, id=call_id, arguments=lambda: {"command": command}, rewrite=only_strings("command")
        )

    def parts_of(action: ShellActionRequest, call_id: str) -> list[FrameworkCall]:
        return [command_call(command, call_id) for command in action.commands]  # apart, so that `^` finds each

    async def execute(request: ShellCommandRequest) -> Any:
        action = request.data.action
        call_id = request.data.call_id

        def run(parts: Sequence[FrameworkCall]) -> Any:
            commands = _commands(parts)
            if commands == action.commands:
                return executor(request)
            data = dataclasses.replace(request.data, action=dataclasses.replace(action, commands=commands), raw=None)
            return executor(dataclasses.replace(request, data=data))

        def whole(parts: Sequence[FrameworkCall]) -> list[FrameworkCall]:
            return [command_call("\n".join(_commands(parts)), call_id)]

        return await execute_guarded(parts_of(action, call_id), run, result_format=_SHELL, result_calls=whole)

    return lasting_copy(tool, executor=execute, needs_approval=needing_approval(tool.needs_approval, parts_of))


def _commands(parts: Sequence[FrameworkCall]) -> list[str]:
    return [part.arguments()["command"] for part in parts]


def _read_shell(result: object) -> Output:
    if not isinstance(result, ShellResult):
        return Output(text=str(result))
    entries: list[Any] = result.output
    outputs = [entry if isinstance(entry, Mapping) else dataclasses.asdict(entry) for entry in entries]
    text = "\n".join(str(output[key]) for output in outputs for key in ("stdout", "stderr") if output.get(key))
    endings = [output["outcome"] if isinstance(output.get("outcome"), Mapping) else output for output in outputs]
    failed = any(ending.get("exit_code") or ending.get("type") == "timeout" for ending in endings)
    return Output(text=text, is_error=failed)


def _write_shell(output: Output) -> ShellResult:
    if output.is_error:
        return ShellResult([ShellCommandOutput(stderr=output.text, outcome=ShellCallOutcome("exit", 1))])
    return ShellResult([ShellCommandOutput(stdout=output.text, outcome=ShellCallOutcome("exit", 0))])


_SHELL = ResultFormat(read=_read_shell, write=_write_shell)


def guard_local_shell(tool: LocalShellTool) -> Tool:
    """The SDK has no approvals for this kind, so nobody can be asked about its calls."""

    async def execute(request: LocalShellCommandRequest) -> Any:
        action = request.data.action

        def with_arguments(arguments: Arguments) -> Any:
            changes = {
                "command": shlex.split(arguments["command"]),
                "env": arguments["env"],
                "working_directory": arguments.get("cwd"),
            }
            return action.model_validate({**action.model_dump(), **changes})

        def run(parts: Sequence[FrameworkCall]) -> Any:
            arguments = parts[0].arguments()
            if arguments == _local_arguments(action):
                return tool.executor(request)
            data = request.data.model_copy(update={"action": with_arguments(arguments)})
            return tool.executor(dataclasses.replace(request, data=data))

        call = FrameworkCall(
            tool=tool.name,
            id=request.data.call_id,
            arguments=lambda: _local_arguments(action),
            rewrite=lambda arguments: _local_arguments(with_arguments(arguments)),
            cwd_argument="cwd",
        )
        return await execute_guarded([call], run, result_format=TEXT)

    return guarded_copy(tool, executor=execute)


def _local_arguments(action: Any) -> Arguments:
    arguments = {"command": shlex.join(action.command), "env": action.env, "cwd": action.working_directory}
    return {key: value for key, value in arguments.items() if value is not None}
