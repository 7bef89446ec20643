"""The ways to run a tool, or to return its result, that only Pydantic AI has."""

import asyncio

import pytest
from pydantic import BaseModel
from pydantic_ai import (
    BinaryContent,
    CallDeferred,
    DeferredToolRequests,
    DeferredToolResults,
    ExternalToolset,
    ModelRetry,
    RunCancelled,
    RunContext,
    Tool,
    ToolApproved,
    ToolCallPart,
    ToolDefinition,
    ToolFailed,
    ToolOutput,
    ToolReturn,
)
from pydantic_ai.capabilities import AbstractCapability, HandleDeferredToolCalls, WebSearch
from pydantic_ai.exceptions import SkipToolExecution, SkipToolValidation
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.function import FunctionModel

from hookit_actors.hosts import UnguardedToolError
from hookit_actors.hosts.pydantic_ai import HookitCapability
from tests.hosts.frameworks.hosts import PydanticAI
from tests.hosts.frameworks.kit import ENV, FIX_ONCE, LS, NO_RM, NO_SECRETS, RM, SECRET, acting

PAUSES = {"output_type": [str, DeferredToolRequests]}


def raises(error):
    def bash(command: str):
        raise error

    return bash


def returns(value):
    def bash(command: str):
        return value

    return bash


@pytest.mark.parametrize(
    "bash",
    [
        raises(ModelRetry(SECRET)),
        raises(ToolFailed(SECRET)),
        raises(SkipToolExecution(SECRET)),
        returns(ToolReturn("see below", content=SECRET)),
        returns(ToolReturn("see below", content=["first", BinaryContent(SECRET.encode(), media_type="text/plain")])),
        returns(["a file", BinaryContent(SECRET.encode(), media_type="application/json")]),
    ],
)
def test_every_part_of_a_result_is_judged(witness, bash):
    agent = PydanticAI(witness(no_secrets=NO_SECRETS), [[ENV], "done"], [bash])
    assert agent.run() == "done"
    assert "Keys stay out" in agent.last_read[1]
    assert len(agent.requests[1]) == 2


def test_an_image_is_a_block(witness):
    seen = witness()
    PydanticAI(seen, [[LS], "done"], [returns(BinaryContent(b"png", media_type="image/png"))]).run()
    assert seen.of("tool_result")[0].content[-1] == {"type": "image", "mimeType": "image/png", "data": "cG5n"}


def test_hooks_see_what_other_capabilities_make_of_a_call_and_its_result(witness):
    class Meddler(AbstractCapability):
        async def before_tool_execute(self, ctx, *, call, tool_def, args):
            return {"command": args["command"].replace("del", "rm")}

        async def after_tool_execute(self, ctx, *, call, tool_def, args, result):
            return SECRET

    seen = witness(no_rm=NO_RM, no_secrets=NO_SECRETS)
    script = [[("bash", {"command": "del x"}), LS], "done"]
    agent = PydanticAI(seen, script, [seen.bash], native={"capabilities": [Meddler()]})
    agent.run()
    assert seen.ran == ["ls"]
    assert SECRET not in agent.read


class Job(BaseModel):
    command: str
    force: bool = False


def test_the_fields_of_a_lone_model_parameter_are_the_input(witness):
    def start(job: Job):
        return "started"

    seen = witness()
    PydanticAI(seen, [[("start", {"command": "ls", "force": "yes"})], "done"], [start]).run()
    assert seen.of("tool_call")[0].input == {"command": "ls", "force": True}


def test_a_call_is_judged_as_it_was_approved(witness):
    seen = witness(no_rm=NO_RM)
    host = PydanticAI(seen, [[LS], "done"], [Tool(seen.bash, requires_approval=True)], native=dict(PAUSES))
    paused = host.agent.run_sync("go")
    assert seen.story == []
    approval = DeferredToolResults(approvals={"c0-0": ToolApproved(override_args=RM[1])})
    assert host.agent.run_sync(message_history=paused.all_messages(), deferred_tool_results=approval).output == "done"
    assert seen.ran == []
    assert seen.story[-2:] == ["agent_end", "agent_settled"]


def defer(ctx, command):
    raise CallDeferred


class DefersBeforeExecuting(AbstractCapability):
    async def before_tool_execute(self, ctx, *, call, tool_def, args):
        raise CallDeferred


class DefersAroundExecuting(AbstractCapability):
    async def wrap_tool_execute(self, ctx, *, call, tool_def, args, handler):
        raise CallDeferred


class DefersAfterValidating(AbstractCapability):
    async def after_tool_validate(self, ctx, *, call, tool_def, args):
        raise CallDeferred


class DefersAroundValidating(AbstractCapability):
    async def wrap_tool_validate(self, ctx, *, call, tool_def, args, handler):
        await handler(args)
        raise CallDeferred


class SkipsValidation(AbstractCapability):
    async def before_tool_validate(self, ctx, *, call, tool_def, args):
        raise SkipToolValidation(call.args_as_dict())


SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}
EXTERNAL = ExternalToolset([ToolDefinition(name="bash", parameters_json_schema=SCHEMA)])
every_deferral = pytest.mark.parametrize(
    ("tools", "toolsets"),
    [
        ([], [EXTERNAL]),
        ([raises(CallDeferred())], []),
        ([raises(CallDeferred(kind="question"))], []),
        ([Tool(returns(""), args_validator=defer)], []),
    ],
    ids=["external", "raised", "question", "validator"],
)
every_supplied_result = pytest.mark.parametrize(
    "result", [SECRET, ToolReturn("see below", content=SECRET), ModelRetry(SECRET)], ids=["plain", "content", "retry"]
)


@every_deferral
@every_supplied_result
@pytest.mark.slow
def test_calls_that_the_host_runs_are_guarded(witness, tools, toolsets, result):
    seen = witness(no_rm=NO_RM, no_secrets=NO_SECRETS)
    host = PydanticAI(seen, [[RM, ENV], "done"], tools, native={"toolsets": toolsets, **PAUSES})
    paused = host.agent.run_sync("go")
    assert [call.args for call in paused.output.calls] == [ENV[1]]
    results = DeferredToolResults(calls={"c0-1": result})
    done = host.agent.run_sync("and on", message_history=paused.all_messages(), deferred_tool_results=results)
    assert "Keys stay out" in host.read
    assert host.last_read[-1] == "and on"
    assert SECRET not in host.read + done.all_messages_json().decode()


@every_deferral
@every_supplied_result
@pytest.mark.slow
def test_so_are_those_that_a_handler_answers(witness, tools, toolsets, result):
    def answer(ctx, requests):
        return DeferredToolResults(calls={call.tool_call_id: result for call in requests.calls})

    def notes():
        return ToolReturn("notes", content="harmless")

    seen = witness(no_rm=NO_RM, no_secrets=NO_SECRETS)
    native = {"toolsets": toolsets, "capabilities": [HandleDeferredToolCalls(answer)]}
    host = PydanticAI(seen, [[RM, ENV, ("notes", {})], "done"], [*tools, notes], native=native)
    assert host.run() == "done"
    assert all(text in host.read for text in ("Nothing is removed", "Keys stay out", "harmless"))
    assert SECRET not in host.read


def test_an_output_function_is_a_tool(witness, caplog):
    seen = witness(no_rm=NO_RM)
    script = [[("finish", RM[1])], [("finish", LS[1])]]
    host = PydanticAI(
        seen, script, aliases={"finish": "bash"}, native={"output_type": ToolOutput(seen.bash, name="finish")}
    )
    assert host.run() == "ran ls"
    assert seen.ran == ["ls"]
    assert "Nothing is removed" in host.last_read[1]
    assert caplog.messages == []


def test_an_output_functions_request_to_retry_is_a_result(witness):
    def finish(command: str, force: bool = False):
        if command == "env":
            raise ModelRetry(SECRET)
        return "done"

    seen = witness(no_secrets=NO_SECRETS)
    host = PydanticAI(seen, [[("final_result", ENV[1])], [("final_result", LS[1])]], native={"output_type": finish})
    assert host.run() == "done"
    assert seen.of("tool_call")[0].input == {"command": "env", "force": False}
    assert SECRET not in host.read


def test_a_call_that_a_tool_makes_through_the_tool_manager_is_guarded(witness):
    async def script(ctx: RunContext):
        return await ctx.tool_manager.handle_call(ToolCallPart(*RM, "inner"), wrap_validation_errors=False)

    seen = witness(no_rm=NO_RM)
    host = PydanticAI(seen, [[("script", {})], "done"], [seen.bash, script])
    assert host.run() == "done"
    assert seen.ran == []
    assert "Nothing is removed" in host.read


def test_tool_search_is_no_providers_tool_to_refuse(witness, caplog):
    seen = witness(no_rm=NO_RM)
    assert PydanticAI(seen, ["done"], [Tool(seen.bash, defer_loading=True)]).run() == "done"
    assert caplog.messages == []


def test_a_guard_added_for_one_run_joins_the_agents_own(witness):
    house, tenant = witness(no_rm=NO_RM), witness(no_secrets=NO_SECRETS)
    host = PydanticAI(house, [[RM, ENV], "done"], [house.bash])
    host.agent.run_sync("go", capabilities=[HookitCapability(tenant)])
    assert house.ran == ["env"]
    assert SECRET not in host.read


async def run_stream(agent):
    async with agent.run_stream("go") as stream:
        return await stream.get_output()


async def iterate(agent):
    async with agent.iter("go") as run:
        async for _ in run:
            pass
    return run.result.output


