"""What a Hook sees of its session, as its HookActor is told."""

import logging
import pickle
import subprocess

import pytest

from hookit_actors import Catalog, Context, Decision, Engine, HookActor, Limits, ToolResult
from tests.support import CALL, catalog, codes, hook


class Spy(HookActor):
    def __init__(self, seen):
        self.seen = seen

    def decide(self, invocation):
        self.seen.append(invocation)
        return Decision.ok(notice=invocation.options.get("notice"))


class LastSpy(Spy):
    runs_last = True
    needs_state_file = True


SPY = hook(None, actor="spy")
STARTER_SPY = {"repos": ["hookit/starter"], "hookit/starter": {"spy": SPY}}


@pytest.fixture
def seen():
    return []


@pytest.fixture
def engine(seen, agent_dir, tmp_path):
    actors = {"spy": lambda: Spy(seen), "last": lambda: LastSpy(seen), "checkpoint": lambda: Spy(seen)}
    environment = {"HOME": str(agent_dir.parents[1]), "A": "ambient", "B": "ambient"}
    with Engine(actors=actors, base_env=environment, state=tmp_path / "state.sqlite") as engine:
        yield engine


def git(folder, *arguments):
    subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@a", "-C", folder, *arguments], check=True)


def test_an_actor_gets_the_sessions_environment_and_project(engine, seen, tmp_path):
    session = engine.session(catalog(a=SPY), cwd=tmp_path / "src", project=tmp_path, env={"B": "own"})
    assert session.evaluate(CALL)
    for invocation in (seen[0], pickle.loads(pickle.dumps(seen[0]))):
        assert (invocation.env["A"], invocation.env["B"]) == ("ambient", "own")
        assert (invocation.project, invocation.state_file) == (str(tmp_path), tmp_path / "state.sqlite")
    assert "ambient" not in repr(seen[0])


def test_a_data_only_catalog_is_told_nothing_of_the_host(engine, seen):
    own = catalog(a=hook(None, actor="checkpoint", timeout=60))
    limits = Limits(shell=False, actors=[], timeout=1)
    assert engine.session(own, required=catalog(b=SPY), limits=limits).evaluate(CALL)
    told = {each.hook.ref: (each.is_data_only, bool(each.env), bool(each.state_file)) for each in seen}
    assert told == {"local/a": (True, False, False), "local/b": (False, True, True)}


def test_an_actor_can_run_after_the_other_judges(engine, seen):
    outcome = engine.session(catalog(a=hook(None, actor="last"), b=hook("exit 3"), c=hook(":"))).evaluate(CALL)
    assert [result.hook_ref for result in outcome.results] == ["local/b", "local/c", "local/a"]
    assert [result.code for result in seen[0].earlier] == [3, 0]


def test_a_notice_reaches_the_person_and_not_the_model(engine):
    outcome = engine.session(catalog(a=hook(None, actor="spy", **{"with": {"notice": "Saved."}}))).evaluate(CALL)
    assert outcome.passed
    assert [(effect.type, effect.message) for effect in outcome.effects] == [("present", "Saved.")]


def test_an_actor_can_redact_as_the_session_does(engine, seen):
    engine.session(catalog(a=SPY, b=hook(None, "tool_result", redact=["s3cret"]))).evaluate(CALL)
    assert seen[0].redact("a s3cret") == "a [redacted]"


def test_opening_a_session_says_that_an_actor_lacks_its_state_file(caplog):
    with Engine(actors={"last": lambda: LastSpy([])}) as engine, caplog.at_level(logging.WARNING):
        assert engine.session(catalog(a=hook(None, actor="last"))).evaluate(CALL).results == ()
    assert caplog.messages == ["local/a does nothing, since this Engine has no `state=` file."]


def test_a_work_tree_that_is_made_in_mid_session_is_a_root_of_starter_hooks_alone(engine, seen, tmp_path):
    project = tmp_path / "project"
    git(tmp_path, "init", "-q", project)
    git(project, "commit", "-q", "--allow-empty", "-m", "first")
    session = engine.session(Catalog.from_dict({**STARTER_SPY, "local": {"own": SPY}}), cwd=project)

    def roots():
        seen.clear()
        assert session.evaluate(CALL)
        return {each.hook.ref: each.roots for each in seen}

    assert roots() == {"hookit/starter/spy": (), "local/own": ()}
    git(project, "worktree", "add", "-q", tmp_path / "second")
    assert roots() == {"hookit/starter/spy": (str(tmp_path / "second"),), "local/own": ()}
    (tmp_path / "documents").mkdir()
    (project / ".git/worktrees/second/gitdir").write_text(str(tmp_path / "documents/.git"))
    assert roots()["hookit/starter/spy"] == ()  # since that folder does not point back


def test_an_added_directory_may_hold_neither_the_project_nor_the_agent_directory(engine, seen, tmp_path, agent_dir):
    context = Context(added_directories=["../lib", "/", str(tmp_path), str(agent_dir.parent), "~"])
    starter = Catalog.from_dict(STARTER_SPY)
    engine.session(starter, cwd=tmp_path / "project").evaluate(CALL, context=context)
    engine.session(catalog(), required=starter, cwd=tmp_path / "project").evaluate(CALL, context=context)
    assert [each.roots for each in seen] == [(str(tmp_path / "lib"),), ()]


@pytest.mark.parametrize(
    ("where", "context", "applies"),
    [
        ({"host": "^codex$"}, {"host": "codex"}, True),
        ({"host": "^codex$"}, {"host": "pi"}, False),
        ({"host": "^(?!codex$)"}, {}, True),
        ({"subagent": True}, {"subagent": True}, True),
        ({"subagent": True}, {}, False),
        ({"subagent": False}, {}, True),
        ({"extra.team": "^ops$"}, {"extra": {"team": "ops"}}, True),
        ({"model": "^(a+)+$"}, {"model": "a" * 40}, True),
    ],
)
def test_where_is_a_filter_on_the_context(engine, where, context, applies):
    session = engine.session(catalog(a=hook("false", where=where), b=hook("false", "tool_result", where=where)))
    for event in (CALL, ToolResult("bash", {}, "")):
        assert codes(session.evaluate(event, context=context)) == [1] * applies
