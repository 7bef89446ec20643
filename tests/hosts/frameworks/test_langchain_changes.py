"""Asking, rewriting, redacting and the session's Events, in the ways that only LangChain has."""

import asyncio
import json

import pytest
from langchain.agents.middleware import HumanInTheLoopMiddleware, SummarizationMiddleware
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import ToolMessage
from langchain_core.tools import Tool, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState, StateGraph
from langgraph.types import Command, interrupt

from hookit_actors.hosts.langchain._asking import StoredQuestion
from tests.hosts.frameworks.conversations import THREAD
from tests.hosts.frameworks.hosts import LangChain
from tests.hosts.frameworks.kit import CONFIRM_RM, ENV, HIDE, LS, RM, SECRET, context, rewriting
from tests.support import ROOT

APPROVE = {"decisions": [{"type": "approve"}]}
IMAGE = {"type": "image", "base64": "cG5n", "mime_type": "image/png"}


def pausing(seen, tools, *middleware):
    return LangChain(seen, [[RM], "done"], tools, native={"checkpointer": InMemorySaver(), "middleware": middleware})


def test_an_asynchronous_run_asks_as_human_review_does(witness):
    async def main():
        paused = await host.agent.ainvoke({"messages": "go"}, THREAD)
        await host.agent.ainvoke(Command(resume=APPROVE), THREAD)
        return paused["__interrupt__"][0].value

    seen = witness(confirm=CONFIRM_RM)
    host = pausing(seen, [seen.bash])
    request = asyncio.run(main())
    assert [(each["name"], each["args"]) for each in request["action_requests"]] == [RM]
    assert request["review_configs"] == [{"action_name": "bash", "allowed_decisions": ["approve", "reject"]}]
    assert (seen.ran, len(seen.of("tool_call"))) == (["rm -r x"], 1)


@pytest.mark.parametrize(
    ("answer", "read"),
    [
        ({"decisions": [{"type": "reject", "message": "not today"}]}, "not today"),
        ({"decisions": [{"type": "edit"}]}, "did not approve"),
        ("yes", "The answer was not"),
    ],
)
def test_any_other_answer_is_a_no(witness, answer, read):
    seen = witness(confirm=CONFIRM_RM)
    host = pausing(seen, [seen.bash])
    host.agent.invoke({"messages": "go"}, THREAD)
    host.agent.invoke(Command(resume=answer), THREAD)
    assert (seen.ran, seen.answers) == ([], [("rm -r x", False, None)])
    assert read in host.last_read[1]


def test_one_bare_answer_does_not_do_for_two_questions(witness):
    seen = witness(confirm=CONFIRM_RM)
    host = pausing(seen, [seen.bash])
    host.script[0] = [RM, RM]
    host.agent.invoke({"messages": "go"}, THREAD)
    assert len(host.agent.get_state(THREAD).interrupts) == 2
    with pytest.raises(RuntimeError, match="multiple pending interrupts"):
        host.agent.invoke(Command(resume=APPROVE), THREAD)
    assert seen.ran == []


def test_interrupts_before_and_after_the_question_get_their_own_answers(witness):
    def bash(command: str):
        return interrupt("which disk?")

    seen = witness(confirm=CONFIRM_RM)
    host = pausing(seen, [bash], HumanInTheLoopMiddleware({"bash": True}, interrupt_mode="per_call"))
    host.agent.invoke({"messages": "go"}, THREAD)
    for answer in ({"type": "approve"}, APPROVE, "the old one"):
        host.agent.invoke(Command(resume=answer), THREAD)
    assert host.last_read[1] == "the old one"
    assert len(seen.of("tool_call")) == 1
    assert seen.answers == [("rm -r x", True, None)]


def test_an_agent_inside_a_graph_asks_through_that_graphs_checkpointer(witness):
    seen = witness(confirm=CONFIRM_RM)
    agent = LangChain(seen, [[RM], "done"], [seen.bash]).agent
    graph = StateGraph(MessagesState).add_node("agent", agent).set_entry_point("agent").compile(InMemorySaver())
    assert "__interrupt__" in graph.invoke({"messages": "go"}, THREAD)
    graph.invoke(Command(resume=APPROVE), THREAD)
    assert (seen.ran, len(seen.of("tool_call"))) == (["rm -r x"], 1)


def test_a_stored_question_is_read_whole():
    stored = json.loads((ROOT / "tests/formats/langgraph-question.json").read_text())
    question = StoredQuestion.from_bytes(b"hookit:" + json.dumps(stored).encode())
    assert question.call.decision.arguments == {"command": "rm y"}
    assert json.loads(question.to_bytes().removeprefix(b"hookit:")) == stored


def test_a_single_input_tool_is_rewritten(witness):
    seen = witness(swap=rewriting({"__arg1": "pwd"}, filter={"__arg1": "ls"}))
    LangChain(seen, [[("run", {"anything": "ls"})], "done"], [Tool("run", seen.bash, "a tool")]).run()
    assert seen.ran == ["pwd"]


def test_a_redacted_result_keeps_its_images_and_loses_its_artifact(witness):
    def bash(command: str):
        return [{"type": "text", "text": SECRET}, IMAGE], {"raw": SECRET}

    with_artifact = tool(bash, description="a tool", response_format="content_and_artifact")
    state = LangChain(witness(hide=HIDE), [[ENV], "done"], [with_artifact]).agent.invoke({"messages": "go"})
    message = state["messages"][2]
    assert (message.content, message.status) == ([{"type": "text", "text": "key=[redacted]"}, IMAGE], "success")
    assert SECRET not in repr(state)


def test_a_command_is_redacted(witness):
    def bash(command: str):
        return Command(update={"messages": [ToolMessage(SECRET, tool_call_id="c0-0")]})

    host = LangChain(witness(hide=HIDE), [[ENV], "done"], [bash])
    host.run()
    assert host.last_read[1] == "key=[redacted]"


class SummarizesOnce(SummarizationMiddleware):
    def before_model(self, state, runtime):
        is_second_turn = len(state["messages"]) == 3 and state["messages"][0].content == "go"
        return super().before_model(state, runtime) if is_second_turn else None


def test_a_summary_starts_the_session_again_once(witness):
    seen = witness(start=context("again", "session_start", filter={"reason": "compact"}))
    summarizer = SummarizesOnce(FakeListChatModel(responses=["so far"]), trigger=("messages", 3), keep=("messages", 2))
    host = LangChain(seen, [[LS], [LS], "done"], [seen.bash], native={"middleware": [summarizer]})
    assert host.run("sync") == "done"
    assert host.last_read == ["go", "again", "ran ls"]
    assert [event.reason for event in seen.of("session_start")] == ["new", "compact"]
