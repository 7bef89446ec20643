"""In the real SDK, with a scripted model, on the agents' throwaway machine."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest

from hookit_actors import EngineError
from hookit_actors.hosts.claude_agent_sdk import hooks_for
from tests.hosts.agents import driver
from tests.hosts.agents.driver import Read, Shell, Tool
from tests.support import hook

PROGRAM = Path(__file__).with_name("program.py")


@pytest.fixture
def sdk(machine):
    def run(script, catalog, **options):
        """The agent's Run, and what the host saw."""
        command = [sys.executable, PROGRAM, json.dumps({"catalog": catalog, **options})]
        done = subprocess.run(
            machine._sandboxed(command, [driver._turn("claude", turn) for turn in script]),
            cwd=machine.project,
            env=machine.environment | driver._claude(machine).variables,
            capture_output=True,
            text=True,
            timeout=100,
        )
        assert done.returncode == 0, done.stderr
        return machine.so_far(), json.loads(done.stdout)

    return run


@pytest.mark.parametrize("guarded", [False, True])
def test_an_env_file_reaches_the_model_only_without_the_hooks(sdk, machine, guarded):
    (machine.project / ".env").write_text("WORD=s3cret\n")
    script = [Read(str(machine.project / ".env")), Shell("cat .env"), Shell("touch made")]
    run, _ = sdk(script, {"use": ["hookit/starter/secrets"]}, guarded=guarded)
    assert (run.told("s3cret"), run.told("hookit/starter/")) == (not guarded, guarded)
    assert (machine.project / "made").exists()


def test_hooks_rewrite_redact_add_context_and_ask_for_another_turn(sdk, machine):
    entries = {
        "swap": hook("""echo '{"command": "touch new"}'""", filter={"command": "touch old"}, output="input"),
        "hide": hook(None, "tool_result", redact=["s3cret"]),
        "start": hook("echo at-the-start", "session_start", output="context"),
        "prompt": hook("echo at-the-prompt", "user_prompt", output="context"),
        "finish": hook("test -e finished", "agent_end", description="Not finished yet"),
    }
    calls = [Shell("touch old"), Shell("echo s3''cret"), Tool("mcp__own__lookup", {"text": "x"})]
    run, seen = sdk([calls, "Done.", Shell("touch finished")], {"local": entries})
    assert sorted(path.name for path in machine.project.glob("[!.]*")) == ["finished", "new"]
    assert not run.told("s3cret")
    for text in ("found [redacted]", "at-the-start", "at-the-prompt", "Not finished yet"):
        assert run.told(text), text
    assert seen["events"][:2] == ["session_start", "user_prompt"]
    assert {"turn_end", "agent_end", "agent_settled"} <= set(seen["events"])


@pytest.mark.parametrize("has_person", [True, False])
def test_a_question_goes_to_can_use_tool_and_is_refused_without_one(sdk, machine, has_person):
    confirm = {"description": "A person decides", "match": {"runs": "touch"}, "then": "ask"}
    _, seen = sdk([Shell("touch yes"), Shell("touch no")], {"local": {"confirm": confirm}}, person=has_person)
    assert [path.name for path in machine.project.glob("[!.]*")] == ["yes"] * has_person
    assert ["A person decides" in question for question in seen["questions"]] == [True, True] * has_person
    assert seen["answers"] == [["touch yes", True]] * has_person


def test_a_refused_prompt_and_a_failed_commands_secret_never_reach_the_model(sdk):
    entries = {
        "polite": hook("false", "user_prompt", filter={"prompt": "rude"}),
        "hide": hook(None, "tool_result", redact=["s3cret"]),
    }
    run, seen = sdk([Shell("echo s3''cret; false")], {"local": entries}, prompts=["A rude prompt", "Go."])
    assert (run.turns, run.told("rude"), run.told("s3cret")) == (1, False, False)
    assert seen["events"].count("session_start") == 1


def test_a_conversation_that_is_taken_up_again_starts_as_resumed(sdk, machine):
    entries = {
        reason: hook(f"echo {reason} >>starts", "session_start", filter={"reason": reason})
        for reason in ("new", "resume")
    }
    for resume in (False, True):
        sdk([], {"local": entries}, resume=resume)
    assert (machine.project / "starts").read_text() == "new\nresume\n"


def test_an_interrupt_aborts_the_hook(sdk, machine):
    stuck = hook("touch started; exec sleep 600", timeout=600)
    _, seen = sdk([Shell("touch ran")], {"local": {"stuck": stuck}}, interrupt=True)
    assert seen["causes"] == ["aborted"]
    assert not (machine.project / "ran").exists()


@pytest.mark.parametrize("fault", ["a closed session", "an unreadable payload"])
def test_a_call_that_cannot_be_judged_is_denied(session_of, tmp_path, fault):
    session = session_of()
    payload = {
        "hook_event_name": "PreToolUse",
        "cwd": str(tmp_path),
        "tool_name": "Bash",
        "tool_input": {"command": ""},
    }
    (matcher,) = hooks_for(session)["PreToolUse"]
    assert asyncio.run(matcher.hooks[0](payload, None, {})) == {}
    if fault == "a closed session":
        session.close()
    else:
        del payload["tool_name"]
    assert asyncio.run(matcher.hooks[0](payload, None, {}))["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert matcher.on_failure == "block"


def test_it_wants_a_session(engine):
    with pytest.raises(EngineError, match="takes a Session, not Engine"):
        hooks_for(engine)
