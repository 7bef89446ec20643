"""The ways to run a tool, or to return its result, that only the OpenAI Agents SDK has."""

import asyncio
import dataclasses
import json
import sys
from pathlib import Path

import pytest
from agents import (
    Agent,
    ApplyPatchResult,
    ApplyPatchTool,
    CodeInterpreterTool,
    ComputerTool,
    CustomTool,
    LocalShellTool,
    RunConfig,
    RunHooks,
    Runner,
    RunState,
    ShellCommandOutput,
    ShellResult,
    ShellTool,
    SQLiteSession,
    ToolOutputText,
    WebSearchTool,
    function_tool,
    handoff,
    set_tracing_disabled,
)
from agents.mcp import MCPServerStdio
from agents.sandbox import ExecResult, SandboxAgent
from agents.sandbox.capabilities import Filesystem, Shell
from agents.testing import ScriptedModel, assistant_message, function_call, scripted_sandbox_session
from openai.types.responses import ResponseApplyPatchToolCall, ResponseCustomToolCall, ResponseFunctionShellToolCall
from openai.types.responses.response_output_item import LocalShellCall

from hookit_actors import EngineError
from hookit_actors.hosts import Alias, UnguardedToolError
from hookit_actors.hosts.openai_agents import RunInterruptedError, run, run_streamed, run_sync
from tests.hosts.frameworks.kit import FIX_ONCE, NO_RM, NO_SECRETS, SECRET, acting
from tests.support import alive, hook, pid_in, until

set_tracing_disabled(True)


def agent_of(*steps, name="main", cls=Agent, **options):
    """A string answers, and anything else is a list of calls."""
    model = ScriptedModel([[assistant_message(step)] if isinstance(step, str) else step for step in steps])
    return cls(name, model=model, **options)


def read(agent):
    return json.dumps(agent.model.last_call.input)


def bash(*commands):
    return [function_call("bash", {"command": command}, call_id=command) for command in commands]


def transfer(name):
    return [function_call(f"transfer_to_{name}", {}, call_id=name)]


@pytest.fixture
def seen(witness):
    return witness(no_rm=NO_RM, no_secrets=NO_SECRETS)


@pytest.fixture
def worker(seen):
    return agent_of(bash("rm x", "env", "ls"), "done", name="worker", tools=[function_tool(seen.bash)])


def assert_guarded(seen, agent):
    assert sorted(seen.ran) == ["env", "ls"]
    assert all(text in read(agent) for text in ("Nothing is removed", "Keys stay out", "ran ls"))
    assert SECRET not in read(agent)


def chosen_late(agent):
    async def choose(context, arguments):
        return agent

    return dataclasses.replace(handoff(Agent(agent.name)), on_invoke_handoff=choose)


@pytest.mark.parametrize("link", [lambda agent: agent, handoff, chosen_late])
def test_an_agent_reached_by_handoff_is_guarded(seen, worker, link, caplog):
    main = agent_of(transfer("worker"), handoffs=[link(worker)])
    worker.handoffs = [main]
    assert run_sync(seen, main, "go").last_agent is worker
    assert_guarded(seen, worker)
    assert [event.turn_index for event in seen.of("turn_end")] == [0, 1, 2]
    assert link is chosen_late or caplog.messages == []


@pytest.mark.parametrize("by_hand", [False, True])
def test_an_agent_run_by_a_tool_is_guarded_and_has_no_turns_of_its_own(seen, worker, by_hand):
    async def delegate(input: str):
        return (await Runner.run(worker, input)).final_output

    tool = function_tool(delegate) if by_hand else worker.as_tool("delegate", "")
    run_sync(seen, agent_of([function_call("delegate", {"input": "go"}, call_id="d")], "done", tools=[tool]), "go")
    assert_guarded(seen, worker)
    assert seen.story[-5:] == ["tool_result", "turn_end 0", "turn_end 1", "agent_end", "agent_settled"]


def test_tools_that_a_subclass_adds_are_guarded(seen):
    class Resourceful(Agent):
        async def get_all_tools(self, run_context):
            return [*await super().get_all_tools(run_context), function_tool(seen.bash)]

    worker = agent_of(bash("rm x", "env", "ls"), "done", name="worker", cls=Resourceful)
    run_sync(seen, agent_of(transfer("worker"), handoffs=[chosen_late(worker)]), "go")
    assert_guarded(seen, worker)


def test_a_tool_from_anywhere_else_is_refused(seen, worker):
    async def get_all_tools(run_context):
        return worker.tools

    worker.get_all_tools = get_all_tools
    with pytest.raises(Exception, match="Hooks cannot guard the tool 'bash'"):
        run_sync(seen, worker, "go")
    assert seen.ran == []


