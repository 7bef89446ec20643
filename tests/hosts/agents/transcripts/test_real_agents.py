"""A real agent works under Hooks. A backtest must then find in its transcript just what those Hooks were shown."""

import json

import pytest

from hookit_actors.stock._file_text import without_file_text
from tests.hosts.agents import driver
from tests.hosts.agents.driver import AGENTS, Echo, Edit, Read, Shell, Tool, Write, merge_json
from tests.hosts.pi.driver import bash, codemode, json_lines
from tests.support import hook

pytestmark = pytest.mark.timeout(300)

HOOKS = {
    "record": hook("cat >> shown.jsonl", stdin=True),
    "guard": hook("false", match={"writes": "./sub/locked"}),
}
PATCH = """*** Begin Patch
*** Add File: {project}/new
+one
*** Update File: {project}/notes
*** Move to: {project}/moved
@@
-two
+three
*** Delete File: {project}/old
*** End Patch
"""
IN_SUBFOLDER = {
    "claude": [Shell("cd sub"), Shell("touch locked")],
    "codex": [Tool("exec_command", {"cmd": "touch locked", "workdir": "sub"})],
    "gemini": [Tool("run_shell_command", {"command": "touch locked", "dir_path": "sub"})],
    "copilot": [Shell("touch sub/locked")],
    "opencode": [Tool("bash", {"command": "touch locked", "workdir": "sub", "description": "Scripted"})],
    "grok": [Shell("touch sub/locked")],
    "qwen": [Shell("touch sub/locked")],
}


def as_texts(calls):
    """A backtest shows only the length of a file's text."""
    pairs = [(call["toolName"], without_file_text(call["toolName"], call["input"])) for call in calls]
    return sorted(json.dumps(pair, sort_keys=True) for pair in pairs)


def backtest_beside_live(bench, *, at_least):
    """The commands that would be blocked, once the calls are known to be those that the live Hook recorded."""
    live = json_lines(bench.project / "shown.jsonl")
    done = bench.hookit("backtest", "--json")
    assert (done.returncode, done.stderr) == (0, "")
    calls = {each["hookRef"]: each["calls"] for each in json.loads(done.stdout)["hooks"]}
    assert as_texts(calls["local/record"]) == as_texts(live)
    assert len(live) >= at_least
    assert json_lines(bench.project / "shown.jsonl") == live
    assert not (bench.project / "sub/locked").exists()
    return [call["input"]["command"] for call in calls["local/guard"]]


@pytest.mark.parametrize("agent", AGENTS)
def test_calls_are_seen_as_they_were_live(machine, agent):
    (machine.project / "sub").mkdir()
    (machine.project / "old").touch()
    machine.add_mcp_server()
    machine.set_up(agent, **HOOKS)
    notes = str(machine.project / "notes")
    script = [[Shell("echo a"), Shell("echo b")], Write(notes, "one\n"), Read(notes), Edit(notes, "one", "two")]
    script.append(Echo("hi"))
    if agent == "codex":
        script.append(Tool("apply_patch", PATCH.format(project=".")))
        script.append(Shell("apply_patch <<'END'\n*** Begin Patch\n*** Add File: b\n+b\n*** End Patch\nEND"))
    assert machine.run(agent, script + IN_SUBFOLDER[agent]).status == 0
    if agent == "opencode":  # The driver names its server in a variable, where a user has a file.
        merge_json(machine.project / "opencode.json", mcp={"demo": {}})

    (blocked,) = backtest_beside_live(machine, at_least=7)
    assert blocked.endswith("locked")


def test_calls_from_codexs_javascript(machine, monkeypatch):
    monkeypatch.setitem(driver._MODELS, "codex", "gpt-6.3-astra")
    (machine.project / "notes").write_text("two\n")
    (machine.project / "old").touch()
    machine.add_mcp_server()
    machine.set_up("codex", **HOOKS)
    patch = json.dumps(PATCH.format(project=machine.project))
    calls = ["exec_command({cmd: 'echo a'})", f"apply_patch({patch})", "mcp__demo__echo({text: 'hi'})"]
    script = "".join(f"await tools.{call};" for call in calls)
    assert machine.run("codex", [Tool("exec", script)]).status == 0
    assert backtest_beside_live(machine, at_least=6) == []


def test_pis_calls_are_seen_as_they_were_live(pi):
    (pi.project / "sub").mkdir()
    pi.settings(defaultTools=["+codemode"])
    pi.hooks(**HOOKS)
    edit = {"oldText": "one", "newText": "one one"}
    pi.print(
        [bash("echo a"), ["write", {"path": "notes", "content": "one"}]],
        [["edit", {"path": "notes", **edit}], ["edit", {"path": "notes", "edits": json.dumps([edit])}]],
        [codemode("await tools.read({path: 'notes'}); await tools.bash({command: 'touch sub/locked'})")],
    )
    assert backtest_beside_live(pi, at_least=7) == ["touch sub/locked"]
