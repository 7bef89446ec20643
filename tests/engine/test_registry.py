"""Finding and starting HookActors and Observers."""

import threading

import pytest

from hookit_actors import CatalogError, Decision, Engine, EngineError, HookActor
from tests.support import CALL, catalog, codes, hook


def actor_hook(**more):
    return hook(None, actor="x", **more)


def engine_with(decide, **methods):
    return Engine(actors={"x": type("X", (HookActor,), {"decide": decide, **methods})})


def test_names_and_options_are_checked_when_a_session_opens():
    def check_options(self, options):
        if options["max"] < 0:
            raise ValueError("max must not be negative")

    with engine_with(lambda *_: Decision.ok(), check_options=check_options) as engine:
        entries = catalog(
            a=hook(None, actor="budgit", default=False), b=actor_hook(**{"with": {"max": -1}}), c=actor_hook()
        )
        with pytest.raises(CatalogError) as caught:
            engine.session(entries)
        assert [problem.split(": ", 1)[1] for problem in caught.value.problems] == [
            'local/a: actor: no actor is named "budgit"; did you mean "budget"?',
            "local/b: with: max must not be negative",
            "local/c: with: KeyError('max')",
        ]
        with pytest.raises(CatalogError, match="no actor is named"):
            engine.session(catalog(a=hook(None, actor="os:abort")))


@pytest.mark.parametrize("factory", [object, HookActor, lambda: 1 / 0, "Budget"])
def test_a_bad_extension_is_refused_by_name(factory):
    threads = threading.active_count()
    with pytest.raises(EngineError, match='actor "mine" cannot be started'):
        Engine(actors={"mine": factory})
    with pytest.raises(EngineError, match=r"observer .* cannot be started"):
        Engine(observers=[factory])
    assert threading.active_count() <= threads


def test_packages_offer_actors_and_the_hosts_own_win(tmp_path, monkeypatch):
    (tmp_path / "offered.py").write_text(
        "from hookit_actors import *\nclass Seven(HookActor):\n    def decide(self, _): return Decision(code=7)"
    )
    info = tmp_path / "offered-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: offered\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[hookit_actors.actors]\nseven = offered:Seven\nx = offered:Seven\n")
    monkeypatch.syspath_prepend(tmp_path)
    own = type("Own", (HookActor,), {"decide": lambda *_: Decision(code=2)})
    with Engine(actors={"x": own, "budget": own}) as engine:
        entries = catalog(**{name: hook(None, actor=name) for name in ("seven", "x", "budget")})
        assert codes(engine.session(entries).evaluate(CALL)) == [7, 2, 2]
