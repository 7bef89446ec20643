"""Durable state: what Engines that were given a file remember, across restarts and between processes."""

import contextlib
import shutil
import sqlite3
import subprocess
import sys

import pytest

from hookit_actors import AgentEnd, Decision, Engine, HookActor, ToolCall
from hookit_actors.testing import decide, make_invocation
from tests.support import CALL, ROOT, catalog, codes, effects, hook


def stock(actor, **options):
    return hook(None, actor=actor, **{"with": options})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "folder" / "state.sqlite"


@pytest.fixture
def once(path):
    """Starts an Engine for one Event."""

    def evaluate(entries, event=CALL, *, id="s", group=None, actors=None):
        with Engine(state=path, actors=actors) as engine, engine.session(entries, id=id, group=group) as session:
            return session.evaluate(event)

    return evaluate


@pytest.mark.parametrize("options", [{}, {"window": 600}])
def test_a_budget_of_two_lets_two_calls_through_across_three_restarts(once, path, options):
    entries = catalog(a=stock("budget", max=2, **options), b=hook("false", filter={"bad": True}))
    assert not once(entries, ToolCall("t", {"bad": True})).passed
    assert [once(entries).passed for _ in range(4)] == [True, True, False, False]
    assert once(entries, id="another").passed
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_streak_and_corrective_turns_survive(once):
    entries = catalog(a=stock("loop-guard", max=2), b=hook("false", "agent_end", retries=2))
    assert [once(entries).passed for _ in range(3)] == [True, True, False]
    turn = ["request-corrective-turn"]
    assert [effects(once(entries, AgentEnd())) for _ in range(3)] == [turn, turn, ["present"]]
    assert once(catalog(), AgentEnd()).passed
    assert effects(once(entries, AgentEnd())) == turn


def test_a_session_that_is_opened_again_at_once_has_its_corrective_turns(path):
    entries, got = catalog(a=hook("false", "agent_end", retries=20)), []
    with Engine(state=path) as engine:
        for _ in range(22):
            with engine.session(entries, id="s") as session:
                got += effects(session.evaluate(AgentEnd()))
    assert got == ["request-corrective-turn"] * 20 + ["present"] * 2


SPENDER = """
import sys
from hookit_actors import Engine, ToolCall
from tests.support import CALL, catalog, codes, hook
entries = catalog(
    a=hook(None, actor="budget", **{"with": {"max": 100, "per": "group"}}),
    b=hook(None, actor="loop-guard", filter={"loop": True}, **{"with": {"max": 2}}),
)
with Engine(state=sys.argv[1]) as engine:
    print(*codes(engine.session(entries, id="same").evaluate(ToolCall("t", {"loop": True})))[1:])
    session = engine.session(entries, group="project")
    print(*(codes(session.evaluate(CALL))[0] for _ in range(60)))
"""


def test_processes_never_spend_the_same_call(path):
    command = [sys.executable, "-c", SPENDER, path]
    spenders = [subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    streaks, spent = zip(*(spender.communicate()[0].splitlines() for spender in spenders), strict=True)
    assert sorted(" ".join(spent).split()) == ["0"] * 100 + ["1"] * 80
    assert sorted(streaks) == ["0", "0", "1"]


class Counter(HookActor):
    def decide(self, invocation):
        with invocation.state() as own, invocation.state(per="group", key="all") as shared:
            own["n"] = own.get("n", 0) + 1
            shared["n"] = shared.get("n", 0) + 1
        return Decision(code=own["n"] * 10 + shared["n"])


@pytest.mark.parametrize(("is_durable", "resumed"), [(True, 34), (False, 14)])
def test_a_custom_actor_has_the_same_store(path, is_durable, resumed):
    entries, got = catalog(a=hook(None, actor="counter")), []
    with Engine(state=path if is_durable else None, actors={"counter": Counter}) as engine:
        for id_, group, calls in [("a", "g", 2), ("b", "g", 1), ("c", "h", 1), ("a", "g", 1)]:
            with engine.session(entries, id=id_, group=group) as session:
                got += [codes(session.evaluate(CALL))[0] for _ in range(calls)]
    assert got == [11, 22, 13, 11, resumed]
    assert path.exists() == is_durable


def test_in_a_test_the_state_lasts_as_long_as_the_actor():
    first, second = Counter(), Counter()
    assert [decide(actor, make_invocation()).code for actor in (first, first, second)] == [11, 22, 11]


@pytest.mark.parametrize("damage", ["garbage", "later"])
def test_a_file_that_cannot_be_used_fails_the_budget_closed_until_it_is_deleted(path, damage, caplog):
    path.parent.mkdir()
    if damage == "garbage":
        path.write_text("not a database " * 100)
    else:
        with contextlib.closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA user_version = 2")
    before = path.read_bytes()
    with Engine(state=path) as engine:
        session = engine.session(catalog(a=stock("budget", max=1), b=hook("false", "agent_end")), id="s")
        outcome = session.evaluate(CALL)
        assert (codes(outcome), str(path) in outcome.native.reason, path.read_bytes()) == (["error"], True, before)
        assert "corrective turns are not kept" in caplog.text
        path.unlink()
        assert [session.evaluate(CALL).passed for _ in range(2)] == [True, False]
        path.unlink()
        assert session.evaluate(CALL).passed


def test_old_sessions_are_dropped_and_groups_are_not(once, path):
    own, shared = catalog(a=stock("budget", max=1)), catalog(a=stock("budget", max=1, per="group"))
    assert all([once(own), once(shared, group="g")])
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE state SET changed_at = 0")
    Engine(state=path).close()
    assert [once(own).passed, once(shared, group="g").passed] == [True, False]


def test_the_first_version_of_the_file_opens(once, path):
    path.parent.mkdir()
    shutil.copy(ROOT / "tests/formats/state.sqlite", path)
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE state SET changed_at = strftime('%s')")
    entries = catalog(
        a=stock("budget", max=1),
        b=stock("budget", max=1, per="group", window=10**10),
        c=stock("loop-guard", max=1),
        d=hook("false", "agent_end"),
    )
    assert codes(once(entries, group="/srv/shop")) == [1, 1, 1]
    assert effects(once(entries, AgentEnd())) == ["present"]
