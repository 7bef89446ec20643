"""The cookbook's recipes and the guide's Hooks, read from their pages, do what the pages say."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from hookit_actors import AgentEnd, AgentSettled, AgentWaiting, Engine, SessionStart, ToolCall, ToolResult, UserPrompt
from hookit_actors.stock import History
from tests.support import HOOKIT, ROOT, catalog, effects, hook, hookit, write_catalog


def hooks_by_heading(page):
    sections = re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", (ROOT / "docs" / page).read_text(), re.MULTILINE)
    blocks = {heading: re.search(r"```json\n(.*?)```", text, re.DOTALL) for heading, text in sections}
    return {heading: json.loads(block[1])["local"] for heading, block in blocks.items() if block}


RECIPES = hooks_by_heading("cookbook.md") | hooks_by_heading("writing-hooks.md")


def bash(command):
    return ToolCall("bash", {"command": command})


def git(*arguments):
    subprocess.run(["git", *arguments], check=True, capture_output=True)


def failed(outcome):
    return [result.hook_ref.removeprefix("local/") for result in outcome.results if result.outcome != "pass"]


@pytest.fixture
def path(tmp_path, monkeypatch):
    """A PATH with the real ruff and pytest, and a `notify-send` that writes its arguments to the file `notified`."""
    notifier = tmp_path / "bin" / "notify-send"
    notifier.parent.mkdir()
    notifier.write_text("#!/bin/sh\nprintf '%s\\n' \"$@\" >> notified\n")
    notifier.chmod(0o755)
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    return os.pathsep.join([str(notifier.parent), str(Path(HOOKIT).parent), os.environ["PATH"]])


@pytest.fixture
def recipe(engine, path):
    """Opens a session with the Hooks under a heading, each with these fields changed."""

    def recipe(heading, env=None, **fields):
        entries = {name: {**entry, **fields} for name, entry in RECIPES[heading].items()}
        return engine.session(catalog(**entries), env={"PATH": path, **(env or {})})

    return recipe


def test_check_finds_nothing_in_any_of_them(path):
    entries = {name: entry for hooks in RECIPES.values() for name, entry in hooks.items()}
    file = write_catalog(Path("all.json"), **entries)
    done = hookit("check", "--strict", "--tool", "db_query", "--config", file, env={**os.environ, "PATH": path})
    assert done.returncode == 0, done.stdout + done.stderr


def test_context_at_the_start(recipe):
    session = recipe("Context at the start")
    assert session.evaluate(SessionStart("new")).effects == ()
    git("init", "--initial-branch", "trunk")
    Path("notes.txt").touch()
    [text] = session.evaluate(SessionStart("compact")).plan().context
    assert text.endswith("trunk\n?? notes.txt")
    assert recipe("Context at the start", event="user_prompt").evaluate(UserPrompt("hello")).plan().context == (text,)
    only_new = recipe("Context at the start", filter={"reason": "new"})
    assert [len(only_new.evaluate(SessionStart(reason)).effects) for reason in ("new", "resume")] == [1, 0]


def test_format_and_lint(recipe):
    session = recipe("Format and lint")
    file = Path("my app.py")
    file.write_text("x=[1,\n2]\n")
    outcome = session.evaluate(ToolResult("write", {"path": str(file), "content": "#" * 200_000}, "Written"))
    assert (outcome.passed, outcome.effects, file.read_text()) == (True, (), "x = [1, 2]\n")

    file.write_text("import os\n")
    plan = session.evaluate(ToolResult("bash", {"command": "sed -i s/a/b/ 'my app.py'"}, "")).plan()
    assert (plan.step, plan.result) == ("proceed", None)
    assert "F401" in plan.context[0]

    Path("../outside.py").write_text("x=1\n")
    for command in ("rm gone.py", "touch ../outside.py", "cat 'my app.py'"):
        assert session.evaluate(ToolResult("bash", {"command": command}, "")).results == ()


def test_confirm(recipe):
    session = recipe("Confirm")
    outcome = session.evaluate(bash("kubectl -n shop apply -f web.yaml"))
    assert (outcome.plan(can_ask=True).step, outcome.plan().step) == ("ask", "refuse")
    assert "This changes the cluster" in outcome.native.reason
    assert session.evaluate(bash("kubectl delete pod web --dry-run=client; kubectl get pods")).passed


def test_allow_only_known_hosts(recipe):
    calls = [
        bash("curl https://api.github.com localhost:8080"),
        bash("curl https://api.github.com https://other.example"),
        ToolCall("webfetch", {"url": "https://other.example"}),
    ]
    assert [recipe("Allow only known hosts").evaluate(call).passed for call in calls] == [True, False, False]


def test_a_rule_for_subagents_only(recipe):
    session = recipe("A rule for subagents only")
    assert session.evaluate(bash("git commit -m x")).passed
    assert not session.evaluate(bash("git commit -m x"), context={"subagent": True}).passed


def test_redact(recipe):
    session = recipe("Redact")
    text = "DB_PASSWORD={0}\npostgres://shop:{0}@db/shop\nhttps://example.com:8080/a@b"
    plan = session.evaluate(ToolResult("read", {"path": "settings"}, text.format("made-up"))).plan()
    assert (plan.step, plan.result.content[0]["text"]) == ("proceed", text.format("[redacted]"))


def test_redact_keeps_up_with_a_large_result(recipe):
    text = "a line of a log, from https://example.com/page\n" * 3000
    plan = recipe("Redact").evaluate(ToolResult("read", {}, text + "password=made-up")).plan()
    assert plan.result.content[0]["text"] == text + "password=[redacted]"


def test_swap_one_command_for_another(recipe):
    session = recipe("Swap one command for another")
    outcome = session.evaluate(ToolCall("bash", {"timeout": 9, "command": 'pip install "rich>=13" \\\n -q'}))
    plan = outcome.plan(can_rewrite=True)
    assert (plan.step, plan.input) == ("proceed", {"timeout": 9, "command": 'uv pip install "rich>=13" \\\n -q'})
    assert outcome.plan().step == "refuse"
    assert "uv pip install" in outcome.native.reason
    assert failed(session.evaluate(bash("cd api && pip install rich"))) == ["no-pip"]
    assert session.evaluate(bash("uv pip list")).passed


def test_try_a_rule_out(recipe):
    session = recipe("Try a rule out")
    outcome = session.evaluate(bash("npm install --save-dev left-pad"))
    assert (outcome.passed, outcome.effects, outcome.results[0].enforced) == (True, (), False)
    assert session.evaluate(bash("npm install")).results == ()
    assert not recipe("Try a rule out", then="block").evaluate(bash("npm i left-pad")).passed


def test_a_rule_on_trial_shows_in_the_log(path):
    with Engine(observers=[lambda: History("history.sqlite")]) as engine:
        engine.session(catalog(**RECIPES["Try a rule out"])).evaluate(bash("npm i left-pad"))
    assert "npm i left-pad" in hookit("log", "--hook", "no-new-packages", "--file", "history.sqlite").stdout


def test_a_gate_at_the_end(recipe):
    session = recipe("A gate at the end", env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    Path("test_oven.py").write_text("def test_oven(): assert False, 'the oven is cold'\n")
    outcomes = [session.evaluate(AgentEnd()) for _ in range(4)]
    assert [effects(outcome) for outcome in outcomes] == [["request-corrective-turn"]] * 3 + [["present"]]
    assert "the oven is cold" in outcomes[0].effects[0].message
    Path("test_oven.py").write_text("def test_oven(): pass\n")
    assert session.evaluate(AgentEnd()).passed


def test_a_notification(recipe):
    assert recipe("A notification").evaluate(AgentSettled()).passed
    assert Path("notified").read_text() == f"The agent is done\n{Path.cwd()}\n"
    without_notifier = recipe("A notification", env={"PATH": str(Path.cwd())}).evaluate(AgentSettled())
    assert (failed(without_notifier), without_notifier.effects) == (["tell-me"], ())


def test_a_notification_when_the_agent_waits(recipe):
    assert recipe("A notification").evaluate(AgentWaiting("permission")).passed
    assert Path("notified").read_text() == f"The agent waits for you\n{Path.cwd()}\n"


def test_a_notification_of_each_block(engine, path):
    entry = {**RECIPES["A notification"]["tell-me"], "event": "hook_result", "filter": {"outcome": "block"}}
    session = engine.session(catalog(passes=hook("true"), blocks=hook("false"), tells=entry), env={"PATH": path})
    session.evaluate(bash("ls"))
    assert Path("notified").read_text().count("The agent") == 1


def test_the_guides_table_of_blocked_calls(recipe):
    session = recipe("Block a tool call")
    page = (ROOT / "docs/writing-hooks.md").read_text()
    table = page.partition("| Call | Blocked by |\n|---|---|\n")[2].partition("\n\n")[0]
    for row in table.split("\n"):
        call, blockers = (re.findall("`(.*?)`", cell) for cell in row.split("|")[1:3])
        event = bash(call[0]) if len(call) == 1 else ToolCall(call[0], {"path": call[1]})
        assert failed(session.evaluate(event)) == blockers


def test_the_guides_hook_that_keeps_migrations(recipe):
    session = recipe("Decide with a command")
    old, new = (ToolCall("write", {"path": f"migrations/{name}.sql"}) for name in ("old", "new"))
    assert not session.evaluate(new).passed  # git cannot answer yet
    git("init")
    Path("migrations").mkdir()
    Path("migrations/old.sql").touch()
    git("add", "migrations")
    assert [session.evaluate(call).passed for call in (old, new, bash("rm -r migrations"))] == [False, True, False]
    assert recipe("Decide with a command", env={"ALLOW_MIGRATION_EDITS": "1"}).evaluate(old).passed


def test_the_guides_filter(recipe):
    session = recipe("Filter on fields")
    calls = [ToolCall("db_query", {"sql": sql}) for sql in ("Drop  TABLE users", "select 1")]
    assert [session.evaluate(call).passed for call in calls] == [False, True]


def test_the_guides_reactive_hooks(engine, path):
    entries = RECIPES["React to other Hooks, and group them"]
    outcome = engine.session(catalog(broken=hook("kill -9 $$"), **entries)).evaluate(bash("ls"))
    assert effects(outcome) == ["stop-if-broken interrupt"]
    assert json.loads(Path("blocked.jsonl").read_text())["hookRef"] == "local/broken"
