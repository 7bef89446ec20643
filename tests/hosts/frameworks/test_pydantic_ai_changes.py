"""Asking, rewriting, redacting and the session's Events, in the ways that only Pydantic AI has."""

import asyncio

import pytest
from pydantic_ai import (
    BinaryContent,
    CallDeferred,
    DeferredToolResults,
    ModelRequest,
    ModelRetry,
    RunContext,
    Tool,
    ToolApproved,
    ToolCallPart,
    ToolOutput,
    ToolReturn,
    UserPromptPart,
)
from pydantic_ai.capabilities import AbstractCapability, CompactionResult, HandleDeferredToolCalls
from pydantic_ai.messages import CompactionPart

from hookit_actors.hosts import PromptBlockedError
from hookit_actors.hosts.pydantic_ai import HookitCapability
from tests.hosts.frameworks.hosts import PydanticAI
from tests.hosts.frameworks.kit import CONFIRM_RM, ENV, HIDE, LS, NO_RM, RM, SECRET, context, rewriting
from tests.hosts.frameworks.test_pydantic_ai import (
    PAUSES,
    Job,
    every_deferral,
    every_supplied_result,
    raises,
    returns,
    run_stream,
)
from tests.support import hook

IMAGE = BinaryContent(b"png", media_type="image/png")


def resume(host, paused, approval, **options):
    results = DeferredToolResults(approvals={"c0-0": approval})
    return host.agent.run_sync(message_history=paused.all_messages(), deferred_tool_results=results, **options)


@pytest.mark.parametrize("approved", [True, False])
def test_a_handler_answers_during_the_run(witness, approved):
    def answer(ctx, requests):
        assert "A person confirms removals" in requests.metadata["c0-0"]["hookit"]["reason"]
        return DeferredToolResults(approvals={"c0-0": approved}, answered_by={"c0-0": "ops"})

    seen = witness(confirm=CONFIRM_RM)
    host = PydanticAI(seen, [[RM], "done"], [seen.bash], native={"capabilities": [HandleDeferredToolCalls(answer)]})
    assert host.run() == "done"
    assert seen.ran == (["rm -r x"] if approved else [])
    assert seen.answers == [("rm -r x", approved, "ops")]
    assert len(seen.of("tool_call")) == 1


def test_run_stream_pauses_too(witness):
    seen = witness(confirm=CONFIRM_RM)
    host = PydanticAI(seen, [[RM]], [seen.bash], native=dict(PAUSES))
    assert [call.tool_call_id for call in asyncio.run(run_stream(host.agent)).approvals] == ["c0-0"]
    assert seen.ran == []


@pytest.mark.parametrize(("command", "ran"), [("rm y", ["rm y"]), ("sudo ls", [])])
def test_arguments_that_the_person_wrote_are_judged(witness, command, ran):
    seen = witness(confirm=CONFIRM_RM, no_sudo=hook("false", filter={"command": "^sudo"}))
    host = PydanticAI(seen, [[RM], "done"], [seen.bash], native=dict(PAUSES))
    assert resume(host, host.agent.run_sync("go"), ToolApproved(override_args={"command": command})).output == "done"
    assert seen.ran == ran


def test_the_tools_own_approval_does_not_answer_a_hook(witness):
    seen = witness(confirm=CONFIRM_RM)
    host = PydanticAI(seen, [[RM], "done"], [Tool(seen.bash, requires_approval=True)], native=dict(PAUSES))
    asked = resume(host, host.agent.run_sync("go"), True)
    assert (seen.ran, list(asked.output.metadata["c0-0"])) == ([], ["hookit"])
    assert resume(host, asked, True).output == "done"
    assert seen.ran == ["rm -r x"]


def test_a_question_in_the_history_gets_no_call_past_a_guard(witness):
    seen = witness(confirm=CONFIRM_RM)
    asking = PydanticAI(seen, [[RM]], [seen.bash], native=dict(PAUSES))
    strict = PydanticAI(witness(no_rm=NO_RM), [[RM], "done"], [seen.bash], native=dict(PAUSES))
    assert resume(strict, asking.agent.run_sync("go"), True).output == "done"
    assert seen.ran == []


def test_nobody_can_be_asked_about_a_call_that_a_tool_makes(witness):
    async def script(ctx: RunContext):
        return await ctx.tool_manager.handle_call(ToolCallPart(*RM, "inner"))

    seen = witness(confirm=CONFIRM_RM)
    host = PydanticAI(seen, [[("script", {})], "done"], [seen.bash, script], native=dict(PAUSES))
    assert host.run() == "done"
    assert seen.ran == []
    assert "A person confirms removals" in host.read


