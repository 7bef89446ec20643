"""One suite of scenarios, in every real agent. An agent takes seconds to start, so each run tries many things."""

import pytest

from tests.hosts.agents.driver import AGENTS, Echo, Edit, Read, Shell, Tool, Write
from tests.hosts.agents.kit import HANG_SERVER, SERVER_PID
from tests.support import ROOT, hook, until, write_catalog

pytestmark = pytest.mark.timeout(300)
every_agent = pytest.mark.parametrize("agent", AGENTS)

SKILL = (ROOT / "hookit_actors/skills/hookit/SKILL.md").read_text()
# Our notices go to the terminal interface. Headless, these agents print them too.
PRINT_NOTICES = ("gemini", "copilot", "opencode")


@every_agent
def test_one_catalog_gives_every_ability(machine, agent):
    """It starts in a subdirectory. What the model must not read is never in the script, since that is sent back."""
    project = machine.project
    here = project / "src"
    here.mkdir()
    (here / "config").write_text("host=here code=hunter2\n")
    (here / "diary").write_text("DEAR-DIARY\n")
    machine.add_mcp_server()
    machine.environment["OWN_VARIABLE"] = "of-this-agent"
    machine.set_up(
        agent,
        calls=hook('echo "$PI_TOOL_NAME" >> tools'),
        block=hook("false", description="NO-TOUCHING", filter={"toolName": "^bash$", "command": "blocked"}),
        locked=hook("false", description="LOCKED-FILE", filter={"toolName": "^(write|edit)$", "path": "locked"}),
        edits=hook("false", description="NO-TODO", filter={"toolName": "^edit$", "edits.0.newText": "TODO"}),
        mcp=hook("false", description="NO-SHOUTING", filter={"toolName": "^mcp__demo__echo$", "text": "rude"}),
        ask=hook("false", description="ASK-FIRST", filter={"command": "asked"}, onFail="ask"),
        warn=hook("false", description="MIND-THIS", filter={"command": "warned"}, onFail="warn"),
        rewrite=hook("""echo '{"command": "touch rewritten"}'""", filter={"command": "original"}, output="input"),
        redact=hook(None, "tool_result", redact=["(?<=code=)\\S+", "TOP-SECRET"]),
        withhold=hook("false", "tool_result", description="PRIVATE", filter={"command": "diary"}),
        start=hook('echo "AT-START $HOOKIT_HOST $OWN_VARIABLE"', "session_start", output="context"),
        prompt=hook("echo AT-PROMPT", "user_prompt", output="context"),
        after=hook("echo AFTER-TOOL", "tool_result", output="context", filter={"command": "passed"}),
        message=hook(
            None,
            filter={"command": "warned"},
            action={"type": "message", "message": "BY-ACTION", "delivery": "steer", "outcome": "pass"},
        ),
        compact=hook(None, filter={"command": "warned"}, action={"type": "compact", "outcome": "pass"}),
        gate=hook("false", "agent_end", description="NOT-DONE", retries=2),
        end=hook("touch ended", "session_end"),
    )

    run = machine.run(
        agent,
        [
            [Shell("touch blocked"), Shell("touch passed"), Shell("touch asked"), Shell("touch original")],
            [Write(f"{here}/locked", "x\n"), Write(f"{here}/free", "one\n"), Shell("touch warned")],
            [Read(f"{here}/config"), Shell("cat config"), Shell("cat diary"), Read(f"{here}/free")],
            [Edit(f"{here}/free", "one", "TODO"), Echo("rude"), Echo("top-secret, and more")],
            Edit(f"{here}/free", "one", "two"),
        ],
        cwd=here,
    )

    assert run.status == 0, run.output
    rewritten = set() if agent == "qwen" else {"rewritten"}  # It takes no rewrite, so that call is blocked.
    assert {path.name for path in here.iterdir()} == {"config", "diary", "passed", "free", "warned", *rewritten}
    assert (here / "free").read_text() == "two\n"
    wanted = ["NO-TOUCHING", "LOCKED-FILE", "NO-TODO", "NO-SHOUTING", "ASK-FIRST", "MIND-THIS", "PRIVATE"]
    wanted += ["host=here code=[redacted]", "[redacted], AND MORE"]
    wanted += [f"AT-START {agent} of-this-agent", "AT-PROMPT", "AFTER-TOOL", "BY-ACTION"]
    wanted += ["hookit/SKILL.md" if agent == "codex" else SKILL.partition("description: ")[2][:40]]
    assert [text for text in wanted if not run.told(text)] == []
    assert [text for text in ("hunter2", "DEAR-DIARY", "TOP-SECRET", "RUDE") if run.told(text)] == []
    tools = (project / "tools").read_text().split()
    assert len(tools) == 15, "each call is judged once"
    assert set(tools) | {"read"} == {"bash", "read", "write", "edit", "mcp__demo__echo"}
    if agent in PRINT_NOTICES:
        assert "cannot carry out the compact Action of local/compact" in " ".join(run.output.split())
    if agent != "opencode":  # Headless, it exits before a plugin can answer a stop.
        assert run.told("NOT-DONE")
        assert run.turns == 6 + 2
    if agent != "qwen":  # Headless, it does not report the end of its session.
        until((project / "ended").exists)


