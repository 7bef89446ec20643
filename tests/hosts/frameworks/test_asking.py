"""`"onFail": "ask"`, through each framework's own approvals."""

import pytest

from hookit_actors import Engine
from hookit_actors.stock import Budget
from tests.hosts.frameworks.conversations import CONVERSATIONS, PAUSED
from tests.hosts.frameworks.hosts import LangChain, OpenAIAgents, every_mode
from tests.hosts.frameworks.kit import CONFIRM_RM, LS, NO_RM, RM, Witness, context, rewriting
from tests.support import catalog, hook

# Each time it runs, it names another file.
COUNTING = hook("""echo x >>count; echo '{"command": "rm -i '$(grep -c x count)'"}'""", output="input")


def test_a_yes_runs_the_call_without_judging_it_again(host, converse):
    chat, seen = converse([[RM, LS], "done"], confirm=CONFIRM_RM)
    assert chat.say("go") == PAUSED
    [question] = chat.questions
    assert "A person confirms removals" in question
    assert (seen.ran, seen.answers, seen.of("agent_end")) == (["ls"], [], [])
    assert chat.answer(True, by="ops") == "done"
    assert seen.ran == ["ls", "rm -r x"]
    assert len(seen.of("tool_call")) == len(seen.of("tool_result")) == 2
    assert seen.answers == [("rm -r x", True, None if host is OpenAIAgents else "ops")]
    assert seen.story.count("agent_settled") == 1


def test_each_call_of_a_batch_gets_its_own_answer(converse):
    calls = [("bash", {"command": f"rm {n}"}) for n in range(8)]
    chat, seen = converse([calls, "done"], confirm=CONFIRM_RM)
    chat.say("go")
    assert chat.answer(*[True, False] * 4) == "done"
    assert sorted(seen.ran) == ["rm 0", "rm 2", "rm 4", "rm 6"]
    assert sorted(seen.answers) == [(f"rm {n}", n % 2 == 0, None) for n in range(8)]


def test_a_yes_is_for_one_call(converse):
    chat, seen = converse([[RM], [RM], "done"], confirm=CONFIRM_RM)
    chat.say("go")
    assert chat.answer(True) == PAUSED
    assert chat.answer(False) == "done"
    assert seen.ran == ["rm -r x"]


def test_a_resumed_call_spends_a_budget_once(host, tmp_path):
    with Engine(actors={"budget": Budget}) as engine:
        budget = hook(None, actor="budget", **{"with": {"max": 2}})
        seen = Witness(engine.session(catalog(confirm=CONFIRM_RM, budget=budget), cwd=tmp_path))
        chat = CONVERSATIONS[host](seen, [[RM], [LS], "done"], [seen.bash])
        chat.say("go")
        chat.answer(True)
    assert seen.ran == ["rm -r x", "ls"]


@pytest.mark.parametrize("approved", [True, False])
def test_a_claude_code_hook_can_ask(converse, approved):
    asks = hook("""echo '{"hookSpecificOutput": {"permissionDecision": "ask"}}'""", protocol="claude")
    chat, seen = converse([[RM], "done"], asks=asks)
    chat.say("go")
    assert seen.ran == []
    chat.answer(approved)
    assert seen.ran == (["rm -r x"] if approved else [])


def test_what_runs_is_what_was_asked_about(converse):
    chat, seen = converse([[LS], "done"], rewrite=COUNTING, confirm=CONFIRM_RM)
    chat.say("go")
    assert "rm -i 1" in chat.questions[0]
    chat.answer(True)
    assert seen.ran == ["rm -i 1"]
    assert seen.answers == [("rm -i 1", True, None)]
    assert seen.of("tool_result")[0].input == {"command": "rm -i 1"}


@pytest.mark.parametrize("approved", [True, False])
def test_another_session_can_resume_the_run(host, converse, witness, approved):
    chat, seen = converse([[RM], "done"], confirm=CONFIRM_RM)
    chat.say("go")
    chat.session = witness(confirm=CONFIRM_RM)
    assert chat.answer(approved) == "done"
    assert seen.ran == (["rm -r x"] if approved else [])
    if approved or host is not OpenAIAgents:
        assert chat.session.answers == [("rm -r x", approved, None)]


def test_there_too_nothing_runs_but_what_was_asked_about(host, converse, witness):
    chat, seen = converse([[LS], "done"], rewrite=COUNTING, confirm=CONFIRM_RM)
    chat.say("go")
    chat.session = witness(rewrite=COUNTING, confirm=CONFIRM_RM)
    assert chat.answer(True) == "done"
    assert seen.ran == (["rm -i 1"] if host is LangChain else [])


@pytest.mark.parametrize(("entries", "approved"), [({"confirm": CONFIRM_RM, "no_rm": NO_RM}, True), ({}, False)])
def test_a_guard_added_during_the_pause_holds_and_so_does_a_no(converse, entries, approved):
    chat, seen = converse([[RM], "done"], confirm=CONFIRM_RM)
    chat.say("go")
    seen.session.reload(catalog(**entries))
    assert chat.answer(approved) == "done"
    assert seen.ran == []


def test_nobody_is_asked_about_a_call_that_another_hook_blocks(converse):
    chat, seen = converse([[RM], "done"], confirm=CONFIRM_RM, no_rm=NO_RM)
    assert chat.say("go") == "done"
    assert (seen.ran, seen.answers, len(seen.of("tool_call"))) == ([], [], 1)


def test_context_waits_with_the_call(converse):
    chat, seen = converse([[RM], "done"], confirm=CONFIRM_RM, note=context("careful", "tool_call"))
    chat.say("go")
    chat.answer(True)
    assert chat.host.requests[1] == ["go", "ran rm -r x", "careful"]
    assert seen.effects == []


@every_mode
def test_a_run_that_cannot_pause_blocks_the_call(host, play, mode):
    if host is OpenAIAgents:
        pytest.skip("any run of the SDK can pause")
    agent, seen = play([[RM], "done"], confirm=CONFIRM_RM)
    assert agent.run(mode) == "done"
    assert "A person confirms removals" in agent.last_read[1]
    assert (seen.ran, seen.answers) == ([], [])


def test_a_rewritten_call_may_be_one_to_ask_about(converse):
    chat, seen = converse([[LS], "done"], rewrite=rewriting({"command": "rm y"}), confirm=CONFIRM_RM)
    chat.say("go")
    chat.answer(False)
    assert (seen.ran, seen.answers) == ([], [("rm y", False, None)])
