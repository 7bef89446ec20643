"""The start of a session and the user's prompt, in all three frameworks."""

from tests.hosts.frameworks.hosts import LangChain, OpenAIAgents, PydanticAI, every_mode
from tests.hosts.frameworks.kit import LS, SECRET, context
from tests.support import hook

START = context("on main", "session_start")
NO_PASTED_KEYS = hook("false", "user_prompt", description="No keys in prompts", filter={"prompt": "hunter2"})


@every_mode
def test_context_from_the_start_and_the_prompt_stays_with_the_model(play, mode):
    agent, seen = play([[LS], "done"], start=START, prompt=context("noted", "user_prompt"))
    assert agent.run(mode) == "done"
    assert agent.requests == [["go", "on main", "noted"], ["go", "on main", "noted", "ran ls"]]
    assert seen.story[:3] == ["session_start", "user_prompt", "tool_call"]


def test_a_session_starts_once_and_another_resumes_its_conversation(converse, witness):
    chat, seen = converse(["1", "2", "3"], start=START, prompts=NO_PASTED_KEYS)
    chat.say("first")
    chat.say("second")
    assert [event.reason for event in seen.of("session_start")] == ["new"]
    assert [event.prompt for event in seen.of("user_prompt")] == ["first", "second"]
    chat.session = witness(start=START)
    chat.say("third")
    assert [event.reason for event in chat.session.of("session_start")] == ["resume"]
    assert chat.host.requests[2] == ["first", "on main", "second", "third", "on main"]


def test_the_model_never_reads_a_blocked_prompt(converse):
    chat, seen = converse(["done"], start=START, prompts=NO_PASTED_KEYS, gate=hook("true", "agent_end"))
    assert "No keys in prompts" in chat.say(f"use {SECRET}")
    assert (seen.story, seen.effects, chat.host.requests) == (["session_start", "user_prompt"], [], [])
    assert chat.say("go") == "done"
    assert chat.host.requests == [["go", "on main"]]


def test_a_hooks_own_message_is_no_prompt(play):
    agent, seen = play(["1", "2"], prompts=NO_PASTED_KEYS, gate=hook("false", "agent_end", retries=1))
    assert agent.run() == "2"
    assert len(seen.of("user_prompt")) == 1


def test_hooks_are_told_the_host(host, play, tmp_path):
    agent, seen = play([[LS], "done"], note=hook('printf %s "$HOOKIT_HOST" >host'), start=START)
    agent.run()
    name = {PydanticAI: "pydantic-ai", LangChain: "langchain", OpenAIAgents: "openai-agents"}[host]
    assert (tmp_path / "host").read_text() == name
    assert {context.host for _, context in seen.events} == {name}
