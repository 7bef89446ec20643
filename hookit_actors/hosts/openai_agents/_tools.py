"""How each kind of tool is guarded, and which kinds cannot be."""

from agents import (
    ApplyPatchTool,
    ComputerTool,
    CustomTool,
    FunctionTool,
    LocalShellTool,
    ProgrammaticToolCallingTool,
    ShellTool,
    Tool,
    ToolSearchTool,
)

from hookit_actors.hosts.openai_agents._copies import is_guarded
from hookit_actors.hosts.openai_agents._functions import guard_function
from hookit_actors.hosts.openai_agents._scope import SCOPE
from hookit_actors.hosts.openai_agents._shells import guard_local_shell, guard_shell
from hookit_actors.hosts.openai_agents._text_tools import guard_apply_patch, guard_custom


def guarded(tool: Tool) -> Tool:
    if is_guarded(tool) or isinstance(tool, ToolSearchTool | ProgrammaticToolCallingTool):  # these only reach tools
        return tool
    if isinstance(tool, FunctionTool):
        return guard_function(tool)
    if isinstance(tool, CustomTool):
        return guard_custom(tool)
    if isinstance(tool, LocalShellTool):
        return guard_local_shell(tool)
    if isinstance(tool, ShellTool) and tool.executor:
        return guard_shell(tool)
    if isinstance(tool, ApplyPatchTool):
        return guard_apply_patch(tool)
    if isinstance(tool, ComputerTool):
        SCOPE.get().guard.tools.refuse(tool.name, "its only answer is a screenshot, which cannot carry a refusal")
    else:
        SCOPE.get().guard.tools.refuse(tool.name)
    return tool