def test_a_plain_run_stays_plain(seen, worker):
    run_sync(seen, worker, "go")
    worker.model.extend([bash("rm y"), [assistant_message("done")]])
    asyncio.run(Runner.run(worker, "go"))
    assert seen.ran[-1] == "rm y"
    assert worker.tools[0].tool_input_guardrails is None


def test_an_mcp_servers_tools_are_guarded(seen, caplog):
    async def main():
        command = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py"))]}
        async with MCPServerStdio(command, client_session_timeout_seconds=60) as server:
            worker.mcp_servers = [server]
            await run(seen, agent_of(transfer("worker"), handoffs=[worker]), "go")

    worker = agent_of(bash("rm x", "env", "ls"), "done", name="worker")
    asyncio.run(main())
    assert all(text in read(worker) for text in ("Nothing is removed", "Keys stay out", "ran ls"))
    assert SECRET not in read(worker)
    assert "ran rm" not in read(worker)
    assert "matches none" not in caplog.text


def test_a_sandbox_agents_tools_are_guarded(seen):
    sandbox = scripted_sandbox_session(
        [{"method": "exec", "result": ExecResult(stdout=SECRET.encode(), stderr=b"", exit_code=0)}]
    )
    steps = [[function_call("exec_command", {"cmd": command}, call_id=command)] for command in ("rm x", "env")]
    agent = agent_of(*steps, "done", cls=SandboxAgent, capabilities=[Shell()])
    aliases = {"exec_command": Alias("bash", arguments={"cmd": "command"})}
    run_sync(seen, agent, "go", aliases=aliases, run_config={"sandbox": {"session": sandbox}})
    assert len(sandbox.calls) == 1
    assert all(text in read(agent) for text in ("Nothing is removed", "Keys stay out"))
    assert SECRET not in read(agent)


def shell_call(*commands):
    action = {"commands": commands}
    return ResponseFunctionShellToolCall(
        type="shell_call", id="s", call_id=commands[-1], status="completed", action=action
    )


def shell_tool(bash, **options):
    def execute(request):
        return ShellResult([ShellCommandOutput(stdout=bash(command)) for command in request.data.action.commands])

    return ShellTool(executor=execute, **options)


def local_shell_call(command):
    action = {"type": "exec", "command": command.split(), "env": {}}
    return LocalShellCall(type="local_shell_call", id=command, call_id=command, status="completed", action=action)


def patch_call(command):
    operation = {"type": "delete_file", "path": command}
    return ResponseApplyPatchToolCall(
        type="apply_patch_call", id=command, call_id=command, status="completed", operation=operation
    )


def patch_tool(bash, **options):
    class Editor:
        async def delete_file(self, operation):
            return ApplyPatchResult(output=bash(operation.path))

    return ApplyPatchTool(Editor(), **options)


ALIASES = {
    "shell": "bash",
    "local_shell": "bash",
    "apply_patch": Alias("bash", arguments={"path": "command"}),
    "free": Alias("bash", arguments={"input": "command"}),
}
every_kind = pytest.mark.parametrize(
    ("tool", "call"),
    [
        (shell_tool, shell_call),
        (lambda bash: LocalShellTool(lambda request: bash(" ".join(request.data.action.command))), local_shell_call),
        (patch_tool, patch_call),
        (
            lambda bash: CustomTool("free", "", lambda context, text: bash(text)),
            lambda text: ResponseCustomToolCall(type="custom_tool_call", name="free", call_id=text, input=text),
        ),
    ],
    ids=["shell", "local_shell", "apply_patch", "custom"],
)


@every_kind
def test_tools_that_take_no_guardrails_are_guarded(seen, tool, call):
    agent = agent_of([call("rm x")], [call("env")], [call("ls")], "done", tools=[tool(seen.bash)])
    run_sync(seen, agent, "go", aliases=ALIASES)
    assert_guarded(seen, agent)


@every_kind
def test_and_so_are_their_exceptions(seen, tool, call):
    def fail(command):
        raise OSError(SECRET)

    agent = agent_of([call("ls")], "done", tools=[tool(fail)])
    run_sync(seen, agent, "go", aliases=ALIASES)
    assert seen.of("tool_result")[0].is_error
    assert SECRET not in read(agent)


