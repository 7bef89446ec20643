"""Asking, rewriting, redacting and the session's Events, in the ways that only the OpenAI Agents SDK has."""

import asyncio
import sys
from pathlib import Path

import pytest
from agents import (
    Runner,
    RunState,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolOutputGuardrail,
    ToolOutputImage,
    ToolOutputText,
    function_tool,
)
from agents.mcp import MCPServerStdio
from agents.sandbox import SandboxAgent
from agents.sandbox.capabilities import Filesystem, Shell
from agents.sandbox.capabilities.tools import WriteStdinTool
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
from agents.testing import function_call, scripted_sandbox_session
from openai.types.responses import ResponseCustomToolCall

from hookit_actors.hosts import PromptBlockedError
from hookit_actors.hosts.openai_agents import question_for, run, run_streamed, run_sync
from tests.hosts.frameworks.kit import CONFIRM_RM, HIDE, SECRET, rewriting
from tests.hosts.frameworks.test_openai_agents import (
    ALIASES,
    EXEC,
    agent_of,
    bash,
    every_kind,
    read,
    run_in_sandbox,
    shell_call,
    shell_tool,
)
from tests.support import hook


def answered(result, approved=True, **options):
    state = result.to_state()
    for item in state.get_interruptions():
        (state.approve if approved else state.reject)(item, **options)
    return state


@every_kind
@pytest.mark.parametrize("approved", [True, False])
@pytest.mark.parametrize("stored", [True, False])
def test_tools_that_take_no_guardrails_are_asked_about(witness, tool, call, approved, stored):
    seen = witness(confirm=CONFIRM_RM)
    agent = agent_of([call("rm x")], "done", tools=[tool(seen.bash)])
    result = run_sync(seen, agent, "go", aliases=ALIASES)
    assert seen.ran == []
    if agent.tools[0].name == "local_shell":  # which has no approvals
        assert "A person confirms removals" in read(agent)
        return
    assert "A person confirms removals" in question_for(seen, result.interruptions[0])
    state = answered(result, approved)
    if stored:
        state = asyncio.run(RunState.from_json(agent, state.to_json()))
    assert run_sync(seen, agent, state, aliases=ALIASES).final_output == "done"
    assert seen.ran == (["rm x"] if approved else [])
    assert (seen.answers, len(seen.of("tool_call"))) == ([("rm x", approved, None)], 1)


@every_kind
def test_and_rewritten_and_redacted(witness, tool, call):
    seen = witness(swap=rewriting({"command": "env"}), hide=HIDE)
    agent = agent_of([call("ls")], "done", tools=[tool(seen.bash)])
    result = run_sync(seen, agent, "go", aliases=ALIASES)
    assert seen.ran == ["env"]
    assert seen.of("tool_result")[0].input["command"] == "env"
    assert "key=[redacted]" in read(agent)
    assert SECRET not in result.to_state().to_string()


def test_a_tools_on_approval_answers_during_the_run(witness):
    seen = witness(confirm=CONFIRM_RM)
    tool = shell_tool(seen.bash, on_approval=lambda context, item: {"approve": item.call_id == "rm x"})
    run_sync(seen, agent_of([shell_call("ls", "rm x")], [shell_call("rm y")], "done", tools=[tool]), "go")
    assert seen.ran == ["ls", "rm x"]
    assert seen.answers == [("rm x", True, None), ("rm y", False, None)]


def test_nobody_is_asked_about_a_shell_call_of_which_a_command_is_blocked(witness):
    seen = witness(confirm=CONFIRM_RM, no_sudo=hook("false", filter={"command": "^sudo"}))
    agent = agent_of([shell_call("rm x", "sudo ls")], "done", tools=[shell_tool(seen.bash)])
    assert run_sync(seen, agent, "go").final_output == "done"
    assert (seen.ran, seen.answers) == ([], [])


