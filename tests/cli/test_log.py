import contextlib
import json
import re
import shutil
import signal
import subprocess
import sys
import time
from datetime import datetime

import click
import pytest
from click.testing import CliRunner

from hookit_actors import Context, Engine, ToolCall, ToolResult
from hookit_actors._cli.log import log
from hookit_actors.stock import History
from tests.cli.kit import ABILITIES, said
from tests.stock.history.kit import bash, blocked, commands, on_disk
from tests.support import HOOKIT, ROOT, catalog, hook, until

HOOKS = catalog(
    **ABILITIES,
    push=hook("false", filter={"command": "push"}),
    trial=hook("exit 3", filter={"command": "^make"}, onFail="log"),
    fine=hook(),
)


@pytest.fixture
def path(agent_dir):
    return agent_dir / "hookit-history.sqlite"


@pytest.fixture
def history(path):
    with contextlib.closing(History(path)) as history:
        yield history


@pytest.fixture
def week(path, project):
    """Two agents' work in two projects."""
    (project / ".git").mkdir()
    (project.parent / "blog").mkdir()
    with Engine(observers=[lambda: History(path)]) as engine:
        shop = engine.session(HOOKS, cwd=project)
        for command in ("ls", "git push", "kubectl delete pod", "cat a", "npm i"):
            shop.evaluate(bash(command), context=Context(host="claude"))
        shop.record_answer(bash("kubectl delete pod"), approved=True)
        shop.evaluate(bash("make"), context=Context(host="pi"))
        shop.evaluate(ToolResult("read", {"path": "db.ini"}, "password=x"), context=Context(host="pi"))
        engine.session(HOOKS, cwd=project.parent / "blog").evaluate(bash("hg push"), context=Context(host="pi"))