def test_each_command_of_a_shell_call_must_pass(seen):
    run_sync(seen, agent_of([shell_call("ls", "rm x")], "done", tools=[shell_tool(seen.bash)]), "go", aliases=ALIASES)
    assert seen.ran == []


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize(
    ("tool", "call"), [(function_tool, lambda text: bash(text)[0]), (shell_tool, shell_call), (patch_tool, patch_call)]
)
def test_a_run_resumed_after_approval_is_guarded(seen, tool, call, stored):
    async def main():
        steps = [[call(command)] for command in ("rm x", "env", "ls")]
        agent = agent_of(*steps, "done", tools=[tool(seen.bash, needs_approval=True)])
        result = await run(lambda context: {"a": seen}[context["user"]], agent, "go", context={"user": "a"})
        assert seen.story == []
        while result.interruptions:
            state = await RunState.from_json(agent, result.to_state().to_json()) if stored else result.to_state()
            state.approve(state.get_interruptions()[0])
            result = await run(lambda context: {"a": seen}[context["user"]], agent, state, aliases=ALIASES)
        return agent

    assert_guarded(seen, asyncio.run(main()))
    assert seen.story.count("agent_settled") == 1


@pytest.mark.parametrize(
    "tool",
    [
        CodeInterpreterTool({"type": "code_interpreter", "container": "c"}),
        ShellTool(environment={"type": "container_auto"}),
        ComputerTool(lambda run_context: None),
    ],
    ids=lambda tool: tool.name,
)
def test_a_later_agents_tool_is_refused_before_anything_runs(seen, tool):
    main = agent_of("done", handoffs=[Agent("worker", tools=[tool])])
    with pytest.raises(UnguardedToolError, match=tool.name):
        run_sync(seen, main, "go")
    assert main.model.calls == ()


def test_or_else_when_that_agent_is_reached(seen):
    worker = agent_of("done", name="worker", tools=[WebSearchTool()])
    with pytest.raises(UnguardedToolError):
        run_sync(seen, agent_of(transfer("worker"), handoffs=[chosen_late(worker)]), "go")
    assert worker.model.calls == ()


def test_blocks_timeouts_and_broken_arguments(seen):
    def blocks():
        return [ToolOutputText(text="a"), ToolOutputText(text=SECRET)]

    async def slow():
        await asyncio.Event().wait()

    tools = [function_tool(blocks), function_tool(slow, timeout=0.01), function_tool(seen.bash)]
    calls = [function_call(name, text, call_id=name) for name, text in (("blocks", ""), ("slow", "{}"), ("bash", "{"))]
    agent = agent_of(calls, "done", tools=tools)
    run_sync(seen, agent, "go")
    assert {result.tool_name: result.is_error for result in seen.of("tool_result")} == {"blocks": False, "slow": True}
    assert SECRET not in read(agent)
    assert "its arguments are not JSON" in read(agent)


def test_the_callers_hooks_and_formatter_still_work(seen):
    class Hooks(RunHooks):
        async def on_llm_start(self, *arguments):
            log.append("request")

        async def on_tool_end(self, context, agent, tool, result):
            log.append(result)

    def fail():
        raise OSError

    log, config = [], RunConfig(tool_error_formatter=lambda failure: "formatted")
    agent = agent_of([function_call("fail", {}, call_id="f")], "done", tools=[function_tool(fail)])
    run_sync(seen, agent, "go", hooks=Hooks(), run_config=config)
    assert log == ["request", "formatted", "request"]


@pytest.mark.parametrize(
    ("options", "roles"),
    [
        (dict, ["user", "assistant", "user"]),
        (lambda: {"session": SQLiteSession("a")}, ["user", "assistant", "user"]),
        (lambda: {"conversation_id": "a"}, ["user"]),
        (lambda: {"auto_previous_response_id": True}, ["user"]),
    ],
)
def test_a_corrective_turn_has_the_history_once(witness, options, roles):
    agent = agent_of("first", "second")
    result = run_sync(witness(tests=FIX_ONCE), agent, "go", **options())
    assert [item["role"] for item in agent.model.last_call.input] == roles
    assert bool(agent.model.last_call.previous_response_id) == ("auto_previous_response_id" in options())
    assert result.context_wrapper.usage.requests == 2


def test_max_turns_counts_the_whole_run(witness):
    seen = witness(tests=hook("false", "agent_end", retries=20))
    assert run_sync(seen, agent_of("1", "2", "3"), "go", max_turns=2, on_effect=seen.on_effect).final_output == "2"
    assert seen.effects == ["request-corrective-turn"]


def test_an_interrupted_run_keeps_its_items(witness):
    seen = witness(stop=acting("tool_result", "interrupt"))
    with pytest.raises(RunInterruptedError, match="local/stop") as stopped:
        run_sync(seen, agent_of(bash("ls"), "done", tools=[function_tool(seen.bash)]), "go")
    assert stopped.value.run_data.new_items[-1].output == "ran ls"


