"""One suite of scenarios, against all three frameworks."""

import asyncio
import datetime
import json

import pytest
from pydantic import BaseModel, SecretStr

from hookit_actors import EngineError
from hookit_actors.hosts import Alias, UnguardedToolError
from tests.hosts.core.late_messages import LATE_MESSAGES
from tests.hosts.frameworks.hosts import INTERRUPTED, LangChain, every_mode
from tests.hosts.frameworks.kit import ENV, FIX_ONCE, LS, NO_RM, NO_SECRETS, RM, SECRET, acting
from tests.support import alive, hook, pid_in, until

ONCE = "! test -e once && touch once"


@every_mode
def test_a_run_sends_its_events_in_order(play, mode):
    agent, seen = play([[LS], "done"])
    assert agent.run(mode) == "done"
    assert seen.story == ["tool_call", "tool_result", "turn_end 0", "turn_end 1", "agent_end", "agent_settled"]
    assert seen.of("tool_result")[0].to_dict() == {
        "event": "tool_result",
        "toolName": "bash",
        "input": {"command": "ls"},
        "content": [{"type": "text", "text": "ran ls"}],
        "isError": False,
        "toolCallId": "c0-0",
    }
    assert {context.model for _, context in seen.events} == {"scripted"}
    assert agent.last_read == ["go", "ran ls"]


@every_mode
def test_a_blocked_call_never_runs_and_the_model_reads_why(play, mode):
    agent, seen = play([[RM], [RM], [RM], [LS], "done"], no_rm=NO_RM)
    assert agent.run(mode) == "done"
    assert seen.ran == ["ls"]
    assert all("Nothing is removed" in text for text in agent.last_read[1:4])
    assert len(seen.of("tool_result")) == 1


@every_mode
@pytest.mark.slow
def test_a_patched_result_never_reaches_the_model(play, mode):
    agent, seen = play([[ENV], [LS], "done"], no_secrets=NO_SECRETS)
    assert agent.run(mode) == "done"
    assert seen.ran == ["env", "ls"]
    assert "Keys stay out" in agent.last_read[1]
    assert SECRET not in agent.read


@every_mode
@pytest.mark.parametrize("show_errors", [True, False])
@pytest.mark.slow
def test_an_exception_is_a_result_too(play, mode, show_errors):
    def connect() -> str:
        raise OSError(f"refused {SECRET}")

    agent, seen = play([[("connect", {})], "done"], [connect], {"show_errors": show_errors}, no_secrets=NO_SECRETS)
    assert agent.run(mode) == "done"
    [result] = seen.of("tool_result")
    assert result.is_error
    assert SECRET in result.text
    assert "Keys stay out" in agent.last_read[1]
    assert SECRET not in agent.read


def test_an_exception_that_passes_takes_its_usual_way(play):
    def connect() -> str:
        raise OSError("refused")

    agent, _ = play([[("connect", {})], "done"], [connect], {"show_errors": True}, no_secrets=NO_SECRETS)
    assert agent.run() == "done"
    assert agent.last_read[1] == "refused"


@every_mode
@pytest.mark.slow
def test_parallel_calls_are_judged_side_by_side(play, mode):
    meet = hook('touch "$PI_TOOL_CALL_ID"; until test -e c0-0 -a -e c0-1 -a -e c0-2; do sleep 0.01; done', timeout=30)
    agent, seen = play([[LS, RM, ENV], "done"], meet=meet, no_rm=NO_RM, no_secrets=NO_SECRETS)
    assert agent.run(mode) == "done"
    assert sorted(seen.ran) == ["env", "ls"]
    passed, blocked, patched = agent.requests[1][1:]
    assert (passed, "Nothing is removed" in blocked, "Keys stay out" in patched) == ("ran ls", True, True)


def test_a_closed_session_fails_closed(host, session_of):
    def bash(command: str) -> str:
        raise AssertionError

    session = session_of(no_rm=NO_RM)
    session.close()
    agent = host(session, [[LS], "done"], [bash])
    assert agent.run() == "done"
    assert "closed" in agent.last_read[1]