def run(*arguments, status=0, **options):
    result = CliRunner().invoke(log, list(map(str, arguments)), catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result.output


def shown(*arguments):
    entries = map(json.loads, run("--json", *arguments).splitlines())
    return [next(iter(entry["input"].values())) for entry in entries]


def timeless(text):
    return re.sub(r"\d\d:\d\d:\d\d", "00:00:00", re.sub(r"<?[\d.]+ m?s\b", "1 ms", text))


def test_it_shows_this_projects_failures(week):
    heading, *lines = timeless(run()).splitlines()
    assert re.fullmatch(r"\w+day \d+ \w+ \d{4}", heading)
    assert lines == [
        "00:00:00  block   claude    shop  bash: git push",
        "          ✗ local/push blocked it  1 ms",
        "00:00:00  ask     claude    shop  bash: kubectl delete pod",
        "          ? local/ask asked for approval  1 ms",
        "          → approved by a person  after 1 ms",
        "00:00:00  warn    claude    shop  bash: cat a",
        "          ! local/warn warned  1 ms",
        "00:00:00  change  claude    shop  bash: npm i",
        "          ~ local/swap changed it  1 ms",
        "          → pnpm i",
        "00:00:00  log     pi        shop  bash: make",
        "          · local/trial failed, and was only logged  code 3, 1 ms",
        "00:00:00  change  pi        shop  result of read: db.ini",
        "          ~ local/hide changed it  1 ms",
    ]


def test_each_option_narrows_or_widens_it(week, project, monkeypatch):
    failures = ["git push", "kubectl delete pod", "cat a", "npm i", "make", "db.ini"]
    assert shown() == failures
    assert shown("--all") == ["ls", *failures]
    assert "✓ local/fine passed" in run("--all")
    assert shown("--agent", "Pi") == ["make", "db.ini"]
    assert shown("--hook", "push", "--hook", "local/trial") == ["git push", "make"]
    assert shown("--hook", "fine") == []
    assert len(shown("--hook", "fine", "--all")) == 6
    assert shown("--hook", "push", "--project", "all") == ["git push", "hg push"]
    assert shown("--project", "../blog") == shown("--project", "blog") == ["hg push"]
    (project.parent / "blog").rmdir()
    assert shown("--project", "../blog") == ["hg push"]
    (project / "src").mkdir()
    monkeypatch.chdir(project / "src")
    assert shown() == failures


def test_a_project_whose_path_was_redacted_is_still_found(path, project):
    with Engine(observers=[lambda: History(path)]) as engine:
        engine.session(catalog(a=hook("false"), b=hook(None, "tool_result", redact=["shop"]))).evaluate(bash("ls"))
    assert "[redacted]  bash: ls" in run()


def test_since(history):
    now = time.time()
    for hours in (100, 2, 0.5):
        history.observe(blocked(f"{hours} h", started_at=now - hours * 3600))
    for span in ("1h", "45m", "3600s", "1 hour ago", "1.5H", datetime.fromtimestamp(now - 3600).isoformat()):
        assert shown("--since", span) == ["0.5 h"]
    assert shown("--since", "2d") == ["2 h", "0.5 h"]
    assert shown("--since", "1w") == shown("--since", "2001-01-01") == ["100 h", "2 h", "0.5 h"]
    assert "Without --since it shows 3" in run("--since", "1m")


def test_more_entries_than_a_page_with_the_same_time(history):
    now = time.time()
    for number in range(450):
        history.observe(blocked(str(number), started_at=now))
    assert shown() == list(map(str, range(450)))


def test_the_summary(week):
    table = [re.split(r"  +", line)[:8] for line in run("--summary", "--project", "all").splitlines()]
    assert table[0] == ["Hook", "Applied", "Stopped", "Asked", "Approved", "Changed", "Warned", "Logged"]
    assert table[1] == ["local/push", "2", "2", "-", "-", "-", "-", "-"]
    assert ["local/ask", "1", "-", "1", "1", "-", "-", "-"] in table
    assert ["local/trial", "1", "-", "-", "-", "-", "-", "1"] in table
    assert table[-1] == ["local/fine", "7", "-", "-", "-", "-", "-", "-"]


def test_the_summarys_costs_are_those_of_the_entries(week):
    entries = map(json.loads, run("--json", "--all", "--agent", "claude").splitlines())
    costs = [each["durationMs"] for entry in entries for each in entry["hooks"] if each["hookRef"] == "local/fine"]
    (fine,) = json.loads(run("--summary", "--json", "--hook", "fine", "--agent", "claude"))["hooks"]
    assert (fine["applied"], fine["longestMs"]) == (5, max(costs))
    assert (fine["totalMs"], fine["meanMs"]) == pytest.approx((sum(costs), sum(costs) / 5), abs=0.001)


def test_an_empty_answer_says_where_else_to_look(week):
    assert "--all shows 6 Events that passed." in run("--hook", "fine")
    assert "--project all shows 1 from other projects." in run("--hook", "push", "--agent", "pi")
    assert 'no Hook "psuh"; did you mean "push"?' in run("--hook", "psuh")
    assert 'no agent "cluade"; did you mean "claude"?' in run("--agent", "cluade")
    assert 'did you mean "blog"?' in run("--project", "blgo", status=2)


def test_with_no_history_it_says_so_and_makes_no_file(agent_dir):
    assert "The history is empty" in run()
    assert "The history is empty" in run("--summary")
    assert run("--json") == ""
    assert not agent_dir.exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--since", "lately"], "30m, 1h"),
        (["--since", "3 months"], "30m, 1h"),
        (["--summary", "--follow"], "Choose one"),
        (["--on", "--off"], "Choose one"),
        (["--clear", "--yes", "--since", "1d"], "takes no --since"),
        (["--file", "missing"], "does not exist"),
    ],
)
def test_bad_arguments(path, history, arguments, words):
    history.observe(blocked("ls"))
    assert words in run(*arguments, status=2)
    assert commands(path) == ["ls"]


