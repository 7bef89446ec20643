"""The actor in an Engine: when it saves, when it asks, and what it tells."""

import fcntl
import os
import threading
import time

import pytest

from hookit_actors import Catalog, CatalogError, Engine, Limits, ToolCall, ToolResult
from hookit_actors.stock._checkpoints.calls import BeforeCall
from tests.stock.checkpoints.kit import SAVE, SCRIPT, Project, bash, notices
from tests.support import catalog, hook

AFTER = hook(None, "tool_result", actor="checkpoint")


def saving(**options):
    return {**SAVE, "with": options}


@pytest.mark.parametrize(
    "call",
    [bash("ls | grep a"), bash("cd src && git status"), ToolCall("read", {"path": "a"}), ToolCall("WebFetch", {})],
)
def test_a_call_that_leaves_files_alone_costs_nothing(engine, project, call):
    assert engine.session(catalog(save=SAVE), cwd=project.path).evaluate(call).passed
    assert not project.store.parent.exists()


@pytest.mark.parametrize("call", [bash("make clean"), ToolCall("mcp__files__tidy", {}), bash("a" + "$(" * 5000)])
def test_any_other_call_needs_the_whole_project(engine, project, call):
    assert engine.session(catalog(save=SAVE), cwd=project.path).evaluate(call).passed
    assert [each["covers"] for each in project.checkpoints()] == [[str(project.path)]]


def test_it_saves_for_the_call_as_it_will_run_and_not_for_one_that_is_blocked(engine, project):
    hooks = catalog(
        save=SAVE,
        block=hook("false", filter={"command": "blocked"}),
        ask=hook("false", filter={"command": "asked"}, onFail="ask"),
        swap=hook("""echo '{"command": "rm swapped"}'""", filter={"command": "^ls"}, output="input"),
    )
    session = engine.session(hooks, cwd=project.path)
    for command in ("rm blocked", "rm asked", "ls"):
        session.evaluate(bash(command))
    assert [each["input"]["command"] for each in project.checkpoints()] == ["rm swapped", "rm asked"]


def test_the_stored_call_holds_no_secret(engine, project):
    session = engine.session(catalog(save=SAVE, hide=hook(None, "tool_result", redact=["Z+"])), cwd=project.path)
    session.evaluate(bash("API_TOKEN=hunter2 deploy ZZZZ"))
    session.evaluate(ToolCall("write", {"path": "a", "content": "hunter2"}))
    assert (b"hunter2" in project.stored(), b"ZZZZ" in project.stored()) == (False, False)


def test_a_person_is_asked_only_if_what_cannot_be_saved_would_be_destroyed(engine, project):
    project.write({"videos/big": "x" * 2000})
    session = engine.session(catalog(save=saving(maxFileMiB=0.001)), cwd=project.path)
    assert "do not cover videos/big (too large)" in notices(session.evaluate(bash(SCRIPT)))[0]
    for command in (SCRIPT, "echo a >> videos/big", "mv videos/big videos/b", "mkdir -p videos"):
        outcome = session.evaluate(bash(command))
        assert (outcome.passed, notices(outcome)) == (True, [])
    for command in ("rm -r videos", "make > videos/big", "rm videos/*"):
        outcome = session.evaluate(bash(command))
        assert outcome.native.ask
        assert "videos/big (too large)" in outcome.native.reason