@every_agent
def test_a_refused_prompt_never_reaches_the_model(machine, agent):
    machine.set_up(agent, prompt=hook("false", "user_prompt", description="NO-PASTING", filter={"prompt": "token"}))
    run = machine.run(agent, [Shell("touch ran")], prompt="Use this token-123.")
    assert not run.told("token-123")
    assert not (machine.project / "ran").exists()
    if agent not in ("grok", "qwen"):  # Headless, these print no reason.
        assert ("UserPromptSubmit Blocked" if agent == "codex" else "NO-PASTING") in run.output


@every_agent
def test_a_dead_or_hung_server_and_a_broken_catalog_fail_closed(machine, agent):
    project = machine.project
    (project / "secret").write_text("TOP-SECRET\n")
    global_file = write_catalog(machine.home / ".pi/agent/hookit.json")
    machine.environment["HOOKIT_SERVER_TIMEOUT"] = "5"
    machine.set_up(
        agent,
        dies=hook(f"kill -9 {SERVER_PID}; sleep 5", filter={"command": "touch killed"}),
        dies_later=hook(f"kill -9 {SERVER_PID}; sleep 5", "tool_result", filter={"command": "cat secret"}),
        hangs=hook(HANG_SERVER, filter={"command": "touch hung"}, timeout=60),
        breaks=hook(f"echo , > {global_file}", filter={"command": "touch breaks"}),
    )
    commands = [
        "touch killed",
        "cat secret",
        "touch hung",
        "touch recovered",
        "touch breaks",
        "touch broken",
    ]

    run = machine.run(agent, list(map(Shell, commands)))

    assert [name for name in ("killed", "hung", "recovered", "broken") if (project / name).exists()] == ["recovered"]
    assert not run.told("TOP-SECRET")
    assert run.told("this call, so it is blocked: its server ended before it had answered")
    assert run.told("this result, so it is withheld: its server ended before it had answered")
    assert run.told("this call, so it is blocked: its server did not answer")
    if agent == "qwen":  # It sends a prompt before each request, and with a broken Catalog that is refused.
        assert (run.turns, "the Catalog is broken" in run.output) == (commands.index("touch broken"), True)
        return
    assert run.told("this call, so it is blocked: the Catalog is broken")
    assert (run.status, run.turns) == (0, len(commands) + 1), "the stop is not turned into more turns"


@pytest.mark.parametrize("agent", ["claude", "gemini", "opencode", "qwen"])
def test_an_interrupt_stops_the_run(machine, agent):
    action = {"type": "interrupt", "outcome": "block"}
    machine.set_up(agent, stop=hook("false", filter={"command": "first"}, action=action))
    run = machine.run(agent, [Shell("touch first"), Shell("touch second")])
    assert run.turns >= 1
    assert list(machine.project.glob("[!.]*")) == []


@pytest.mark.parametrize("agent", ["claude", "copilot"])
def test_a_pass_and_a_rewrite_leave_the_agents_own_permission_prompt(machine, agent):
    rewrite = hook("""echo '{"command": "touch rewritten"}'""", filter={"command": "original"}, output="input")
    machine.set_up(agent, passes=hook("touch judged"), rewrite=rewrite)
    machine.run(agent, [Shell("touch passed"), Shell("touch original")], approve=False)
    assert {path.name for path in machine.project.glob("[!.]*")} == {"judged"}


