"""Guard a LangChain agent: `python docs/examples/guard_langchain.py`. The model is a script."""

import os
from pathlib import Path

from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

from hookit_actors import Catalog, Engine
from hookit_actors.hosts import Alias
from hookit_actors.hosts.langchain import HookitMiddleware

os.environ["LANGSMITH_TRACING_V2"] = "false"
catalog = Catalog.load(Path(__file__).with_name("hookit.json"))


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def run_shell(cmd: str) -> str:
    """Pretend to run a command."""
    return f"ran {cmd}"


push = {"id": "1", "name": "run_shell", "args": {"cmd": "git push --force"}}
model = Scripted(messages=iter([AIMessage("", tool_calls=[push]), AIMessage("I may not do that.")]))

with Engine() as engine:
    session = engine.session(catalog)
    aliases = {"run_shell": Alias("bash", arguments={"cmd": "command"})}
    agent = create_agent(model, [run_shell], middleware=[HookitMiddleware(session, aliases=aliases)])
    for message in agent.invoke({"messages": "Publish my branch"})["messages"]:
        print(f"{message.type}: {message.content}")