@every_mode
@pytest.mark.slow
def test_a_failing_agent_end_gets_a_corrective_turn(play, mode):
    agent, seen = play([[LS], "first", [RM], "second"], tests=FIX_ONCE, no_rm=NO_RM)
    assert agent.run(mode) == "second"
    assert "The tests pass" in agent.last_read[2]
    assert agent.requests[3][:3] == agent.requests[2]
    assert seen.ran == ["ls"]
    assert [line for line in seen.story if not line.startswith("tool")] == [
        *("turn_end 0", "turn_end 1", "agent_end"),
        *("turn_end 2", "turn_end 3", "agent_end", "agent_settled"),
    ]
    assert seen.effects == []


def test_corrective_turns_stop_and_the_host_is_told(play):
    agent, seen = play(["1", "2", "3", "4"], tests=hook("false", "agent_end", retries=2))
    assert agent.run() == "3"
    assert seen.effects == ["present"]


@every_mode
@pytest.mark.parametrize("event", ["tool_call", "tool_result", "turn_end"])
def test_interrupt_stops_the_run(play, mode, event):
    agent, seen = play([[LS], [LS], "done"], stop=acting(event, "interrupt"), tests=hook("false", "agent_end"))
    assert agent.run(mode) == INTERRUPTED
    assert len(agent.requests) == 1
    assert seen.ran == ([] if event == "tool_call" else ["ls"])
    assert seen.story[-2:] == ["agent_end aborted", "agent_settled"]
    assert seen.effects == ["interrupt"]


def test_interrupt_at_the_end_keeps_the_answer_and_stops_the_corrective_turn(play):
    agent, seen = play(["first", "second"], tests=acting("agent_end", "interrupt", "false", "report"))
    assert agent.run() == "first"
    assert seen.effects == ["interrupt", "request-corrective-turn"]


@pytest.mark.parametrize(("interrupt", "answer"), [(True, INTERRUPTED), (False, "done")])
def test_shutdown_is_for_the_host_but_may_interrupt_first(play, interrupt, answer):
    agent, seen = play([[LS], "done"], stop=acting("tool_result", "shutdown", interrupt=interrupt))
    assert agent.run() == answer
    assert seen.effects == ["shutdown"]


@every_mode
def test_messages_arrive_when_their_delivery_says(play, mode):
    entries = {
        delivery: acting("tool_call", "message", message=f"a {delivery}", delivery=delivery)
        for delivery in ("followUp", "nextTurn", "steer")
    }
    agent, seen = play([[LS], "first", "second"], **entries)
    assert agent.run(mode) == "second"
    assert agent.requests[1] == ["go", "ran ls", "a steer"]
    assert agent.last_read[2] == "a followUp"
    assert seen.story.count("agent_end") == 1
    assert seen.effects == ["message"]


def test_the_messages_of_parallel_calls_all_arrive(play):
    agent, _ = play([[LS, RM], "done"], coach=acting("tool_call", "message", message="careful", delivery="steer"))
    assert agent.run() == "done"
    assert agent.requests[1].count("careful") == 2


@pytest.mark.parametrize(
    ("event", "fields", "answer"),
    [
        ("turn_end", {}, "second"),
        ("agent_end", {}, "first"),
        ("agent_end", {"triggerTurn": True}, "second"),
        ("agent_end", {"sendAs": "user"}, "second"),
        ("agent_settled", {"triggerTurn": True}, "first"),
    ],
)
@pytest.mark.slow
def test_a_late_message_starts_a_turn_or_goes_to_the_host(play, event, fields, answer):
    late = acting(event, "message", when=ONCE, message="one more", delivery="steer", **fields)
    agent, seen = play(["first", "second"], late=late)
    assert agent.run() == answer
    assert (agent.last_read[1:], seen.effects) == ((["one more"], []) if answer == "second" else ([], ["message"]))