def test_other_peoples_text_stays_text(path, project):
    nasty = "a\x1b]0;title\x07\n\r\u202e\x9b"
    (project / nasty).mkdir()
    call = ToolCall(nasty, {"command": nasty})
    swap = hook("""printf %s '{"other": "\\u001b[2J"}'""", output="input")
    with Engine(observers=[lambda: History(path)]) as engine:
        session = engine.session(catalog(swap=swap, ask=hook("false", onFail="ask")), cwd=project / nasty)
        session.evaluate(call, context=Context(host=nasty))
        session.record_answer(call, approved=False, by=nasty)
    lines = run("--project", "all", color=True).split("\n")
    assert len(lines) == 7
    assert all(re.sub(r"\x1b\[\d+m", "", line).isprintable() for line in lines)
    assert click.unstyle("".join(lines)).count("a\\x1b]0;title\\x07\\n\\r\\u202e\\x9b") == 5
    assert run("--project", "all", "--json").strip().isprintable()


def test_switching_off_and_on_reaches_a_running_writer(path, history):
    history.observe(blocked("before"))
    run("--off")
    history.observe(blocked("private"))
    assert "switched off" in run()
    run("--on")
    history.observe(blocked("after"))
    assert shown() == ["before", "after"]


def test_clearing_asks_first_and_leaves_nothing(path, history):
    history.observe(blocked("forgotten"))
    run("--clear", input="n\n", status=1)
    assert shown() == ["forgotten"]
    run("--clear", input="y\n")
    assert on_disk(path) == b""
    history.observe(blocked("after"))
    assert shown() == ["after"]


def test_a_damaged_history_is_an_error_until_it_is_cleared(path):
    path.parent.mkdir(parents=True)
    path.write_text("?" * 5000)
    assert f"{path}: cannot be read: it is damaged" in said("log", status=2)
    run("--clear", "--yes")
    assert "The history is empty" in run()


def test_clearing_spares_a_named_file_that_is_no_history(project):
    (project / "notes").write_text("my notes\n" * 100)
    assert "is no history" in said("log", "--clear", "--yes", "--file", "notes", status=2)
    assert (project / "notes").read_text() == "my notes\n" * 100


def test_follow_shows_entries_and_answers_as_they_come_and_outlives_a_clearing(path, project, tmp_path):
    output = tmp_path / "output"

    def seen():
        entries = map(json.loads, output.read_text().split("\n")[:-1])
        return [(entry["input"]["command"], entry["answer"] and entry["answer"]["approved"]) for entry in entries]

    with contextlib.ExitStack() as stack:
        session = stack.enter_context(Engine(observers=[lambda: History(path)])).session(HOOKS, cwd=project)
        command = [HOOKIT, "log", "--follow", "--json"]
        follower = stack.enter_context(subprocess.Popen(command, stdout=stack.enter_context(output.open("w"))))
        stack.callback(follower.kill)
        for each in ("ls", "git push", "kubectl"):
            session.evaluate(bash(each))
        until(lambda: len(seen()) == 2)
        session.record_answer(bash("kubectl"), approved=False)
        until(lambda: len(seen()) == 3)
        run("--clear", "--yes")
        session.evaluate(bash("hg push"))
        until(lambda: len(seen()) == 4)
        follower.send_signal(signal.SIGINT)
        assert follower.wait() == 130
    assert seen() == [("git push", None), ("kubectl", None), ("kubectl", False), ("hg push", None)]


def test_the_first_formats_sample_is_read_whole_and_can_be_added_to(path):
    path.parent.mkdir(parents=True)
    shutil.copy(ROOT / "tests/formats/history-1.sqlite", path)
    expected = (ROOT / "tests/formats/history-1.jsonl").read_text().splitlines()
    found = run("--project", "all", "--all", "--json").splitlines()
    for new, old in zip(found, expected, strict=True):
        assert json.loads(new).items() >= json.loads(old).items()
    with contextlib.closing(History(path, max_age=float("inf"))) as history:
        history.observe(blocked("ls"))
    assert len(run("--project", "all", "--all", "--json").splitlines()) == len(expected) + 1


def test_the_manuals_example(project):
    page = (ROOT / "docs/history.md").read_text()
    subprocess.run([sys.executable, "-c", re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]], check=True)
    assert "block   my-agent  shop  bash: ls" in run(*re.search(r"hookit log (--file .*)", page)[1].split())
