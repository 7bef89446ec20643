"""The three real frameworks behind one interface, each with a scripted model.

A script has one step per request: a string to answer with, or a list of (tool, arguments) to call. The model finds its
step from the history, so one agent can hold many conversations.
"""

import asyncio
import json
from typing import Any

import agents
import pydantic_ai
import pytest
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain.agents.middleware import ToolErrorMiddleware
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool as langchain_tool
from pydantic_ai.capabilities import AbstractCapability, NativeTool
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from hookit_actors.hosts import openai_agents
from hookit_actors.hosts.langchain import HookitMiddleware
from hookit_actors.hosts.pydantic_ai import HookitCapability

agents.set_tracing_disabled(True)
INTERRUPTED = "(interrupted)"
every_mode = pytest.mark.parametrize("mode", ["sync", "async", "stream"])


class Host:
    """`show_errors` sets the framework up to show a tool's exception to the model. `web` adds a provider's tool."""

    def __init__(self, session, script, tools=(), *, show_errors=False, web=False, native=None, **options):
        self.script, self.requests = script, []
        self.build(session, list(tools), show_errors, web, native or {}, options)

    def step(self, index, texts):
        self.requests.append(texts)
        step = self.script[index]
        if isinstance(step, Exception):
            raise step
        return step if isinstance(step, str) else [(f"c{index}-{n}", *call) for n, call in enumerate(step)]

    @property
    def read(self):
        """All that the model was ever sent."""
        return "\n".join(text for request in self.requests for text in request)

    @property
    def last_read(self):
        """The end of each request."""
        return [request[-1] for request in self.requests]

    def run(self, mode="async", user=None):
        """The final answer, or INTERRUPTED."""
        try:
            return self.run_sync(user) if mode == "sync" else asyncio.run(getattr(self, f"run_{mode}")(user))
        except (pydantic_ai.RunCancelled, openai_agents.RunInterruptedError):
            return INTERRUPTED


class ShowErrors(AbstractCapability):
    async def wrap_tool_execute(self, ctx, *, call, tool_def, args, handler):
        try:
            return await handler(args)
        except OSError as error:
            raise pydantic_ai.ToolFailed(str(error)) from error


class PydanticAI(Host):
    @staticmethod
    def user(ctx):
        return ctx.deps

    def build(self, session, tools, show_errors, web, native, options):
        capabilities = [HookitCapability(session, **options), *native.pop("capabilities", ())]
        capabilities += [ShowErrors()] * show_errors + [NativeTool(pydantic_ai.WebSearchTool())] * web
        model = FunctionModel(self.respond, stream_function=self.stream, model_name="scripted")
        self.agent = pydantic_ai.Agent(model, tools=tools, capabilities=capabilities, **native)

    def next(self, messages):
        parts = [part for message in messages if message.kind == "request" for part in message.parts]
        texts = [
            part.model_response_str(wrap_if_error=False)
            if isinstance(part, pydantic_ai.ToolReturnPart)
            else str(getattr(part, "content", ""))
            for part in parts
        ]
        return self.step(sum(message.kind == "response" for message in messages), texts)

    async def respond(self, messages, info):
        step = self.next(messages)
        if isinstance(step, str):
            return pydantic_ai.ModelResponse([pydantic_ai.TextPart(step)])
        return pydantic_ai.ModelResponse([pydantic_ai.ToolCallPart(name, args, id) for id, name, args in step])

    async def stream(self, messages, info):
        step = self.next(messages)
        if isinstance(step, str):
            yield step
            return
        for index, (id, name, args) in enumerate(step):
            yield {index: DeltaToolCall(name, json.dumps(args), tool_call_id=id)}

    def run_sync(self, user):
        return self.agent.run_sync("go", deps=user).output

    async def run_async(self, user=None):
        return (await self.agent.run("go", deps=user)).output

    async def run_stream(self, user):
        async with self.agent.run_stream_events("go", deps=user) as events:
            return [event async for event in events][-1].result.output


class ScriptedChat(BaseChatModel):
    host: Any
    _llm_type = "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        texts = [str(message.content) for message in messages if message.type != "ai"]
        step = self.host.step(sum("model_name" in message.response_metadata for message in messages), texts)
        calls = [] if isinstance(step, str) else [{"id": id, "name": name, "args": args} for id, name, args in step]
        message = AIMessage("" if calls else step, tool_calls=calls, response_metadata={"model_name": "scripted"})
        return ChatResult(generations=[ChatGeneration(message=message)])


class LangChain(Host):
    @staticmethod
    def user(runtime):
        return runtime.context

    def build(self, session, tools, show_errors, web, native, options):
        middleware = [ToolErrorMiddleware(lambda error, request: str(error))] * show_errors
        middleware += [*native.pop("middleware", ()), HookitMiddleware(session, **options)]
        tools = [langchain_tool(tool, description="a tool") if hasattr(tool, "__code__") else tool for tool in tools]
        tools += [{"type": "web_search"}] * web
        self.agent = create_agent(ScriptedChat(host=self), tools, middleware=middleware, **native)

    @staticmethod
    def answer(state):
        assert set(state) == {"messages"}
        text = state["messages"][-1].content
        return INTERRUPTED if text.startswith("The run was interrupted by the Hook local/") else text

    def run_sync(self, user):
        return self.answer(self.agent.invoke({"messages": "go"}, context=user))

    async def run_async(self, user=None):
        return self.answer(await self.agent.ainvoke({"messages": "go"}, context=user))

    async def run_stream(self, user):
        chunks = self.agent.astream({"messages": "go"}, context=user, stream_mode=["messages", "values"])
        states = [chunk async for mode, chunk in chunks if mode == "values"]
        return self.answer({"messages": states[-1]["messages"]})


class OpenAIAgents(Host):
    @staticmethod
    def user(context):
        return context

    def build(self, session, tools, show_errors, web, native, options):
        errors = {"failure_error_function": lambda context, error: str(error)} if show_errors else {}
        tools = [agents.function_tool(tool, strict_mode=False, **errors) for tool in tools]
        model = ScriptedModel([ModelStep.respond(self.respond)] * 200)
        model.model = "scripted"
        self.agent = agents.Agent("main", model=model, tools=tools + [agents.WebSearchTool()] * web)
        self.session, self.options = session, options

    def respond(self, call):
        texts = [str(item.get("output", item.get("content"))) for item in call.input if "id" not in item]
        index = len({item["id"].partition("-")[0] for item in call.input if "id" in item})
        step = self.step(index, texts)
        if isinstance(step, str):
            return [assistant_message(step, item_id=f"c{index}-answer")]
        return [function_call(name, args, call_id=id) for id, name, args in step]

    def run_sync(self, user):
        return openai_agents.run_sync(self.session, self.agent, "go", context=user, **self.options).final_output

    async def run_async(self, user=None):
        return (await openai_agents.run(self.session, self.agent, "go", context=user, **self.options)).final_output

    async def run_stream(self, user):
        streamed = openai_agents.run_streamed(self.session, self.agent, "go", context=user, **self.options)
        async for _ in streamed.stream_events():
            pass
        return streamed.result.final_output
