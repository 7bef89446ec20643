import json
import os
import pty
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest
from click.testing import CliRunner

from hookit_actors import ProjectFile, Session
from hookit_actors._cli.backtest import backtest
from hookit_actors._cli.backtesting import judge
from tests.cli.kit import FILE, reported, said
from tests.hosts.agents.transcripts.samples import AGENTS, home, write_transcript
from tests.support import HOOKIT, ROOT, hook, hookit, write_catalog

__all__ = ["home"]
NO_PUSH = hook("false", match={"runs": "git push"})
STAY = hook("false", match={"writes": ["/**", "!./**"]})
HIDE = hook(None, "tool_result", redact=["(?<=password=)\\S+"])


@pytest.fixture
def record(home, project):
    return lambda *calls, agent="pi", directory=project: write_transcript(agent, home, directory, calls)


def approve(**entries):
    write_catalog(FILE, **entries)
    ProjectFile(".").approve()


def commands(listed):
    return [call["input"].get("command") or call["input"]["path"] for call in listed["calls"]]


def by_hook(report):
    return {each["hookRef"].removeprefix("local/"): commands(each) for each in report["hooks"] if each["calls"]}


def differences(report):
    return [(each["inForce"], each["verdict"], each["hookRefs"], commands(each)) for each in report["differences"]]


def test_it_finds_every_agents_calls_and_tells_each_hooks(record):
    ask = hook("false", match={"runs": "rm"}, onFail="ask")
    warn = hook("false", match={"runs": ["cat", "rm"]}, onFail="warn")
    log = hook("false", match={"runs": "ls"}, onFail="log")
    approve(push=NO_PUSH, ask=ask, warn=warn, log=log, fine=hook("true"), end=hook("false", "agent_end"))
    for agent in AGENTS:
        record("git push", "rm a", "cat a", "ls", "pwd", agent=agent)
    report = reported("backtest")
    assert report["verdicts"] == {"block": 8, "ask": 8, "warn": 8, "log": 8, "consult": 0, "pass": 8}
    counts = [each["counts"] for each in report["hooks"]]
    assert counts == [{"block": 8}, {"ask": 8}, {"warn": 16}, {"log": 8}, {}]
    assert sorted(call["agent"] for call in report["hooks"][0]["calls"]) == sorted(AGENTS)
    assert (report["notReplayed"], report["differences"]) == (["local/end"], None)
    text = said("backtest")
    assert "local/push would block 8 calls\n" in text
    assert "bash: git push  (8 times)\n" in text
    assert "8 blocked, 8 asked about, 8 warned of, 8 logged, 8 passed." in text


def test_it_runs_nothing(record, project, agent_dir, monkeypatch):
    monkeypatch.setenv("PIHOOKIT_LOG_ENV", "true")
    monkeypatch.setenv("HOOKIT_MANAGED_DIR", str(project / "managed"))
    write_catalog(project / "managed/a.json", required=hook("touch ran"))
    approve(
        shell=hook("touch ran", match={"runs": "touch"}),
        when=hook("false", when="touch ran"),
        never=hook("touch ran", when="false"),
        always=hook("false", when="true", match={"runs": "ls"}),
        actor=hook(None, actor="not-installed"),
        rewrite=hook("touch ran", output="input"),
        react=hook("touch ran", "hook_result"),
    )
    record("touch ran", "ls")
    before = {*project.rglob("*"), *agent_dir.rglob("*")}
    report = reported("backtest")
    assert {*project.rglob("*"), *agent_dir.rglob("*")} == before
    both = {"consult": 2}
    assert {each["hookRef"].removeprefix("local/"): each["counts"] for each in report["hooks"]} == {
        **dict.fromkeys(["required", "when", "actor", "rewrite"], both),
        "shell": {"consult": 1},
        "never": {},
        "always": {"block": 1},
    }
    assert "local/shell would be consulted for 1 call\n" in said("backtest")


def test_it_shows_what_differs_from_the_catalog_in_force(record):
    old = hook("false", match={"runs": "curl"})
    kept = hook("false", match={"runs": "sudo"})
    approve(old=old, kept=kept, push={**NO_PUSH, "default": False})
    record("git push", "curl a", "sudo git push", "ls")
    expected = [("pass", "block", ["local/push"], ["git push"]), ("block", "pass", ["local/old"], ["curl a"])]
    new = write_catalog(Path("new.json"), kept=kept, push=NO_PUSH)
    assert differences(reported("backtest", "--config", new)) == expected
    assert differences(reported("backtest", "--enable", "local/kept", "--enable", "local/push")) == expected
    assert "No call's verdict differs" in said("backtest", "--config", FILE)
    shutil.copy(new, FILE)
    assert differences(reported("backtest")) == expected
    text = said("backtest")
    assert "as it is saved" in text
    assert "block → pass for 1 call, by local/old" in text