@pytest.mark.parametrize(("event", "fields", "starts_turn"), LATE_MESSAGES)
@pytest.mark.slow
def test_a_late_message_starts_a_turn_as_in_every_host(play, event, fields, starts_turn):
    agent, seen = play(["first", "second"], late=acting(event, "message", when=ONCE, message="one more", **fields))
    assert (agent.run(), seen.effects) == (("second", []) if starts_turn else ("first", ["message"]))


def test_a_message_that_triggers_no_turn_joins_a_turn_that_comes_anyway(play):
    note = acting("turn_end", "message", message="a note", delivery="followUp", triggerTurn=False)
    agent, _ = play([[LS], "done", "too many"], note=note)
    assert agent.run() == "done"
    assert agent.requests[1:] == [["go", "ran ls", "a note"]]


FOR_THE_HOST = {
    "compact": acting("tool_call", "compact"),
    "emit": acting("tool_result", "emit-custom-event", name="seen", data={"secret": SECRET}),
    "check": hook("false", "agent_settled", description="The tree is clean"),
}


@every_mode
def test_other_effects_go_to_the_callback(play, mode):
    agent, seen = play([[LS], "done"], **FOR_THE_HOST)
    agent.run(mode)
    assert seen.effects == ["compact", "emit-custom-event", "present"]


def test_without_a_callback_they_are_logged(play, caplog):
    agent, _ = play([[LS], "done"], options={"on_effect": None}, **FOR_THE_HOST)
    agent.run()
    for message, part in zip(caplog.messages, ["local/compact", "local/emit", "The tree is clean"], strict=True):
        assert part in message
    assert SECRET not in caplog.text


def test_an_async_callback_that_raises_changes_nothing(play, caplog):
    async def on_effect(effect, session):
        await asyncio.sleep(0)
        raise KeyError

    agent, _ = play([[LS], "done"], options={"on_effect": on_effect}, **FOR_THE_HOST)
    assert agent.run() == "done"
    assert caplog.text.count("KeyError in delivering") == 3


@pytest.mark.parametrize("awaited", [False, True])
def test_one_agent_serves_many_conversations(host, witness, awaited):
    def bash(command: str) -> str:
        return "removed"

    sessions = {"strict": witness(no_rm=NO_RM), "lax": witness(stop=acting("tool_result", "interrupt", when="false"))}

    def find(context):
        return sessions[host.user(context)]

    async def afind(context):
        return find(context)

    async def main():
        return await asyncio.gather(*map(agent.run_async, sessions))

    agent = host(afind if awaited else find, [[RM], "done"], [bash])
    assert asyncio.run(main()) == ["done", "done"]
    assert sessions["strict"].story == ["tool_call", "turn_end 0", "turn_end 1", "agent_end", "agent_settled"]
    assert [result.text for result in sessions["lax"].of("tool_result")] == ["removed"]


def test_no_session_is_no_run(host):
    agent = host(lambda context: None, ["done"])
    with pytest.raises(EngineError, match="needs a session"):
        agent.run()
    assert agent.requests == []


@pytest.mark.parametrize("mode", ["async", "stream"])
@pytest.mark.parametrize("event", ["tool_call", "tool_result", "turn_end", "agent_end"])
@pytest.mark.slow
def test_the_loop_runs_during_a_hook_and_cancelling_kills_it(play, tmp_path, mode, event):
    agent, seen = play([[LS], "done"], slow=hook("echo $$ >pid; exec sleep 100", event, timeout=100))

    async def main():
        task = asyncio.create_task(getattr(agent, f"run_{mode}")(None))
        pid = await asyncio.to_thread(pid_in, tmp_path / "pid")
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        await asyncio.to_thread(until, lambda: not alive(pid))

    asyncio.run(main())
    assert seen.events[-1][0].name == event
    assert seen.ran == ([] if event == "tool_call" else ["ls"])


def test_a_run_that_fails_settles_and_hands_back_its_messages(host, play):
    if host is LangChain:
        pytest.skip("LangChain tells no middleware of a failed run")
    later = acting("tool_call", "message", message="later", delivery="followUp")
    agent, seen = play([[LS], ConnectionError("no model")], later=later)
    with pytest.raises(ConnectionError):
        agent.run()
    assert seen.story[-2:] == ["agent_end aborted", "agent_settled"]
    assert seen.effects == ["message"]


