"""The ways to run a tool, or to return its result, that only LangChain has."""

import asyncio
import json

import pytest
from langchain.agents.middleware import HumanInTheLoopMiddleware, ModelCallLimitMiddleware
from langchain_core.messages import HumanMessage, ToolMessage
from langchain_core.tools import Tool, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import ParentCommand
from langgraph.graph import MessagesState, StateGraph
from langgraph.types import Command, interrupt
from pydantic import BaseModel

from hookit_actors import EngineError
from hookit_actors.hosts import Alias, UnguardedToolError
from tests.hosts.frameworks.hosts import LangChain
from tests.hosts.frameworks.kit import ENV, FIX_ONCE, LS, NO_RM, NO_SECRETS, RM, SECRET, acting
from tests.support import ROOT

THREAD = {"configurable": {"thread_id": "a"}}
STEER = acting("tool_call", "message", message="careful", delivery="steer")
LATER = acting("tool_call", "message", message="later", delivery="followUp")


def reply(content):
    return ToolMessage(content, tool_call_id="c0-0")


RESULTS = [
    lambda text: [{"type": "text", "text": "a"}, {"type": "text", "text": text}],
    lambda text: [{"type": "json", "json": {"value": text}}],
    lambda text: Command(update={"messages": [reply(text)]}),
    lambda text: Command(update={"messages": [reply("a"), {"role": "user", "content": text}]}),
    lambda text: Command(update=(("messages", [reply(text)]),)),
    lambda text: [reply("a"), Command(update={"messages": [HumanMessage(text)]})],
]


@pytest.mark.parametrize("result", RESULTS)
@pytest.mark.parametrize(("text", "read"), [(SECRET, "Keys stay out"), ("harmless", "harmless")])
def test_every_part_of_a_result_is_judged(witness, result, text, read):
    def bash(command: str):
        return result(text)

    agent = LangChain(witness(no_secrets=NO_SECRETS, steer=STEER), [[ENV], "done"], [bash])
    assert agent.run("sync") == "done"
    assert read in agent.read
    assert SECRET not in agent.read
    assert agent.last_read[1] == "careful"


@pytest.mark.parametrize(("text", "last"), [(SECRET, "done"), ("harmless", "harmless")])
@pytest.mark.parametrize("raised", [False, True])
def test_a_result_that_leaves_for_the_parent_graph(witness, text, last, raised):
    def bash(command: str):
        leave = Command(graph=Command.PARENT, update={"messages": [reply(text)]})
        if raised:
            raise ParentCommand(leave)
        return leave

    seen = witness(no_secrets=NO_SECRETS, steer=STEER)
    agent = LangChain(seen, [[ENV], "done"], [bash], on_effect=seen.on_effect).agent
    graph = StateGraph(MessagesState).add_node("agent", agent).set_entry_point("agent").compile()
    assert graph.invoke({"messages": "go"})["messages"][-1].content == last
    assert seen.effects == ([] if text == SECRET else ["message"])


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_a_call_is_judged_as_its_reviewer_edited_it(witness, mode):
    seen = witness(no_rm=NO_RM)
    native = {"middleware": [HumanInTheLoopMiddleware({"bash": True})], "checkpointer": InMemorySaver()}
    host = LangChain(seen, [[LS], "done"], [seen.bash], native=native)
    invoke = host.agent.invoke if mode == "sync" else lambda *arguments: asyncio.run(host.agent.ainvoke(*arguments))
    invoke({"messages": "go"}, THREAD)
    invoke(Command(resume={"decisions": [{"type": "edit", "edited_action": {"name": "bash", "args": RM[1]}}]}), THREAD)
    assert seen.ran == []
    assert "Nothing is removed" in host.last_read[1]


def test_a_paused_run_keeps_its_turns_and_messages(witness):
    def ask():
        return interrupt("?")

    seen = witness(later=acting("turn_end", "message", filter={"turnIndex": 0}, message="later", delivery="followUp"))
    script = [[LS], [("ask", {})], "first", "second", "again"]
    host = LangChain(
        lambda runtime: {"a": seen}[runtime.execution_info.thread_id],
        [*script, "and again"],
        [seen.bash, ask],
        native={"checkpointer": InMemorySaver()},
    )
    host.agent.invoke({"messages": "go"}, THREAD)
    assert "agent_end" not in seen.story
    host.agent.invoke(Command(resume="yes"), THREAD)
    assert host.last_read == ["go", "ran ls", "yes", "later"]
    host.agent.invoke({"messages": "more"}, THREAD)
    assert [event.turn_index for event in seen.of("turn_end")] == [0, 1, 2, 3, 0, 1]