def test_a_broken_catalog_in_force_does_not_stop_trying_another(record, agent_dir):
    record("git push")
    (agent_dir / "hookit.json").write_text("{")
    assert "hookit.json" in said("backtest", status=2)
    text = said("backtest", "--config", write_catalog(Path("new.json"), push=NO_PUSH))
    assert "nothing to compare with" in text
    assert "1 blocked" in text


def test_paths_are_judged_from_each_calls_folder_and_each_hooks_project(record, project):
    approve(stay=STAY)
    (project / "src").mkdir()
    record("touch ../a", "touch ../../b", directory=project / "src")
    record("touch ../a")
    report = reported("backtest", "--cwd", "src")
    blocked = [(call["cwd"], call["input"]["command"]) for call in report["hooks"][0]["calls"]]
    assert sorted(blocked) == [(str(project), "touch ../a"), (str(project / "src"), "touch ../../b")]


def test_a_transcript_of_another_checkout_has_that_as_its_project(record):
    approve(stay=STAY)
    file = record("touch /there/a", "touch /a", directory="/there")
    assert by_hook(reported("backtest", file)) == {"stay": ["touch /a"]}
    assert "No agent has a transcript" in said("backtest")


def test_a_patch_is_judged_file_by_file(record):
    approve(env=hook("false", match={"writes": ".env"}))
    record(("apply_patch", "*** Begin Patch\n*** Add File: a\n+a\n*** Delete File: .env\n*** End Patch"), agent="codex")
    report = reported("backtest")
    assert (report["calls"], by_hook(report)) == (2, {"env": [".env"]})


def test_a_forks_copy_of_a_call_counts_once(record):
    file = record("ls", "ls")
    shutil.copy(file, file.with_name("fork.jsonl"))
    report = reported("backtest", file.parent, file)
    assert (report["calls"], report["copies"]) == (2, 2)


def test_a_hook_that_cannot_finish_is_not_taken_for_one_that_decided(record):
    approve(push={**NO_PUSH, "onFail": "ask"})
    record("true;" * 20_000)
    report = reported("backtest")
    assert (report["hooks"][0]["counts"], report["verdicts"]["block"]) == ({"unfinished": 1}, 1)


def test_unreadable_lines_are_counted(record):
    file = record("ls", ("bash", "no object"))
    file.write_text(file.read_text() + "{password=hunter2\n" * 150)
    report = reported("backtest")
    assert (report["calls"], report["unreadable"], len(report["firstUnreadable"])) == (1, 151, 100)
    text = said("backtest")
    assert f"{file}: line 4: is not JSON" in text
    assert "Left out 151 lines" in text
    assert "hunter2" not in text


def test_what_is_shown_is_safe_and_holds_no_secret(record):
    approve(hide=HIDE)
    new = write_catalog(Path("new.json"), all=hook("false"))
    record("login password=hunter2 \x1b[2J\u202e\ud83d\nnext", ("odd\x07", {"rows": [{"a": "password=hunter2"}]}))
    ids = [
        word for call in reported("backtest", "--config", new)["hooks"][0]["calls"] for word in ("--case", call["id"])
    ]
    for options in ([], ["--all"], ["--json"], ids):
        text = said("backtest", "--config", new, *options)
        assert text.count("password=[redacted]") >= 2
        assert "hunter2" not in text
        assert text.replace("\n", "").isprintable()


def test_a_secret_that_is_known_by_its_key_or_is_a_number_is_not_shown(record):
    approve(all=hook("false"), hide=hook(None, "tool_result", redact=['(?<="password": ?")[^"]+', "4111\\d{12}"]))
    record(("login", {"password": "hunter2", "cards": [4111111111111111], "tries": 3}))
    assert '{"password": "[redacted]", "cards": ["[redacted]"], "tries": 3}' in said("backtest", "--all")


def test_what_cannot_be_cleaned_is_withheld(record):
    approve(all=hook("false"), hide=hook(None, "tool_result", redact=["^(a+)+$"]))
    record("a" * 60 + "!")
    text = said("backtest")
    assert "withheld" in text
    assert "a" * 20 not in text


def test_a_long_list_is_cut_unless_all_is_asked_for(record):
    approve(push=NO_PUSH)
    file = record(*(f"git push {number}" for number in range(8)))
    assert "and 3 more" in said("backtest")
    assert f"{file}:9\n    │ bash: git push 7\n" in said("backtest", "--all")


