"""Putting guarded tools in the place of an agent's own, for the length of one run.

The SDK has no seam for this, and guarded clones of the agents would leave holes: a handoff may choose its agent as it
runs, `as_tool` keeps its agent in a closure, and a restored `RunState` names the original. All of them ask
`Agent.get_all_tools`, so that method is wrapped. Outside a guarded run the wrapper does nothing.
"""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from agents import Agent, AgentBase, RunContextWrapper, RunState, Tool

from hookit_actors.hosts.openai_agents._scope import SCOPE
from hookit_actors.hosts.openai_agents._tools import guarded


def watch(agent: AgentBase[Any]) -> None:
    """Wrap the method for the agent's class too, which may add tools to those of its base."""
    for cls in (Agent, type(agent)):
        if getattr(cls.get_all_tools, "_hookit", None) is not cls.get_all_tools:
            cls.get_all_tools = _wrap(cls.get_all_tools)  # type: ignore[method-assign]


def _wrap(get_all_tools: Any) -> Any:
    @functools.wraps(get_all_tools)
    async def get_guarded_tools(self: AgentBase[Any], run_context: RunContextWrapper[Any]) -> list[Tool]:
        tools: list[Tool] = await get_all_tools(self, run_context)
        if (scope := SCOPE.get(None)) is None:
            return tools
        scope.schemas.update(_schemas(tools))
        scope.listed[id(self)] = True
        return [guarded(tool) for tool in tools]

    vars(get_guarded_tools)["_hookit"] = get_guarded_tools
    return get_guarded_tools


def prepare(agent: AgentBase[Any], input: object) -> None:
    """Refuse what can be refused before anything runs, and learn the tools of the agents that may come later."""
    scope = SCOPE.get()
    for each in _reachable(agent, {}):
        watch(each)
        scope.listed.setdefault(id(each), not each.mcp_servers or each is agent)
        scope.schemas.update(_schemas([guarded(tool) for tool in each.tools]))
    if isinstance(input, RunState) and (response := input._last_processed_response):
        # Calls that waited for approval are bound to a tool, which in a state read from JSON is the agent's own.
        _rebind(response.shell_calls, "shell_tool")
        _rebind(response.apply_patch_calls, "apply_patch_tool")
        _rebind(response.custom_tool_calls, "custom_tool")


def _rebind(calls: list[Any], tool_field: str) -> None:
    for index, call in enumerate(calls):
        tool = getattr(call, tool_field)
        guarded_tool = guarded(tool)
        if guarded_tool is not tool:
            calls[index] = replace(call, **{tool_field: guarded_tool})


def _reachable(agent: object, seen: dict[int, object]) -> Iterator[AgentBase[Any]]:
    """The agent, and those that it can hand off to or run as tools."""
    if not isinstance(agent, AgentBase) or id(agent) in seen:
        return
    seen[id(agent)] = agent
    yield agent
    for handoff in getattr(agent, "handoffs", ()):
        target = None if isinstance(handoff, AgentBase) else getattr(handoff, "_agent_ref", None)
        yield from _reachable(target() if target else handoff, seen)
    for tool in agent.tools:
        yield from _reachable(getattr(tool, "_agent_instance", None), seen)


def _schemas(tools: list[Tool]) -> dict[str, Mapping[str, Any]]:
    return {tool.name: getattr(tool, "params_json_schema", {}) for tool in tools}
