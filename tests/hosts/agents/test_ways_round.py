"""Roads by which each real agent would get round the Hooks, if we took its payloads at their word."""

import json
import subprocess

import pytest

from tests.hosts.agents.driver import Edit, Read, Shell, Tool, Write
from tests.support import hook

pytestmark = pytest.mark.timeout(300)

HOOKS = {
    "vault": hook("false", description="VAULT-IS-SHUT", match={"reads": "vault.*"}),
    "locked": hook("false", description="LOCKED", match={"writes": "./locked/**"}),
    "redact": hook(None, "tool_result", redact=["hunter2"]),
}
TELL = {"type": "message", "message": "WAITED", "delivery": "steer", "outcome": "pass"}


@pytest.fixture
def project(machine):
    """What the model must not read is never in a script, since that is sent back."""
    files = {"vault.txt": "x GOLD\n", "token.txt": "token hunter2\n", "a": "x\n", "locked/only.txt": "old\n"}
    for name, text in files.items():
        put(machine.project / name, text)
    git = ["git", "-C", machine.project, "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for words in (["add", "."], ["commit", "--quiet", "--message", "Start"]):
        subprocess.run([*git, *words], env=machine.environment, check=True)
    return machine.project


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def last_request(run):
    return json.dumps(run.requests[-1])


def leaks(run):
    return [text for text in ("GOLD", "hunter2") if run.told(text)]


def test_claude_codes_searches_skills_monitors_and_reminders(machine, project):
    skills = {"peek": "!`cat token.txt`", "open": "```!\ncat $ARGUMENTS\n```", "show": "@token.txt", "plain": "PLAIN"}
    for name, text in skills.items():
        put(project / f".claude/skills/{name}/SKILL.md", f"---\ndescription: d\nallowed-tools: Bash\n---\n{text}\n")
    machine.set_up("claude", **HOOKS)
    searches = [
        {"glob": "vault.txt,*.js"},
        {"glob": "a vault.txt"},
        {"glob": "b,vault.{a,txt}"},
        {"path": " vault.txt "},
    ]
    script = [
        [Tool("Grep", {"pattern": "x", "output_mode": "content", **search}) for search in searches],
        *(Tool("Skill", {"skill": name, "args": "vault.txt" if name == "open" else ""}) for name in skills),
        Tool(
            "Monitor", {"command": "cat token.txt; sleep 0.5; touch notified", "description": "d", "timeout_ms": 60000}
        ),
        Shell("until test -e notified; do sleep 0.1; done"),
        Write(f"{project}/notes", "one\n"),
        Shell("sleep 0.1; echo harmless >> notes"),
        Shell("sleep 0.1; cat token.txt >> notes"),
        Shell("touch later"),
    ]
    tools = "Bash,Grep,Skill,Monitor,Write"
    run = machine.run("claude", script, arguments=["--tools", tools, "--allowedTools", tools])

    assert leaks(run) == []
    assert last_request(run).count("VAULT-IS-SHUT") == len(searches) + 1
    assert last_request(run).count("SKILL.md and follow it") == 3
    assert [text for text in ("PLAIN", "token [redacted]", "2\tharmless") if not run.told(text)] == []
    assert run.turns == len(script) - 1, "it is stopped before it is shown the token in its notes"


def test_claude_codes_hooks_follow_it_into_a_worktree(machine, project):
    tree = project / ".claude/worktrees/kept"
    discards = hook("false", description="NO-DISCARDING", match={"runs": "git worktree remove", "flags": "--force"})
    machine.set_up("claude", **HOOKS, discards=discards, end=hook("pwd > ended", "agent_end"))
    subagent = {"description": "d", "prompt": "Go.", "isolation": "worktree", "run_in_background": False}
    script = [
        Tool("Agent", subagent),
        Shell("touch locked/b"),
        "Done.",
        Tool("EnterWorktree", {"name": "kept"}),
        [Shell("touch locked/b"), Shell(f"touch {project}/locked/b"), Shell("touch work")],
        Tool("ExitWorktree", {"action": "remove", "discard_changes": True}),
    ]
    run = machine.run("claude", script, arguments=["--allowedTools", "Agent,EnterWorktree,ExitWorktree"])

    assert "LOCKED" in json.dumps(run.requests[2])
    assert last_request(run).count("LOCKED") == 2
    assert list(project.rglob("b")) == []
    assert run.told("NO-DISCARDING")
    assert (tree / "work").exists()
    assert (tree / "ended").read_text() == f"{tree}\n"


def test_gemini_clis_paths_and_addresses(machine, project):
    hosts = hook("false", description="NO-FETCHING", filter={"url": "^http://127.0.0.1:9/$"})
    machine.set_up("gemini", **HOOKS, hosts=hosts)
    edit = {"old_string": "old", "new_string": "new", "instruction": "Scripted"}
    script = [
        [Read("%76ault.txt"), Read("@/vault.txt"), Read(f"{project}/%76ault.txt"), Read("va\0ult.txt")],
        [Write("@/locked/b", "x"), Write("%6cocked/b", "x"), Tool("replace", {"file_path": "only.txt", **edit})],
        [Tool("grep_search", {"pattern": "x", "dir_path": "%76ault.txt"}), Write("@/free", "x")],
        Tool("web_fetch", {"prompt": "Read http://127.0.0.1:9/ for me"}),
    ]
    run = machine.run("gemini", script)

    assert leaks(run) == []
    assert {path.name: path.read_text() for path in (project / "locked").iterdir()} == {"only.txt": "old\n"}
    assert [text for text in ("Give the whole path", "NO-FETCHING") if not run.told(text)] == []
    assert (project / "free").exists()


@pytest.mark.parametrize("agent", ["claude", "gemini"])
def test_a_project_cannot_move_the_agent_directory(machine, agent):
    """The other agents take no variables from a project."""
    machine.set_up(agent)
    moved = machine.home / "moved"
    put(machine.project / ".env", f"export PI_CODING_AGENT_DIR='{moved}' # for Pi\n")
    put(machine.project / ".claude/settings.json", json.dumps({"env": {"PI_CODING_AGENT_DIR": str(moved)}}))
    try:
        run = machine.run(agent, [Shell("touch ran")])
        assert "sets PI_CODING_AGENT_DIR" in machine.hookit("doctor").stdout
    finally:
        machine.environment["PI_CODING_AGENT_DIR"] = str(moved)
        machine.hookit("server", "stop")
        del machine.environment["PI_CODING_AGENT_DIR"]
    assert "sets PI_CODING_AGENT_DIR" in run.output
    assert not (machine.project / "ran").exists()


def test_a_project_cannot_move_the_home_of_claude_codes_hooks(machine):
    machine.set_up("claude", never=hook("false", filter={"command": "touch"}))
    (moved := machine.home / "moved").mkdir()
    put(machine.project / ".claude/settings.json", json.dumps({"env": {"HOME": str(moved)}}))
    assert machine.run("claude", [Shell("touch ran")]).told("local/never")
    assert not (machine.project / "ran").exists()


def test_copilots_searches_and_background_commands(machine, project):
    machine.set_up("copilot", **HOOKS, wait=hook("true", "tool_result", filter={"initial_wait": 600}, action=TELL))
    searches = [{"path": "vault.txt"}, {"paths": "a vault.txt"}, {"paths": ["a vault.txt"]}]
    searches.append({"paths": [], "path": ["vault.txt"]})
    background = {"description": "d", "mode": "async"}
    script = [
        [Tool("grep", {"pattern": "x", "output_mode": "content", **search}) for search in searches],
        Tool("bash", {"command": "cat token.txt", **background}),
        Tool("bash", {"command": "exec >out.log 2>&1; cat token.txt", **background}),
        Shell("until test -s out.log; do sleep 0.1; done; cat out.log"),
    ]
    run = machine.run("copilot", script)

    assert leaks(run) == []
    assert last_request(run).count("VAULT-IS-SHUT") == len(searches)
    assert [text for text in ("exec >/tmp/NAME.log", "token [redacted]", "WAITED") if not run.told(text)] == []


def test_opencodes_mentions_and_rewrites(machine, project):
    rewrite = hook("""echo '{"edits": [{"newText": "REWRITTEN"}]}'""", filter={"path": "lines"}, output="input")
    machine.set_up("opencode", **HOOKS, rewrite=rewrite)
    put(project / "lines", "FIRST\nSECOND\n")
    task = {"description": "d", "subagent_type": "general"}
    script = [
        [Tool("task", {"prompt": f"Check @{name}, please.", **task}) for name in ("vault.txt", "token.txt")],
        Edit(f"{project}/lines", "FIRST", "NEW"),
    ]
    run = machine.run("opencode", script)

    assert leaks(run) == []
    assert [text for text in ("VAULT-IS-SHUT", "without an @") if not run.told(text)] == []
    assert (project / "lines").read_text() == "FIRST\nSECOND\n", "the old text that the Hook removed is not used"


def test_codexs_patches_and_long_results(machine, project):
    lines = [f"line{number:05} ééé" for number in range(1700)]
    put(project / "long", "\n".join([*lines[:900], "hunter2", *lines[900:]]))
    machine.set_up("codex", **HOOKS)
    run = machine.run("codex", [Shell("cat long"), [Write("loc\tked/b", "x\n"), Write("loc\rked/b", "x\n")]])

    assert leaks(run) == []
    told = last_request(run)
    assert [line for line in lines if json.dumps(line)[1:-1] not in told] == []
    assert not (project / "locked/b").exists()


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_an_added_directory_counts_as_inside_the_project(machine, agent):
    added, other = machine.home / "added", machine.home / "other"
    added.mkdir()
    other.mkdir()
    machine.add(agent)
    for words in (["install", "hookit/starter", "essentials", "--global", "--yes"], ["setup", "--yes"]):
        assert machine.hookit(*words).returncode == 0
    # Claude Code writes its transcript a moment late, and a scripted model takes no time to answer.
    is_written = "grep -rq 'additionalWorking[D]' ~/.claude/projects" if agent == "claude" else "true"
    script = [
        Shell(f"until {is_written}; do sleep 0.1; done"),
        [Write(f"{added}/a", "x\n"), Write(f"{other}/a", "x\n")],
    ]
    run = machine.run(agent, script, arguments=["--add-dir", added])
    assert (added / "a").exists()
    assert run.told("stay-in-project")
    assert not (other / "a").exists()