def run_shell(cmd: str, command: str = "") -> str:
    return f"ran {cmd}"


@pytest.mark.parametrize("arguments", [{"cmd": "command"}, lambda arguments: {"command": arguments["cmd"]}])
def test_an_alias_gives_a_tool_the_catalogs_names(host, witness, caplog, arguments):
    seen = witness(no_rm=NO_RM)
    script = [[("run_shell", {"cmd": "rm -r x", "command": "ls"})], [("run_shell", {"cmd": "ls"})], "done"]
    agent = host(seen, script, [run_shell], aliases={"run_shell": Alias("bash", arguments=arguments)})
    agent.run()
    assert "Nothing is removed" in agent.last_read[1]
    assert agent.last_read[2] == "ran ls"
    assert [(event.tool_name, event.input) for event in seen.of("tool_result")] == [("bash", {"command": "ls"})]
    assert caplog.messages == []


def test_an_alias_that_raises_fails_closed(play):
    agent, seen = play([[LS], "done"], options={"aliases": {"bash": Alias("bash", arguments=lambda given: given["x"])}})
    assert agent.run() == "done"
    assert seen.ran == []
    assert "KeyError" in agent.last_read[1]


def test_a_guard_that_a_wrong_name_switches_off_is_warned_of_once(host, witness, caplog):
    javascript = hook(filter={"toolName": "^(?<tool>shell)[^]?$"})
    seen = witness(no_rm=NO_RM, javascript=javascript, any_tool=hook(filter={"path": "x"}))
    aliases = {"run_shell": Alias("shell", arguments={"cmdline": "command"})}
    agent = host(seen, [[("run_shell", {"cmd": "ls"})], "done"], [run_shell], aliases=aliases)
    agent.run()
    agent.run()
    unmatched, misnamed = caplog.messages
    assert "'local/no_rm' matches none of the agent's tools ['shell']" in unmatched
    assert "renames ['cmdline'], but the tool takes ['cmd', 'command']" in misnamed


class Target(BaseModel):
    host: str
    port: int = 22
    force: bool = False


def test_hooks_see_arguments_as_the_tool_gets_them(play):
    def deploy(targets: list[Target], day: datetime.date, blob: bytes, token: SecretStr, dry: bool | None = True):
        return f"{targets[0].force} {day.year} {blob} {token.get_secret_value()} {dry}"

    arguments = {"targets": [{"host": "a", "force": "yes"}], "day": "2030-01-02", "blob": "abc", "token": "t"}
    agent, seen = play([[("deploy", arguments)], "done"], [deploy])
    agent.run()
    assert agent.last_read[1] == "True 2030 b'abc' t True"
    assert seen.of("tool_call")[0].to_dict()["input"] == {
        **arguments,
        "targets": [{"host": "a", "force": True, "port": 22}],
        "dry": True,
    }


@pytest.mark.parametrize(
    "value", [Target(host="é"), {"day": datetime.date(2030, 1, 2), 1: None}, b"abc", [1.5, "a"], 7, ""], ids=repr
)
def test_hooks_see_a_result_as_the_model_reads_it(play, value):
    def fetch():
        return value

    agent, seen = play([[("fetch", {})], "done"], [fetch])
    agent.run()
    assert seen.of("tool_result")[0].text == agent.last_read[1]


def test_arguments_past_the_limits_fail_closed(play):
    def store(data: list) -> str:
        raise AssertionError

    agent, _ = play([[("store", {"data": json.loads("[" * 202 + "]" * 202)})], "done"], [store], any=hook())
    assert agent.run() == "done"
    assert "200 deep" in agent.last_read[1]


def test_a_providers_tool_is_refused_unless_it_is_accepted(play):
    agent, _ = play(["done"], options={"web": True})
    with pytest.raises(UnguardedToolError, match=r"unguarded=\['web_search'\]"):
        agent.run()
    assert agent.requests == []
    agent, _ = play(["done"], options={"web": True, "unguarded": ["web_search"]})
    assert agent.run() == "done"
