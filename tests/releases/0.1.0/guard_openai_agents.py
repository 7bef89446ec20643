"""Guard an agent of the OpenAI Agents SDK: `python docs/examples/guard_openai_agents.py`. The model is a script."""

import asyncio
from pathlib import Path

from agents import Agent, function_tool, set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message, function_call

from hookit_actors import Catalog, Engine
from hookit_actors.hosts.openai_agents import run

set_tracing_disabled(True)
catalog = Catalog.load(Path(__file__).with_name("hookit.json"))


@function_tool
def bash(command: str) -> str:
    """Pretend to run a command."""
    return f"ran {command}"


push = function_call("bash", {"command": "git push --force"}, call_id="1")
agent = Agent("Coder", model=ScriptedModel([[push], [assistant_message("I may not do that.")]]), tools=[bash])


async def main() -> None:
    async with Engine() as engine:
        session = engine.session(catalog)
        result = await run(session, agent, "Publish my branch")
    print(f"The tool said: {result.new_items[1].output}")
    print(result.final_output)


asyncio.run(main())
