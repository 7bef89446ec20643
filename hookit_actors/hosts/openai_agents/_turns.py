"""Finding the turns of one of the SDK's runs."""

from typing import Any

from agents import Agent, AgentsException, RunConfig, RunHooks, Tool, TResponseInputItem

from hookit_actors import HookitError
from hookit_actors.hosts._frameworks.guard import Guard
from hookit_actors.hosts.openai_agents._copies import is_guarded
from hookit_actors.hosts.openai_agents._discovery import watch
from hookit_actors.hosts.openai_agents._scope import Scope


class RunInterruptedError(HookitError, AgentsException):
    """A Hook's `interrupt` Action stopped the run. `run_data` has what happened until then."""


def stop_if_interrupted(guard: Guard) -> None:
    if guard.interruption:
        raise RunInterruptedError(guard.interruption)


def user_messages(texts: list[str]) -> list[TResponseInputItem]:
    return [{"role": "user", "content": text} for text in texts]


class TurnHooks(RunHooks[Any]):
    """Stands in front of the caller's own hooks. Runs that tools start do not inherit it, and so have no turns."""

    def __init__(self, scope: Scope, config: RunConfig, theirs: RunHooks[Any]) -> None:
        self._scope = scope
        self._config = config
        self._theirs = theirs
        for name, member in vars(RunHooks.__origin__).items():  # type: ignore[attr-defined]
            if callable(member) and name.startswith("on_") and name not in vars(TurnHooks):
                setattr(self, name, getattr(theirs, name))

    async def on_agent_start(self, context: Any, agent: Agent[Any]) -> None:
        watch(agent)
        await self._theirs.on_agent_start(context, agent)

    async def on_llm_start(
        self, context: Any, agent: Agent[Any], system_prompt: str | None, input_items: list[TResponseInputItem]
    ) -> None:
        guard = self._scope.guard
        if all(self._scope.listed.values()):
            guard.warn_of_gaps(self._scope.schemas)
        self._scope.approvals.end_turn()
        input_items += user_messages(await guard.before_request())  # this very list goes to the model
        stop_if_interrupted(guard)
        model = self._config.model or agent.model
        name = getattr(model, "model", model)
        guard.set_model(name if isinstance(name, str) else None)
        guard.begin_turn()
        await self._theirs.on_llm_start(context, agent, system_prompt, input_items)

    async def on_tool_start(self, context: Any, agent: Agent[Any], tool: Tool) -> None:
        if not is_guarded(tool):
            self._scope.guard.tools.refuse(tool.name, "it did not come from the `get_all_tools` of its agent's class")
        await self._theirs.on_tool_start(context, agent, tool)