@pytest.mark.slow
def test_a_store_that_is_locked_for_too_long_blocks_nothing_and_delays_no_other_project(engine, project, tmp_path):
    project.write({"notes": "1"})
    project.save()
    other = Project(tmp_path / "other", project.state_file.parent)
    with (project.store / "lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        waiting = engine.session(catalog(save=SAVE), cwd=project.path).submit(bash(SCRIPT))
        assert engine.session(catalog(save=SAVE), cwd=other.path).evaluate(bash(SCRIPT)).passed
        assert not waiting.done()
        hurried = engine.session(catalog(save={**SAVE, "timeout": 3}), cwd=project.path)
        assert "the time ran out" in notices(hurried.evaluate(bash(SCRIPT)))[0]
        assert hurried.evaluate(bash("rm notes")).native.ask
    assert waiting.result().passed
    assert len(project.checkpoints()) == 2


@pytest.mark.slow
def test_a_disk_that_hangs_does_not_block_the_call(engine, project, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(BeforeCall, "_save", lambda *_: released.wait())
    outcome = engine.session(catalog(save={**SAVE, "timeout": 4}), cwd=project.path).evaluate(bash(SCRIPT))
    released.set()
    assert outcome.passed


@pytest.mark.slow
def test_a_person_is_asked_if_the_disk_hangs_before_it_is_known_what_the_call_destroys(engine, project, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr("hookit_actors.stock._checkpoints.calls.coverage_of", lambda *_: released.wait() and None)
    outcome = engine.session(catalog(save={**SAVE, "timeout": 4}), cwd=project.path).evaluate(bash("rm app.py"))
    released.set()
    assert not outcome.passed


@pytest.mark.parametrize("seen_at", ["call", "result", "next call"])
def test_the_user_is_told_once_when_older_files_are_deleted(engine, project, seen_at):
    project.write({"old": "1", "moved": "2"})
    session = engine.session(catalog(save=SAVE, after=AFTER), cwd=project.path)
    time.sleep(0.02)  # The disk's clock moves in ticks.
    project.write({"scratch": "3"})
    told = {"move": notices(session.evaluate(bash("mv moved away")))}
    os.rename(project / "moved", project / "away")
    told["call"] = notices(session.evaluate(bash("rm old scratch app.py" if seen_at == "call" else SCRIPT, "c1")))
    project.delete("old", "scratch", "app.py")
    if seen_at != "next call":
        told["result"] = notices(session.evaluate(ToolResult("bash", {}, content="", tool_call_id="c1")))
    told["next call"] = notices(session.evaluate(bash(SCRIPT)))
    (line,) = told.pop(seen_at)
    assert " old, which git does not have. `hookit undo " in line
    assert not any(told.values())


def test_with_no_state_file_it_saves_nothing_and_says_so(project, caplog):
    with Engine() as engine:
        assert engine.session(catalog(save=SAVE), cwd=project.path).evaluate(bash("rm app.py")).passed
    assert "no `state=` file" in caplog.text
    assert not project.store.parent.exists()


def test_a_data_only_session_saves_nothing(engine, project):
    session = engine.session(catalog(save=SAVE), cwd=project.path, limits=Limits(shell=False, actors=[]))
    assert session.evaluate(bash("rm app.py")).passed
    assert not project.store.parent.exists()


def test_groups_are_kept_apart(engine, project):
    project.write({"a": "1"})
    engine.session(catalog(save=SAVE), cwd=project.path, group="../acme").evaluate(bash(SCRIPT))
    project.delete("a")
    for group in ([], ["--group", "other"]):
        assert "no checkpoints" in project.undo(*group, status=2)
    project.undo("--group", "../acme")
    assert project.read("a") == "1"


@pytest.mark.parametrize("options", [{"maxFileMB": 1}, {"keepDays": 0}, {"skip": "vendor"}, {"skip": ["a/b"]}])
def test_bad_options_are_refused(engine, options):
    with pytest.raises(CatalogError, match=next(iter(options))):
        engine.session(catalog(save=saving(**options)))


@pytest.mark.parametrize(("prefix", "is_saved"), [([], True), (["/usr/bin/env"], False)])
def test_the_roots_of_a_sandboxed_sessions_catalog_lead_nowhere(project, tmp_path, prefix, is_saved):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/notes").write_text("ANOTHER TENANT'S")
    entries = Catalog.from_dict({"roots": [str(tmp_path / "other")], "local": {"save": SAVE}})
    with Engine(state=project.state_file) as engine:
        assert engine.session(entries, cwd=project.path, command_prefix=prefix).evaluate(bash(SCRIPT)).passed
    assert (b"ANOTHER TENANT'S" in project.stored()) == is_saved


def test_a_store_inside_a_repository_is_not_committed(project):
    project.write({".env": "A=1"})
    Project(project.path, project.path).save()
    assert project.git("status", "--porcelain") == ""