def test_a_streamed_run_pauses(witness):
    async def stream(input):
        streamed = run_streamed(seen, agent, input)
        async for _ in streamed.stream_events():
            pass
        return streamed.result

    async def main():
        return await stream(answered(await stream("go")))

    seen = witness(confirm=CONFIRM_RM)
    agent = agent_of(bash("rm x"), "done", tools=[function_tool(seen.bash)])
    assert asyncio.run(main()).final_output == "done"
    assert (seen.ran, len(seen.of("tool_call"))) == (["rm x"], 1)


def test_always_approving_a_tool_answers_no_later_question(witness):
    seen = witness(confirm=CONFIRM_RM)
    agent = agent_of(bash("rm x"), bash("rm y", "ls"), "done", tools=[function_tool(seen.bash)])
    run_sync(seen, agent, answered(run_sync(seen, agent, "go"), always_approve=True))
    assert seen.ran == ["rm x", "ls"]


def test_a_tool_that_needs_approval_itself_pauses_once_and_counts_once(witness):
    seen = witness(confirm=CONFIRM_RM)
    agent = agent_of(bash("rm x", "ls"), "done", tools=[function_tool(seen.bash, needs_approval=True)])
    paused = run_sync(seen, agent, "go")
    assert [bool(question_for(seen, item)) for item in paused.interruptions] == [True, False]
    assert run_sync(seen, agent, answered(paused)).final_output == "done"
    assert (len(seen.ran), len(seen.of("tool_call")), len(seen.answers)) == (2, 2, 1)


def test_arguments_with_defaults_cause_no_pause(witness):
    def list_files(folder: str = ".", hidden: bool = False):
        return folder

    agent = agent_of([function_call("list_files", {}, call_id="a")], "done", tools=[function_tool(list_files)])
    assert run_sync(witness(confirm=CONFIRM_RM), agent, "go").final_output == "done"


@pytest.mark.parametrize("by_hand", [False, True])
def test_an_agent_run_by_a_tool_asks_only_if_its_pause_reaches_the_caller(witness, by_hand):
    async def delegate(input: str):
        return (await Runner.run(worker, input)).final_output

    seen = witness(confirm=CONFIRM_RM)
    worker = agent_of(bash("rm x"), "done", name="worker", tools=[function_tool(seen.bash)])
    tool = function_tool(delegate) if by_hand else worker.as_tool("delegate", "")
    main = agent_of([function_call("delegate", {"input": "go"}, call_id="d")], "done", tools=[tool])
    result = run_sync(seen, main, "go")
    if not by_hand:
        result = run_sync(seen, main, answered(result))
    assert result.final_output == "done"
    assert seen.ran == ([] if by_hand else ["rm x"])
    assert [event.tool_name for event in seen.of("tool_call")] == ["delegate", "bash"]


@pytest.mark.slow
def test_an_mcp_servers_tool_is_asked_about_rewritten_and_redacted(witness):
    async def main():
        command = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py"))]}
        async with MCPServerStdio(command, client_session_timeout_seconds=60) as server:
            agent.mcp_servers = [server]
            return await run(seen, agent, answered(await run(seen, agent, "go")))

    seen = witness(swap=rewriting({"command": "env"}), confirm=hook("false", onFail="ask"), hide=HIDE)
    agent = agent_of(bash("ls"), "done")
    assert SECRET not in asyncio.run(main()).to_state().to_string()
    assert "key=[redacted]" in read(agent)


@pytest.mark.parametrize(("entry", "ran"), [(rewriting({"command": "pwd"}), []), (HIDE, ["env"])])
def test_the_tools_own_guardrails_see_what_hooks_have_changed(witness, entry, ran):
    def objecting(text):
        if "pwd" in text or "[redacted]" in text:
            return ToolGuardrailFunctionOutput.reject_content("objection")
        return ToolGuardrailFunctionOutput.allow()

    seen = witness(entry=entry)
    tool = function_tool(
        seen.bash,
        tool_input_guardrails=[ToolInputGuardrail(lambda data: objecting(data.context.tool_arguments))],
        tool_output_guardrails=[ToolOutputGuardrail(lambda data: objecting(data.output))],
    )
    assert run_sync(seen, agent_of(bash("env"), "done", tools=[tool]), "go").new_items[1].output == "objection"
    assert seen.ran == ran


