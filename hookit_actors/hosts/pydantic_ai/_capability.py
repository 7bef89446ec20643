"""The capability that users add. For each run it brings in one capability for each of its jobs."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic_ai import RunContext
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering, CombinedCapability

from hookit_actors.hosts._frameworks.adapter import AdapterOptions
from hookit_actors.hosts._frameworks.evaluator import OnEffect
from hookit_actors.hosts._frameworks.sessions import SessionSource
from hookit_actors.hosts._tools import Alias, Tools
from hookit_actors.hosts.pydantic_ai._deferred import DeferredCalls
from hookit_actors.hosts.pydantic_ai._tool_calls import ToolCalls
from hookit_actors.hosts.pydantic_ai._turns import Compaction, Turns


class HookitCapability(AbstractCapability[Any]):
    """Guards an agent: `Agent(..., capabilities=[HookitCapability(session)])`.

    `session` may be a function of the `RunContext`, which is called once per run.
    """

    def __init__(
        self,
        session: SessionSource[RunContext[Any]],
        *,
        aliases: Mapping[str, Alias | str] | None = None,
        unguarded: Iterable[str] = (),
        on_effect: OnEffect | None = None,
    ) -> None:
        tools = Tools.of(aliases, unguarded)
        self._options = AdapterOptions(host="pydantic-ai", session=session, tools=tools, on_effect=on_effect)

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")

    def durable_unsupported_reason(self, spec: object) -> str:
        return "Hooks run commands, which a replay would run again"

    async def for_run(self, ctx: RunContext[Any]) -> AbstractCapability[Any]:
        guard = await self._options.guard(ctx)
        tool_calls = ToolCalls(guard)
        deferred_calls = DeferredCalls(guard, tool_calls)
        capabilities = [self, deferred_calls, Turns(guard, tool_calls.questions, deferred_calls), tool_calls]
        if guard.has_hooks_for("session_before_compact"):
            capabilities.append(Compaction(guard))  # only then, since a listener makes the run stream its requests
        return CombinedCapability(capabilities)