@pytest.mark.parametrize("event", ["tool_call", "agent_end"])
def test_cancelling_a_stream_ends_it_and_kills_its_hook(witness, tmp_path, event):
    seen = witness(slow=hook("echo $$ >pid; exec sleep 100", event, timeout=100))
    streamed = run_streamed(seen, agent_of(bash("ls"), "done", tools=[function_tool(seen.bash)]), "go")

    async def cancel():
        pid = await asyncio.to_thread(pid_in, tmp_path / "pid")
        streamed.cancel()
        await asyncio.to_thread(until, lambda: not alive(pid))

    async def main():
        cancelling = asyncio.create_task(cancel())
        async for _ in streamed.stream_events():
            pass
        await cancelling

    asyncio.run(main())
    assert seen.story[-1] == event


def test_run_sync_says_why_it_cannot_run_on_a_loop(seen):
    async def main():
        run_sync(seen, agent_of("done"), "go")

    with pytest.raises(EngineError, match="await run"):
        asyncio.run(main())


def run_in_sandbox(seen, agent, steps=()):
    sandbox = scripted_sandbox_session(list(steps))
    run_sync(seen, agent, "go", run_config={"sandbox": {"session": sandbox}})
    return sandbox


EXEC = {"method": "exec", "result": ExecResult(stdout=b"fine", stderr=b"", exit_code=0)}


def test_a_sandboxs_command_is_seen_with_no_alias(witness):
    seen = witness(no_rm=hook("false", description="Nothing is removed", filter={"command": "^rm "}))
    steps = [[function_call("exec_command", {"cmd": cmd, "command": "ls"}, call_id=cmd)] for cmd in ("rm x", "pwd")]
    agent = agent_of(*steps, "done", cls=SandboxAgent, capabilities=[Shell()])
    assert len(run_in_sandbox(seen, agent, [EXEC]).calls) == 1
    assert "Nothing is removed" in read(agent)
    [result] = seen.of("tool_result")
    assert (result.tool_name, result.input["cmd"], result.input["command"]) == ("exec_command", "pwd", "pwd")


@pytest.mark.parametrize(
    "patch",
    [
        "*** Begin Patch\n*** Add File: a.txt\n+a\n*** Delete File: .env\n*** End Patch\n",
        "*** Begin Patch\n*** Update File: a.txt\n*** Move to: .env\n@@\n-a\n+b\n*** End Patch\n",
        json.dumps([{"type": "delete_file", "path": "a.txt"}, {"type": "delete_file", "path": ".env"}]),
    ],
    ids=["text", "move", "json"],
)
def test_a_sandboxs_patch_is_judged_file_by_file_before_any_is_touched(witness, patch):
    seen = witness(no_env=hook("false", description="These hold secrets", filter={"path": "^[.]env$"}))
    call = ResponseCustomToolCall(type="custom_tool_call", name="apply_patch", call_id="p", input=patch)
    agent = agent_of([call], "done", cls=SandboxAgent, capabilities=[Filesystem()])
    sandbox = run_in_sandbox(seen, agent)
    assert "These hold secrets" in read(agent)
    assert len(sandbox.calls) == 0
    assert [(event.tool_name, event.input["path"], event.input["input"]) for event in seen.of("tool_call")] == [
        ("apply_patch", "a.txt", patch),
        ("apply_patch", ".env", patch),
    ]


@pytest.mark.parametrize("pauses", [True, False])
def test_guardrails_before_approval_do_not_judge_a_call_twice(seen, pauses):
    async def needs_approval(context, arguments, call_id):
        return pauses

    async def main():
        options = {"run_config": {"tool_execution": {"pre_approval_tool_input_guardrails": True}}}
        result = await run(seen, agent, "go", **options)
        if pauses:
            state = result.to_state()
            for item in state.get_interruptions():
                state.approve(item)
            await run(seen, agent, state, **options)

    agent = agent_of(bash("rm x", "env", "ls"), "done", tools=[function_tool(seen.bash, needs_approval=needs_approval)])
    asyncio.run(main())
    assert sorted(event.input["command"] for event in seen.of("tool_call")) == ["env", "ls", "rm x"]
    assert_guarded(seen, agent)


def sandbox_patch(*lines):
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
    return ResponseCustomToolCall(type="custom_tool_call", name="apply_patch", call_id="p", input=text)


@pytest.mark.parametrize(
    "call",
    [
        function_call("exec_command", {"cmd": "rm a", "workdir": "keys"}, call_id="a"),
        sandbox_patch("*** Delete File: keys/a"),
        sandbox_patch("*** Update File: keys/a", "*** Move to: b", "@@", "-a", "+b"),
    ],
    ids=["command", "delete", "move"],
)
def test_one_match_guards_a_sandboxs_commands_and_patches(witness, call):
    seen = witness(keys=hook("false", description="Keys stay", match={"deletes": "./keys/**"}))
    agent = agent_of([call], "done", cls=SandboxAgent, capabilities=[Shell(), Filesystem()])
    assert len(run_in_sandbox(seen, agent).calls) == 0
    assert "Keys stay" in read(agent)