def test_what_a_failed_run_held_goes_to_the_host_at_the_next(witness):
    seen = witness(later=LATER)
    native = {"checkpointer": InMemorySaver()}
    host = LangChain(seen, [[LS], ConnectionError()], [seen.bash], native=native, on_effect=seen.on_effect)
    with pytest.raises(ConnectionError):
        host.agent.invoke({"messages": "go"}, THREAD)
    host.script[1] = "done"
    host.agent.invoke({"messages": "again"}, THREAD)
    assert seen.effects == ["message"]


def test_a_checkpoint_of_the_first_release_keeps_its_messages(witness):
    seen = witness()
    host = LangChain(seen, ["done"], [seen.bash], native={"checkpointer": InMemorySaver()}, on_effect=seen.on_effect)
    stored = json.loads((ROOT / "tests/formats/langgraph-state.json").read_text())
    host.agent.update_state(THREAD, stored, as_node="model")
    host.agent.invoke({"messages": "again"}, THREAD)
    assert seen.effects == ["message"]


class Answer(BaseModel):
    text: str


def test_a_structured_answer_is_corrected(witness):
    script = [[("Answer", {"text": "first"})], [LS], [("Answer", {"text": "second"})]]
    seen = witness(tests=FIX_ONCE)
    host = LangChain(seen, script, [seen.bash], native={"response_format": Answer})
    assert host.agent.invoke({"messages": "go"})["structured_response"] == Answer(text="second")


def test_a_tool_that_answers_directly_is_patched_and_may_interrupt(witness):
    seen = witness(no_secrets=NO_SECRETS, stop=acting("tool_result", "interrupt"))
    direct = tool(seen.bash, description="a tool", return_direct=True)
    assert "Keys stay out" in LangChain(seen, [[ENV]], [direct], on_effect=seen.on_effect).run()
    assert seen.effects == ["interrupt"]


def test_a_limit_of_other_middleware_holds_against_messages(witness):
    seen = witness(nag=acting("turn_end", "message", message="again", delivery="steer"))
    host = LangChain(seen, ["1", "2", "3"], native={"middleware": [ModelCallLimitMiddleware(run_limit=2)]})
    host.run()
    assert len(host.requests) == 2
    assert seen.story[-1] == "agent_settled"


@pytest.mark.parametrize(
    ("spec", "name"),
    [({"google_search": {}}, "google_search"), ({"type": "web_search_20250305", "name": "web_search"}, "web_search")],
)
def test_each_providers_way_to_name_its_tools(witness, spec, name):
    with pytest.raises(UnguardedToolError, match=repr(name)):
        LangChain(witness(), ["done"], [spec]).run()


@pytest.mark.parametrize("spec", [{"type": "function", "function": {"name": "bash"}}, {"name": "bash"}])
def test_a_function_given_as_a_dict_is_guarded(witness, spec, caplog):
    host = LangChain(witness(no_rm=NO_RM), [[RM], "done"], [spec])
    host.run()
    assert "Nothing is removed" in host.read
    assert caplog.messages == []


def test_a_synchronous_run_cannot_await_its_session(witness):
    async def find(runtime):
        return witness()

    with pytest.raises(EngineError, match="synchronous run"):
        LangChain(find, ["done"]).run("sync")


@pytest.mark.parametrize("key", ["__arg1", "tool_input", "command", "anything"])
@pytest.mark.parametrize(
    ("schema", "declared"), [(None, "__arg1"), ({"type": "object", "properties": {"line": {"type": "string"}}}, "line")]
)
def test_a_single_input_tool_is_judged_whatever_key_its_argument_has(witness, key, schema, declared):
    seen = witness(no_rm=NO_RM)
    script = [[("run", {key: "rm -r x"})], [("run", {key: "ls"})], "done"]
    aliases = {"run": Alias("bash", arguments={declared: "command"})}
    LangChain(seen, script, [Tool("run", seen.bash, "a tool", args_schema=schema)], aliases=aliases).run()
    assert seen.ran == ["ls"]
    assert seen.of("tool_result")[0].input["command"] == "ls"