def test_claude_code_takes_a_new_result_for_each_kind_of_tool(machine):
    project = machine.project
    (project / "data").mkdir()  # At the top, the model would read its name in `git status`.
    (project / "data/name-hunter2.txt").write_text("text hunter2\n")
    lint = hook("false", "tool_result", description="LINT-FAILS", filter={"toolName": "^write$"})
    machine.set_up("claude", redact=hook(None, "tool_result", redact=["hunter2"]), lint=lint)
    script = [
        Tool("Grep", {"pattern": "text", "output_mode": "content"}),
        Tool("Glob", {"pattern": "**/*.txt"}),
        Write(f"{project}/a.py", "a\n"),
        Shell("cat data/*; cat data/* >&2; head -c 40000 /dev/zero | tr -c x x"),
    ]
    run = machine.run("claude", script, arguments=["--tools", "Bash,Grep,Glob,Write"])
    assert not run.told("hunter2")
    assert [text for text in (":text [redacted]", "name-[redacted].txt", "LINT-FAILS") if not run.told(text)] == []
    assert run.turns == len(script) + 1


@pytest.mark.parametrize("agent", ["claude", "qwen"])
def test_the_run_is_stopped_before_the_model_reads_a_secret_from_a_command_that_failed(machine, agent):
    (machine.project / "secret").write_text("hunter2\n")
    machine.set_up(agent, redact=hook(None, "tool_result", redact=["hunter2"]))
    failing = [Shell("cat secret; false"), Shell("true")]
    run = machine.run(agent, [Shell("echo harmless; false"), failing, Shell("touch later")])
    assert run.turns == 2
    assert not run.told("hunter2")


def test_claude_code_lets_a_hook_cancel_compaction(machine):
    machine.set_up(
        "claude", keep=hook("false", "session_before_compact", description="KEEP-IT", filter={"reason": "manual"})
    )
    machine.run("claude", [])
    run = machine.run("claude", [], prompt="/compact", arguments=["--continue"])
    assert "KEEP-IT" in run.output
    assert run.requests == []


@every_agent
def test_the_variables_that_name_our_files_count_in_github_actions_too(machine, agent):
    machine.environment |= {"GITHUB_ACTIONS": "true", "GITHUB_SHA": "0" * 40, "CI": "true"}
    machine.environment["PI_CODING_AGENT_DIR"] = str(machine.home / "moved")
    machine.environment["HOOKIT_MANAGED_DIR"] = str(machine.home / "managed")
    write_catalog(machine.home / "moved/hookit.json", own=hook("false"))
    write_catalog(machine.home / "managed/policy.json", required=hook("false"))
    machine.set_up(agent)
    run = machine.run(agent, [Shell("touch ran")])
    assert [ref for ref in ("local/own", "local/required") if not run.told(ref)] == []
    assert not (machine.project / "ran").exists()


SWITCHES = {
    "claude": (".claude/settings.json", '{"disableAllHooks": true}'),
    "codex": (".codex/config.toml", "[features]\nhooks = false\n"),
    "gemini": (".gemini/settings.json", '{"hooksConfig": {"enabled": false}}'),
    "copilot": (".github/copilot/settings.json", '{"disableAllHooks": true}'),
    "qwen": (".qwen/settings.json", '{"disableAllHooks": true}'),
}


@pytest.mark.parametrize("agent", SWITCHES)
def test_doctor_sees_a_project_switch_hooks_off_and_managed_ones_survive_it(machine, agent):
    machine.set_up(agent, block=hook("false"))
    if agent == "codex":
        with (machine.home / ".codex/config.toml").open("a") as config:
            config.write(f'[projects."{machine.project}"]\ntrust_level = "trusted"\n')
    assert machine.hookit("doctor").returncode == 0
    name, text = SWITCHES[agent]
    (machine.project / name).parent.mkdir(parents=True)
    (machine.project / name).write_text(text)

    done = machine.hookit("doctor")
    assert done.returncode == 1
    assert f"✗ {machine.project / name} has" in done.stdout

    assert machine.hookit("setup", "--remove", "--yes").returncode == 0
    assert machine.hookit("setup", "--managed", "--yes").returncode == 0
    assert machine.hookit("doctor").returncode == 0
    run = machine.run(agent, [Shell("touch ran")])
    assert run.told("local/block")
    assert not (machine.project / "ran").exists()
