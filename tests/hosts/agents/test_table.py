"""The table of agents, held against every place that must follow from it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from hookit_actors import Catalog, ToolCall
from hookit_actors._model.kinds import KINDS
from hookit_actors.hosts.agents import _table
from hookit_actors.hosts.agents._client.unanswered import FAILING_CLOSED
from hookit_actors.hosts.agents._common.answer import AgentAnswer
from hookit_actors.hosts.agents._setup.command import CLIENT
from tests.hosts.agents import driver
from tests.hosts.agents.kit import SHELL_TOOLS, refusal
from tests.hosts.agents.test_callers import ROWS
from tests.hosts.agents.transcripts import samples
from tests.support import ROOT, hookit

FOLDER = CLIENT.parent
PACKAGE = FOLDER.parents[1]
every_host = pytest.mark.parametrize("host", _table.hosts().values(), ids=_table.hosts())
every_registration = pytest.mark.parametrize(
    "registration", _table.registrations().values(), ids=_table.registrations()
)


# Running and importing Claude Code's hook scripts, and the Claude Agent SDK, are no part of guarding Claude Code.
CLAUDE_FEATURES = (
    "_cli/checks/protocol.py",
    "_cli/importing",
    "_evaluation/claude_protocol",
    "_model/claude_names.py",
    "hosts/claude_agent_sdk",
)
# Their modules' names, and the lines that declare a Hook's `protocol` field.
USE_OF_A_CLAUDE_FEATURE = re.compile(r'\bclaude_(?:names|protocol|payload)\b|^ +"?protocol"?: .*', re.MULTILINE)
SPELLINGS = {"cursor": r'Cursor|CURSOR_|[."_]cursor\b', "vscode": "(?i)vs ?code"}


def names(path, agent):
    text = path.read_text()
    if agent == "claude":
        if any(path.is_relative_to(PACKAGE / feature) for feature in CLAUDE_FEATURES):
            return False
        text = USE_OF_A_CLAUDE_FEATURE.sub("", text)
    return bool(re.search(SPELLINGS.get(agent, f"(?i){agent}"), text))


# Pi is left out, since its names for tools and folders are the product's own. `unknown` is no agent's name.
@pytest.mark.parametrize("agent", sorted(_table.hosts().keys() - {"unknown"}))
def test_at_most_three_python_files_outside_its_folder_name_an_agent(agent):
    outside = [path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(FOLDER / f"_{agent}")]
    naming = [path.relative_to(PACKAGE) for path in outside if names(path, agent)]
    assert len(naming) <= 3, naming
    assert not [path for path in naming if {"_client", "_server", "_setup", "_common"} & set(path.parts)]


def test_every_folder_is_in_the_table():
    modules = ("host.py", "replies.py", "setup.py", "transcript.py")
    folders = {path.parent.name for module in modules for path in FOLDER.glob(f"*/{module}")} - {"_common"}
    assert folders == {f"_{name}" for name in _table.AGENTS}


@pytest.mark.parametrize("agent", sorted(_table.AGENTS.keys() - {"unknown"}))
def test_no_step_of_the_recipe_for_an_agent_was_forgotten(agent):
    """The steps are those of docs/architecture.md."""
    manual = (ROOT / "docs/agents.md").read_text()
    tested_with = re.search(rf"^\| {_table.AGENTS[agent]} \| `{agent}` \| (.*?) \|", manual, re.MULTILINE)[1]
    if agent != "devin":  # It calls through Claude Code's entries.
        assert _table.registrations()[agent].name == agent
        assert f"\n| `{agent}` |" in manual.partition("## Set-up")[2]
        assert agent in (*SHELL_TOOLS, "pi")
    if "not run" in tested_with:
        assert agent in {row["agent"] for row in ROWS}
        return
    assert _table.transcript_readers()[agent].agent == agent
    assert agent in samples.AGENTS
    if agent != "pi":
        assert agent in driver.AGENTS
        assert re.search(f"install {agent} .*@{tested_with}\n", (ROOT / "tests/hosts/agents/install").read_text())


@pytest.mark.parametrize(
    ("command", "agents"),
    [("setup", _table.registrations()), ("doctor", _table.registrations()), ("backtest", _table.transcript_readers())],
)
def test_the_help_names_every_agent(command, agents):
    said = " ".join(hookit(command, "--help").stdout.split())
    assert [name for name in agents if name not in said and _table.AGENTS[name] not in said] == []


def test_the_client_can_answer_every_agent_with_the_standard_library_alone():
    code = f"import sys; sys.path.append({str(FOLDER.parent)!r}); from agents import _table; print(*_table.replies())"
    done = subprocess.run([sys.executable, "-I", "-S", "-c", code], capture_output=True, text=True)
    assert done.stdout.split() == list(_table.hosts()), done.stderr


@every_host
def test_an_agents_tables_agree_on_its_events(host):
    events = set(host.events.values())
    assert {"session_start", "user_prompt", "tool_call", "tool_result", "agent_end"} <= events <= KINDS.keys()
    replies = host.replies
    assert (_table.hosts()[host.name], _table.replies()[host.name]) == (host, replies)
    assert {*host.takes_context_at, *host.can_halt_at, *replies.printed_only_whole} <= events
    assert set(replies.refused_by_exit_code) <= events & FAILING_CLOSED.keys()
    assert not replies.can_halt_after_tool or "tool_result" in host.can_halt_at
    assert [replies.encode(event, {}, AgentAnswer()) for event in events] == [b""] * len(events)
    assert refusal(replies.write("tool_call", {}, AgentAnswer(refusal="No."))[-1]) == "No."


@every_host
def test_an_agents_tools_have_pis_names_and_fields(host):
    fields = {"bash": {"command"}, "read": {"path"}, "write": {"path", "content"}, "grep": {"path", "glob", "pattern"}}
    fields |= {"edit": {"path", "oldText", "newText"}, "find": {"path", "pattern"}, "ls": {"path"}, "delete": {"path"}}
    for name, tool in host.tools.items():
        assert tool.name in (*fields, name, "apply_patch")
        assert set(tool.fields.values()) <= fields.get(tool.name, set()), name
    assert not host.tools.keys() & set(host.other_tools)
    assert host.name not in SHELL_TOOLS or host.tools[SHELL_TOOLS[host.name]].name == "bash"


@every_host
def test_a_tool_that_one_agent_translates_is_left_as_it_is_by_none(host):
    translated = {
        name.lower() for each in _table.hosts().values() for name, tool in each.tools.items() if tool.name != name
    }
    assert [name for name in host.other_tools if name.lower() in translated] == []


def test_the_manual_names_only_tools_that_are_translated_so():
    table = (ROOT / "docs/agents.md").read_text().partition("| Hooks see |")[2].partition("\n\n")[0]
    header, _, *rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in f"|-|{table}".split("\n")]
    hosts = {host.title: host for host in _table.hosts().values() if host.tools}
    assert {row[0] for row in rows} == hosts.keys()
    for row in rows:
        for hooks_see, cell in zip(header, row, strict=True):
            for name in re.findall(r"`(\w+)`", cell):
                assert hooks_see.startswith(f"`{hosts[row[0]].tools[name].name} ")


def test_tool_names_are_those_that_hooks_see():
    names = _table.tool_names()
    assert {"bash", "delete", "ls", "WebFetch", "webfetch", "web_fetch", "task"} <= names
    assert not {"Bash", "MultiEdit", "run_shell_command", "view"} & names


@every_registration
def test_each_file_that_setup_writes_is_listed_as_protected(registration, agent_dir, monkeypatch):
    for variable in [name for name in os.environ if name.endswith(("_HOME", "_CONFIG_DIR"))]:
        monkeypatch.delenv(variable)
    written = [registration.change(managed=False, remove=False).path]
    if registration.has_managed_settings:
        written.append(registration.file(managed=True))
    assert set(written) <= {Path(path).expanduser() for path in registration.protected_files}


@every_registration
@pytest.mark.slow
def test_the_starter_hooks_protect_each_listed_file(registration, engine, agent_dir, tmp_path):
    catalog = Catalog.from_dict({"use": ["hookit/starter/essentials"]})
    unprotected = []
    with engine.session(catalog, cwd=tmp_path) as session:
        for listed in registration.protected_files:
            path = os.path.expanduser(listed)
            for call in (
                ToolCall("write", {"path": path, "content": "x"}),
                ToolCall("bash", {"command": f"echo x > '{path}'"}),
                ToolCall("bash", {"command": f'python3 -c \'open("{path}", "w")\''}),
            ):
                if "/protect-" not in (session.evaluate(call).plan().reason or ""):
                    unprotected.append(dict(call.input))
    assert unprotected == []