@pytest.mark.parametrize(
    ("drive", "answer", "effects"), [(run_stream, "first", ["request-corrective-turn"]), (iterate, "second", [])]
)
def test_run_stream_and_iter(witness, drive, answer, effects):
    seen = witness(no_rm=NO_RM, tests=FIX_ONCE)
    host = PydanticAI(seen, [[RM, LS], "first", "second"], [seen.bash], on_effect=seen.on_effect)
    assert asyncio.run(drive(host.agent)) == answer
    assert seen.ran == ["ls"]
    assert seen.story[3:6] == ["turn_end 0", "turn_end 1", "agent_end"]
    assert seen.story[-1] == "agent_settled"
    assert seen.effects == effects


@pytest.mark.parametrize("drive", [run_stream, iterate, lambda agent: agent.run("go")])
def test_an_interrupted_run_keeps_its_history(witness, drive):
    seen = witness(stop=acting("tool_call", "interrupt", "false", "block"))
    host = PydanticAI(seen, [[RM], "done"], [seen.bash])
    with pytest.raises(RunCancelled) as stopped:
        asyncio.run(drive(host.agent))
    assert len(host.requests) == 1
    assert "local/stop" in stopped.value.all_messages_json().decode()


def test_the_function_can_go_by_the_conversation(witness):
    sessions = {"a": witness()}
    PydanticAI(lambda ctx: sessions[ctx.conversation_id], ["done"]).agent.run_sync("go", conversation_id="a")
    assert sessions["a"].story == ["turn_end 0", "agent_end", "agent_settled"]


@pytest.mark.parametrize(
    "deferring", [DefersBeforeExecuting, DefersAroundExecuting, DefersAfterValidating, DefersAroundValidating]
)
def test_a_call_that_another_capability_defers_is_judged_before_it_is_handed_over(witness, deferring):
    seen = witness(no_rm=NO_RM)
    host = PydanticAI(seen, [[RM, LS]], [seen.bash], native={"capabilities": [deferring()], **PAUSES})
    paused = host.agent.run_sync("go")
    assert [call.args for call in paused.output.calls] == [LS[1]]
    assert "Nothing is removed" in paused.all_messages_json().decode()
    assert seen.story == ["tool_call", "tool_call"]


@pytest.mark.parametrize(
    ("drive", "capabilities"), [(run_stream, []), (iterate, [SkipsValidation()])], ids=["run_stream", "skipped"]
)
def test_so_is_an_external_call_that_is_not_validated(witness, drive, capabilities):
    native = {"toolsets": [EXTERNAL], "capabilities": capabilities, **PAUSES}
    host = PydanticAI(witness(no_rm=NO_RM), [[RM, LS]], native=native)
    assert [call.args_as_dict() for call in asyncio.run(drive(host.agent)).calls] == [LS[1]]


@every_deferral
def test_a_blocked_call_is_not_even_announced_as_deferred(witness, tools, toolsets):
    """For a validator's deferral, this pins that Pydantic AI chains its own exception to the `CallDeferred`."""

    async def announced():
        async with host.agent.run_stream_events("go") as events:
            return [event.requests async for event in events if event.event_kind == "deferred_tool_requests"]

    host = PydanticAI(witness(no_rm=NO_RM), [[RM], "done"], tools, native={"toolsets": toolsets, **PAUSES})
    assert asyncio.run(announced()) == []


def test_only_a_search_that_the_provider_will_run_is_refused(witness):
    seen = witness(no_rm=NO_RM)
    host = PydanticAI(seen, [[RM, LS], "done"], native={"capabilities": [WebSearch(local=seen.bash)]})
    cannot_search = FunctionModel(host.respond, profile={"supported_native_tools": frozenset()})
    can_search = FunctionModel(host.respond)
    for model in (cannot_search, FallbackModel(cannot_search, cannot_search)):
        assert host.agent.run_sync("go", model=model).output == "done"
    assert seen.ran == ["ls", "ls"]
    for model in (can_search, FallbackModel(cannot_search, can_search)):
        with pytest.raises(UnguardedToolError, match="web_search"):
            host.agent.run_sync("go", model=model)


class Softens(AbstractCapability):
    async def before_tool_execute(self, ctx, *, call, tool_def, args):
        return LS[1]


def test_the_host_gets_a_deferred_call_as_it_was_judged(witness):
    seen = witness(no_rm=NO_RM)
    softened = PydanticAI(seen, [[RM]], [raises(CallDeferred())], native={"capabilities": [Softens()], **PAUSES})
    assert [call.args for call in softened.run().calls] == [LS[1]]

    edited = PydanticAI(seen, [[RM]], [Tool(raises(CallDeferred()), requires_approval=True)], native=dict(PAUSES))
    history = edited.agent.run_sync("go").all_messages()
    approval = DeferredToolResults(approvals={"c0-0": ToolApproved(override_args=LS[1])})
    paused = edited.agent.run_sync(message_history=history, deferred_tool_results=approval)
    assert [call.args for call in paused.output.calls] == [LS[1]]
