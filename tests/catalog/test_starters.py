"""`use`."""

import pickle
from importlib.metadata import version

import pytest

from hookit_actors import Catalog
from hookit_actors._catalog import starters
from hookit_actors._catalog.in_force import load_in_force
from tests.catalog.kit import problems, refuses, starter, write_json


def enabled(**document):
    return {each.ref.rpartition("/")[2]: each for each in Catalog.from_dict(document).enabled_hooks()}


@pytest.mark.parametrize("ref", starters.written_entries())
def test_each_can_be_used(engine, ref):
    catalog = Catalog.from_dict({"use": [ref]})
    assert [each.ref for each in engine.session(catalog).hooks] == list(starters.members_of(ref) or [ref])
    assert catalog == Catalog.from_dict(catalog.to_dict()) == pickle.loads(pickle.dumps(catalog))


def test_they_come_first_and_the_files_own_entry_wins():
    own = {"no-sudo": refuses("doas", default=False)}
    hooks = enabled(local={"mine": refuses("npm")}, use=[starter("careful")], **{"hookit/starter": own})
    assert (list(hooks)[-1], hooks["no-sudo"].description) == ("mine", "No doas")


def test_excluding_a_preset_switches_off_the_members_that_nothing_else_enables():
    hooks = enabled(use=[starter("no-sudo"), starter("careful")], exclude=[starter("careful")])
    assert list(hooks) == ["no-sudo"]


def test_a_later_preset_does_not_take_over_what_an_earlier_file_enabled(tmp_path):
    first = write_json(tmp_path / "a.json", {"use": [starter("no-sudo")]})
    second = write_json(tmp_path / "b.json", {"use": [starter("careful")], "exclude": [starter("careful")]})
    assert [each.ref for each in Catalog.load(first, second).enabled_hooks()] == [starter("no-sudo")]


@pytest.mark.parametrize(
    ("ref", "words"),
    [
        (starter("from-the-future"), f"hookit-actors {version('hookit-actors')}"),
        (starter("esentials"), 'did you mean "hookit/starter/essentials"'),
        ("essentials", 'is written "hookit/starter/essentials"'),
        ("acme/policies/a", "hookit install"),
        (1, "only strings"),
    ],
)
def test_an_unknown_reference_is_an_error(ref, words):
    assert words in problems({"use": [ref]})


def test_a_managed_file_can_use_them_and_others_may_too_without_a_notice(tmp_path, monkeypatch, agent_dir):
    write_json(tmp_path / "managed/a.json", {"use": [starter("essentials")]})
    write_json(agent_dir / "hookit.json", {"use": [starter("essentials")]})
    monkeypatch.setenv("HOOKIT_MANAGED_DIR", str(tmp_path / "managed"))
    in_force = load_in_force(tmp_path)
    assert starter("no-force-push") in [each.ref for each in in_force.required.enabled_hooks()]
    assert (in_force.catalog.enabled_hooks(), in_force.notices) == ((), ())