@pytest.mark.parametrize("entry", [CONFIRM_RM, rewriting({"command": "pwd"}, filter={"command": "^rm"})])
def test_an_output_function_is_blocked_instead(witness, entry):
    seen = witness(entry=entry)
    script = [[("finish", RM[1])], [("finish", LS[1])]]
    PydanticAI(seen, script, native={"output_type": ToolOutput(seen.bash, name="finish")}).run()
    assert seen.ran == ["ls"]


def test_a_lone_model_parameter_is_rewritten(witness):
    def start(job: Job):
        return repr(job)

    host = PydanticAI(witness(force=rewriting({"force": True})), [[("start", LS[1])], "done"], [start])
    host.run()
    assert host.last_read[1] == "Job(command='ls', force=True)"


def test_the_tools_own_validator_sees_a_rewritten_call(witness):
    def validator(ctx, command):
        if command == "pwd":
            raise ModelRetry("not that")

    seen = witness(swap=rewriting({"command": "pwd"}))
    host = PydanticAI(seen, [[LS], "done"], [Tool(seen.bash, args_validator=validator)])
    host.run()
    assert (seen.ran, host.last_read[1]) == ([], "not that")


def test_one_guard_cannot_rewrite_a_call_past_another(witness):
    house, tenant = witness(no_rm=NO_RM), witness(swap=rewriting(RM[1]))
    PydanticAI(house, [[LS], "done"], [house.bash]).agent.run_sync("go", capabilities=[HookitCapability(tenant)])
    PydanticAI(tenant, [[LS], "done"], [house.bash]).agent.run_sync("go", capabilities=[HookitCapability(house)])
    assert house.ran == []


@every_deferral
def test_the_host_gets_the_rewritten_call(witness, tools, toolsets):
    seen = witness(swap=rewriting({"command": "trash x"}))
    requests = PydanticAI(seen, [[RM]], tools, native={"toolsets": toolsets, **PAUSES}).run()
    assert [call.args for call in requests.calls] == [requests.validated_args["c0-0"]] == [{"command": "trash x"}]
    assert len(seen.of("tool_call")) == 1


@every_supplied_result
def test_a_supplied_result_is_redacted(witness, result):
    host = PydanticAI(witness(hide=HIDE), [[ENV], "done"], [raises(CallDeferred())], native=dict(PAUSES))
    history = host.agent.run_sync("go").all_messages()
    done = host.agent.run_sync(
        message_history=history, deferred_tool_results=DeferredToolResults(calls={"c0-0": result})
    )
    assert "key=[redacted]" in host.read
    assert SECRET not in host.read + done.all_messages_json().decode()


@pytest.mark.parametrize(
    "result", [ToolReturn([SECRET, IMAGE], metadata={"raw": SECRET}), ToolReturn("see below", content=[SECRET, IMAGE])]
)
def test_a_redacted_result_keeps_its_images_and_no_raw_copy(witness, result):
    done = PydanticAI(witness(hide=HIDE), [[ENV], "done"], [returns(result)]).agent.run_sync("go")
    [part] = done.all_messages()[2].parts
    assert (part.outcome, [file.data for file in part.files]) == ("success", [b"png"])
    assert "key=[redacted]" in part.model_response_str()
    assert SECRET not in done.all_messages_json().decode()


def test_a_prompt_at_the_end_of_the_history_is_judged(witness):
    host = PydanticAI(witness(keys=hook("false", "user_prompt", filter={"prompt": "hunter2"})), ["done"])
    with pytest.raises(PromptBlockedError):
        host.agent.run_sync(message_history=[ModelRequest([UserPromptPart(["look", IMAGE, SECRET])])])
    assert host.requests == []


class Summarizes(AbstractCapability):
    compactions = 0

    async def compact_history(self, ctx, request):
        self.compactions += 1
        part = CompactionPart("a summary")
        return CompactionResult(messages=[ModelRequest([part]), *request.messages[1:]], part=part, handler="test")


@pytest.mark.parametrize(("reason", "compactions"), [("manual", 0), ("threshold", 1)])
def test_a_hook_may_cancel_a_compaction_and_one_that_happens_starts_the_session_again(witness, reason, compactions):
    def compact(ctx: RunContext):
        ctx.request_compaction(reason=reason)

    never = hook("false", "session_before_compact", filter={"reason": "manual"})
    seen = witness(never=never, start=context("again", "session_start", filter={"reason": "compact"}))
    summarizes = Summarizes()
    script = [[("compact", {})], [LS], "done"]
    host = PydanticAI(seen, script, [compact, seen.bash], native={"capabilities": [summarizes]})
    assert host.run() == "done"
    assert summarizes.compactions == compactions
    assert [event.reason for event in seen.of("session_before_compact")] == ["auto" if compactions else "manual"]
    assert host.last_read[-1] == ("again" if compactions else "ran ls")