def test_a_call_becomes_a_case_that_holds_in_another_checkout(record, project, tmp_path):
    approve(all=hook("false", onFail="log"), stay=STAY, ask=hook("false", match={"runs": "rm"}, onFail="ask"))
    record("touch ../../b", "rm ../a", ("write", {"path": f"{project}/src/a"}), directory=project / "src")
    ids = [call["id"][:8] for call in reported("backtest")["hooks"][0]["calls"]]
    cases = hookit("backtest", *(word for id in ids for word in ("--case", id))).stdout
    assert [json.loads(case)["expect"] for case in cases.splitlines()] == ["block", "ask", "warn"]
    checkout = tmp_path / "checkout"
    checkout.mkdir()
    (checkout / "cases.jsonl").write_text(cases)
    assert "3 passed" in said("test", "--config", project / FILE, "cases.jsonl", cwd=checkout)
    assert json.loads(said("backtest", "--case", ids[0], "--expect", "pass"))["expect"] == "pass"
    assert "no call in these transcripts" in said("backtest", "--case", "00000000", status=2)


def test_a_case_that_is_made_below_the_project_holds_where_the_cases_run(record, project):
    approve(no=hook("false", match={"deletes": "src/a"}))
    (project / "src").mkdir()
    record("rm a", directory=project / "src")
    (call,) = reported("backtest")["hooks"][0]["calls"]
    (project / ".pi/hookit-tests").mkdir()
    (project / ".pi/hookit-tests/past.jsonl").write_text(hookit("backtest", "--case", call["id"], cwd="src").stdout)
    assert [reported("test", cwd=folder)["passed"] for folder in (".", "src")] == [1, 1]


def test_calls_that_are_alike_are_judged_once(record, monkeypatch):
    approve(push=NO_PUSH)
    record(*["git push", "ls"] * 600)
    submitted = []
    submit = Session.submit
    monkeypatch.setattr(Session, "submit", lambda *args, **more: submitted.append(1) or submit(*args, **more))
    assert "600 blocked, 600 passed" in CliRunner().invoke(backtest).output
    assert len(submitted) == 1  # and no Hook applies to `ls`, so that needs no Evaluation at all


def test_memory_does_not_grow_with_the_calls(record, monkeypatch):
    monkeypatch.setattr(judge, "_MOST_REMEMBERED", 50)
    monkeypatch.setattr(judge, "_MOST_CALLS_AHEAD", 20)
    approve(all=hook("false"))

    def peak(count):
        file = record(*(f"echo {number}" for number in range(count)))
        with open(os.devnull, "w") as nowhere, monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", nowhere)
            tracemalloc.start()
            try:
                backtest.main(["--json", str(file)], standalone_mode=False)
                return tracemalloc.get_traced_memory()[1]
            finally:
                tracemalloc.stop()

    few = peak(300)
    assert peak(3300) - few < 3000 * 100  # Keeping as little as each call's id would take more.


def test_long_work_shows_its_progress_in_a_terminal(record):
    record(*[("write", {"path": "a", "content": "a" * 2**19})] * 5)
    assert "Replaying" not in said("backtest")
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as terminal, open(theirs, "wb") as stderr:
        subprocess.run([HOOKIT, "backtest"], stdout=subprocess.DEVNULL, stderr=stderr, check=True, timeout=60)
        shown = b""
        while b"100%" not in shown:
            shown += terminal.read(4096)
    assert b"Replaying" in shown


def test_the_benchmark_runs():
    command = [sys.executable, "-m", "benchmarks.backtest", "--tiny"]
    rows = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()[1:]
    assert [row.split()[:2] for row in rows] == [["usual", "200"], ["distinct", "200"]]


def test_secrets_are_hidden_with_no_redact_hook(record):
    approve(all=hook("false"))
    record("git push https://bob:hunter2@example.org/a.git")
    for options in ([], ["--all"], ["--json"]):
        assert "bob:[redacted]@" in said("backtest", *options)


def test_where_sees_the_agent_that_made_the_call(record):
    approve(a={"description": "", "where": {"host": "^codex$"}, "match": {"runs": "git push"}, "then": "ask"})
    for agent in ("pi", "codex", "claude"):
        record("git push", agent=agent)
    (found,) = reported("backtest")["hooks"]
    assert (found["counts"], [call["agent"] for call in found["calls"]]) == ({"ask": 1}, ["codex"])
    Path("case.jsonl").write_text(hookit("backtest", "--case", found["calls"][0]["id"]).stdout)
    assert reported("test", "case.jsonl")["passed"] == 1


def test_a_files_text_is_not_shown_and_a_case_keeps_it_unless_the_file_is_secret(record):
    approve(all=hook("false"), save=hook(None, actor="checkpoint"))
    record(*[("Write", {"file_path": name, "content": f"text of {name}"}) for name in (".env", "a.py")])
    (report,) = reported("backtest")["hooks"]
    assert [call["input"]["content"] for call in report["calls"]] == ["[12 characters]"] * 2
    cases = said("backtest", *(word for call in report["calls"] for word in ("--case", call["id"])))
    assert ("text of .env" in cases, "text of a.py" in cases) == (False, True)
