"""Guard a Pydantic AI agent: `python docs/examples/guard_pydantic_ai.py`. The model is a script."""

import os
from pathlib import Path

from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel

from hookit_actors import Catalog, Engine
from hookit_actors.hosts.pydantic_ai import HookitCapability

os.environ.update(PYDANTIC_AI_NO_BANNER="1", PYDANTIC_AI_NO_VERSION_CHECK="1")
catalog = Catalog.load(Path(__file__).with_name("hookit.json"))


def bash(command: str) -> str:
    """Pretend to run a command."""
    return f"ran {command}"


def respond(messages, info):
    for part in messages[-1].parts:
        if isinstance(part, ToolReturnPart):
            return ModelResponse([TextPart(f"The tool said: {part.content}")])
    return ModelResponse([ToolCallPart("bash", {"command": "git push --force"})])


model = FunctionModel(respond)

with Engine() as engine:
    session = engine.session(catalog)
    agent = Agent(model, tools=[bash], capabilities=[HookitCapability(session)])
    print(agent.run_sync("Publish my branch").output)
