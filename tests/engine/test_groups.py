"""A tenant's policy is remembered."""

import threading

import pytest

from hookit_actors import CatalogError, EngineError, Limits
from tests.support import CALL, catalog, hook

LENIENT = catalog(house=hook("true"))
STRICT = catalog(house=hook("false"))
DATA_ONLY = Limits(shell=False)


def test_a_session_gets_its_groups_policy(engine, tmp_path):
    group = engine.group("acme", catalog(own=hook()), required=LENIENT, limits=DATA_ONLY)
    session = group.session(id="a", cwd=tmp_path)
    assert [each.ref for each in session.hooks] == ["local/house", "local/own"]
    assert (session.group, session.cwd, engine.group("acme").sessions()) == ("acme", str(tmp_path), [session])
    with pytest.raises(CatalogError, match="runs a command"):
        session.reload(catalog(own=hook("ls")))


@pytest.mark.parametrize(
    "ban",
    [
        lambda engine: engine.reload_required(LENIENT, STRICT),
        lambda engine: engine.group("acme").reload(required=STRICT),
        lambda engine: engine.group("acme").reload(catalog(own=hook("false"))),
        lambda engine: engine.reload_group("acme", catalog(own=hook("false"))),
        lambda engine: len(engine.group("acme", catalog(own=hook("false"))).sessions()),
    ],
)
def test_a_reload_holds_for_open_and_later_sessions(engine, ban):
    group = engine.group("acme", catalog(), required=LENIENT)
    earlier = group.session()
    assert earlier.evaluate(CALL)
    assert ban(engine) == 1
    assert not earlier.evaluate(CALL)
    assert not group.session().evaluate(CALL)


def test_no_session_that_opens_during_a_reload_misses_it(engine):
    for round_number in range(20):
        group = engine.group(f"g{round_number}", catalog(), required=LENIENT)
        openers = [threading.Thread(target=lambda g=group: [g.session() for _ in range(30)]) for _ in range(3)]
        for opener in openers:
            opener.start()
        engine.reload_required(LENIENT, STRICT)
        for opener in openers:
            opener.join()
        assert [session.required for session in group.sessions()] == [STRICT] * 90


def test_a_refused_policy_changes_nothing_even_with_no_session_open(engine):
    with pytest.raises(CatalogError, match="runs a command"):
        engine.group("acme", catalog(own=hook("ls")), limits=DATA_ONLY)
    group = engine.group("acme", catalog(), limits=DATA_ONLY)
    with pytest.raises(CatalogError, match="runs a command"):
        group.reload(catalog(own=hook("ls")))
    assert (group.session().hooks, len(engine.sessions())) == ((), 1)


def test_a_tenant_cannot_hold_up_a_newly_required_hook(engine):
    group = engine.group("acme", catalog(house=hook("true")))
    group.reload(required=STRICT)
    assert not group.session().evaluate(CALL)


def test_mistakes_are_named(engine):
    group = engine.group("acme", catalog(), required=STRICT)
    engine.session(catalog(), group="plain")
    assert engine.reload_group("acem", catalog()) == 0
    for mistake, says in [
        (lambda: engine.group("acem"), 'no group is named "acem".*acme'),
        (lambda: engine.session(catalog(), required=LENIENT, group="acme"), "engine.group"),
        (lambda: engine.group("acme", catalog(), limits=DATA_ONLY), "cannot change"),
        (lambda: engine.group("plain", catalog()), "opened without"),
        (lambda: engine.group("new", required=STRICT), "needs a Catalog"),
        (lambda: group.session(required=LENIENT), "required is the group's"),
    ]:
        with pytest.raises(EngineError, match=says):
            mistake()


def test_closing_a_group_closes_its_sessions_and_frees_its_name(engine):
    group = engine.group("acme", catalog())
    session = group.session()
    group.close()
    assert not session.evaluate(CALL)
    with pytest.raises(EngineError, match="closed"):
        group.session()
    assert engine.group("acme", catalog(), limits=DATA_ONLY).session().evaluate(CALL)