def test_a_redacted_result_keeps_its_images(witness):
    def look():
        return [ToolOutputText(text=SECRET), ToolOutputImage(image_url="data:image/png;base64,cG5n")]

    agent = agent_of([function_call("look", {}, call_id="a")], "done", tools=[function_tool(look)])
    run_sync(witness(hide=HIDE), agent, "go")
    assert agent.model.last_call.input[-1]["output"] == [
        {"type": "input_text", "text": "key=[redacted]"},
        {"type": "input_image", "image_url": "data:image/png;base64,cG5n"},
    ]


def test_a_redaction_does_not_reveal_an_exception_that_the_sdk_hides(witness):
    def fail():
        raise OSError(f"internal {SECRET}")

    agent = agent_of([function_call("fail", {}, call_id="a")], "done", tools=[function_tool(fail)])
    run_sync(witness(hide=HIDE), agent, "go")
    assert "internal" not in read(agent)


@pytest.mark.parametrize("guarded", [True, False])
def test_a_sandboxs_command_is_rewritten_under_both_its_names(witness, guarded):
    no_pwd = hook("false", filter={"cmd": "pwd"}, default=guarded)
    seen = witness(swap=rewriting({"command": "pwd"}, filter={"command": "ls"}), no_pwd=no_pwd)
    call = function_call("exec_command", {"cmd": "ls"}, call_id="a")
    sandbox = run_in_sandbox(seen, agent_of([call], "done", cls=SandboxAgent, capabilities=[Shell()]), [EXEC])
    assert ["pwd" in repr(call.args) for call in sandbox.calls] == ([] if guarded else [True])


def test_a_sandboxs_paths_start_in_the_calls_directory(witness):
    seen = witness(keys=hook("false"))
    call = function_call("exec_command", {"cmd": "cat a", "workdir": "/keys"}, call_id="a")
    agent = agent_of([call], "done", cls=SandboxAgent, capabilities=[Shell()])
    run_in_sandbox(seen, agent)
    assert [context.cwd for event, context in seen.events if event.name == "tool_call"] == ["/keys"]


def test_what_is_typed_into_a_sandboxs_shell_is_a_command(witness):
    seen = witness(confirm=CONFIRM_RM)
    call = function_call("write_stdin", {"session_id": 1, "chars": "rm x\n"}, call_id="a")
    tool = WriteStdinTool(session=scripted_sandbox_session([]))
    assert len(run_sync(seen, agent_of([call], tools=[tool]), "go").interruptions) == 1


def test_a_sandboxs_patch_is_asked_about_and_its_result_is_judged_file_by_file(witness):
    async def main():
        session = await UnixLocalSandboxClient().create()
        async with session:
            options = {"run_config": {"sandbox": {"session": session}}}
            paused = await run(seen, agent, "go", **options)
            assert seen.of("tool_result") == []
            await run(seen, agent, answered(paused), **options)
            return (await session.read(Path("b.txt"))).read()

    seen = witness(confirm=hook("false", filter={"path": "^b"}, onFail="ask"))
    patch = "*** Begin Patch\n*** Add File: a.txt\n+a\n*** Add File: b.txt\n+b\n*** End Patch\n"
    call = ResponseCustomToolCall(type="custom_tool_call", name="apply_patch", call_id="p", input=patch)
    agent = agent_of([call], "done", cls=SandboxAgent, capabilities=[Filesystem()])
    assert asyncio.run(main()).strip() == b"b"
    for name in ("tool_call", "tool_result"):
        assert [event.input["path"] for event in seen.of(name)] == ["a.txt", "b.txt"]


def test_a_prompt_given_as_items_is_judged(witness):
    seen = witness(keys=hook("false", "user_prompt", filter={"prompt": "hunter2"}))
    items = [
        {"role": "user", "content": "earlier"},
        {"role": "assistant", "content": "yes"},
        {"role": "user", "content": [{"type": "input_text", "text": SECRET}]},
    ]
    with pytest.raises(PromptBlockedError):
        run_sync(seen, agent_of("done"), items)
    assert [event.prompt for event in seen.of("user_prompt")] == [SECRET]
