"""In every real agent, a script deletes untracked and ignored files, and `hookit undo` brings them back."""

import json

import pytest

from tests.hosts.agents.driver import AGENTS, Shell, Write

FILES = {".gitignore": ".env\n", ".env": "A=1\n", "renders/a.png": "only copy\n", "cleanup.sh": "rm -r .env renders\n"}


def write_files(project):
    (project / "renders").mkdir()
    for name, text in FILES.items():
        (project / name).write_text(text)


@pytest.mark.timeout(300)
@pytest.mark.parametrize("agent", AGENTS)
def test_what_a_script_deleted_comes_back(machine, agent):
    project = machine.project
    write_files(project)
    machine.add(agent)
    for arguments in (["init"], ["setup", "--yes"]):
        assert machine.hookit(*arguments).returncode == 0
    script = [Shell("sh cleanup.sh"), Write(f"{project}/new", "x\n"), Shell("touch undone; false && hookit undo --yes")]
    run = machine.run(agent, script)
    machine.hookit("server", "stop")
    assert [name for name in (".env", "renders", "new", "undone") if (project / name).exists()] == ["new"], run.output

    listed = json.loads(machine.hookit("checkpoints", "--json").stdout)["checkpoints"]
    assert [(each["agent"], each["missing"]) for each in listed] == [(agent, 0), (agent, 0), (agent, 2)]
    assert machine.hookit("undo", "--yes").returncode == 0
    assert {name: (project / name).read_text() for name in FILES} == FILES


def test_the_user_is_told_with_the_scripts_result(lone_caller):
    write_files(lone_caller.project)
    lone_caller.hookit("init")
    script = {"arguments": {"command": "sh cleanup.sh"}, "tool_use_id": "c1"}
    assert lone_caller.call(**script) is None
    (lone_caller.project / ".env").unlink()
    reply = lone_caller.result(**script, tool_response={"stdout": "", "stderr": ""})
    assert "A call has deleted .env, which git does not have. `hookit undo " in reply["systemMessage"]


def test_doctor_reports_a_missing_git(lone_caller):
    lone_caller.hookit("init")
    assert "git is not installed" not in lone_caller.hookit("doctor", "claude").stdout
    lone_caller.environment["PATH"] = str(lone_caller.project)
    assert "git is not installed" in lone_caller.hookit("doctor", "claude").stdout
