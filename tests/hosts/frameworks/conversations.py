"""A conversation of several runs in each framework, which pauses for approvals in the framework's own way.

`say` and `answer` return the agent's answer, or PAUSED. `questions` then has the text of each question. All that passes
from one run to the next is stored and read back. `session` may be swapped, as it would be by a move to another process.
"""

import asyncio
import json

import pydantic_ai
from agents import RunState, SQLiteSession
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from hookit_actors.hosts import PromptBlockedError, openai_agents
from tests.hosts.frameworks.hosts import LangChain, OpenAIAgents, PydanticAI

PAUSED = "(paused)"
THREAD = {"configurable": {"thread_id": "a"}}


class Conversation:
    def __init__(self, session, script, tools):
        self.session, self.questions = session, []
        self.host = self.build(lambda context: self.session, script, tools)

    def on_effect(self, effect, session):
        session.on_effect(effect, session)

    def say(self, prompt):
        try:
            return self.send(prompt)
        except PromptBlockedError as blocked:
            return str(blocked)


class WithPydanticAI(Conversation):
    history = "[]"

    def build(self, session, script, tools):
        return PydanticAI(session, script, tools, on_effect=self.on_effect)

    def send(self, prompt, **options):
        history = pydantic_ai.ModelMessagesTypeAdapter.validate_json(self.history)
        output_type = [str, pydantic_ai.DeferredToolRequests]
        result = self.host.agent.run_sync(prompt, message_history=history, output_type=output_type, **options)
        self.history = result.all_messages_json().decode()
        if isinstance(result.output, str):
            return result.output
        self.ids = [call.tool_call_id for call in result.output.approvals]
        self.questions = [json.dumps(result.output.metadata[id]["hookit"]) for id in self.ids]
        return PAUSED

    def answer(self, *approvals, by=None):
        results = pydantic_ai.DeferredToolResults(
            approvals=dict(zip(self.ids, approvals, strict=True)), answered_by=dict.fromkeys(self.ids, by) if by else {}
        )
        return self.send(None, deferred_tool_results=results)


class WithLangChain(Conversation):
    def build(self, session, script, tools):
        return LangChain(session, script, tools, on_effect=self.on_effect, native={"checkpointer": InMemorySaver()})

    @property
    def history(self):
        return repr([state.values for state in self.host.agent.get_state_history(THREAD)])

    def send(self, prompt):
        state = self.host.agent.invoke({"messages": prompt} if isinstance(prompt, str) else prompt, THREAD)
        self.interrupts = sorted(state.get("__interrupt__", ()), key=lambda each: json.dumps(each.value))
        self.questions = [json.dumps(each.value["action_requests"]) for each in self.interrupts]
        return PAUSED if self.interrupts else state["messages"][-1].content

    def answer(self, *approvals, by=None):
        decisions = [{"decisions": [{"type": "approve" if each else "reject", "by": by}]} for each in approvals]
        return self.send(Command(resume=dict(zip((each.id for each in self.interrupts), decisions, strict=True))))


class WithOpenAIAgents(Conversation):
    def build(self, session, script, tools):
        self.store = SQLiteSession("a")
        return OpenAIAgents(session, script, tools)

    @property
    def history(self):
        return json.dumps(asyncio.run(self.store.get_items())) + self.state

    def send(self, prompt):
        result = openai_agents.run_sync(
            self.host.session, self.host.agent, prompt, session=self.store, on_effect=self.on_effect
        )
        self.state = result.to_state().to_string()
        self.questions = [openai_agents.question_for(self.session, each) for each in result.interruptions]
        return PAUSED if result.interruptions else result.final_output

    def answer(self, *approvals, by=None):
        state = asyncio.run(RunState.from_string(self.host.agent, self.state))
        for item, approved in zip(state.get_interruptions(), approvals, strict=True):
            (state.approve if approved else state.reject)(item)
        return self.send(state)


CONVERSATIONS = {PydanticAI: WithPydanticAI, LangChain: WithLangChain, OpenAIAgents: WithOpenAIAgents}
